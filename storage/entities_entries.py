"""The items, passages and observations that match a query of `entities_mentions.naming`."""

from typing import NamedTuple

from triagedesk.storage import keys
from triagedesk.storage.driver import Store


class Arrivals(NamedTuple):
    """How many matching items of one type and standing were created on one day."""

    day: str
    type: str
    standing: str
    items: int


def last(store: Store, query: str, kind: keys.Kind, limit: int) -> list[int]:
    """Ids, the last to arrive first. A limit of -1 is none."""
    sql = """select rowid from mentions where mentions match ? and rowid between ? and ?
        order by rowid desc limit ?"""
    return [keys.id_of(key) for key in store.column(sql, [query, *keys.span(kind), limit])]


def count(store: Store, query: str, kind: keys.Kind) -> int:
    sql = "select count(*) from mentions where mentions match ? and rowid between ? and ?"
    return int(store.value(sql, [query, *keys.span(kind)]))


def newest_items(store: Store, query: str, limit: int, among: int) -> list[int]:
    """By date, among the last to arrive: an export need not be in date order."""
    sql = """
        select id from (
            select rowid as id from mentions where mentions match ? and rowid > 0
            order by rowid desc limit ?)
        cross join items using (id) order by created_at desc, id desc limit ?"""
    return store.column(sql, [query, among, limit])


def arrivals(store: Store, query: str, one_in: int = 1) -> list[Arrivals]:
    """In date order. With `one_in`, an estimate from a sample."""
    # The ids are scrambled first, or a sample would fall in step with an alert that comes in turns.
    sql = """
        select substr(created_at, 1, 10), type, standing, count(*) * ?2 from (
            select rowid as id from mentions where mentions match ?1 and rowid > 0
            and (rowid * 2654435761 >> 16) % ?2 = 0)
        cross join items using (id) group by 1, 2, 3 order by 1"""
    return [Arrivals(*row) for row in store.rows(sql, [query, one_in])]
