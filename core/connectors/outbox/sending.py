"""Sends a connection's entries. Each write lies between two reads of its ticket.

The first read shows whether it has been made already, or someone else has been there. The second
shows whether the service kept it. An entry is marked as begun before its request leaves, so after a
kill or a lost answer the ticket is read again, and nothing is repeated blind.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from triagedesk.core.connectors.channel import Channel
from triagedesk.core.connectors.connector import (
    Change,
    OutgoingReply,
    Page,
    Rejected,
    Ticket,
    TryLater,
    Uncertain,
)
from triagedesk.core.connectors.mapping import values_of
from triagedesk.core.connectors.outbox.planning import same, within, without
from triagedesk.core.intake.differences import Echo
from triagedesk.core.intake.tally import Failure
from triagedesk.storage import (
    clock,
    connections,
    events,
    identities,
    index,
    items,
    messages,
    outbox,
)
from triagedesk.storage.connections import Link
from triagedesk.storage.identities import Identity
from triagedesk.storage.messages import Message
from triagedesk.storage.outbox import REPLY, SILENCE, TROUBLED, OutboxEntry, Status, Values

SETTLE_S = 10
"""How long a service may go on with a request whose sender has gone. GitHub stops at this."""
_MOST_UNANSWERED = 3
"""So many lost answers in one run mean that the fault is the service's, and not one entry's."""
_UNKNOWN = (
    "it was cut off, and may or may not have been delivered; retry it by name to send it again"
)


class Sender:
    def __init__(self, channel: Channel, is_own: Callable[[OutboxEntry], bool]) -> None:
        self._channel, self._is_own = channel, is_own
        self._store, self._connector = channel.store, channel.connector
        self._shared = channel.connector.settings.shared_account
        self._unanswered: set[int] = set()
        """The items with an entry that is left for the next sync."""
        self.sent = 0

    def settle(self) -> None:
        """Finds out what became of the entries that were begun, whoever began them."""
        for entry in self._entries("sending"):
            try:
                self._settle(entry)
            except Rejected as refusal:
                self._end(entry, "doubtful", f"{_UNKNOWN} ({refusal})")

    def send(self, by: str) -> None:
        """Those due by then, in order. One that has to wait holds up only its own item's."""
        held_up = set(self._unanswered)
        for entry in self._entries("waiting"):
            if not (self._shared or entry.actor == self._store.actor):
                continue
            if entry.send_at > by or entry.item_id in held_up:
                held_up.add(entry.item_id)
                continue
            try:
                self._send(entry)
            except Rejected as refusal:
                if self._end(entry, "failed", str(refusal)) and entry.field == REPLY:
                    self._stop_waiting(entry.item_id)
            except Uncertain as error:
                self.settle()
                if self._end(entry, "waiting", str(error)):
                    held_up.add(entry.item_id)
                    self._unanswered.add(entry.item_id)
                    self._fail(entry, f"{error}; it will be tried again")
                    if len(self._unanswered) == _MOST_UNANSWERED:
                        raise
            except TryLater as error:
                if entry.field == REPLY:
                    self._end(entry, "waiting", str(error))
                raise

    def _send(self, entry: OutboxEntry) -> None:
        if not (self._shared or self._is_own(entry)):
            raise Rejected("it was not signed by you here; read it, and retry it by name if right")
        if entry.field == REPLY:
            self._reply(entry)
        elif entry.field != SILENCE:
            self._change(entry)
        elif self._begin(entry):
            ticket = self._channel.ticket(self._link(entry))
            self._connector.silence(ticket, next(iter(entry.wanted), None), entry.actor)
            self._end(entry, "sent")

    def _settle(self, entry: OutboxEntry) -> None:
        if entry.field == REPLY:
            self._settle_reply(entry)
        elif entry.field == SILENCE:
            self._end(entry, "waiting")
        else:
            ticket, current = self._read(entry)
            made = _has(entry.field, current, self._resolved(entry.wanted, entry, ticket))
            self._end(entry, "sent" if made else "waiting")

    # Replies

    def _settle_reply(self, entry: OutboxEntry) -> None:
        ticket = self._channel.ticket(self._link(entry))
        if (said := self._connector.replies(ticket)) is None:
            self._end(entry, "doubtful", _UNKNOWN)
            return
        if not (found := _among(said, entry, ticket)):
            since = datetime.now(UTC) - clock.moment(entry.begun_at or entry.created_at)
            left = min(SETTLE_S + 1 - since.total_seconds(), SETTLE_S)
            if self._connector.stop.wait(max(left, 0)):
                raise TryLater("it was stopped")
            found = _among(self._connector.replies(ticket) or [], entry, ticket)
        self._end(entry, "sent" if found else "waiting", message=found)

    def _reply(self, entry: OutboxEntry) -> None:
        ticket, entry.account = self._channel.ticket(self._link(entry)), self._account
        message = _among(self._connector.replies(ticket) or [], entry, ticket)
        if not message and self._begin(entry):
            message = self._connector.reply(
                ticket, OutgoingReply(entry.text, entry.about, entry.token)
            )
        if message:
            self._end(entry, "sent", message=message)

    def _stop_waiting(self, item_id: int) -> None:
        """Its reporter never got the question, and so will not answer it."""
        with self._channel.lifecycle.changing() as changes:
            (item,) = items.get_many(self._store, [item_id])
            if item.waiting_since:
                changes.snooze(item, None)

    def _keep(self, entry: OutboxEntry, message: Message) -> None:
        """In the conversation, so that the copy that comes back is known and is no news."""
        store, item_id = self._store, entry.item_id
        own = replace(message, sent_by=entry.actor, automatic=False, received_at=time.time())
        messages.put(store, [replace(own, item_id=item_id, ticket_id=item_id)])
        index.mark_stale(store, [item_id])
        if (message.key or "").startswith("mail:"):  # an answer may name this mail alone
            identities.put(store, [Identity(message.key or "", item_id, "sent", message.at)])

    # Changes

    def _change(self, entry: OutboxEntry) -> None:
        ticket, current = self._read(entry)
        wanted, seen = (self._resolved(each, entry, ticket) for each in (entry.wanted, entry.seen))
        # A change of labels takes several requests, and may have been cut off between them.
        halfway = entry.begun_at and entry.among and not without(current, (*seen, *wanted))
        if same(current, wanted):
            self._replace_earlier(entry)
            self._end(entry, *(("sent",) if entry.begun_at else ("cancelled", "it was already so")))
        elif not (same(current, seen) or same(current, entry.held) or halfway):
            theirs = ", ".join(current) or "none"
            self._end(entry, "overtaken", f"someone has made it {theirs} there, and theirs stands")
        elif self._is_outdated(entry, ticket):
            self._end(entry, "cancelled", "news has brought the item back")
        elif self._begin(entry, seen if halfway else current):
            add, remove = without(wanted, current), without(current, wanted)
            self._connector.update(ticket, Change(entry.field, add, remove, entry.about))
            if not _has(entry.field, self._read(entry)[1], wanted):
                raise Rejected(
                    "the service took it and changed nothing; check the account's rights"
                )
            self._replace_earlier(entry)
            self._end(entry, "sent")

    def _replace_earlier(self, entry: OutboxEntry) -> None:
        """A colleague's older decision may still be waiting for that colleague."""
        for each in outbox.of_item(self._store, entry.item_id):
            if each.id < entry.id and (each.field, each.among) == (entry.field, entry.among):
                self._end(each, "cancelled", f"{entry.actor} has decided otherwise since")

    def _read(self, entry: OutboxEntry) -> tuple[Ticket, Values]:
        """Takes the ticket in as it is now, and gives what it has in the entry's field."""
        link = self._link(entry)
        echo = Echo(entry.field, (*entry.seen, *entry.wanted)) if entry.begun_at else None
        self._channel.take({link.key: self._connector.fetch(link.key)}, echo)
        ticket = self._channel.ticket(link)
        return ticket, within(values_of(entry.field, ticket.item, ticket.text), entry.among)

    def _is_outdated(self, entry: OutboxEntry, ticket: Ticket) -> bool:
        """A closure that nobody has taken back, of an item that is open again."""
        if entry.field != "state" or entry.wanted == ("open",):
            return False
        # Someone may have written since the last sync.
        self._channel.take_page(Page(comments={ticket.key: self._connector.replies(ticket) or []}))
        if self._channel.ticket(self._link(entry)).item.closed:
            return False
        others = outbox.of_item(self._store, entry.item_id)
        return not any(
            e.id > entry.id and (e.field, e.status) == ("state", "waiting") for e in others
        )

    def _resolved(self, values: Values, entry: OutboxEntry, ticket: Ticket) -> Values:
        """An assignee is planned as `@user`, since only the service knows whose a secret is."""
        if entry.field != "assignees":
            return values

        def there(user: str) -> str:
            known = self._connector.settings.mapping.people.get(user)
            if not known and user == self._store.actor and not self._shared:
                return self._account
            name = known or self._channel.state.accounts.get(user, user)
            return self._connector.person(name, ticket)

        names = (there(each[1:]) if each.startswith("@") else each for each in values)
        return tuple(names)

    # The entry's row

    @property
    def _account(self) -> str:
        account = self._connector.account()
        if not self._shared:
            self._channel.state.accounts[self._store.actor] = account
        return account

    def _entries(self, status: Status) -> list[OutboxEntry]:
        found = outbox.with_status(self._store, [status])
        return [each for each in found if each.connection == self._channel.state.key]

    def _link(self, entry: OutboxEntry) -> Link:
        if not (link := connections.of_item(self._store, entry.item_id, entry.connection)):
            raise Rejected("its item no longer belongs to this connection")
        return link

    def _begin(self, entry: OutboxEntry, seen: Values = ()) -> bool:
        """False if it has been cancelled or purged meanwhile. From here on, undo is too late."""
        with self._store.write():
            stored = outbox.get(self._store, entry.id)
            if not stored or (stored.status, stored.signature) != ("waiting", entry.signature):
                return False
            entry.status, entry.begun_at, entry.seen = "sending", clock.now(), seen
            outbox.save(self._store, [entry])
        return True

    def _end(
        self,
        entry: OutboxEntry,
        status: Status,
        why: str | None = None,
        message: Message | None = None,
    ) -> bool:
        """False if it had ended already."""
        store, why = self._store, why and self._connector.without_secret(why)
        with store.write():
            stored = outbox.get(store, entry.id)
            if not stored or stored.token != entry.token or stored.status not in outbox.PENDING:
                return False
            entry.status, entry.error = status, why
            entry.ended_at = None if status == "waiting" else clock.now()
            if entry.field == REPLY and status in ("waiting", "failed"):
                entry.begun_at = None  # it is known not to have gone
            outbox.save(store, [entry])
            if message:
                self._keep(entry, message)
            if status == "sent" or status in TROUBLED:
                what = f"reply to {entry.about}" if entry.field == REPLY else str(entry)
                kind = "sent" if status == "sent" else "not sent"
                events.append(store, [(kind, entry.item_id, {"what": what, "reason": why})])
        self.sent += status == "sent"
        if status in TROUBLED:
            self._fail(entry, why or "")
        return True

    def _fail(self, entry: OutboxEntry, why: str) -> None:
        what = f"outbox {entry.id} (#{entry.item_id}, {str(entry)[:60]})"
        self._channel.tally.failures.append(Failure(what, self._connector.without_secret(why)))


def _has(field: str, current: Values, wanted: Values) -> bool:
    """Not every tracker can say why a ticket was closed."""
    if field == "state":
        return (current == ("open",)) == (wanted == ("open",))
    return same(current, wanted)


def _among(said: list[Message], entry: OutboxEntry, ticket: Ticket) -> Message | None:
    """The entry's own comment: its words, by its account, and not one that we already hold."""
    held, words = {each.key for each in ticket.messages}, _letters(entry.text)
    for each in said:
        by_us = entry.account in (None, each.author)
        if by_us and each.key not in held and _letters(each.body) == words:
            return each
    return None


def _letters(text: str) -> str:
    """A service may change the line ends and the markup."""
    return re.sub(r"[\W_]+", "", text) or text.strip()
