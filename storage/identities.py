"""The names under which an item is recognised when it arrives again."""

from collections.abc import Iterable
from typing import NamedTuple

from triagedesk.storage.driver import IN, Store, listed


class Identity(NamedTuple):
    key: str
    item_id: int
    digest: str
    """Of the record as last seen. Empty for a message that was replied to but has not arrived."""
    updated_at: str | None


def lookup(store: Store, keys: Iterable[str]) -> dict[str, Identity]:
    rows = store.rows(f"select * from identities where key {IN}", [listed(keys)])
    return {row[0]: Identity(*row) for row in rows}


def of_item(store: Store, item_id: int) -> list[Identity]:
    rows = store.rows("select * from identities where item_id = ?", [item_id])
    return [Identity(*row) for row in rows]


def put(store: Store, identities: Iterable[Identity]) -> None:
    store.executemany("insert or replace into identities values (?, ?, ?, ?)", identities)


def remove(store: Store, keys: Iterable[str]) -> None:
    store.execute(f"delete from identities where key {IN}", [listed(keys)])
