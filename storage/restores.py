"""When the database was last brought back from a backup, and how far it had got then."""

import json
import time
from typing import NamedTuple

from triagedesk.storage import runs
from triagedesk.storage.driver import Store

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
