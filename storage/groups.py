"""Which items are in which group."""

from collections.abc import Iterable
from typing import NamedTuple

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.items import OPEN


class Member(NamedTuple):
    id: int
    group: int | None
    urgent: bool
    """And open."""


def exist(store: Store) -> bool:
    return bool(store.value("select 1 from items where storm is not null limit 1"))


def of(store: Store, item_ids: Iterable[int]) -> list[Member]:
    """In the order asked for."""
    sql = f"""select items.id, storm, priority = 0 and {OPEN} from json_each(?) as asked
        cross join items on items.id = asked.value order by asked.key"""
    return [Member(*row) for row in store.rows(sql, [listed(item_ids)])]


def resolved(store: Store, groups: Iterable[int]) -> dict[int, int]:
    """How many of each group's alerts have stopped firing."""
    sql = f"select storm, sum(resolved) from items where storm {IN} group by 1"
    return dict(store.rows(sql, [listed(groups)]))
