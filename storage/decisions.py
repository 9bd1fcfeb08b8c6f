"""Decisions: what was done to an item, and what it looked like before."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.items import Via
from triagedesk.storage.tables import Table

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


_TABLE = Table("decisions", Decision)
_SNAPSHOTS = slice(_TABLE.fields.index("before"), _TABLE.fields.index("after") + 1)


def next_id(store: Store) -> int:
    return int(store.value("select coalesce(max(id), 0) + 1 from decisions"))


def insert(store: Store, decisions: Iterable[Decision]) -> None:
    rows = [list(_TABLE.values(decision)) for decision in decisions]
    for row in rows:
        row[_SNAPSHOTS] = map(json.dumps, row[_SNAPSHOTS])
    store.executemany(_TABLE.insert, rows)


def _select(store: Store, where: str, params: list[object]) -> list[Decision]:
    rows = [list(row) for row in store.rows(f"{_TABLE.select} where {where}", params)]
    for row in rows:
        row[_SNAPSHOTS] = map(json.loads, row[_SNAPSHOTS])
    return [Decision(*row) for row in rows]


def get_many(store: Store, ids: Iterable[int]) -> dict[int, Decision]:
    return {each.id: each for each in _select(store, f"id {IN}", [listed(ids)])}


def notes(store: Store, item_id: int) -> list[Decision]:
    where = "item_id = ? and kind = 'note' and fate != 'undone' order by id"
    return _select(store, where, [item_id])


def taught(store: Store, limit: int = 0) -> list[Decision]:
    """Standing decisions that taught the classifier, newest first. A limit of 0 is none."""
    return _select(store, "teaches and fate != 'undone' order by id desc limit ?", [limit or -1])


def last_batch(store: Store, actor: str) -> list[int]:
    """The decisions that this person's next undo would take back, newest first."""
    mine = "from decisions where fate = 'made' and via = 'person' and actor = ?1"
    sql = f"select id {mine} and batch = (select max(batch) {mine}) order by id desc"
    return store.column(sql, [actor])


def seal(store: Store, ids: Iterable[int], fate: Fate) -> None:
    store.execute(f"update decisions set fate = ? where id {IN}", [fate, listed(ids)])


def ruled(store: Store, item_ids: Iterable[int], reason: str) -> set[int]:
    """Those of the items that a person has decided on, or that this rule has already acted on."""
    sql = f"""
        select item_id from decisions where item_id {IN} and (
            (via = 'rule' and instr(reason, ?) = 1)
            or (via = 'person' and kind not in ('note', 'snooze') and fate != 'undone'))"""
    return set(store.column(sql, [listed(item_ids), reason]))
