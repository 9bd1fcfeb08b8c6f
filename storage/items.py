"""Items: one narrow row each, holding everything that a list shows or a filter tests."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, get_args

from triagedesk.storage import clock, purges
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
Status = Literal["inbox", "snoozed", "muted", "active", "done", "duplicate", "rejected"]
Via = Literal["person", "history", "auto", "rule", "agent"]
"""Who made a choice. Only a person's, and a tracker's history, teach the classifier."""

Priority = Literal["urgent", "high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
Closure = Literal["done", "rejected", "duplicate"]
BY_SOURCE = ("upstream", "history")
"""The gates of an item that its source closed: while it was here, or before it came."""
RISKS = ("critical", "high", "medium", "unknown", "low")
"""An item of a low-risk type is of unknown risk until a person confirms the type."""
HANDLED_AS = dict(zip(RISKS, ("critical", "high", "medium", "low", "low"), strict=True))
"""For each risk, the one whose priority, strictness and votes apply."""
OPEN = "standing in ('inbox', 'active')"
"""The SQL condition for an open item, spelt as the partial indexes spell it."""


_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ')"
MUTED = f"(muted_until is not null and muted_until > {_NOW})"
FLAPPING = f"(flapping_until is not null and flapping_until > {_NOW})"
UNREAD = f"""(news > 0 and not {MUTED} and news > coalesce(
    (select reads.news from reads where item_id = items.id and actor = ?), 0))"""
"""The SQL condition for an item with news that a user has not seen."""


@dataclass(frozen=True, slots=True)
class Upstream:
    """What an item's source last said of it."""

    state: Literal["open", "closed"] = "open"
    closed_as: Closure | None = None
    status: str = ""
    """The source's own word, as are `resolution` and `priority`."""
    resolution: str = ""
    priority: str = ""
    level: Priority | None = None
    """What its priority means here."""
    assignees: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.status, self.resolution)))) or self.state

    def __str__(self) -> str:
        words = self.words.casefold()
        state = self.words if words.startswith(self.state) else f"{self.state} ({self.words})"
        priority = self.priority and f"priority {self.priority}"
        assignees = self.assignees and f"assigned to {', '.join(self.assignees)}"
        return "; ".join(filter(None, (state, priority, assignees or "")))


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
    """When it should have been triaged. None once it has been."""
    completeness: float = 1.0
    needs_info: bool = False
    last_decision: int = 0

    priority: Priority = "normal"
    priority_by: Via | None = None
    """None while it follows the source's priority, or else the type's risk."""
    upstream: Upstream | None = None
    source_by: Literal["operator", "record"] | None = None
    """Who named its source. None if that is only its file's name."""
    dated: bool = False
    """Its source said when it was created."""
    aside: bool = False
    """It is listed only for a query that asks for it, as a pull request is."""
    news: int = 0
    """How many times something has happened to it that people should see."""
    history_until: str | None = None
    """It came without its conversation, so messages from before this time are no news."""
    rules_from: int = 0
    """Decisions before this one no longer keep rules from it, as its upstream state has changed."""
    pattern: str | None = None
    """What an alert or a logged error shares with the same problem elsewhere, or at other times."""
    storm: int | None = None
    """The number of its group."""
    flapping_until: str | None = None
    muted_until: str | None = None
    relabelled: tuple[str, ...] = ()
    """A person's changes of labels that its source has yet to agree with: "+name" or "-name"."""
    waiting_since: str | None = None
    """When its reporter was asked something, if it is snoozed until they answer."""
    unread: bool = False
    """For the user who read this row. It is not stored."""

    @property
    def ref(self) -> str | None:
        """How its source names it, such as `shop#12` or `OPS-7`."""
        name = self.external_id
        if not name or self.kind in ("mail", "request") or not _TYPABLE.fullmatch(name):
            return None
        if self.kind == "alert" and _FINGERPRINT.fullmatch(name):
            return None
        if name.isdecimal():
            return f"{typable(self.source.rpartition('/')[2])}#{name}"
        return name

    @property
    def group(self) -> int | None:
        return self.storm

    @property
    def severity(self) -> Priority | None:
        """The priority that its source gives it."""
        return self.upstream.level if self.upstream else None

    @property
    def muted(self) -> bool:
        return bool(self.muted_until and self.muted_until > clock.now())

    @property
    def flapping(self) -> bool:
        return bool(self.flapping_until and self.flapping_until > clock.now())

    @property
    def upstream_labels(self) -> tuple[str, ...]:
        """As its source has them."""
        theirs = (each for each in self.labels if f"+{each}" not in self.relabelled)
        return (*theirs, *(each[1:] for each in self.relabelled if each[0] == "-"))

    @property
    def closed_upstream(self) -> bool:
        return self.upstream is not None and self.upstream.state == "closed"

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
    def asks_approval(self) -> bool:
        """An alert does so only when work on it is about to run."""
        return self.awaits_approval and (self.kind != "alert" or self.waiting_on == "approval")

    @property
    def status(self) -> Status:
        if self.duplicate_of is not None:
            return "duplicate"
        if self.gate in BY_SOURCE and self.upstream and self.upstream.closed_as == "duplicate":
            return "duplicate" if self.state == "rejected" else "done"
        if self.closed:
            return "done" if self.state == "completed" else "rejected"
        if self.in_triage and self.muted:
            return "muted"
        if self.snoozed_until and self.snoozed_until > clock.now():
            return "snoozed"
        return "inbox" if self.in_triage else "active"

    def to_json(self) -> dict[str, Any]:
        public = {name: getattr(self, name) for name in _PUBLIC}
        return public | {"upstream": self.upstream and asdict(self.upstream)}


FIELDS = tuple(field.name for field in fields(Item))[:-1]
_values = attrgetter(*FIELDS)
_SELECT = f"select {', '.join(FIELDS)}, {UNREAD} from items"
_INSERT = f"insert into items ({', '.join(FIELDS)}) values ({', '.join('?' * len(FIELDS))})"
_SET = ", ".join(f"{name} = ?{number}" for number, name in enumerate(FIELDS[1:], 2))
_INTERNAL = (
    "entered_at",
    "last_decision",
    "source_by",
    "dated",
    "aside",
    "news",
    "history_until",
    "rules_from",
    "pattern",
    "storm",
    "flapping_until",
    "muted_until",
    "relabelled",
)
_DERIVED = ("status", "ref", "unread", "group", "flapping", "muted")
_PUBLIC = (*(name for name in FIELDS if name not in _INTERNAL), *_DERIVED)
_PRIORITY, _UPSTREAM = FIELDS.index("priority"), FIELDS.index("upstream")
_TYPABLE = re.compile(r"[\w.-]{1,40}")
_FINGERPRINT = re.compile(r"(?i)[\da-f-]{16,}")
_LISTS = tuple(FIELDS.index(name) for name in ("labels", "chain", "relabelled"))
_FLAGS = tuple(index for index, field in enumerate(fields(Item)) if field.type is bool)


def typable(source: str) -> str:
    """A source's name with nothing that a shell or a query would need quoted."""
    return "-".join(re.findall(r"[\w./]+", source))


@lru_cache(maxsize=1024)
def _encoded(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False)


@lru_cache(maxsize=1024)
def decoded(names: str) -> tuple[str, ...]:
    return tuple(json.loads(names))


@lru_cache(maxsize=1024)
def _encoded_upstream(upstream: Upstream) -> str:
    return json.dumps({k: v for k, v in asdict(upstream).items() if v}, ensure_ascii=False)


@lru_cache(maxsize=1024)
def _decoded_upstream(stored: str) -> Upstream:
    said = json.loads(stored)
    return Upstream(**said | {"assignees": tuple(said.get("assignees", ()))})


def _row(item: Item) -> list[Any]:
    row = list(_values(item))
    for index in _LISTS:
        row[index] = _encoded(tuple(row[index]))
    row[_PRIORITY] = PRIORITIES.index(item.priority)
    row[_UPSTREAM] = item.upstream and _encoded_upstream(item.upstream)
    return row


def _item(stored: Sequence[Any]) -> Item:
    row = list(stored)
    for index in _LISTS:
        row[index] = decoded(row[index])
    for index in _FLAGS:
        row[index] = bool(row[index])
    row[_PRIORITY] = PRIORITIES[row[_PRIORITY]]
    row[_UPSTREAM] = row[_UPSTREAM] and _decoded_upstream(row[_UPSTREAM])
    return Item(*row)


def next_id(store: Store) -> int:
    return int(store.value("select coalesce(max(id), 0) + 1 from items"))


def count_all(store: Store) -> int:
    return int(store.value("select count(*) from items"))


def insert(store: Store, items: Iterable[Item]) -> None:
    store.executemany(_INSERT, map(_row, items))


def save(store: Store, items: Iterable[Item]) -> None:
    """Writes whole rows, so the items must have been read inside this transaction."""
    store.executemany(f"update items set {_SET} where id = ?1", map(_row, items))


def get_many(store: Store, ids: Iterable[int]) -> list[Item]:
    """In the order asked for, without those that do not exist."""
    wanted = list(ids)
    rows = store.rows(f"{_SELECT} where id {IN}", [store.actor, listed(wanted)])
    found = {row[0]: row for row in rows}
    return [_item(found[item_id]) for item_id in wanted if item_id in found]


def get(store: Store, item_id: int) -> Item | None:
    return next(iter(get_many(store, [item_id])), None)


def with_external_ids(store: Store, external_ids: Iterable[str]) -> list[Item]:
    sql = f"{_SELECT} where external_id collate nocase {IN}"
    return [_item(row) for row in store.rows(sql, [store.actor, listed(external_ids)])]


def numbered(store: Store, external_ids: Iterable[str]) -> list[tuple[int, str]]:
    """The id and the external id of each item that has one of these."""
    sql = f"select id, external_id from items where external_id collate nocase {IN} order by id"
    return store.rows(sql, [listed(external_ids)])


def with_upstream_words(store: Store, words: Iterable[str]) -> list[int]:
    """The items whose upstream status, resolution or priority is one of these, as spelt there."""
    tests = (f"upstream ->> '{name}' {IN}" for name in ("status", "resolution", "priority"))
    return store.column(f"select id from items where {' or '.join(tests)}", [listed(words)] * 3)


def upstream_words(store: Store) -> list[str]:
    sql = """select distinct value from (select distinct upstream from items), json_each(upstream)
        where key in ('status', 'resolution', 'priority')"""
    return store.column(sql)


def merged_into(store: Store, item_id: int) -> list[Item]:
    """Its duplicates, and theirs."""
    sql = """
        with recursive merged(id) as (
            select id from items where duplicate_of = ?
            union select items.id from items join merged on duplicate_of = merged.id)
        select id from merged order by id"""
    return get_many(store, store.column(sql, [item_id]))


def original_of(store: Store, item: Item) -> Item:
    """The item that it was merged into in the end, or itself. A purged one stands for nothing."""
    while item.duplicate_of is not None and (target := get(store, item.duplicate_of)):
        if target.gate == purges.GATE:
            break
        item = target
    return item


def unmigrated(store: Store) -> list[int]:
    """The items that still have format 10's fields, file by file."""
    return store.column("select id from unmigrated join items on id = item_id order by file_id, id")


def take_unmigrated(store: Store, ids: Iterable[int]) -> list[int]:
    sql = f"delete from unmigrated where item_id {IN} returning item_id"
    return store.column(sql, [listed(ids)])
