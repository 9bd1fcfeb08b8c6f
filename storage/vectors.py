"""The vectors of index entries, all made by the one model that the file names."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from triagedesk.storage import keys
from triagedesk.storage.driver import IN, Store, listed

SIGN_BITS = 256
MOST_NEIGHBOURS = 4096  # sqlite-vec's limit
CHANGING = "changing"
"""Stands for the model's name while the last model's vectors are being cleared."""
_MODEL = "embedding_model"


class Packed(NamedTuple):
    signs: bytes
    """One bit for each of the leading dimensions."""
    vector: bytes
    """One signed byte for each dimension."""


def model(store: Store) -> str | None:
    return store.fact(_MODEL)


def set_model(store: Store, name: str) -> None:
    store.set_fact(_MODEL, name)


def put(store: Store, packed: dict[int, Packed]) -> None:
    """The keys must have no vector yet: sqlite-vec cannot replace one."""
    store.executemany(
        "insert into vector_signs (rowid, kind, signs) values (?, ?, vec_bit(?))",
        ((key, keys.kind_of(key), each.signs) for key, each in packed.items()),
    )
    store.executemany(
        "insert into vectors values (?, ?)", ((key, each.vector) for key, each in packed.items())
    )


def remove(store: Store, entry_keys: Iterable[int]) -> None:
    """Drops their vectors, and their places in the queue."""
    wanted = [listed(entry_keys)]
    had = store.column(f"delete from vectors where key {IN} returning key", wanted)
    store.executemany("delete from vector_signs where rowid = ?", zip(had))
    store.execute(f"delete from unembedded where key {IN}", wanted)


def get_many(store: Store, entry_keys: Iterable[int]) -> list[tuple[int, bytes]]:
    sql = f"select key, vector from vectors where key {IN} order by key"
    return store.rows(sql, [listed(entry_keys)])


def nearest(store: Store, signs: bytes, kind: keys.Kind, limit: int) -> list[int]:
    """By Hamming distance, which is only a first cut."""
    sql = "select rowid from vector_signs where signs match vec_bit(?) and kind = ? and k = ?"
    return store.column(sql, [signs, kind, min(limit, MOST_NEIGHBOURS)])


def embedded(store: Store, limit: int) -> list[int]:
    return store.column("select key from vectors limit ?", [limit])


def count(store: Store) -> int:
    return int(store.value("select count(*) from vectors"))


def enqueue(store: Store, entry_keys: Sequence[int]) -> None:
    store.executemany("insert or ignore into unembedded values (?)", zip(entry_keys))


def pending(store: Store, limit: int) -> list[int]:
    """Newest first, since those are the ones being triaged."""
    return store.column("select key from unembedded order by key desc limit ?", [limit])


def still_pending(store: Store, entry_keys: Iterable[int]) -> list[int]:
    return store.column(f"select key from unembedded where key {IN}", [listed(entry_keys)])


def count_pending(store: Store) -> int:
    return int(store.value("select count(*) from unembedded"))


def count_broken(store: Store) -> int:
    """Entries that neither have both halves of a vector nor wait for one."""
    sql = """
        select count(*) from words_docsize where id not in (
            select key from vectors intersect select rowid from vector_signs
            union select key from unembedded)"""
    return int(store.value(sql))


def realign(store: Store) -> None:
    """Drops the half of each vector whose other half is lost."""
    strays = store.column("select rowid from vector_signs except select key from vectors")
    store.executemany("delete from vector_signs where rowid = ?", zip(strays))
    store.execute("delete from vectors where key not in (select rowid from vector_signs)")
