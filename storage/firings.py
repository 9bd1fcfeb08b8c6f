"""Each time that an alert has fired or an error was logged."""

from typing import NamedTuple

from triagedesk.storage.driver import Store
from triagedesk.storage.items import OPEN


class Firing(NamedTuple):
    at: str | None
    """None stands for whichever was the latest, in news of its end."""
    ended_at: str | None = None


def add(store: Store, item_id: int, pattern: str | None, firing: Firing) -> int:
    sql = "insert into firings values (null, ?, ?, ?, ?)"
    return store.execute(sql, [item_id, pattern, *firing]).lastrowid or 0


def end(store: Store, item_id: int, at: str | None) -> None:
    sql = """update firings set ended_at = max(at, ?) where id = (
        select id from firings where item_id = ? order by at desc, id desc limit 1)"""
    store.execute(sql, [at, item_id])


def of_item(store: Store, item_id: int, limit: int) -> list[Firing]:
    """The latest first."""
    sql = "select at, ended_at from firings where item_id = ? order by at desc, id desc limit ?"
    return [Firing(*row) for row in store.rows(sql, [item_id, limit])]


def peer(
    store: Store, item_id: int, pattern: str, start: str, end: str
) -> tuple[int, int | None] | None:
    """The id and group of the other item of this pattern that fired last between these times."""
    sql = """
        select item_id, storm from firings cross join items on items.id = item_id
        where firings.pattern = ? and at between ? and ? and item_id != ?
        order by at desc, firings.id desc limit 1"""
    return next(iter(store.rows(sql, [pattern, start, end, item_id])), None)


def goes_on(store: Store, storm: int, without: int) -> bool:
    """Whether another item of this group is open, and its last firing has not ended."""
    sql = f"""select 1 from items indexed by items_storm where storm = ? and id != ? and {OPEN}
        and (select ended_at from firings where item_id = items.id order by at desc) is null"""
    return bool(store.value(sql, [storm, without]))
