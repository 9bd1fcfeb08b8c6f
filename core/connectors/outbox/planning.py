"""What a decision means at its ticket's tracker."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from triagedesk.core.connectors import kinds
from triagedesk.core.connectors.connector import Aspect, Ticket
from triagedesk.core.connectors.mapping import values_of, words_for
from triagedesk.storage import connections, items, messages, outbox, texts
from triagedesk.storage.decisions import Decision
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item
from triagedesk.storage.outbox import PENDING, REPLY, OutboxEntry, Values

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

_STATES = {"done": "done", "reject": "rejected", "duplicate": "duplicate", "reopen": "open"}


def within(values: Iterable[str], among: Values) -> Values:
    wanted = {each.casefold() for each in among}
    return tuple(each for each in values if not among or each.casefold() in wanted)


def without(values: Iterable[str], others: Iterable[str]) -> Values:
    unwanted = {each.casefold() for each in others}
    return tuple(each for each in values if each.casefold() not in unwanted)


def same(one: Values, other: Values) -> bool:
    return not (without(one, other) or without(other, one))


class Planner:
    """The entries for one item. Only a reply carries anyone's words."""

    def __init__(self, store: Store, settings: ConnectionSettings, item: Item) -> None:
        self._store, self._settings, self._item = store, settings, item
        self._connector = kinds.named(settings.kind)
        self._text = texts.get_many(store, [item.id])[item.id]
        self._earlier = outbox.of_item(store, item.id)
        self._pending = [each for each in self._earlier if each.status in PENDING]
        self.notices: list[str] = []

    def recipient(self) -> str:
        said = messages.of_items(self._store, [self._item.id])
        return self._connector.recipient(self._settings, Ticket("", self._item, self._text, said))

    def of(self, decision: Decision) -> Iterator[OutboxEntry]:
        item, kind, after = self._item, decision.kind, decision.after
        if kind in ("accept", "correct"):
            yield from self.route(confirming=kind == "accept")
        elif kind == "assign":
            if after.keys() & {"owner", "owner_by"} and not self._is_private():
                yield from self._aspect("owner", item.owner, tell=True)
            if "assignee" in after:
                yield from self.change("assignees", (f"@{item.assignee}",) * bool(item.assignee))
        elif kind == "prioritize":
            yield from self._aspect("priority", item.priority, tell=True)
        elif kind == "label":
            was = decision.before["labels"]
            for name in (*without(item.labels, was), *without(was, item.labels)):
                yield from self.change("labels", within(item.labels, (name,)), (name,))
        elif kind == "reply":
            yield (reply := self._reply(decision.reason or ""))
            self._tell_if_missed(reply.about)
        elif kind in _STATES and "state" in after:
            yield from self._state(_STATES[kind])

    def route(self, confirming: bool) -> Iterator[OutboxEntry]:
        """Its type and owner. To confirm one that a ticket has takes no other from it."""
        if not self._is_private():
            yield from self._aspect("type", self._item.type, keep=confirming, clear=not confirming)
            yield from self._aspect("owner", self._item.owner, keep=True)

    def change(
        self, field: str, wanted: Values, among: Values = (), about: str = ""
    ) -> Iterator[OutboxEntry]:
        seen = within(self._coming(field), among)
        if field in self._connector.WRITES and not same(seen, wanted):
            held = within(values_of(field, self._item, self._text), among)
            entry = OutboxEntry(
                self._settings.key, self._item.id, field, wanted, among, seen, held, about
            )
            self._pending.append(entry)
            yield entry

    def _coming(self, field: str) -> Values:
        """What the field will hold once the entries that are pending have gone."""
        values = values_of(field, self._item, self._text)
        for each in self._pending:
            if each.field == field:
                values = (*without(values, within(values, each.among)), *each.wanted)
        return values

    def _is_private(self) -> bool:
        """Even taking a label away could tell the world what kind of report this is."""
        return (
            self._item.requires_approval and self._item.type not in self._settings.mapping.publish
        )

    def _aspect(
        self, aspect: Aspect, name: str, keep: bool = False, clear: bool = False, tell: bool = False
    ) -> Iterator[OutboxEntry]:
        """With no word for the name, `clear` still takes the earlier label away."""
        if not (field := self._connector.FIELDS.get(aspect)):
            return
        words = words_for(self._settings.mapping, aspect)
        among = tuple(each for own in words.values() for each in own) if field == "labels" else ()
        if own := words.get(name):
            held = within(self._coming(field), own)
            if not (held and keep):
                yield from self.change(field, held or own[:1], among)
        elif clear and among:
            yield from self.change(field, (), among)
        elif tell:
            self.notices.append(f"the tracker has no {aspect} mapped to {name}, so none was sent")

    def _state(self, state: str) -> Iterator[OutboxEntry]:
        store, original = self._store, self._item.duplicate_of if state == "duplicate" else None
        if self._item.kind == "pull_request":
            self.notices.append(
                "a pull request is merged or closed at its tracker, and not from here"
            )
            return
        if state != "open" and self._coming("state") != ("open",):
            return
        link = connections.of_item(store, original, self._settings.key) if original else None
        if link and not self._connector.LINKS_DUPLICATES:
            (first,) = items.get_many(store, [link.item_id])
            comment = self._reply(f"Duplicate of #{first.external_id}")
            if not any(e.text == comment.text and e.status != "cancelled" for e in self._earlier):
                yield comment
        about = link.key if link else ""
        if state == "open":  # it is no longer a duplicate of the ticket that we last named
            about = next(
                (e.about for e in self._earlier[::-1] if e.field == "state" and e.begun_at), ""
            )
        yield from self.change("state", (state,), about=about)

    def _tell_if_missed(self, reached: str) -> None:
        """An item shows its duplicates' messages as its own, but a reply stays in its thread."""
        own = self._item.id
        ids = [own, *(each.id for each in items.merged_into(self._store, own))]
        said = [each for each in messages.of_items(self._store, ids) if each.is_theirs]
        if not said or (last := said[-1]).item_id == own:
            return
        if (last.author or "").casefold() not in reached.casefold().split(", "):
            self.notices.append(
                f"this goes to {reached}, but {last.author or 'someone'} wrote last, "
                f"on item {last.item_id}; to answer them, undo and reply there"
            )

    def _reply(self, text: str) -> OutboxEntry:
        return OutboxEntry(
            self._settings.key, self._item.id, REPLY, about=self.recipient(), text=text
        )
