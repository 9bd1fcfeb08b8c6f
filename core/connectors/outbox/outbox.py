"""The outbox as people see it: what a decision puts in, what undo takes out, and what failed."""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, get_args

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import one_line
from triagedesk.core.connectors import kinds
from triagedesk.core.connectors.mapping import values_of
from triagedesk.core.connectors.outbox.planning import Planner, within
from triagedesk.storage import clock, connections, items, outbox, texts
from triagedesk.storage.decisions import Decision
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item
from triagedesk.storage.outbox import PENDING, REPLY, SILENCE, TROUBLED, OutboxEntry, Status

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings
    from triagedesk.core.config.schema import Config
    from triagedesk.core.work.proof.completion import Completion

OPEN_ENDED_SILENCE = timedelta(hours=24)
_ENDED = tuple(each for each in get_args(Status) if each not in outbox.UNSENT)


@dataclass(frozen=True, slots=True)
class Listed:
    entry: OutboxEntry
    connection: str
    item: Item

    @property
    def what(self) -> str:
        return one_line(str(self.entry))

    def to_json(self) -> dict[str, Any]:
        names = ("id", "status", "actor", "field", "text", "created_at", "send_at", "ended_at")
        own = {name: getattr(self.entry, name) for name in (*names, "error")}
        about = {"connection": self.connection, "item": self.item.id, "ref": self.item.ref}
        return own | about | {"what": self.what}


@dataclass
class Outbox:
    _store: Store
    _config: Config
    _completion: Completion

    # What the ledger calls

    def recipient(self, item: Item) -> str:
        name, settings = self._connection_of(item)
        if not settings or REPLY not in kinds.named(settings.kind).WRITES:
            raise Refused(f"item {item.id} did not come by a connection that takes replies")
        if not settings.write:
            raise Refused(f"connections.{name} only reads; connect it again with --write")
        return Planner(self._store, settings, item).recipient()

    def decided(self, decision: Decision, item: Item) -> list[str]:
        _, settings = self._connection_of(item)
        if not (settings and settings.write and _may_leave(decision, settings)):
            return []
        if decision.kind == "reopen" and item.kind == "alert":
            self.muted(item)
        plan = Planner(self._store, settings, item)
        self._enqueue(plan.of(decision), settings, decision.id)
        return [f"item {item.id}: {each}" for each in plan.notices]

    def undone(self, decision: Decision, item: Item) -> list[str]:
        entries = reversed(outbox.of_item(self._store, item.id))
        own = (e for e in entries if e.decision_id == decision.id and e.status != "cancelled")
        return [f"item {item.id}: {left}" for each in own if (left := self._take_back(each, item))]

    def _take_back(self, entry: OutboxEntry, item: Item) -> str | None:
        """Gives what has to stay, if anything."""
        settings, is_out = (
            self._connection_of(item)[1],
            entry.status in ("sending", "sent", "doubtful"),
        )
        if not is_out:
            self._end(entry, "cancelled", "undone")
        if entry.field == REPLY:
            has = "has" if entry.status == "sent" else "may have"
            return f"the reply to {entry.about} {has} gone, and cannot be taken back" * is_out
        if not entry.begun_at:
            return None
        if not (settings and settings.write):
            return f"its connection no longer writes, so this stays: {entry}"
        # One that was cut off may have been made in part.
        for inverse in Planner(self._store, settings, item).change(
            entry.field, entry.seen, entry.among, entry.about
        ):
            if is_out and entry.field != "state":  # it replaces our own write, and nobody else's
                inverse.seen = inverse.held = entry.wanted
            self._enqueue([inverse], settings)
        return None

    def muted(self, item: Item) -> None:
        _, settings = self._connection_of(item)
        if not (settings and settings.write and SILENCE in kinds.named(settings.kind).WRITES):
            return
        earlier = [e for e in outbox.of_item(self._store, item.id) if e.field == SILENCE]
        for entry in earlier:
            if entry.status == "waiting":
                self._end(entry, "cancelled", "its mute has changed")
        # A mute may have no end, and a silence must not outlast everyone's memory of it.
        until = item.muted_until if item.muted else None
        until = clock.after(OPEN_ENDED_SILENCE) if until == clock.NEVER else until
        if until or any(each.begun_at for each in earlier):
            wanted = (until,) if until else ()
            self._enqueue([OutboxEntry(settings.key, item.id, SILENCE, wanted)], settings)

    def add_auto_accepted(self, settings: ConnectionSettings, since: str) -> None:
        store = self._store
        for item in items.get_many(store, connections.auto_accepted(store, settings.key, since)):
            with store.write():
                self._enqueue(Planner(store, settings, item).route(confirming=True), settings)

    def is_own(self, entry: OutboxEntry) -> bool:
        """A colleague can write any row, and must not have it sent as this user."""
        return entry.actor == self._store.actor and entry.signature == self._signature(entry)

    # For people

    def all(self, ended: int = 50) -> list[Listed]:
        """What is pending or in trouble, then the latest of the rest. With 0, all of those."""
        store = self._store
        current = [*outbox.with_status(store, TROUBLED), *outbox.with_status(store, PENDING)]
        return self._listed([*current, *outbox.latest(store, _ENDED, ended)])

    def troubled(self) -> list[Listed]:
        return self._listed(outbox.with_status(self._store, TROUBLED))

    def safe_to_retry(self) -> list[int]:
        return [e.id for e in outbox.with_status(self._store, ["failed"]) if self.is_own(e)]

    def pending(self, own: bool = False) -> int:
        return outbox.count(self._store, PENDING, self._store.actor if own else None)

    def cancel(self, entry_ids: Iterable[int]) -> None:
        """The decisions stand."""
        with self._store.write():
            for entry in self._unsent(entry_ids):
                self._end(entry, "cancelled", f"cancelled by {self._store.actor}")

    def retry(self, entry_ids: Iterable[int]) -> None:
        """Makes them due now and this user's, over whatever the tracker is known to have."""
        store = self._store
        with store.write():
            for entry in self._unsent(entry_ids):
                (item,) = items.get_many(store, [entry.item_id])
                if entry.connection not in self._writing():
                    raise Refused(f"outbox entry {entry.id}: its connection no longer writes")
                if entry.status == "overtaken":
                    text = texts.get_many(store, [item.id])[item.id]
                    entry.seen = within(values_of(entry.field, item, text), entry.among)
                entry.status, entry.send_at, entry.actor = "waiting", clock.now(), store.actor
                entry.error = entry.ended_at = None
                entry.signature = self._signature(entry)
                outbox.save(store, [entry])

    def fail_orphans(self) -> None:
        """After an edit of the configuration: what no connection would send any more."""
        writing = self._writing()
        with self._store.write():
            for entry in outbox.with_status(self._store, PENDING):
                if entry.connection not in writing:
                    status: Status = "doubtful" if entry.status == "sending" else "failed"
                    self._end(entry, status, "its connection is gone, or no longer writes")

    def _writing(self) -> set[str]:
        return {each.key for each in self._config.connections.values() if each.write}

    def _connection_of(self, item: Item) -> tuple[str, ConnectionSettings | None]:
        """Of several, one that writes."""
        keys = {each.connection for each in connections.of_items(self._store, [item.id])}
        own = [each for each in self._config.connections.items() if each[1].key in keys]
        return max(own, key=lambda each: each[1].write) if own else ("", None)

    def _enqueue(
        self, entries: Iterable[OutboxEntry], settings: ConnectionSettings, decision_id: int = 0
    ) -> None:
        for entry in entries:
            entry.decision_id, entry.actor = decision_id, self._store.actor
            entry.created_at = clock.now()
            entry.send_at = clock.after(timedelta(seconds=settings.delay))
            entry.token = secrets.token_hex(16)
            entry.signature = self._signature(entry)
            outbox.add(self._store, entry)

    def _signature(self, entry: OutboxEntry) -> str:
        names = ("connection", "item_id", "field", "wanted", "among", "about", "text", "token")
        content = json.dumps([getattr(entry, name) for name in names])
        return self._completion.keys.sign("outbox", content.encode())

    def _end(self, entry: OutboxEntry, status: Status, why: str) -> None:
        entry.status, entry.error, entry.ended_at = status, why, clock.now()
        outbox.save(self._store, [entry])

    def _unsent(self, entry_ids: Iterable[int]) -> Iterable[OutboxEntry]:
        for entry_id in entry_ids:
            if not (entry := outbox.get(self._store, entry_id)):
                raise Refused(
                    f"there is no outbox entry {entry_id}; `triagedesk outbox` lists them"
                )
            if entry.status not in ("waiting", *TROUBLED):
                raise Refused(f"outbox entry {entry_id} is already {entry.status}")
            yield entry

    def _listed(self, entries: Sequence[OutboxEntry]) -> list[Listed]:
        if not entries:
            return []
        names = {each.key: name for name, each in self._config.connections.items()}
        found = items.get_many(self._store, (each.item_id for each in entries))
        pairs = zip(entries, found, strict=True)
        return [Listed(entry, names.get(entry.connection, ""), item) for entry, item in pairs]


def _may_leave(decision: Decision, settings: ConnectionSettings) -> bool:
    allowed = tuple(f'rule "{name}"' for name in settings.send_rules)
    by_allowed_rule = decision.via == "rule" and (decision.reason or "").startswith(allowed)
    return decision.via == "person" or by_allowed_rule
