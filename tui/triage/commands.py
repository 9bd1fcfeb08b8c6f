"""The user's own commands, from console.toml. Item text reaches them only as data."""

import json
import os
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import counted, one_line
from triagedesk.tui.kit import terminal
from triagedesk.tui.kit.actions import Action, Bound
from triagedesk.tui.triage.group import Group

if TYPE_CHECKING:
    from triagedesk.tui.settings import UserCommand

_VARIABLES = ("id", "ref", "external_id", "url", "type", "owner", "title")
_LONGEST_VARIABLE = 2000


class UserCommands(Group):
    caption = "Your commands"

    def bound(self) -> list[Bound]:
        found = []
        for name, each in self.screen.app.preferences.commands.items():
            keys = (each.key,) if each.key else ()
            action = Action("commands", name, name, " ".join(each.command), keys, 0, Group.no_item)
            found.append(Bound(action, keys, self, partial(self._run, name, each)))
        return found

    def _run(self, name: str, command: "UserCommand") -> None:
        ids = list(self.screen.selection) or [self.item.id]
        if command.terminal:
            with self.screen.app.terminal_handed_over():
                for item_id in ids:
                    self._in_terminal(name, command, item_id)
        else:
            run = partial(self._in_background, name, command, ids)
            self.screen.background(run, self.screen.say)

    def _inputs(self, item_id: int) -> tuple[bytes, dict[str, str]]:
        item = self.desk.items.detail(item_id).to_json()
        variables = {
            f"TRIAGEDESK_ITEM_{name.upper()}": one_line(str(item[name] or ""))[:_LONGEST_VARIABLE]
            for name in _VARIABLES
        }
        variables["TRIAGEDESK_WORKSPACE"] = str(self.desk.workspace.root)
        return json.dumps(item).encode(), {**os.environ, **variables}

    def _in_background(self, name: str, command: "UserCommand", ids: list[int]) -> str:
        from triagedesk.core.external import process

        said = ""
        with self.screen.app.activity.of(name) as progress:
            for number, item_id in enumerate(ids):
                progress(number, len(ids) if number else 0)
                stdin, env = self._inputs(item_id)
                finished = process.run(
                    command.command, cwd=Path.cwd(), stdin=stdin, timeout=command.timeout, env=env
                )
                if finished.problem:
                    raise Refused(f"{name} on #{item_id}: {finished.problem}")
                said = finished.stdout[-500:].decode(errors="replace").strip().rpartition("\n")[2]
        return f"{name}: {said}" if said else f"Ran {name} on {counted(len(ids), 'item')}."

    def _in_terminal(self, name: str, command: "UserCommand", item_id: int) -> None:
        document, env = self._inputs(item_id)
        with tempfile.NamedTemporaryFile(prefix="triagedesk-", suffix=".json") as file:
            file.write(document)
            file.flush()
            env["TRIAGEDESK_ITEM_FILE"] = file.name
            if problem := terminal.call(command.command, env):
                raise Refused(f"{name} on #{item_id}: {problem}")
