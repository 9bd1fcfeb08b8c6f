"""Observations: durable lessons, each with the item and the evidence that it came from."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from triagedesk.storage.driver import IN, Params, Store, listed

Category = Literal[
    "pattern", "anti-pattern", "decision", "insight", "dependency", "session-summary"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)


@dataclass(frozen=True, slots=True)
class Observation:
    id: int
    role: str
    category: Category
    summary: str
    content: str
    tags: tuple[str, ...]
    confidence: float
    item_id: int | None
    evidence_id: int | None
    actor: str
    created_at: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def add(store: Store, observation: Observation) -> int:
    sql = """
        insert into observations values (null, :role, :category, :summary, :content, :tags,
            :confidence, :item_id, :evidence_id, :actor, :created_at)
        returning id"""
    tags = json.dumps(observation.tags, ensure_ascii=False)
    return int(store.value(sql, asdict(observation) | {"tags": tags}))


def remove(store: Store, ids: Iterable[int]) -> None:
    store.execute(f"delete from observations where id {IN}", [listed(ids)])


def get_many(store: Store, ids: Iterable[int]) -> list[Observation]:
    return _select(store, f"where id {IN}", [listed(ids)])


def of_items(store: Store, item_ids: Iterable[int]) -> list[Observation]:
    return _select(store, f"where item_id {IN} order by id desc", [listed(item_ids)])


def latest(store: Store, category: str | None, tag: str | None, limit: int) -> list[Observation]:
    clause = """
        where (?1 is null or category = ?1)
            and (?2 is null or ?2 collate nocase in (select value from json_each(tags)))
        order by id desc limit ?3"""
    return _select(store, clause, [category, tag, limit or -1])


def _select(store: Store, clause: str, params: Params) -> list[Observation]:
    found = []
    for row in map(list, store.rows(f"select * from observations {clause}", params)):
        row[5] = tuple(json.loads(row[5]))
        found.append(Observation(*row))
    return found
