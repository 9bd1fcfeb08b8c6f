"""Which items are in which group."""

from collections.abc import Iterable

from triagedesk.storage.driver import IN, Store, listed


def exist(store: Store) -> bool:
    return bool(store.value("select 1 from items where storm is not null limit 1"))


def of(store: Store, item_ids: Iterable[int]) -> dict[int, int]:
    """The group of each of these items that has one."""
    sql = f"select id, storm from items where storm is not null and id {IN}"
    return dict(store.rows(sql, [listed(item_ids)])) if exist(store) else {}


def members(store: Store, groups: Iterable[int]) -> list[int]:
    return store.column(f"select id from items where storm {IN}", [listed(groups)])


def is_widespread(store: Store, group: int, pattern: str) -> bool:
    """Whether it holds more than this one pattern."""
    sql = "select 1 from items where storm = ? and pattern != ? limit 1"
    return bool(store.value(sql, [group, pattern]))


def resolved(store: Store, groups: Iterable[int]) -> dict[int, int]:
    """How many of each group's alerts have stopped firing."""
    sql = f"select storm, sum(resolved) from items where storm {IN} group by 1"
    return dict(store.rows(sql, [listed(groups)]))
