"""Everything that failed and can be tried again, in one list: files, syncs, writes and hooks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from triagedesk.core.base.arguments import several
from triagedesk.core.base.errors import Refused
from triagedesk.core.intake.tally import Tally
from triagedesk.core.readers.records import Columns
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, deliveries, files, outbox
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.automation.hooks import Hooks
    from triagedesk.core.connectors.connections import Connections
    from triagedesk.core.connectors.outbox.outbox import Outbox
    from triagedesk.core.connectors.sources import Sources
    from triagedesk.core.intake.intake import Intake


@dataclass(frozen=True, slots=True)
class Failed:
    kind: Literal["file", "source", "connection", "outbox", "hook"]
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
    _connections: Connections
    _outbox: Outbox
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
        polls += (
            Failed("connection", each.name, each.name, each.error, each.failed_at)
            for each in self._connections.all()
            if each.error
        )
        return unread + polls + self._writes() + hooks

    def _writes(self) -> list[Failed]:
        return [
            Failed(
                "outbox",
                str(e.entry.id),
                f"#{e.item.id} {e.what}",
                e.entry.error or "",
                e.entry.ended_at,
            )
            for e in (self._outbox.troubled() if outbox.count(self._store, outbox.TROUBLED) else ())
        ]

    def resend(self, entry_ids: Sequence[int]) -> Tally:
        """Sends these entries of the outbox now, as this user."""
        self._outbox.retry(entry_ids)
        return self._connections.send(clock.now()).tally

    def retry(self, ids: Iterable[str] | None = None, columns: Columns | None = None) -> Tally:
        """Tries these again, or all of them. The tally's failures are those that failed again."""
        chosen = self._chosen(ids)
        tally = self._intake.retry(map(int, chosen["file"]), columns) if chosen["file"] else Tally()
        tally = sum(map(self._sources.run, chosen["source"]), tally)
        tally = sum((self._connections.sync(name).tally for name in chosen["connection"]), tally)
        # To overrule someone, risk a second mail or speak for a colleague takes naming the entry.
        writes = [int(each) for each in chosen["outbox"]]
        if writes := writes if ids is not None else self._outbox.safe_to_retry():
            tally += self.resend(writes)
        deliveries.enqueue_again(self._store, map(int, chosen["hook"]))
        tally.failures += self._hooks.run()
        return tally

    def dismiss(self, ids: Iterable[str] | None = None) -> None:
        """Takes them off the list. A source or connection stays on it until it next succeeds."""
        chosen = self._chosen(ids)
        self._intake.dismiss(map(int, chosen["file"]))
        self._outbox.cancel(map(int, chosen["outbox"]))
        deliveries.remove(self._store, map(int, chosen["hook"]))

    def _chosen(self, ids: Iterable[str] | None) -> dict[str, list[str]]:
        known = {each.id: each for each in self.all()}
        chosen: dict[str, list[str]] = defaultdict(list)
        for name in known if ids is None else several(ids):
            if name not in known:
                raise Refused(f'there is no failure "{name}"; `triagedesk status` lists them')
            chosen[known[name].kind].append(known[name].key)
        return chosen
