"""Items: one narrow row each, holding everything that a list shows or a filter tests."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal

from triagedesk.storage import clock
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.texts import Kind

State = Literal[
    "received",
    "validated",
    "memory_check",
    "computing",
    "verifying",
    "committing",
    "completed",
    "rejected",
]
CLOSED: tuple[State, ...] = ("completed", "rejected")
Waiting = Literal["triage", "clarification", "approval", "owner"]
Status = Literal["inbox", "snoozed", "active", "done", "duplicate", "rejected"]
Via = Literal["person", "history", "auto", "rule", "agent"]
"""Who made a choice. Only a person's, and a tracker's history, teach the classifier."""

RISKS = ("critical", "high", "medium", "low")
OPEN = "standing in ('inbox', 'active')"
"""The SQL condition for an open item, spelt as the partial indexes spell it."""


@dataclass(slots=True)
class Item:
    """One thing to triage. Times are UTC, as `2024-05-01T09:30:00Z`."""

    id: int = 0
    external_id: str | None = None
    source: str = ""
    kind: Kind = "ticket"
    title: str = ""
    author: str | None = None
    url: str | None = None
    labels: tuple[str, ...] = ()
    file_id: int | None = None
    created_at: str = ""
    received_at: str = ""
    active_at: str = ""
    """When its source last had news of it."""
    repeats: int = 1
    regression: bool = False
    resolved: bool = False
    """Its source says that the alert has stopped firing."""
    revision: int = 1
    """Rises with each change to its title or body."""

    state: State = "received"
    entered_at: float = 0.0
    waiting_on: Waiting | None = None
    gate: str | None = None
    reason: str | None = None
    snoozed_until: str | None = None
    duplicate_of: int | None = None
    likely_duplicate: int | None = None
    assignee: str | None = None
    approved_by: str | None = None
    triaged_at: str | None = None
    closed_at: str | None = None

    type: str = ""
    confidence: float = 0.0
    unsure: bool = False
    rationale: str = ""
    stage: str = ""
    owner: str = ""
    chain: tuple[str, ...] = ()
    action: str = ""
    risk: str = "low"
    requires_approval: bool = False
    type_by: Via | None = None
    """None while the type is only a suggestion."""
    owner_by: Via | None = None
    due_at: str | None = None
    completeness: float = 1.0
    needs_info: bool = False
    last_decision: int = 0

    @property
    def closed(self) -> bool:
        return self.state in CLOSED

    @property
    def started(self) -> bool:
        """Whether work on it is under way."""
        return not self.closed and self.state not in ("received", "validated")

    @property
    def in_triage(self) -> bool:
        return self.waiting_on in ("triage", "clarification")

    @property
    def awaits_approval(self) -> bool:
        return self.requires_approval and not self.approved_by

    @property
    def status(self) -> Status:
        if self.duplicate_of is not None:
            return "duplicate"
        if self.closed:
            return "done" if self.state == "completed" else "rejected"
        if self.snoozed_until and self.snoozed_until > clock.now():
            return "snoozed"
        return "inbox" if self.in_triage else "active"

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _PUBLIC}


FIELDS = tuple(field.name for field in fields(Item))
_values = attrgetter(*FIELDS)
_SELECT = f"select {', '.join(FIELDS)} from items"
_INSERT = f"insert into items ({', '.join(FIELDS)}) values ({', '.join('?' * len(FIELDS))})"
_SET = ", ".join(f"{name} = ?{number}" for number, name in enumerate(FIELDS[1:], 2))
_PUBLIC = (*(name for name in FIELDS if name not in ("entered_at", "last_decision")), "status")
_LISTS = tuple(FIELDS.index(name) for name in ("labels", "chain"))
_FLAGS = tuple(index for index, field in enumerate(fields(Item)) if field.type is bool)


@lru_cache(maxsize=1024)
def _encoded(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False)


@lru_cache(maxsize=1024)
def decoded(names: str) -> tuple[str, ...]:
    return tuple(json.loads(names))


def _row(item: Item) -> list[Any]:
    row = list(_values(item))
    for index in _LISTS:
        row[index] = _encoded(tuple(row[index]))
    return row


def _item(stored: Sequence[Any]) -> Item:
    row = list(stored)
    for index in _LISTS:
        row[index] = decoded(row[index])
    for index in _FLAGS:
        row[index] = bool(row[index])
    return Item(*row)


def next_id(store: Store) -> int:
    return int(store.value("select coalesce(max(id), 0) + 1 from items"))


def insert(store: Store, items: Iterable[Item]) -> None:
    store.executemany(_INSERT, map(_row, items))


def save(store: Store, items: Iterable[Item]) -> None:
    """Writes whole rows, so the items must have been read inside this transaction."""
    store.executemany(f"update items set {_SET} where id = ?1", map(_row, items))


def get_many(store: Store, ids: Iterable[int]) -> list[Item]:
    """In the order asked for, without those that do not exist."""
    wanted = list(ids)
    rows = store.rows(f"{_SELECT} where id {IN}", [listed(wanted)])
    found = {row[0]: row for row in rows}
    return [_item(found[item_id]) for item_id in wanted if item_id in found]


def get(store: Store, item_id: int) -> Item | None:
    return next(iter(get_many(store, [item_id])), None)


def with_external_ids(store: Store, external_ids: Iterable[str]) -> list[Item]:
    sql = f"{_SELECT} where external_id collate nocase {IN}"
    return [_item(row) for row in store.rows(sql, [listed(external_ids)])]


def merged_into(store: Store, item_id: int) -> list[Item]:
    """Its duplicates, and theirs."""
    sql = """
        with recursive merged(id) as (
            select id from items where duplicate_of = ?
            union select items.id from items join merged on duplicate_of = merged.id)
        select id from merged order by id"""
    return get_many(store, store.column(sql, [item_id]))


def original_of(store: Store, item: Item) -> Item:
    """The item that it was merged into in the end, or itself."""
    while item.duplicate_of is not None and (target := get(store, item.duplicate_of)):
        item = target
    return item
