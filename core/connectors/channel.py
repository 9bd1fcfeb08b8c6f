"""One connection while it is being synced: its connector, and the way in for what that reads."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from triagedesk.core.base.progress import batches
from triagedesk.core.connectors.connector import Connector, Gone, Page, Ticket
from triagedesk.core.connectors.labelling import Labeller
from triagedesk.core.intake.differences import Echo
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock, connections, items, messages, outbox, texts
from triagedesk.storage.connections import Link, SyncState
from triagedesk.storage.driver import Store
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from triagedesk.core.intake.intake import Intake

_BATCH = 200


@dataclass
class Channel:
    name: str
    connector: Connector
    state: SyncState
    store: Store
    intake: Intake
    lifecycle: Lifecycle
    labeller: Labeller
    tally: Tally = field(default_factory=Tally)

    def take_page(self, page: Page) -> None:
        self.take(page.tickets, history=page.history)
        self._take_comments(page.comments)
        for bounce in page.bounces:
            self._bounced(bounce)
        for name, data in page.unreadable.items():
            label = f"connections/{self.name}/{name}"
            self.tally += self.intake.add_stream(io.BytesIO(data), label, again=False)
        if page.open_keys is not None:
            held = connections.open_upstream(self.store, self.state.key)
            missing = [each for each in held if each.key not in page.open_keys]
            for links in batches(missing, _BATCH):
                self.take({each.key: self._now_of(each) for each in links})

    def take(
        self, tickets: Mapping[str, Record], echo: Echo | None = None, history: bool = False
    ) -> None:
        """Doing this twice changes nothing, so the cursor need only be saved afterwards."""
        if not tickets:
            return
        key, first = self.state.key, not self.state.synced_at
        earlier = set(connections.item_ids(self.store, key) if history else ())
        tally, placed = self.intake.take_page([*tickets.values()], self.name, earlier, first, echo)
        self.tally += tally
        pairs = zip(tickets, placed, strict=True)
        links = [Link(place[0], key, name, place[1]) for name, place in pairs if place]
        held = set(connections.of_items(self.store, (each.item_id for each in links)))
        if new := [each for each in links if each not in held]:
            with self.store.write():
                connections.link(self.store, new)
        self.labeller.label([each.item_id for each in links])

    def ticket(self, link: Link) -> Ticket:
        (item,), store = items.get_many(self.store, [link.item_id]), self.store
        text = texts.get_many(store, [item.id])[item.id]
        return Ticket(link.key, item, text, messages.with_opening(store, item.id))

    def _take_comments(self, comments: Mapping[str, list[Message]]) -> None:
        if not comments:
            return
        for key in comments.keys() - connections.with_keys(self.store, self.state.key, comments):
            try:
                self.take({key: self.connector.fetch(key)})  # it is newer than the list of tickets
            except Gone:
                continue
        links = connections.with_keys(self.store, self.state.key, comments)
        records = [
            Record("", global_id=link.identity, messages=(*comments[key],), is_comment=True)
            for key, link in links.items()
            if comments[key]
        ]
        if records:
            first = not self.state.synced_at
            self.tally += self.intake.take_page(records, self.name, set(), first)[0]

    def _bounced(self, bounce: Record) -> None:
        """The reporter never got our reply, and so will not answer it."""
        with self.lifecycle.changing() as changes:
            if not (entry := outbox.sent_reply(self.store, " ".join(bounce.replies_to))):
                return
            entry.status, entry.begun_at = "failed", None
            entry.error = "it came back undelivered; its item has the report"
            outbox.save(self.store, [entry])
            (item,) = items.get_many(self.store, [entry.item_id])
            changes.log("not sent", item, what=f"reply to {entry.about}", reason=entry.error)
            if item.waiting_since:
                changes.snooze(item, None)
        self.tally.failures.append(Failure(f"outbox {entry.id} (#{item.id})", entry.error))

    def _now_of(self, link: Link) -> Record:
        """Of a ticket that a whole listing of the open ones has left out."""
        try:
            return self.connector.fetch(link.key)
        except Gone as gone:
            (item,) = items.get_many(self.store, [link.item_id])
            return Record(
                item.title,
                kind=item.kind,
                external_id=item.external_id,
                global_id=link.identity,
                resolved=True,
                fields={"state": gone.status, "missing since": clock.now()},
                stated=frozenset({"state", "status", "title"}),
            )
