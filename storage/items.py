"""Items: one narrow row each, holding everything that a list shows or a filter tests."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from triagedesk.storage import purges
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.item import FIELDS, PRIORITIES, Item, Upstream

OPEN = "standing in ('inbox', 'active')"
"""The SQL condition for an open item, spelt as the partial indexes spell it."""


_NOW = "strftime('%Y-%m-%dT%H:%M:%SZ')"
MUTED = f"(muted_until is not null and muted_until > {_NOW})"
FLAPPING = f"(flapping_until is not null and flapping_until > {_NOW})"
UNREAD = f"""(news > 0 and not {MUTED} and news > coalesce(
    (select reads.news from reads where item_id = items.id and actor = ?), 0))"""
"""The SQL condition for an item with news that a user has not seen."""


_values = attrgetter(*FIELDS)
_SELECT = f"select {', '.join(FIELDS)}, {UNREAD} from items"
_INSERT = f"insert into items ({', '.join(FIELDS)}) values ({', '.join('?' * len(FIELDS))})"
_SET = ", ".join(f"{name} = ?{number}" for number, name in enumerate(FIELDS[1:], 2))
_PRIORITY, _UPSTREAM = FIELDS.index("priority"), FIELDS.index("upstream")
_LISTS = tuple(FIELDS.index(name) for name in ("labels", "chain", "relabelled"))
_FLAGS = tuple(index for index, field in enumerate(fields(Item)) if field.type is bool)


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
