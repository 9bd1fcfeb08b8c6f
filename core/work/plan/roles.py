"""Who does a task, under which policy, and what keeps them from starting."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from glob import escape
from itertools import chain
from pathlib import Path

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.times import HOUR
from triagedesk.core.config.schema import Config
from triagedesk.core.config.work import RoleSettings
from triagedesk.core.external import confinement
from triagedesk.core.external.confinement import Policy
from triagedesk.core.external.trust import DATA, Permit, Trust, scripts_of
from triagedesk.core.work.plan import ingredients
from triagedesk.core.workspace import backup_list, private
from triagedesk.core.workspace.paths import RUNS, Workspace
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
        granted = [path(each).resolve() for each in (*role.read, *role.write)]
        grantable = (*map(path, confinement.CREDENTIALS), *self._other_items())
        closed = [each for each in map(Path.resolve, grantable) if each not in granted]
        inside = [each for each in granted if any(each.is_relative_to(c) for c in closed)]
        return Policy(
            own=tuple(own),
            write=tuple(map(path, role.write)),
            read=(*read, private.folder("scripts"), *inside),
            hidden=(private.root(), *self._databases(), *closed, *stale),
            fixed=(workspace.config_path, workspace.root / "keys"),
        )

    def _databases(self) -> list[Path]:
        """With their logs, and rotated copies such as `triage.db.1`."""
        workspace = self._workspace
        database = workspace.database.resolve()
        originals = (workspace.database, database, *backup_list.noted(workspace))
        copies = (each.parent.glob(f"{escape(each.name)}[._~-]*") for each in originals)
        return [
            *(Path(f"{database}{ending}") for ending in ("-wal", "-shm")),
            *filter(os.path.isfile, chain(originals, *copies)),
            *database.parent.glob(f"{backup_list.SET_ASIDE}*"),
            *backup_list.drafts(workspace),
        ]

    def _other_items(self) -> list[Path]:
        """Files as they came, credentials and all, and the results of other work."""
        root = self._workspace.root
        folders = (self._workspace.inbox, root / RUNS, self._config.inbox.archive_of(root))
        return [each for each in folders if each and not root.is_relative_to(each.resolve())]

    def fingerprint(self, names: Iterable[str]) -> list[object]:
        """Changes when any of these roles' settings or scripts do."""
        found: list[object] = []
        for key in dict.fromkeys(map(self._key, names)):
            role = self.named(key)
            found += [key, role.model_dump_json(), *map(ingredients.signature, self._made_of(role))]
        return found

    def _made_of(self, role: RoleSettings) -> list[Path]:
        """Its scripts, and the other files that it names and can only read, such as a prompt."""
        trust = self._trust
        located = [*trust.located(role.launcher), *trust.located((*role.command, *role.args))]
        scripts = scripts_of(located)
        data = [Path(each) for each in located if each.startswith("/") and each.endswith(DATA)]
        writable = [trust.path(each) for each in role.write]
        prompts = [each for each in data if self.confined(role) and not _within(each, writable)]
        hidden = [*self._databases(), *self._other_items()] if scripts else []
        languages = {each.suffix for each in scripts if each.suffix}

        def is_input(path: Path) -> bool:
            is_output = _within(path, writable) and path.suffix not in languages
            return not (is_output or _within(path, hidden))

        return [*ingredients.with_named(scripts, is_input), *prompts]

    def _key(self, name: str) -> str:
        return name if name in self._config.roles else EVERY_OTHER


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, folders))
