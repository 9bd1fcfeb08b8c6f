"""What the classifier learns from, and what it has learned."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from triagedesk.storage import events
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.items import OPEN

PART_BYTES = 500_000
_SUGGESTED_AT, _SUGGESTED_AFTER = "suggested_at", "suggested_after"
_UNDECIDED = f"{OPEN} and standing = 'inbox' and type_by is null"
_SUGGESTED = "select id, revision, type, owner, owner_by is not null, confidence, unsure from items"


class Example(NamedTuple):
    """An item whose type a person chose, here or in the tracker that it came from."""

    item_id: int
    type: str
    owner: str | None
    """None unless a person chose or confirmed it too."""
    from_history: bool
    dated: str = ""
    """When it was created, if its source said."""


class Suggested(NamedTuple):
    """What an undecided item in the inbox now shows."""

    item_id: int
    revision: int
    type: str
    owner: str
    owner_is_chosen: bool
    confidence: float
    unsure: bool


@dataclass(frozen=True, slots=True)
class Review:
    """What was suggested for an item, and what a person made of it in the end."""

    item_id: int
    suggested: str
    decided: str
    confidence: float
    at: str


@dataclass(frozen=True, slots=True)
class CueChange:
    type: str
    phrase: str
    list: str
    """The list of the type that the phrase is put in, such as `strong_cues`."""


def edition(store: Store) -> int:
    return int(store.value("select edition from lesson_edition"))


def is_behind(store: Store, kinds: Iterable[str] | None = None) -> bool:
    """Whether the suggestions are from older examples: with `kinds`, by an event of one of them."""
    if int(store.fact(_SUGGESTED_AT) or 0) == edition(store):
        return False
    return kinds is None or bool(events.after(store, suggested_after(store), kinds, 1))


def suggested_after(store: Store) -> int:
    """The last event before the suggestions were revised."""
    return int(store.fact(_SUGGESTED_AFTER) or 0)


def note_suggested(store: Store, edition: int, event_id: int) -> None:
    store.set_fact(_SUGGESTED_AT, str(edition))
    store.set_fact(_SUGGESTED_AFTER, str(event_id))


def examples(store: Store) -> list[Example]:
    """History first, then people's decisions, each oldest first."""
    sql = """
        select id, type, iif(owner_by in ('person', 'history'), owner, null), type_by = 'history',
            iif(dated, created_at, '')
        from items where type_by in ('person', 'history') and (storm is null or id in (
            select min(id) from items where storm is not null and type_by in ('person', 'history')
            group by storm, type))
        order by type_by, triaged_at, id"""
    return list(map(Example._make, store.rows(sql)))


def revisions(store: Store, ids: Iterable[int]) -> dict[int, int]:
    return dict(store.rows(f"select id, revision from items where id {IN}", [listed(ids)]))


def undecided(store: Store, limit: int = 0) -> list[Suggested]:
    """In the order of the inbox. A limit of 0 is none."""
    sql = f"""{_SUGGESTED} where {_UNDECIDED}
        order by priority, urgency, due_at, repeats desc, id limit ?"""
    return list(map(Suggested._make, store.rows(sql, [limit or -1])))


def backlog(store: Store, limit: int) -> tuple[list[int], int]:
    """An evenly scattered sample of the undecided items, and about how many there are."""
    inbox = f"from items indexed by items_open where {OPEN} and standing = 'inbox'"
    size = int(store.value(f"select count(*) {inbox}"))
    drawn = f"select id {inbox} order by id * 2654435761 % 4294967296 limit ?"
    sql = f"select id from items where id in ({drawn}) and type_by is null"
    ids = store.column(sql, [limit])
    return ids, size * len(ids) // max(1, min(size, limit))


def expected_accuracy(store: Store) -> tuple[int, float | None]:
    """How many items are undecided, and the mean of their confidences."""
    (row,) = store.rows(f"select count(*), avg(confidence) from items where {_UNDECIDED}")
    return row[0], row[1]


def undecided_among(store: Store, ids: Iterable[int]) -> list[Suggested]:
    sql = f"{_SUGGESTED} not indexed where id {IN} and {_UNDECIDED}"
    return list(map(Suggested._make, store.rows(sql, [listed(ids)])))


def unreviewed_among(store: Store, ids: Iterable[int]) -> list[Suggested]:
    """The undecided, and those in the inbox that have only their tracker's word for their type."""
    labelled = f"{OPEN} and standing = 'inbox' and type_by = 'history'"
    sql = f"{_SUGGESTED} not indexed where id {IN} and ({_UNDECIDED} or {labelled})"
    return list(map(Suggested._make, store.rows(sql, [listed(ids)])))


def set_confidences(store: Store, confidences: Mapping[int, float]) -> None:
    sql = "update items set confidence = ?2 where id = ?1 and type_by is null"
    store.executemany(sql, confidences.items())


def newly_taught(store: Store, limit: int) -> list[int]:
    """Items that taught, or ceased to, since the suggestions were revised: corrections first."""
    sql = """select item_id from decisions
        where teaches and item_id in (select item_id from events where id > ?)
        group by item_id order by max(kind = 'correct') desc, max(id) desc limit ?"""
    return store.column(sql, [suggested_after(store), limit])


def reviews(store: Store) -> list[Review]:
    """One for each item that a person accepted or corrected, in the order of first review."""
    sql = """
        select item_id, original, type, decisions.confidence, at
        from decisions join items on items.id = item_id
        where type_by = 'person' and decisions.id in (
            select min(id) from decisions where teaches and fate != 'undone' group by item_id)
            and before ->> 'type_by' is not 'history'
        order by decisions.id"""
    return [Review(*row) for row in store.rows(sql)]


def taught_types(store: Store) -> dict[str, str | None]:
    return dict(store.rows("select name, owner from taught_types order by name"))


def add_types(store: Store, owners: Mapping[str, str | None]) -> None:
    store.executemany("insert or ignore into taught_types values (?, ?)", owners.items())


def cue_changes(store: Store) -> list[CueChange]:
    rows = store.rows("select type, phrase, list from cue_changes order by id")
    return [CueChange(*row) for row in rows]


def put_cue_change(store: Store, change: CueChange) -> None:
    sql = "insert or replace into cue_changes values (null, ?, ?, ?)"
    store.execute(sql, [change.type, change.phrase, change.list])


def remove_cue_change(store: Store, type: str, phrase: str) -> bool:
    sql = "delete from cue_changes where type = ? and phrase = ?"
    return bool(store.execute(sql, [type, phrase]).rowcount)


def model(store: Store, key: str) -> bytes | None:
    rows = store.rows("select parts, data from model_parts where key = ? order by part", [key])
    return b"".join(data for _, data in rows) if rows and rows[0][0] == len(rows) else None


def keep_model(store: Store, key: str, data: bytes) -> None:
    """Replaces the stored model. Until its last part is written, `model` finds none."""
    for rowid in store.column("select rowid from model_parts"):
        with store.write():
            store.execute("delete from model_parts where rowid = ?", [rowid])
    starts = range(0, len(data), PART_BYTES)
    for part, start in enumerate(starts):
        with store.write():
            row = [key, part, len(starts), data[start : start + PART_BYTES]]
            store.execute("insert or replace into model_parts values (?, ?, ?, ?)", row)


def drop_model(store: Store) -> None:
    store.execute("delete from model_parts")
