"""What a database that was brought back from a backup knows of that, and of the one before."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from triagedesk.storage import purges, runs
from triagedesk.storage.driver import IN, REPURGING, Store, listed

_FACT = "restored"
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
    """Bars what the replaced database had purged, and notes which of it is here again.

    Two items are the same if their ids are, and the log up to their arrival.
    """
    store.execute("attach ? as replaced", [f"{replaced.as_uri()}?mode=ro"])
    try:
        same = store.column(
            """select id from replaced.items where gate = ? and (
                select hash from replaced.events where item_id = items.id order by id limit 1
            ) = (select hash from main.events where item_id = items.id order by id limit 1)""",
            [purges.GATE],
        )
        bars = store.rows("select hash, item_id, kind from replaced.bars")
    finally:
        store.execute("detach replaced")
    if not (bars or same):
        return
    keyed = {item_id for _, item_id, kind in bars if kind == "key"}
    with store.write():
        purges.begin(store)
        store.executemany(
            "insert or ignore into bars values (?, ?, ?)",
            ((hashed, n if n in same else purges.GONE, kind) for hashed, n, kind in bars),
        )
        store.set_fact(REPURGING, json.dumps([[n, n not in keyed] for n in same]))


def to_purge(store: Store) -> dict[int, bool]:
    """Those items that have yet to be purged again, each with whether edits were allowed."""
    if not (noted := dict(json.loads(store.fact(REPURGING) or "[]"))):
        return {}
    sql = f"select id from items where id {IN} and gate is not ?"
    return {n: noted[n] for n in store.column(sql, [listed(noted), purges.GATE])}
