"""What is to be written back to a tracker or mailed, and what became of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.records import Records

Status = Literal["waiting", "sending", "sent", "cancelled", "failed", "overtaken", "doubtful"]
PENDING: tuple[Status, ...] = ("waiting", "sending")
TROUBLED: tuple[Status, ...] = ("failed", "overtaken", "doubtful")
UNSENT = (*PENDING, *TROUBLED)
Values = tuple[str, ...]

REPLY, SILENCE = "reply", "silence"


@dataclass(slots=True)
class OutboxEntry:
    """A reply, or the values that one field of a ticket is to have."""

    connection: str
    item_id: int
    field: str
    wanted: Values = ()
    among: Values = ()
    """The values that it speaks for, as the labels of all types do. With none, the whole field."""
    seen: Values = ()
    """What it replaces, once the entries before it have gone."""
    held: Values = ()
    """What the service had last said when it was decided."""
    about: str = ""
    """A reply's recipient, or the key of a duplicate's original."""
    text: str = ""
    id: int = 0
    decision_id: int = 0
    actor: str = ""
    token: str = ""
    signature: str = ""
    status: Status = "waiting"
    created_at: str = ""
    send_at: str = ""
    begun_at: str | None = None
    """Set before the request leaves, so that a kill cannot hide that it may have arrived."""
    account: str | None = None
    """Who it was sent as."""
    ended_at: str | None = None
    error: str | None = None

    def __str__(self) -> str:
        if self.field == REPLY:
            return f"reply to {self.about}: {' '.join(self.text[:200].split())}"
        if self.field == SILENCE:
            return f"silence until {self.wanted[0]}" if self.wanted else "end the silence"
        if not self.among:
            return f"{self.field}: {', '.join(self.wanted) or 'none'}"
        added = (f"+{each}" for each in self.wanted if each not in self.seen)
        removed = (f"-{each}" for each in self.seen if each not in self.wanted)
        return " ".join([f"{self.field}:", *added, *removed])


_ENTRIES = Records("outbox", OutboxEntry)

add = _ENTRIES.add
save = _ENTRIES.save


def get(store: Store, entry_id: int) -> OutboxEntry | None:
    return _ENTRIES.last(store, "id = ?", entry_id)


def of_item(store: Store, item_id: int) -> list[OutboxEntry]:
    return _ENTRIES.where(store, "item_id = ?", item_id)


def sent_reply(store: Store, message_ids: str) -> OutboxEntry | None:
    """The latest whose token is among these."""
    return _ENTRIES.last(store, "status = 'sent' and instr(?, token)", message_ids)


def with_status(store: Store, statuses: Iterable[Status]) -> list[OutboxEntry]:
    return _ENTRIES.where(store, f"status {IN}", listed(statuses))


def latest(store: Store, statuses: Iterable[Status], limit: int) -> list[OutboxEntry]:
    return _ENTRIES.where(store, f"status {IN}", listed(statuses), order="id desc", limit=limit)


def count(store: Store, statuses: Iterable[Status], actor: str | None = None) -> int:
    sql = f"select count(*) from outbox where status {IN} and actor = coalesce(?, actor)"
    return int(store.value(sql, [listed(statuses), actor]))


def any_due(store: Store, connection: str, actor: str | None, by: str) -> bool:
    """Whether this user, or with None anyone, has one waiting that is due by then."""
    sql = """select 1 from outbox where status = 'waiting'
        and send_at <= ? and connection = ? and actor = coalesce(?, actor)"""
    return bool(store.value(sql, [by, connection, actor]))


def doubt_replies(store: Store) -> None:
    """After a restore: what waited when the backup was made may have been sent since."""
    store.execute(
        """update outbox set status = 'sending', begun_at = coalesce(begun_at, created_at)
        where status = 'waiting' and field = ?""",
        [REPLY],
    )
