"""Decisions: what was done to an item, and what it looked like before."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Literal

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.item import Via
from triagedesk.storage.records import Records

Fate = Literal["made", "undone", "kept"]


@dataclass(slots=True)
class Decision:
    id: int
    batch: int
    """Shared by the decisions of one bulk action, which are undone together."""
    item_id: int
    kind: str
    actor: str
    via: Via
    at: str
    reason: str | None
    before: dict[str, Any]
    after: dict[str, Any]
    teaches: bool
    original: str
    """The type before, as `corrected` is the type after."""
    corrected: str
    original_owner: str
    corrected_owner: str
    confidence: float
    """How sure the classifier was of `original`."""
    fate: Fate = "made"


_DECISIONS = Records("decisions", Decision)
_COLUMNS = tuple(each.name for each in fields(Decision))
_values = attrgetter(*_COLUMNS)
_BEFORE = _COLUMNS.index("before")
_INSERT = f"insert into decisions ({', '.join(_COLUMNS)}) values ({', '.join('?' * len(_COLUMNS))})"


def add(store: Store, made: Iterable[Decision]) -> None:
    rows = [list(_values(each)) for each in made]
    for row in rows:
        row[_BEFORE : _BEFORE + 2] = map(json.dumps, row[_BEFORE : _BEFORE + 2])
    store.executemany(_INSERT, rows)


def save_fates(store: Store, decided: Iterable[Decision]) -> None:
    sql = "update decisions set fate = ? where id = ?"
    store.executemany(sql, map(attrgetter("fate", "id"), decided))


def next_id(store: Store) -> int:
    return int(store.value("select coalesce(max(id), 0) + 1 from decisions"))


def first_id_after(store: Store, moment: str) -> int:
    """What `next_id` was at the end of that second."""
    sql = "select id from decisions where at <= ? order by id desc limit 1"
    return int(store.value(sql, [moment]) or 0) + 1


def get_many(store: Store, ids: Iterable[int]) -> dict[int, Decision]:
    wanted = list(filter(None, ids))
    found = _DECISIONS.where(store, f"id {IN}", listed(wanted)) if wanted else ()
    return {each.id: each for each in found}


def notes(store: Store, item_id: int) -> list[Decision]:
    return _DECISIONS.where(store, "item_id = ? and kind = 'note' and fate != 'undone'", item_id)


def reasons(store: Store, item_ids: Iterable[int]) -> dict[int, str]:
    """All the notes and reasons of each item that has any."""
    sql = f"""select item_id, group_concat(reason, char(10)) from decisions
        where item_id {IN} and reason not null group by 1"""
    return dict(store.rows(sql, [listed(item_ids)]))


def taught(store: Store, limit: int = 0) -> list[Decision]:
    """Standing decisions that taught the classifier, newest first. A limit of 0 is none."""
    return _DECISIONS.where(store, "teaches and fate != 'undone'", order="id desc", limit=limit)


def last_batch(store: Store, actor: str) -> list[int]:
    """The decisions that this person's next undo would take back, newest first."""
    mine = "from decisions where fate = 'made' and via = 'person' and actor = ?1"
    sql = f"select id {mine} and batch = (select max(batch) {mine}) order by id desc"
    return store.column(sql, [actor])


def ruled(store: Store, item_ids: Iterable[int], reason: str, kinds: Iterable[str]) -> set[int]:
    """Those of the items that this rule has acted on, or a person in one of these ways."""
    sql = f"""
        select item_id from decisions join items on items.id = item_id
        where item_id {IN} and decisions.id >= rules_from and (
            (via = 'rule' and instr(decisions.reason, ?) = 1)
            or (via = 'person' and decisions.kind {IN} and fate != 'undone'))"""
    return set(store.column(sql, [listed(item_ids), reason, listed(kinds)]))


def set_by_person(store: Store, item_id: int, field: str) -> bool:
    """Whether the last standing decision that changed this field was a person's."""
    where = "item_id = ? and fate != 'undone' and json_type(after, ?) is not null"
    last = _DECISIONS.last(store, where, item_id, f"$.{field}")
    return bool(last and last.via == "person")


def by_a_person(store: Store, item_id: int, kinds: Iterable[str], first_id: int = 0) -> bool:
    sql = f"""select 1 from decisions
        where item_id = ? and id >= ? and via = 'person' and kind {IN} and fate != 'undone'"""
    return bool(store.value(sql, [item_id, first_id, listed(kinds)]))
