"""What a database that was brought back from a backup knows of that, and of the one before."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from triagedesk.storage import items, purges, runs
from triagedesk.storage.driver import REPURGING, Store

_FACT, _PURGED = "restored", "purged before a restore"
_ARRIVAL = "(select hex(hash) from {}.events where item_id = items.id order by id limit 1)"
"""Two databases mean the same item by an id if their logs agree up to its arrival."""
_TABLES = ("items", "decisions", "runs", "events")


class Restore(NamedTuple):
    at: float
    next_item: int
    next_decision: int
    next_run: int
    next_event: int


def record(store: Store) -> None:
    """Cron slots count afresh, since those that the backup lacks may have fired already."""
    with store.write():
        ids = [store.value(f"select coalesce(max(id), 0) + 1 from {table}") for table in _TABLES]
        store.set_fact(_FACT, json.dumps([time.time(), *ids]))
        runs.forget_slots(store)


def last(store: Store) -> Restore | None:
    return Restore(*json.loads(stored)) if (stored := store.fact(_FACT)) else None


def carry_purges(store: Store, replaced: Path) -> None:
    """Bars what the replaced database had purged, and notes those items for `to_purge`.

    The note outlasts this restore, since the next may bring an item that this backup lacks.
    """
    store.execute("attach ? as replaced", [f"{replaced.as_uri()}?mode=ro"])
    try:
        earlier = store.value("select value from replaced.facts where name = ?", [_PURGED])
        purged = store.rows(
            f"""select id, {_ARRIVAL.format("replaced")},
                id not in (select item_id from replaced.bars where kind = 'key')
            from replaced.items where gate = ?""",
            [purges.GATE],
        )
        bars = store.rows(
            """select hash, item_id, kind from replaced.bars
            where hash not in (select hash from main.bars)"""
        )
    finally:
        store.execute("detach replaced")
    with store.write():
        own = {arrival: [item_id, allowed] for item_id, arrival, allowed in purged}
        store.set_fact(_PURGED, json.dumps(_noted(store) | json.loads(earlier or "{}") | own))
        same = {item_id for item_id, arrival, _ in purged if _arrival(store, item_id) == arrival}
        store.executemany(
            "insert into bars values (?, ?, ?)",
            ((hashed, n if n in same else purges.GONE, kind) for hashed, n, kind in bars),
        )
        if bars or to_purge(store):
            purges.begin(store)
            store.set_fact(REPURGING, "yes")


def to_purge(store: Store) -> dict[int, bool]:
    """The purged items that are here again, each with whether edits were allowed."""
    back = {n: bool(edits) for at, (n, edits) in _noted(store).items() if _arrival(store, n) == at}
    here = items.get_many(store, sorted(back))
    return {item.id: back[item.id] for item in here if item.gate != purges.GATE}


def _noted(store: Store) -> dict[str, list[int]]:
    return dict(json.loads(store.fact(_PURGED) or "{}"))


def _arrival(store: Store, item_id: int) -> str | None:
    sql = f"select {_ARRIVAL.format('main')} from items where id = ?"
    found: str | None = store.value(sql, [item_id])
    return found
