"""Observations: what was learned, each with the item and the evidence that it came from."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.records import Records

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


_OBSERVATIONS = Records("observations", Observation)
add = _OBSERVATIONS.add


def remove(store: Store, ids: Iterable[int]) -> None:
    store.execute(f"delete from observations where id {IN}", [listed(ids)])


def get_many(store: Store, ids: Iterable[int]) -> list[Observation]:
    return _OBSERVATIONS.where(store, f"id {IN}", listed(ids))


def every(store: Store) -> list[Observation]:
    return _OBSERVATIONS.where(store, "1")


def of_items(store: Store, item_ids: Iterable[int]) -> list[Observation]:
    return _OBSERVATIONS.where(store, f"item_id {IN}", listed(item_ids), order="id desc")


def latest(store: Store, category: str | None, tag: str | None, limit: int) -> list[Observation]:
    where = """(?1 is null or category = ?1)
        and (?2 is null or ?2 collate nocase in (select value from json_each(tags)))"""
    return _OBSERVATIONS.where(store, where, category, tag, order="id desc", limit=limit)
