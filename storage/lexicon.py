"""What the index knows about words: how they are spelled and how common they are."""

from collections.abc import Iterable, Iterator

from triagedesk.storage.driver import IN, Store, listed

LAST_LETTER = "\U0010ffff"
"""Sorts after every letter, to close a range of words that share a prefix."""
_PAGE = 10_000


def add_spellings(store: Store, spellings: Iterable[tuple[str, str]]) -> None:
    store.executemany("insert or ignore into spellings values (?, ?)", spellings)


def completions(store: Store, prefix: str, limit: int) -> list[str]:
    """The terms of words that begin so, commonest first."""
    sql = """
        select term from (select term from spellings where word between ? and ? limit 2000)
        left join term_counts using (term)
        group by term order by max(entries) desc, length(term) limit ?"""
    return store.column(sql, [prefix, prefix + LAST_LETTER, limit])


def spelled_from(store: Store, prefix: str, shortest: int, longest: int) -> list[str]:
    sql = """
        select group_concat(word, ' ') from spellings
        where word between ? and ? and length(word) between ? and ?"""
    joined: str = store.value(sql, [prefix, prefix + LAST_LETTER, shortest, longest]) or ""
    return joined.split()


def spelled(store: Store, words: Iterable[str]) -> dict[str, str]:
    """The term of each of these words that is known."""
    return dict(store.rows(f"select word, term from spellings where word {IN}", [listed(words)]))


def counts(store: Store, terms: Iterable[str]) -> dict[str, int]:
    sql = f"select term, entries from term_counts where term {IN}"
    return dict(store.rows(sql, [listed(terms)]))


def census(store: Store) -> Iterator[list[tuple[str, int]]]:
    """Counts the entries that hold each term, a page of terms at a time."""
    store.execute(
        "create virtual table if not exists temp.vocabulary using fts5vocab(main, words, row)"
    )
    sql = "select term, doc from temp.vocabulary where term > ? and doc > 1 order by term limit ?"
    after = ""
    while page := store.rows(sql, [after, _PAGE]):
        yield page
        after = page[-1][0]


def set_counts(store: Store, counted: Iterable[tuple[str, int]]) -> None:
    store.executemany("insert or replace into term_counts values (?, ?)", counted)


def drop_unused(store: Store) -> None:
    """Forgets every word that no entry holds any more."""
    for table in ("spellings", "term_counts"):
        store.execute(f"""
            delete from {table} where not exists (
                select 1 from words where words match '"' || {table}.term || '"')""")


def drop(store: Store, terms: Iterable[str]) -> None:
    gone = listed(terms)
    store.execute(f"delete from spellings where term {IN}", [gone])
    store.execute(f"delete from term_counts where term {IN}", [gone])
