"""Graphs that fire on a cron slot. Each slot makes one item, however many workers notice it."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from triagedesk.core import cron
from triagedesk.core.work.submission import record
from triagedesk.storage import clock, runs

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


def fire(desk: Desk, now: datetime | None = None) -> None:
    """Slots count from when a graph is first seen. Of those missed, only the latest fires."""
    now, store = now or datetime.now(UTC), desk.store
    for name, graph in desk.work.graphs.declared.items():
        if not graph.cron:
            continue
        slot = cron.latest_slot(graph.cron, now)
        last = runs.slot(store, name)
        if last and last >= slot:
            continue
        if last:
            made = desk.intake.take([record(graph.request, f"{name}@{slot}")], f"cron:{name}")
            desk.decisions.by("auto").accept(made, reason=f"the cron slot of {name}")
        with store.write():
            runs.set_slot(store, name, slot if last else clock.stamp(now))
