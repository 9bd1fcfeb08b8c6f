"""The likely-duplicate marks, and the items that are still to be looked at for one."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.items import OPEN

_WEIGHTS, _UNLEARNED = "duplicate_weights", "unlearned verdict"
_DISMISSED = """exists (select 1 from distinct_pairs dismissed
    where (dismissed.item_id, dismissed.other_id)
        = (duplicate_candidates.item_id, duplicate_candidates.other_id))"""


class ItemHeading(NamedTuple):
    title: str
    dated: bool
    place: tuple[str, int, int]
    """Sorts earlier items first."""


class Candidate(NamedTuple):
    item_id: int
    other_id: int
    evidence: list[Any]
    chance: float
    marked: bool


def enqueue(store: Store, item_ids: Sequence[int]) -> None:
    store.executemany("insert or ignore into unmarked values (?)", zip(item_ids))


def pending(store: Store, limit: int) -> list[int]:
    return store.column("select item_id from unmarked order by item_id limit ?", [limit])


def count_pending(store: Store) -> int:
    return int(store.value("select count(*) from unmarked"))


def headings(store: Store, item_ids: Iterable[int]) -> dict[int, ItemHeading]:
    """Of two that were made in the same second, a tracker gave the first the lower number."""
    sql = f"""select id, title, dated, created_at,
        iif(dated and external_id not glob '*[^0-9]*', cast(external_id as integer), 0)
        from items where id {IN}"""
    return {
        n: ItemHeading(title, bool(dated), (created, number, n))
        for n, title, dated, created, number in store.rows(sql, [listed(item_ids)])
    }


def open_among(store: Store, item_ids: Iterable[int]) -> set[int]:
    sql = f"select id from items not indexed where id {IN} and {OPEN}"
    return set(store.column(sql, [listed(item_ids)]))


def markable(store: Store, item_ids: Iterable[int]) -> set[int]:
    """Not alerts: two that read alike are of different things, and a merge would hide one."""
    sql = f"select id from items not indexed where id {IN} and {OPEN} and kind != 'alert'"
    return set(store.column(sql, [listed(item_ids)]))


def current(store: Store, item_ids: Iterable[int]) -> dict[int, int]:
    sql = f"select id, likely_duplicate from items where likely_duplicate and id {IN}"
    return dict(store.rows(sql, [listed(item_ids)]))


def last_with_digest(store: Store, digests: Iterable[int]) -> dict[int, int]:
    sql = """
        select value, (select max(item_id) from title_digests where digest = value) as item_id
        from json_each(?) where item_id is not null"""
    return dict(store.rows(sql, [listed(digests)]))


def settle(store: Store, item_ids: Sequence[int], digests: Mapping[int, int]) -> list[int]:
    """Takes these off the queue, and gives those that no other process has settled or purged."""
    sql = f"delete from unmarked where item_id {IN} returning item_id"
    mine: list[int] = store.column(sql, [listed(item_ids)])
    store.executemany(
        "insert or ignore into title_digests values (?, ?)",
        sorted((digests[item_id], item_id) for item_id in mine if item_id in digests),
    )
    return mine


def replace(store: Store, item_ids: Iterable[int], found: Sequence[Candidate]) -> None:
    """Puts what was found in the place of these items' candidates and marks.

    A mark between two items that have a name in common is intake's doubt, and stays. So does a
    candidate that someone has merged or dismissed, to be learned from.
    """
    wanted = [listed(open_among(store, item_ids))]
    store.execute(
        f"delete from duplicate_candidates where item_id {IN} and not {_DISMISSED}", wanted
    )
    store.execute(
        f"""update items set likely_duplicate = null where likely_duplicate and id {IN}
        and not exists (select 1 from identities ours join identities theirs using (key)
            where ours.item_id = items.id and theirs.item_id = likely_duplicate)""",
        wanted,
    )
    store.executemany(
        "insert or ignore into duplicate_candidates values (?, ?, ?, ?)",
        ((each.item_id, each.other_id, json.dumps(each.evidence), each.chance) for each in found),
    )
    store.executemany(
        f"""update items set likely_duplicate = ?2
        where id = ?1 and likely_duplicate is null and {OPEN}
            and (select other_id from duplicate_candidates where item_id = ?1) = ?2
            and not exists (select 1 from distinct_pairs where item_id = ?1 and other_id = ?2)""",
        (each[:2] for each in found if each.marked),
    )


def chance(store: Store, item_id: int, other_id: int) -> float | None:
    sql = "select chance from duplicate_candidates where item_id = ? and other_id = ?"
    found: float | None = store.value(sql, [item_id, other_id])
    return found


def verdicts(store: Store, limit: int) -> list[tuple[list[Any], bool]]:
    """The evidence of the latest candidates that people judged, and whether they were the same."""
    sql = f"""
        select evidence,
            ifnull(ours.duplicate_of, ours.id) = ifnull(theirs.duplicate_of, theirs.id) as same
        from duplicate_candidates
            join items ours on ours.id = item_id join items theirs on theirs.id = other_id
        where same or {_DISMISSED} order by item_id desc limit ?"""
    return [(json.loads(evidence), bool(same)) for evidence, same in store.rows(sql, [limit])]


def unlearned(store: Store) -> str | None:
    """A token for the latest verdict, unless it has been learned from."""
    return store.fact(_UNLEARNED)


def note_learned(store: Store, token: str) -> None:
    with store.write():
        store.execute("delete from facts where name = ? and value = ?", [_UNLEARNED, token])


def undecided(store: Store) -> list[tuple[int, int, list[Any]]]:
    sql = f"""select item_id, other_id, evidence from duplicate_candidates
        cross join items on id = item_id where {OPEN} and not {_DISMISSED}"""
    return [(one, other, json.loads(evidence)) for one, other, evidence in store.rows(sql)]


def weights(store: Store) -> list[float]:
    stored: list[float] = json.loads(store.fact(_WEIGHTS) or "[]")
    return stored


def set_weights(store: Store, learned: list[float]) -> None:
    store.set_fact(_WEIGHTS, json.dumps(learned))


def dismiss(store: Store, item_id: int, other_id: int) -> None:
    # "or ignore" would hold for the table's trigger too, which has to replace the token.
    sql = "insert into distinct_pairs values (?, ?) on conflict do nothing"
    store.execute(sql, [item_id, other_id])
    store.execute("update items set likely_duplicate = null where id = ?", [item_id])


def forget(store: Store, item_id: int) -> None:
    """Drops what other items say of this one."""
    store.execute("delete from distinct_pairs where other_id = ?", [item_id])
    store.execute("delete from duplicate_candidates where other_id = ?", [item_id])
    store.execute("update items set likely_duplicate = null where likely_duplicate = ?", [item_id])
