"""Which entries hold which keys, and which are still to be read.

An entry is an item, a knowledge passage or an observation, numbered as in `keys.py`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from triagedesk.storage import index, knowledge, observations, texts
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.entities import key_of
from triagedesk.storage.keys import id_of, kind_of
from triagedesk.storage.lexicon import LAST_LETTER
from triagedesk.storage.texts import Text

_GENERATION = "entities_generation"


class Mentions(NamedTuple):
    """The keys in one entry, each group joined by spaces."""

    subject: str
    """In its title or fields: what it is about."""
    body: str
    """Only elsewhere."""
    marked: str
    """Those of either group that are written the way names are."""
    certain: str
    """Those that can be nothing but a name."""

    @property
    def keys(self) -> list[str]:
        return f"{self.subject} {self.body}".split()


@dataclass(slots=True)
class Usage:
    """How many entries hold a key in each group of `Mentions`."""

    subject: int = 0
    body: int = 0
    marked: int = 0
    certain: int = 0

    @property
    def entries(self) -> int:
        return self.subject + self.body


def of_entries(store: Store, entries: Iterable[int]) -> dict[int, Mentions]:
    sql = f"select * from mentions_content where id {IN}"
    return {entry: Mentions(*row) for entry, *row in store.rows(sql, [listed(entries)])}


def latest(store: Store, query: str, limit: int, since: str = "") -> list[tuple[str, str]]:
    """The subject and body keys of the last entries that match: with `since`, of active items."""
    recent = "and (select active_at from items where id = mentions.rowid) >= ?3" if since else ""
    sql = f"""select subject, body from mentions where mentions match ?1 {recent}
        order by rowid desc limit ?2"""
    return store.rows(sql, [query, limit, since] if since else [query, limit])


def since(store: Store, start: str, limit: int) -> list[tuple[str, str]]:
    """The same of the last items that arrived or had news since then."""
    sql = """select c0, c1 from items cross join mentions_content using (id)
        where active_at >= ? order by id desc limit ?"""
    return store.rows(sql, [start, limit])


def generation(store: Store) -> int:
    """Rises with each `put`, by any process."""
    return int(store.fact(_GENERATION) or 0)


def put(store: Store, mentions: Mapping[int, Mentions | None]) -> None:
    """Replaces what these entries hold, and leaves the keys that they had to be settled again."""
    before = of_entries(store, mentions)
    stale = {entry: old for entry, old in before.items() if old != mentions[entry]}
    store.set_fact(_GENERATION, str(generation(store) + 1))
    unsettle(store, {key for old in stale.values() for key in old.keys})
    store.executemany("delete from mentions where rowid = ?", ([entry] for entry in sorted(stale)))
    store.executemany(
        "insert into mentions (rowid, subject, body, marked, certain) values (?, ?, ?, ?, ?)",
        [
            (entry, *new)
            for entry, new in sorted(mentions.items())
            if new and new != before.get(entry)
        ],
    )


def usage(store: Store, keys: Collection[str]) -> dict[str, Usage]:
    found = {key: Usage() for key in keys}
    sql = "select term, col, doc from json_each(?) cross join mention_counts on term = value"
    for key, group, entries in store.rows(sql, [listed(sorted(keys))]):
        setattr(found[key], group, entries)
    return found


def naming(*entities: Iterable[str], subject_only: bool = False) -> str:
    """A query for the entries that name all these entities, each given as its keys."""
    query = index.all_of(entities)
    return f"subject : ({query})" if subject_only else query


def count(store: Store, query: str) -> int:
    return int(store.value("select count(*) from mentions where mentions match ?", [query]))


def keys_starting(store: Store, prefixes: Iterable[str]) -> list[str]:
    sql = """select distinct term from json_each(?) cross join mention_counts
        on term between value and value || ?"""
    return store.column(sql, [listed(prefixes), LAST_LETTER])


def enqueue(store: Store, entries: Iterable[int]) -> None:
    store.execute("replace into unlinked (entry) select value from json_each(?)", [listed(entries)])


def holding(store: Store, name: index.TextFilter) -> list[int]:
    """Entries that may hold a name: a wider net than extraction, cast by the search index."""
    condition, params = index.matching(name)
    items = store.column(f"select id from items where {condition}", params)
    named = store.column("select rowid from mentions(?)", [naming([key_of(name.text)])])
    return [*items, *named, *store.column("select id from mentions_content where id < 0")]


def linked(store: Store) -> list[int]:
    return store.column("select id from mentions_content")


def waiting(store: Store, before: int | None = None) -> list[int]:
    if before is None:
        return store.column("select entry from unlinked")
    return store.column("select entry from unlinked where entry < ?", [before])


def queue_length(store: Store) -> int:
    return int(store.value("select count(*) from unlinked"))


def queued(store: Store, after: int, limit: int) -> dict[int, int]:
    """Entries that wait to be read, by their turns."""
    sql = "select turn, entry from unlinked where turn > ? order by turn limit ?"
    return dict(store.rows(sql, [after, limit]))


def dequeue(store: Store, last_turn: int) -> None:
    store.execute("delete from unlinked where turn <= ?", [last_turn])


def unsettle(store: Store, keys: Iterable[str]) -> None:
    store.execute("insert or ignore into unsettled select value from json_each(?)", [listed(keys)])


def unsettled(store: Store) -> list[str]:
    return store.column("select key from unsettled")


def mark_settled(store: Store, keys: Iterable[str]) -> None:
    store.execute(f"delete from unsettled where key {IN}", [listed(keys)])


def texts_of(store: Store, entries: Collection[int]) -> dict[int, Text]:
    """The words of those entries that still exist."""
    found = texts.get_many(store, (entry for entry in entries if entry > 0))
    others = {(kind_of(entry), id_of(entry)): entry for entry in entries if entry < 0}
    ids = [number for _, number in others]
    for passage in knowledge.get_many(store, ids):
        if entry := others.get(("knowledge", passage.id)):
            found[entry] = Text(passage.title, passage.text, kind="document")
    for observation in observations.get_many(store, ids):
        if entry := others.get(("observation", observation.id)):
            body = "\n".join([observation.content, *observation.tags])
            found[entry] = Text(observation.summary, body, kind="document")
    return found


def reindex(store: Store) -> None:
    store.execute("insert into mentions (mentions) values ('rebuild')")
