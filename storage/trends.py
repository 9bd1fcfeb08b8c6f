"""What arrived, fired and was said in a stretch of time."""

from collections.abc import Iterable
from typing import NamedTuple

from triagedesk.storage.driver import IN, Store, listed

_SAID_AT = "coalesce(unixepoch(at), cast(received_at as integer))"
_FEW = 30


class FiledReport(NamedTuple):
    id: int
    at: int
    title: str
    kind: str
    labels: str


def reports(store: Store, start: str, end: str, limit: int) -> list[FiledReport]:
    """The latest that were created then, oldest first. A group counts as its first item.

    The rows of an export with no dates are left out, since they only seem to have come at once.
    """
    sql = f"""
        select id, unixepoch(min(created_at)) as at, title, kind, labels from items
        where created_at > ? and created_at <= ? and not aside and gate is not 'purge'
            and (dated or coalesce((select records from files where id = file_id), 0) <= {_FEW})
        group by coalesce(storm, -id) order by at desc, id desc limit ?"""
    return [FiledReport(*row) for row in store.rows(sql, [start, end, limit])][::-1]


def latest(store: Store, start: str, among: int) -> list[int]:
    """Of the last so many items, the tickets and mail that were created since then."""
    sql = """select id from (select * from items order by id desc limit ?)
        where created_at > ? and pattern is null"""
    return store.column(sql, [among, start])


def last_created(store: Store) -> str | None:
    newest: str | None = store.value("select max(created_at) from items")
    return newest


def cells(
    store: Store, item_ids: Iterable[int], slugs: Iterable[str]
) -> list[tuple[int, str, str]]:
    """The item, slug and value of each of these fields."""
    sql = f"""
        select item_id, slug, fields ->> ('$."' || name || '"') as value
        from field_names cross join texts
        where slug {IN} and not instr(name, '"') and item_id {IN} and value != ''"""
    return store.rows(sql, [listed(slugs), listed(item_ids)])


def fired(store: Store, start: str, end: str) -> list[tuple[str, int, int, bool]]:
    """The problem, item and time of each firing, and whether a person has ever decided on it."""
    sql = """
        select coalesce(firings.pattern, item_id), item_id, unixepoch(at), last_decision > 0
        from firings cross join items on items.id = item_id
        where at > ? and at <= ? and kind = 'alert' order by at"""
    return store.rows(sql, [start, end])


def most_discussed(
    store: Store, start: str, end: str, fewest: int, limit: int
) -> list[tuple[int, int]]:
    """Items, each with how many people wrote on it then."""
    sql = f"""
        select item_id, count(distinct author) from messages
        where not automatic and {_SAID_AT} between unixepoch(?) and unixepoch(?)
        group by 1 having count(*) >= ? order by count(*) desc, 2 desc, 1 limit ?"""
    return store.rows(sql, [start, end, fewest, limit])


def said(store: Store, item_id: int) -> list[int]:
    sql = f"select {_SAID_AT} from messages where item_id = ? and not automatic order by 1"
    return store.column(sql, [item_id])
