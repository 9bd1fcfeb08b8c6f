"""How far into the event log each hook, rule and exporter has read."""

from collections.abc import Collection
from typing import Literal

from triagedesk.storage import events
from triagedesk.storage.driver import IN, Store, listed

Reader = Literal["hook", "rule", "telemetry"]


def of(store: Store, kind: Reader) -> dict[str, int]:
    return dict(store.rows("select name, event_id from cursors where kind = ?", [kind]))


def keep_only(store: Store, kind: Reader, names: Collection[str], start: int | None = None) -> None:
    """New ones start from now, and the others keep their places."""
    with store.write():
        start = events.latest_id(store) if start is None else start
        store.execute(
            f"delete from cursors where kind = ? and name not {IN}", [kind, listed(names)]
        )
        rows = ((kind, name, start) for name in names)
        store.executemany("insert or ignore into cursors values (?, ?, ?)", rows)


def advance(store: Store, kind: Reader, name: str, event_id: int) -> None:
    sql = "update cursors set event_id = max(event_id, ?) where kind = ? and name = ?"
    with store.write():
        store.execute(sql, [event_id, kind, name])


def rules_are_behind(store: Store) -> bool:
    """Whether an arrival has yet to be shown to a rule, as after a kill between the two."""
    sql = """
        select 1 from events where id > (select min(event_id) from cursors where kind = 'rule')
        and kind in ('received', 'updated') limit 1"""
    return bool(store.value(sql))
