"""The full-text index, which holds one entry for each item, passage and observation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

from triagedesk.storage import keys, packing
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.lexicon import LAST_LETTER

_RESIDUE = "index_residue"
_EVERYTHING = f"""
    select id as key from items
    union all select id + {keys.key("knowledge", 0)} from passages
    union all select id + {keys.key("observation", 0)} from observations"""


class Entry(NamedTuple):
    """A text as terms, each followed by a space."""

    title: str
    body: str
    rest: str = ""
    """Quotes, attachments, names and fields: searchable, but no part of how alike two items are."""


@dataclass(frozen=True, slots=True)
class TextFilter:
    """Words to look for, already as terms."""

    text: str
    """As typed. With no phrases, as for "->", it is looked for in titles."""
    phrases: tuple[str, ...] = ()
    """An item has to hold one of them."""
    unfinished: str = ""
    """The start of a word, whose completions will do too."""


def pack(entries: Iterable[Entry]) -> list[bytes]:
    return list(starmap(packing.packer(), entries))


def put(
    store: Store, entry_keys: Sequence[int], entries: Sequence[Entry], packed: Sequence[bytes]
) -> None:
    if replaced := present(store, entry_keys):
        remove(store, replaced)
    store.executemany(
        "insert or replace into entries values (?, ?)", zip(entry_keys, packed, strict=True)
    )
    store.executemany(
        "insert into words (rowid, title, body, rest) values (?, ?, ?, ?)",
        ((key, *entry) for key, entry in zip(entry_keys, entries, strict=True)),
    )


def remove(store: Store, entry_keys: Sequence[int]) -> None:
    """FTS5 reads an entry to learn which terms to take out, so that goes last."""
    store.set_fact(_RESIDUE, "yes")
    store.executemany("delete from words where rowid = ?", zip(present(store, entry_keys)))
    store.execute(f"delete from entries where key {IN}", [listed(entry_keys)])


def stale(store: Store) -> list[int]:
    """The entries that are to be indexed again."""
    return store.column("select key from unindexed")


def mark_stale(store: Store, entry_keys: Iterable[int]) -> None:
    store.executemany("insert or ignore into unindexed values (?)", zip(entry_keys))


def mark_fresh(store: Store, entry_keys: Iterable[int]) -> None:
    store.execute(f"delete from unindexed where key {IN}", [listed(entry_keys)])


def has_residue(store: Store) -> bool:
    """Whether an entry was replaced or removed, and so may have left words in the lexicon."""
    return bool(store.fact(_RESIDUE))


def note_no_residue(store: Store) -> None:
    store.set_fact(_RESIDUE, "")


def get_many(store: Store, entry_keys: Iterable[int]) -> dict[int, Entry]:
    rows = store.rows(f"select key, terms from entries where key {IN}", [listed(entry_keys)])
    return {key: Entry(*terms) for key, packed in rows if (terms := packing.lines(packed))}


def present(store: Store, entry_keys: Iterable[int]) -> list[int]:
    return store.column(f"select id from words_docsize where id {IN}", [listed(entry_keys)])


def held(store: Store, kinds: Iterable[keys.Kind]) -> list[keys.Kind]:
    """Those of the kinds that have any entry."""
    sql = "select 1 from words_docsize where id between ? and ? limit 1"
    return [kind for kind in dict.fromkeys(kinds) if store.value(sql, keys.span(kind))]


def size(store: Store) -> int:
    """About how many entries there are, at no cost: removed ones still count."""
    newest = "select coalesce(max(id), 0) from"
    return int(
        store.value(f"select ({newest} items) + ({newest} passages) + ({newest} observations)")
    )


def everything(store: Store) -> list[int]:
    """The keys that should have an entry."""
    return store.column(f"{_EVERYTHING} order by 1")


def missing(store: Store) -> list[int]:
    """The keys whose entry is lost or damaged."""
    sound = "select key from entry_terms join words_docsize on id = key where title is not null"
    return store.column(f"{_EVERYTHING} except {sound}")


def strays(store: Store) -> list[int]:
    return store.column(f"select id from words_docsize except select key from ({_EVERYTHING})")


def repair(store: Store) -> None:
    """Rewrites the inverted index from the stored terms."""
    store.execute("insert into words (words) values ('rebuild')")


def any_of(phrases: Iterable[str]) -> str:
    """A query for any of these phrases of terms. One that ends in `*` is a prefix."""
    quoted = (f'"{each[:-1]}"*' if each.endswith("*") else f'"{each}"' for each in phrases)
    return f"({' OR '.join(quoted)})"


def all_of(groups: Iterable[Iterable[str]]) -> str:
    return " AND ".join(map(any_of, groups))


def in_title(query: str) -> str:
    return f"title: ({query})"


def holds(store: Store, phrase: str) -> bool:
    return bool(store.value("select 1 from words where words match ? limit 1", [any_of([phrase])]))


def newest(store: Store, query: str, kind: keys.Kind, limit: int) -> list[int]:
    """Cheap however common the words are, since nothing is ranked."""
    sql = """
        select rowid from words where words match ? and rowid between ? and ?
        order by rowid desc limit ?"""
    return store.column(sql, [query, *keys.span(kind), limit])


def ranked(store: Store, query: str, span: tuple[int, int], limit: int, among: int) -> list[int]:
    """The best by BM25 among the newest matches in a span of keys. The cost follows `among`."""
    sql = """
        select key from (
            select rowid as key, bm25(words, 3, 1, 0.5) as score from words
            where words match ? and rowid between ? and ? order by rowid desc limit ?)
        order by score limit ?"""
    return store.column(sql, [query, *span, among, limit])


def matching(wanted: TextFilter) -> tuple[str, list[object]]:
    """An SQL condition on `items.id`."""
    if not wanted.phrases:
        return "instr(items.title, ?) > 0", [wanted.text]
    condition = "items.id in (select rowid from words where words match {})"
    query, start = any_of(wanted.phrases), wanted.unfinished
    if not start:
        return condition.format("?"), [query]
    # "connecti" is no prefix of the stored "connect", but it is one of the spelling "connection".
    longer = """? || coalesce((
        select group_concat(' OR "' || term || '"', '') from (
            select distinct term from spellings
            where word between ? and ? and length(term) < ? limit 8)), '')"""
    return condition.format(longer), [query, start, start + LAST_LETTER, len(start) + 1]
