"""Checks a workspace, and derives again whatever has fallen out of step."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from shutil import disk_usage
from typing import Literal

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.parts import Rebuildable
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import counted
from triagedesk.core.config.profile import Profile
from triagedesk.core.config.schema import Config
from triagedesk.core.external import confinement
from triagedesk.core.intake.intake import Intake
from triagedesk.core.memory.embedding import Embedder
from triagedesk.core.memory.encoder import Encoder
from triagedesk.core.memory.index import Index
from triagedesk.core.upkeep import leftovers, permissions
from triagedesk.core.upkeep.audit import Audit
from triagedesk.core.upkeep.purge import Purges
from triagedesk.core.workspace import access, backup_list
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import files, purges, upkeep, vectors
from triagedesk.storage.driver import Store

Status = Literal["ok", "warning", "problem", "repaired"]

SAFE_SQLITE = (3, 51, 3)
"""Earlier versions can corrupt a WAL database that several processes write."""
_WORTH_SHRINKING = 5_000_000


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Status
    summary: str
    details: list[str] = field(default_factory=list)


def sqlite() -> Finding:
    version, safe = (".".join(map(str, each)) for each in (upkeep.SQLITE_VERSION, SAFE_SQLITE))
    if upkeep.SQLITE_VERSION >= SAFE_SQLITE:
        return Finding("sqlite", "ok", f"SQLite {version}")
    risk = f"before {safe} it has a rare fault when several processes write"
    return Finding("sqlite", "warning", f"SQLite {version}: {risk}; install triagedesk afresh")


@dataclass
class Doctor:
    store: Store
    workspace: Workspace
    config: Config
    profile: Profile
    embedder: Embedder
    encoder: Encoder
    index: Index
    intake: Intake
    audit: Audit
    purges: Purges
    reload: Callable[[], None]
    derived: Callable[[], Mapping[str, Rebuildable]]

    def findings(self, repair: bool, rebuild: bool, progress: Progress | None) -> Iterator[Finding]:
        """`repair` mends what is found wrong; `rebuild` also derives afresh what seems right."""
        self.repair, self.rebuild, self.progress = repair, rebuild, progress
        configured = _attempt("configuration", self._configuration)
        sound = _attempt("integrity", self._integrity)
        yield from (configured, sound)
        if "problem" in (configured.status, sound.status):
            return  # nothing further can be trusted, and writing could do more harm
        steps: dict[str, Callable[[str], Finding]] = {
            "permissions": self._permissions,
            "disk": self._disk,
            "record": self._record,
            "purges": self._purges,
            "leftovers": self._leftovers,
            "intake": self._intake,
            **{name: partial(self._derived, part) for name, part in self.derived().items()},
            "model": self._model,
            "encoder": self._encoder,
            "confinement": self._confinement,
        }
        for name, check in steps.items():
            yield _attempt(name, check)

    def _configuration(self, name: str) -> Finding:
        self.reload()
        return Finding(name, "ok", f"profile {self.profile.name}")

    def _integrity(self, name: str) -> Finding:
        store = self.store

        def reindex() -> None:
            upkeep.reindex(store)
            if upkeep.damage(store):
                for part in self.derived().values():
                    part.rebuild(self.progress)

        damage, lost = upkeep.damage(store), upkeep.orphans(store)
        if lost or not upkeep.only_indexes(damage):
            return Finding(name, "problem", "the file is damaged; restore a backup", damage + lost)
        if not damage:
            return Finding(name, "ok", "the file is sound")
        return self._mending(name, "the file is sound", partial(upkeep.damage, store), reindex)

    def _permissions(self, name: str) -> Finding:
        workspace, group = self.workspace, access.recorded(self.store)
        who = "private" if group is None else f"shared with the group {access.group_name(group)}"
        mend = partial(permissions.repair, workspace, group)
        finding = self._mending(name, who, partial(permissions.problems, workspace, group), mend)
        if self.repair:
            mend()
        if finding.status == "ok" and (obstacles := permissions.obstacles(workspace, group)):
            return Finding(name, "warning", who, obstacles)
        return finding

    def _disk(self, name: str) -> Finding:
        database, unused = self.workspace.database, upkeep.unused_bytes(self.store)
        is_loose = unused > max(_WORTH_SHRINKING, database.stat().st_size // 4)
        if is_loose and self.repair:
            upkeep.shrink(self.store)
        size, free = database.stat().st_size, disk_usage(database).free
        summary = f"the database takes {size / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB are free"
        if is_loose:
            advice = "were given back" if self.repair else "of it are unused; --repair frees them"
            status: Status = "repaired" if self.repair else "warning"
            return Finding(name, status, f"{summary}; {unused / 1e6:,.0f} MB {advice}")
        if free < 2 * size:
            return Finding(name, "warning", f"{summary}; a purge needs twice its size")
        return Finding(name, "ok", summary)

    def _record(self, name: str) -> Finding:
        if altered := self.audit.verify():
            return Finding(name, "problem", "the event chain or a receipt does not verify", altered)
        return Finding(name, "ok", "the event chain and all receipts verify")

    def _purges(self, name: str) -> Finding:
        def check() -> list[str]:
            return ["a purge has not been finished"] if purges.unfinished(self.store) else []

        return self._mending(name, "none is unfinished", check, self.purges.finish)

    def _leftovers(self, name: str) -> Finding:
        def check() -> list[str]:
            drafts = backup_list.drafts(self.workspace)
            return [f"{path} is a copy that a killed backup or restore left" for path in drafts]

        return self._mending(name, "none", check, partial(leftovers.sweep, self.workspace))

    def _intake(self, name: str) -> Finding:
        if self.repair:
            self.intake.resume()
        if cut_short := files.with_status(self.store, "reading"):
            summary = f"{counted(len(cut_short), 'file')} not read to the end; --batch goes on"
            return Finding(name, "warning", summary, [file.path for file in cut_short[:5]])
        return Finding(name, "ok", "no file is half read")

    def _derived(self, part: Rebuildable, name: str) -> Finding:
        def check() -> list[str]:
            with upkeep.snapshot(self.store):
                return part.check()

        well = "in step with the items"
        finding = self._mending(name, well, check, partial(part.rebuild, self.progress))
        if self.rebuild and finding.status == "ok":
            part.rebuild(self.progress)
            return Finding(name, "ok", f"{well}; rebuilt")
        return finding

    def _model(self, name: str) -> Finding:
        embedder = self.embedder
        if embedder.model is None:
            if embedder.problem:
                return Finding(name, "warning", f"working by words alone: {embedder.problem}")
            return Finding(name, "ok", "turned off; working by words alone")
        if self.repair:
            self.index.catch_up(self.progress)
        if pending := vectors.count_pending(self.store):
            waiting = f"{counted(pending, 'text')} will get a vector in the next run"
            return Finding(name, "ok", f"{embedder.name}; {waiting}")
        return Finding(name, "ok", str(embedder.name))

    def _encoder(self, name: str) -> Finding:
        encoder = self.encoder
        if not encoder.on_disk:
            return Finding(name, "ok", "not downloaded yet" if encoder.enabled else "turned off")
        if (network := encoder.network) is None:
            return Finding(name, "warning", f"working without it: {encoder.problem}")
        return Finding(name, "ok", network.name)

    def _confinement(self, name: str) -> Finding:
        if not self.config.work.confine:
            return Finding(name, "warning", "turned off: commands run with all of your rights")
        if why := confinement.unavailable():
            return Finding(name, "warning", why)
        return Finding(name, "ok", "Landlock confines commands")

    def _mending(
        self, name: str, well: str, check: Callable[[], list[str]], mend: Callable[[], object]
    ) -> Finding:
        if not (faults := check()):
            return Finding(name, "ok", well)
        if not self.repair:
            return Finding(name, "problem", "run `triagedesk doctor --repair`", faults)
        mend()
        if left := check():
            return Finding(name, "problem", "this could not be repaired", left)
        return Finding(name, "repaired", well, faults)


def _attempt(name: str, check: Callable[[str], Finding]) -> Finding:
    try:
        return check(name)
    except DeskError as error:
        return Finding(name, "problem", str(error))
