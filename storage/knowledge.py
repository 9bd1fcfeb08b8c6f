"""The documents under knowledge/, and the passages that they are split into."""

from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.records import Records


@dataclass(frozen=True, slots=True)
class Passage:
    id: int
    path: str
    """The document's path inside knowledge/."""
    title: str
    text: str


_PASSAGES = Records("passages", Passage)


def signatures(store: Store) -> dict[str, str]:
    """What each document's file looked like when it was last read to the end."""
    return dict(store.rows("select path, signature from documents"))


def note_document(store: Store, path: str, signature: str, error: str | None = None) -> None:
    store.execute(
        """insert into documents values (?1, ?2, ?3)
        on conflict do update set signature = ?2, error = ?3""",
        [path, signature, error],
    )


def remove_document(store: Store, path: str) -> None:
    store.execute("delete from documents where path = ?", [path])


def failures(store: Store) -> dict[str, str]:
    return dict(store.rows("select path, error from documents where error is not null"))


def add(store: Store, passage: Passage) -> int:
    """The passage's id. When another process has just added it, that one is kept."""
    row = [passage.path, passage.title, passage.text]
    same = """
        select id from passages
        where path = ?1 and title = ?2 and length(text) = length(?3) and text = ?3"""
    insert = "insert into passages values (null, ?, ?, ?) returning id"
    return int(store.value(same, row) or store.value(insert, row))


def remove(store: Store, ids: Iterable[int]) -> None:
    store.execute(f"delete from passages where id {IN}", [listed(ids)])


def of_document(store: Store, path: str) -> list[Passage]:
    return _PASSAGES.where(store, "path = ?", path)


def get_many(store: Store, ids: Iterable[int]) -> list[Passage]:
    return _PASSAGES.where(store, f"id {IN}", listed(ids))
