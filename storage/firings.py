"""Each time that an alert has fired or an error was logged."""

from collections.abc import Sequence
from typing import NamedTuple

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.item import Item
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


def elsewhere(
    store: Store, patterns: Sequence[str], start: str, end: str
) -> tuple[str, int, int | None] | None:
    """The pattern, id and group of the last to fire then by the same rule, in any other place."""
    sql = f"""
        select firings.pattern, item_id, storm from firings cross join items on items.id = item_id
        where substr(firings.pattern, 1, 8) = substr(?, 1, 8) and at between ? and ?
            and firings.pattern not {IN}
        order by at desc, firings.id desc limit 1"""
    return next(iter(store.rows(sql, [patterns[0], start, end, listed(patterns)])), None)


def goes_on(store: Store, storm: int, without: int) -> bool:
    """Whether another item of this group is open, and its last firing has not ended."""
    sql = f"""select 1 from items indexed by items_storm where storm = ? and id != ? and {OPEN}
        and (select ended_at from firings where item_id = items.id order by at desc) is null"""
    return bool(store.value(sql, [storm, without]))


def between(store: Store, start: str, end: str) -> list[int]:
    """The items that began to fire between these times, the open ones first."""
    sql = f"""
        select id from items where id in (select item_id from firings where at between ? and ?)
        order by not {OPEN}, priority, id"""
    return store.column(sql, [start, end])


def happening(store: Store, item: Item, start: str, end: str) -> list[int]:
    """Outside its group: what fired, was opened or was written on between these times."""
    sql = f"""
        select id from items where id != ?1 and (storm is null or storm is not ?2) and not aside
            and gate is not 'purge' and (created_at between ?3 and ?4 or id in (
                select item_id from firings where at between ?3 and ?4
                union all select id from items where news > 0 and active_at between ?3 and ?4))
        order by not {OPEN}, priority, id"""
    return store.column(sql, [item.id, item.storm, start, end])


def before(store: Store, item: Item, began: str) -> tuple[int, str, str | None] | None:
    """Its own firing before this one, or else the last that ended of the same problem elsewhere."""
    own = "select item_id, at, ended_at from firings where item_id = ?1 and at < ?2"
    alike = """select item_id, at, ended_at from firings cross join items on items.id = item_id
        where firings.pattern = ?1 and at < ?2 and ended_at <= ?2 and storm is not ?3"""
    last = "order by at desc limit 1"
    found = store.rows(f"{own} {last}", [item.id, began]) or store.rows(
        f"{alike} {last}", [item.pattern, began, item.storm or 0]
    )
    return found[0] if found else None


def last_word(store: Store, item: Item) -> tuple[int, str, str, str, str] | None:
    """What a person last said in closing it or the same problem elsewhere, or noted there."""
    sql = """
        select item_id, decisions.kind, actor, at, decisions.reason
        from decisions cross join items on items.id = item_id
        where item_id in (select ?1 union select item_id from firings where pattern = ?2)
            and via = 'person' and fate != 'undone' and decisions.reason is not null
            and decisions.kind in ('done', 'reject', 'note') and (
                (decisions.id < rules_from and repeats > 1)
                or (closed_at is not null and item_id != ?1 and storm is not ?3))
        order by decisions.id desc limit 1"""
    return next(iter(store.rows(sql, [item.id, item.pattern, item.storm or 0])), None)
