"""The front door of the engine: a workspace, opened."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Self

from triagedesk.core.base.errors import StorageError, UsageError
from triagedesk.core.base.parts import Configured
from triagedesk.core.base.progress import Progress, Stages, unseen
from triagedesk.core.wiring import PARTS, Wiring
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace, find, unix_user
from triagedesk.storage.driver import REPURGING, Store

if TYPE_CHECKING:
    from triagedesk.core.intake.analysis import Analyst, Remote
    from triagedesk.core.operations.submit import Submitted
    from triagedesk.core.upkeep.doctor import Finding


class Desk(Wiring):
    """An open workspace. Its parts, which `Wiring` lists, may be used from any thread."""

    def __init__(self, workspace: Workspace) -> None:
        access.check(workspace)
        super().__init__(workspace, Store(workspace.database, unix_user(), migrate=False))
        self._applied = ""

    @classmethod
    def open(cls, folder: Path | str | None = None, upgrading: Stages = unseen) -> Self:
        """Opens the named workspace, else TRIAGEDESK_WORKSPACE, else the nearest one upward."""
        desk = cls(find(folder))
        try:
            if desk.store.is_outdated:
                desk.upgrade.run(desk._apply_config, upgrading)
            desk._apply_config()
            if desk.store.fact(REPURGING):
                desk.purges.repeat()
        except BaseException:
            desk.close()
            raise
        return desk

    @classmethod
    def create(cls, folder: Path | str, profile: str = "rnd", shared: str | None = None) -> Self:
        """Makes a workspace and opens it. It is private, unless `shared` names a Unix group."""
        from triagedesk.core.config.creation import create

        return cls.open(create(folder, profile, shared).root)

    @classmethod
    def examine(
        cls,
        workspace: Workspace,
        *,
        repair: bool = False,
        rebuild: bool = False,
        progress: Progress | None = None,
    ) -> list[Finding]:
        """What `doctor` finds. It has an answer even where no desk can be opened."""
        from triagedesk.core.upkeep import doctor, permissions

        if repair := repair or rebuild:
            try:
                access.check(workspace)
            except UsageError:
                permissions.repair(workspace, access.group_of(workspace))
        try:
            desk = cls(workspace)
        except StorageError as error:
            return [doctor.sqlite(), doctor.Finding("integrity", "problem", str(error))]
        with closing(desk):
            return [doctor.sqlite(), *desk.doctor.findings(repair, rebuild, progress)]

    @classmethod
    def back_up(cls, workspace: Workspace, file: Path | str) -> Path:
        """Writes a backup, even where the disk can no longer be written. It upgrades nothing."""
        from triagedesk.core.upkeep import backup

        if backup.is_read_only(workspace):
            return backup.of_read_only(workspace, file)
        with closing(cls(workspace)) as desk:
            return desk.backups.write(file)

    @property
    def actor(self) -> str:
        return self.store.actor

    def submit(
        self,
        text: str,
        *,
        domain: str | None = None,
        constraints: Sequence[str] = (),
        requirements: Sequence[str] = (),
        approve: bool = False,
        graph: str | None = None,
    ) -> Submitted:
        """Runs one request through the pipeline."""
        extras = {"domain": domain or "", "constraints": constraints, "requirements": requirements}
        return self.requests.submit(text, extras, approve=approve, graph=graph)

    def reload(self) -> None:
        """Reads the configuration and the profile again. If they are wrong, the old ones stay."""
        with closing(self.open(self.workspace.root)) as fresh:
            read = {"config": fresh.config, "profile": fresh.profile, "_applied": fresh._applied}
        vars(self).update(read)
        for each in PARTS:  # in order, so that none is built again from one that has yet to go
            if not each.lasting and each.name not in read:
                vars(self).pop(each.name, None)

    def follow_config(self) -> None:
        """Reloads if triagedesk.toml has been edited since it was read."""
        if self._config_digest() != self._applied:
            self.reload()

    def close(self) -> None:
        if "presence" in vars(self):
            self.presence.leave()
        self.store.close()

    def __enter__(self) -> Self:
        """A script starts from suggestions that follow every decision, as a command does."""
        self.follow_up.settle()
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        """A script's decisions are followed up as it ends, as a command's are."""
        with closing(self):
            if not failure and "decisions" in vars(self):
                self.follow_up.run()

    @property
    def _remote(self) -> Remote:
        return partial(_analyst, self.workspace.root, self._applied)

    def _apply_config(self) -> None:
        """Checks the configuration once after each edit, since pydantic costs more than a list."""
        self._applied = self._config_digest()
        if self.store.fact("config") != self._applied:
            _ = self.profile
            for each in self.having(Configured).values():
                each.apply_config()
            self.store.set_fact("config", self._applied)

    def _config_digest(self) -> str:
        path = self.workspace.config_path
        try:
            return sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}; ask its owner for access") from error


def _analyst(root: Path, config_digest: str) -> Analyst | None:
    """In a large import's second process. None if the configuration has been edited since."""
    desk = Desk.open(root)
    return desk.analyst if desk._applied == config_digest else None
