"""The credentials that were taken out of items' texts. Nothing is derived from this table."""

from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.storage.driver import IN, Store, listed

FLAG = "items.id in (select item_id from secrets)"


@dataclass(frozen=True, slots=True)
class Secret:
    marker: str
    """What stands for it in the text."""
    value: str | None
    """None once any item that held it has been purged."""

    def __str__(self) -> str:
        return f"{self.marker} {self.value or '(purged)'}"


def put(store: Store, item_id: int, found: Iterable[tuple[str, str | None]]) -> bool:
    """Each is a marker and its value. True if any is new to the item."""
    sql = "insert or ignore into secrets values (?, ?, ?)"
    return sum(store.execute(sql, [item_id, *each]).rowcount for each in found) > 0


def of_items(store: Store, item_ids: Iterable[int]) -> list[Secret]:
    sql = f"select marker, value from secrets where item_id {IN} group by 1, 2 order by min(rowid)"
    return [Secret(*row) for row in store.rows(sql, [listed(item_ids)])]


def with_duplicates(store: Store, item_ids: Iterable[int]) -> list[tuple[int, str, str]]:
    """Each of these items with the marker and value of each that it, or a duplicate, has."""
    sql = """
        with recursive merged(original, id) as (
            select value, value from json_each(?)
            union select original, items.id from merged join items on duplicate_of = merged.id)
        select distinct original, marker, value from merged cross join secrets on item_id = id
        where value not null"""
    return list(store.rows(sql, [listed(item_ids)]))


def holders(store: Store, values: Iterable[str]) -> list[int]:
    sql = f"select distinct item_id from secrets where value {IN} order by 1"
    return store.column(sql, [listed(values)])


def every_holder(store: Store) -> list[int]:
    return store.column("select distinct item_id from secrets")


def every_value(store: Store) -> list[str]:
    return store.column("select distinct value from secrets where value not null")


def blank(store: Store, values: Iterable[str]) -> None:
    store.execute(f"update secrets set value = null where value {IN}", [listed(values)])
