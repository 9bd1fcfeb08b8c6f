"""Everything that failed and can be tried again, in one list: files, sources and hooks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from triagedesk.core.base.errors import Refused
from triagedesk.core.intake.tally import Tally
from triagedesk.core.readers.records import Columns
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import deliveries, files
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.automation.hooks import Hooks
    from triagedesk.core.connectors.sources import Sources
    from triagedesk.core.intake.intake import Intake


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


@dataclass
class Failures:
    _store: Store
    _workspace: Workspace
    _intake: Intake
    _sources: Sources
    _hooks: Hooks

    def all(self) -> list[Failed]:
        store, root = self._store, f"{self._workspace.root}/"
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
            for each in self._sources.failed()
        ]
        return unread + polls + hooks

    def retry(self, ids: Iterable[str] | None = None, columns: Columns | None = None) -> Tally:
        """Tries these again, or all of them. The tally's failures are those that failed again."""
        chosen = self._chosen(ids)
        tally = self._intake.retry(map(int, chosen["file"]), columns) if chosen["file"] else Tally()
        tally = sum(map(self._sources.run, chosen["source"]), tally)
        deliveries.enqueue_again(self._store, map(int, chosen["hook"]))
        tally.failures += self._hooks.run()
        return tally

    def dismiss(self, ids: Iterable[str] | None = None) -> None:
        """Takes files and hooks off the list. A source stays on it until it next succeeds."""
        chosen = self._chosen(ids)
        self._intake.dismiss(map(int, chosen["file"]))
        deliveries.remove(self._store, map(int, chosen["hook"]))

    def _chosen(self, ids: Iterable[str] | None) -> dict[str, list[str]]:
        known = {each.id: each for each in self.all()}
        chosen: dict[str, list[str]] = {"file": [], "source": [], "hook": []}
        for name in known if ids is None else ids:
            if name not in known:
                raise Refused(f'there is no failure "{name}"; `triagedesk status` lists them')
            chosen[known[name].kind].append(known[name].key)
        return chosen
