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
    """The earliest that the record can have been changed. Of a mail or alert, when it began."""


def put(store: Store, identities: Iterable[Identity]) -> None:
    store.executemany("insert or replace into identities values (?, ?, ?, ?)", identities)


_MOST_A_NAME = 8
"""A flood gives thousands of items one name. Only the latest are worth comparing."""


def lookup(store: Store, keys: Iterable[str]) -> dict[str, list[Identity]]:
    """Newest item first."""
    sql = f"""
        select identities.* from json_each(?) as asked cross join identities
        on identities.key = asked.value and item_id in (
            select item_id from identities where key = asked.value
            order by item_id desc limit {_MOST_A_NAME})
        order by item_id desc"""
    found: dict[str, list[Identity]] = {}
    for row in store.rows(sql, [listed(set(keys))]):
        found.setdefault(row[0], []).append(Identity(*row))
    return found


def of_items(store: Store, item_ids: Iterable[int]) -> list[Identity]:
    rows = store.rows(f"select * from identities where item_id {IN}", [listed(item_ids)])
    return [Identity(*row) for row in rows]


def remove(store: Store, names: Iterable[Identity]) -> None:
    sql = "delete from identities where key = ? and item_id = ?"
    store.executemany(sql, (name[:2] for name in names))
