"""An item's conversation, and how much of its news each user has seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from triagedesk.storage.driver import IN, Store, listed


@dataclass(slots=True)
class Message:
    """A comment, reply or notice that follows an item's opening text."""

    body: str
    author: str | None = None
    at: str | None = None
    key: str | None = None
    """Its id at its source, such as a Message-ID."""
    quoted: str = ""
    automatic: bool = False
    """From a bot or an auto-responder, and so no news."""
    earlier: str = ""
    """What it said before it was edited."""
    opens: bool = False
    """It was split off, and is its item's opening text now."""
    attached: str = ""
    """Its share of its item's `Text.attached`."""
    sent_by: str | None = None
    """The Unix user who wrote it here, as a reply."""
    id: int = 0
    item_id: int = 0
    ticket_id: int = 0
    received_at: float = 0

    @property
    def is_theirs(self) -> bool:
        """A person wrote it, and not from here."""
        return not (self.automatic or self.sent_by)

    @property
    def heading(self) -> str:
        here = self.sent_by and f"sent by {self.sent_by}"
        notes = (
            self.author,
            self.at,
            self.automatic and "automatic",
            self.earlier and "edited",
            here,
        )
        return ", ".join(each for each in notes if each) or "comment"

    def to_json(self) -> dict[str, Any]:
        names = ("author", "at", "body", "quoted", "earlier", "automatic", "sent_by")
        return {name: getattr(self, name) for name in names}


_COLUMNS = ", ".join(Message.__dataclass_fields__)
_MARKS = ", ".join("nullif(?, 0)" if name == "id" else "?" for name in Message.__dataclass_fields__)


def put(store: Store, messages: Iterable[Message]) -> None:
    """Adds those that have no id, and overwrites the others."""
    sql = f"replace into messages ({_COLUMNS}) values ({_MARKS})"
    store.executemany(sql, map(attrgetter(*Message.__dataclass_fields__), messages))


def _select(store: Store, where: str, *params: object) -> list[Message]:
    # One with no time keeps its place by arrival.
    order = "coalesce(at, strftime('%Y-%m-%dT%H:%M:%SZ', received_at, 'unixepoch')), id"
    rows = store.rows(f"select {_COLUMNS} from messages where {where} order by {order}", params)
    found = [Message(*row) for row in rows]
    for each in found:
        each.automatic, each.opens = bool(each.automatic), bool(each.opens)
    return found


def of_items(store: Store, item_ids: Iterable[int]) -> list[Message]:
    """Oldest first."""
    return _select(store, f"item_id {IN} and not opens", listed(item_ids))


def with_opening(store: Store, item_id: int) -> list[Message]:
    """Beginning, if the item was split off, with the message that became its opening text."""
    return _select(store, "item_id = ?", item_id)


def of_ticket(store: Store, item_id: int) -> list[Message]:
    """Its own, and those that were split off from it, which its source still holds."""
    return _select(store, "item_id = ?1 or (ticket_id = ?1 and ticket_id != item_id)", item_id)


def holders(store: Store) -> list[int]:
    """The items that have any."""
    return store.column("select distinct item_id from messages")


def mark_read(store: Store, seen: Iterable[tuple[int, int]]) -> None:
    """Each pair is an item, and how much of its news this user has seen."""
    rows = ((item_id, store.actor, news) for item_id, news in seen)
    with store.write():
        store.executemany("replace into reads values (?, ?, ?)", rows)


def news_seen(store: Store, item_id: int) -> int:
    sql = "select news from reads where item_id = ? and actor = ?"
    return int(store.value(sql, [item_id, store.actor]) or 0)


def counts(store: Store, item_ids: Iterable[int]) -> dict[int, int]:
    sql = f"select item_id, count(*) from messages where item_id {IN} and not opens group by 1"
    return dict(store.rows(sql, [listed(item_ids)]))


def clear_news(store: Store, item_ids: Iterable[int]) -> None:
    """For every user."""
    ids = [listed(item_ids)]
    with store.write():
        store.execute(f"update items set news = 0 where id {IN}", ids)
        store.execute(f"delete from reads where item_id {IN}", ids)
