"""The append-only, hash-chained log: audit trail and live feed."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from triagedesk.storage import clock
from triagedesk.storage.driver import IN, Store, listed

Entry = tuple[str, int | None, Mapping[str, object]]
"""An event to append: its kind, its item and its data."""

_COLUMNS = "id, at, actor, kind, item_id, data"
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    at: str
    actor: str
    kind: str
    item_id: int | None
    data: dict[str, Any]
    """Empty once its item has been purged, or if it held a credential."""

    def to_json(self) -> dict[str, Any]:
        head = {"id": self.id, "at": self.at, "actor": self.actor, "kind": self.kind}
        return {**self.data, **head, "item": self.item_id}


def _link(previous: bytes, head: tuple[int, str, str, str, int | None], digest: bytes) -> bytes:
    return sha256(previous + digest + "{}|{}|{}|{}|{}".format(*head).encode()).digest()


def append(store: Store, entries: Iterable[Entry]) -> None:
    if not (entries := list(entries)):
        return
    with store.write():
        last = store.rows("select id, hash from events order by id desc limit 1")
        number, link = last[0] if last else (0, b"")
        at, actor = clock.now(), store.actor
        rows = []
        for kind, item_id, data in entries:
            number += 1
            encoded = _encode(data)
            digest = sha256(encoded.encode()).digest()
            link = _link(link, (number, at, actor, kind, item_id), digest)
            rows.append((number, at, actor, kind, item_id, encoded, digest, link))
        store.executemany("insert into events values (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _select(store: Store, where: str, params: list[object]) -> list[Event]:
    rows = store.rows(f"select {_COLUMNS} from events where {where}", params)
    return [
        Event(number, at, actor, kind, item_id, json.loads(data or "{}"))
        for number, at, actor, kind, item_id, data in rows
    ]


def latest_id(store: Store) -> int:
    return int(store.value("select coalesce(max(id), 0) from events"))


def of_item(store: Store, item_id: int) -> list[Event]:
    return _select(store, "item_id = ? order by id", [item_id])


def latest(store: Store, kind: str, limit: int) -> list[Event]:
    return _select(store, "kind = ? order by id desc limit ?", [kind, limit])[::-1]


def after(
    store: Store, event_id: int, kinds: Iterable[str] | None = None, limit: int = 1000
) -> list[Event]:
    if kinds is None:
        return _select(store, "id > ? order by id limit ?", [event_id, limit])
    where = f"id > ? and kind {IN} order by id limit ?"
    return _select(store, where, [event_id, listed(kinds), limit])


def stream(store: Store, event_id: int = 0, kinds: Iterable[str] | None = None) -> Iterator[Event]:
    """Every event after this one, read a page at a time."""
    while page := after(store, event_id, kinds):
        yield from page
        event_id = page[-1].id


def last_before(store: Store, at: str) -> int:
    sql = "select id from events where at < ? order by id desc limit 1"
    return int(store.value(sql, [at]) or 0)


def verify(store: Store) -> list[str]:
    """What has been altered, if anything."""
    problems = []
    erased: dict[int | None, int] = {}
    expected, link = 1, b""
    sql = f"select {_COLUMNS}, digest, hash from events order by id"
    for number, at, actor, kind, item_id, data, digest, stored in store.execute(sql):
        if number != expected:
            problems.append(f"events {expected} to {number - 1} are missing")
        elif _link(link, (number, at, actor, kind, item_id), digest) != stored:
            problems.append(f"event {number} ({kind}): its time, actor, kind or item was altered")
        if data is None:
            erased.setdefault(item_id, number)
        elif sha256(data.encode()).digest() != digest:
            problems.append(f"event {number} ({kind}): its data was altered")
        elif kind in ("purge", "redacted"):
            erased.pop(item_id, None)
        expected, link = number + 1, stored
    problems += [f"event {number}: its data was erased with no purge" for number in erased.values()]
    return problems


def has(store: Store, item_id: int, kind: str) -> bool:
    return bool(store.value("select 1 from events where item_id = ? and kind = ?", [item_id, kind]))
