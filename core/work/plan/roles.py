"""Who does a task, under which policy, and what keeps them from starting."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.times import HOUR
from triagedesk.core.config.schema import Config
from triagedesk.core.config.work import RoleSettings
from triagedesk.core.external import confinement
from triagedesk.core.external.confinement import Policy
from triagedesk.core.external.trust import DATA, Permit, Trust, scripts_of
from triagedesk.core.workspace import backup_list, private
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import tasks
from triagedesk.storage.driver import Store
from triagedesk.storage.tasks import Task

EVERY_OTHER = "*"
_PERSON = RoleSettings()
_OWN = {"coverage": RoleSettings(side_effects=False), "confirm": _PERSON}
"""The kinds of step to which no role can be bound."""


@dataclass
class Roles:
    _store: Store
    _workspace: Workspace
    _config: Config
    _trust: Trust

    def named(self, name: str) -> RoleSettings:
        return self._config.roles.get(self._key(name), _PERSON)

    def of(self, task: Task) -> RoleSettings:
        return _OWN.get(task.kind) or self.named(task.role)

    def is_for_person(self, task: Task) -> bool:
        return task.kind != "coverage" and self.of(task).binding == "person"

    def had_effects(self, task: Task) -> bool:
        """A person who is asked again decides for themselves what to repeat."""
        return bool(task.side_effects and task.started_at) and not self.is_for_person(task)

    def any_bound(self, names: Iterable[str]) -> bool:
        return any(self.named(name).binding != "person" for name in names)

    def confined(self, role: RoleSettings) -> bool:
        return self._config.work.confine if role.confine is None else role.confine

    def permit(self, name: str) -> Permit:
        """What this user may run for the role. Refused says why there is nothing."""
        role = self.named(name)
        if role.command and self.confined(role) and (why := confinement.unavailable()):
            raise Refused(why)
        return self._trust.require(
            (*role.launcher, *role.command, *role.args), f"roles.{self._key(name)}"
        )

    def check_rate(self, name: str) -> None:
        if limit := self.named(name).per_hour:
            started, _ = tasks.started_since(self._store, time.time() - HOUR).get(name, (0, 0))
            if started >= limit:
                raise Refused(
                    f"{name} has reached its limit of {limit} tasks an hour; "
                    "wait, or raise its `per_hour`"
                )

    def policy(
        self, name: str, own: Iterable[Path], read: Iterable[Path], stale: Iterable[Path] = ()
    ) -> Policy | None:
        """`stale` holds files that it must not take for the work."""
        role, workspace, path = self.named(name), self._workspace, self._trust.path
        if not self.confined(role):
            return None
        database = workspace.database
        secrets = (
            private.root(),
            *(Path(f"{database.resolve()}{ending}") for ending in ("", "-wal", "-shm")),
            *workspace.root.glob(f"{database.name}?*"),
            *database.resolve().parent.glob(f"{backup_list.SET_ASIDE}*"),
            *backup_list.existing(workspace),
            *backup_list.drafts(workspace),
        )
        granted = [path(each).resolve() for each in (*role.read, *role.write)]
        credentials = [path(each).resolve() for each in confinement.CREDENTIALS]
        closed = [each for each in credentials if each not in granted]
        inside = [each for each in granted if any(each.is_relative_to(c) for c in closed)]
        return Policy(
            own=tuple(own),
            write=tuple(map(path, role.write)),
            read=(*read, private.folder("scripts"), *inside),
            hidden=(*secrets, *closed, *stale),
            fixed=(workspace.config_path, workspace.root / "keys"),
        )

    def fingerprint(self, names: Iterable[str]) -> list[object]:
        """Changes when any of these roles' settings or scripts do."""
        found: list[object] = []
        for key in dict.fromkeys(map(self._key, names)):
            role = self.named(key)
            found += [key, role.model_dump_json(), *map(_content, self._made_of(role))]
        return found

    def _made_of(self, role: RoleSettings) -> list[Path]:
        """Its scripts, and the other files that it names and can only read, such as a prompt."""
        trust = self._trust
        located = [*trust.located(role.launcher), *trust.located((*role.command, *role.args))]
        data = [Path(each) for each in located if each.startswith("/") and each.endswith(DATA)]
        writable = [trust.path(each) for each in role.write] if self.confined(role) else [Path("/")]
        read = [path for path in data if not any(map(path.is_relative_to, writable))]
        return [*scripts_of(located), *read]

    def _key(self, name: str) -> str:
        return name if name in self._config.roles else EVERY_OTHER


def _content(path: Path) -> str:
    """An interpreter or agent of many megabytes is known by its size and time instead."""
    try:
        found = path.stat()
        if found.st_size > 1_000_000:
            return f"{found.st_size} {found.st_mtime_ns}"
        return sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"
