"""Everything that failed and can be tried again, in one list: files, sources and hooks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from triagedesk.core.errors import Refused
from triagedesk.core.intake.records import Columns
from triagedesk.core.intake.tally import Tally
from triagedesk.storage import deliveries, files

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


@dataclass(frozen=True, slots=True)
class Failed:
    kind: Literal["file", "source", "hook"]
    key: str
    name: str
    error: str
    at: str | None = None

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.key}"

    def to_json(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in ("id", "kind", "name", "error", "at")}


class Failures:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def all(self) -> list[Failed]:
        store, root = self._desk.store, f"{self._desk.workspace.root}/"
        unread = [
            Failed("file", str(file.id), file.path.removeprefix(root), file.error or "", file.at)
            for file in files.with_status(store, "failed")
        ]
        hooks = [
            Failed("hook", str(each.id), f"{each.hook} on #{each.item_id}", each.error)
            for each in deliveries.failed(store)
        ]
        polls = [
            Failed("source", each.name, each.name, each.error or "", each.at)
            for each in self._desk.sources.failed()
        ]
        return unread + polls + hooks

    def retry(self, ids: Iterable[str] | None = None, columns: Columns | None = None) -> Tally:
        """Tries these again, or all of them. The tally's failures are those that failed again."""
        desk, chosen = self._desk, self._chosen(ids)
        tally = desk.intake.retry(map(int, chosen["file"]), columns) if chosen["file"] else Tally()
        tally = sum(map(desk.sources.run, chosen["source"]), tally)
        deliveries.owe_again(desk.store, map(int, chosen["hook"]))
        tally.failures += desk.hooks.run()
        return tally

    def dismiss(self, ids: Iterable[str] | None = None) -> None:
        """Takes files and hooks off the list. A source stays on it until it next succeeds."""
        chosen = self._chosen(ids)
        self._desk.intake.dismiss(map(int, chosen["file"]))
        deliveries.remove(self._desk.store, map(int, chosen["hook"]))

    def _chosen(self, ids: Iterable[str] | None) -> dict[str, list[str]]:
        known = {each.id: each for each in self.all()}
        chosen: dict[str, list[str]] = {"file": [], "source": [], "hook": []}
        for name in known if ids is None else ids:
            if name not in known:
                raise Refused(f'there is no failure "{name}"; `triagedesk status` lists them')
            chosen[known[name].kind].append(known[name].key)
        return chosen
