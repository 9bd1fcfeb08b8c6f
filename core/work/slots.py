"""Graphs that fire on a cron slot. Each slot makes one item, however many workers notice it."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from triagedesk.core.work.submission import record
from triagedesk.storage import clock, runs

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


def next_slot(cron: str, after: datetime, reverse: bool = False) -> datetime:
    from cronsim import CronSim
    from dateutil.tz import tzlocal

    found: datetime = next(CronSim(cron, after.astimezone(tzlocal()), reverse=reverse))
    return found


def fire(desk: Desk, now: datetime | None = None) -> None:
    """Slots count from when a graph is first seen. Of those missed, only the latest fires."""
    now, store = now or datetime.now(UTC), desk.store
    for name, graph in desk.work.graphs.declared.items():
        if not graph.cron:
            continue
        slot = clock.stamp(next_slot(graph.cron, now + timedelta(seconds=1), reverse=True))
        last = runs.slot(store, name)
        if last and last >= slot:
            continue
        if last:
            made = desk.intake.take([record(graph.request, f"{name}@{slot}")], f"cron:{name}")
            desk.decisions.by("auto").accept(made, reason=f"the cron slot of {name}")
        with store.write():
            runs.set_slot(store, name, slot if last else clock.stamp(now))
