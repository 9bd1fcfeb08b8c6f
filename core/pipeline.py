"""The one transition table that every item moves through."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from triagedesk.core.errors import Refused
from triagedesk.storage import clock, events, items
from triagedesk.storage.items import Item, State, Waiting

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

# Going back to `validated` is how work is cancelled and how a closed item is reopened.
TRANSITIONS: dict[State, tuple[State, ...]] = {
    "received": ("validated", "rejected"),
    "validated": ("memory_check", "completed", "rejected"),
    "memory_check": ("computing", "committing", "completed", "validated", "rejected"),
    "computing": ("verifying", "validated", "rejected"),
    "verifying": ("committing", "computing", "validated", "rejected"),
    "committing": ("completed", "validated", "rejected"),
    "completed": ("validated",),
    "rejected": ("validated",),
}


class Pipeline:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def move(
        self,
        moving: Sequence[Item],
        to: State,
        *,
        waiting_on: Waiting | None = None,
        gate: str | None = None,
        reason: str | None = None,
        cache_hit: bool = False,
    ) -> None:
        """Moves, saves and logs items that were read inside the caller's transaction."""
        store = self._desk.store
        with store.write():
            entries = [
                self.step(
                    item, to, waiting_on=waiting_on, gate=gate, reason=reason, cache_hit=cache_hit
                )
                for item in moving
            ]
            items.save(store, moving)
            events.append(store, self._desk.actor, entries)

    def step(
        self,
        item: Item,
        to: State,
        *,
        waiting_on: Waiting | None = None,
        gate: str | None = None,
        reason: str | None = None,
        cache_hit: bool = False,
    ) -> events.Entry:
        """Moves an item in memory. The caller saves it and appends the event that is returned."""
        if to not in TRANSITIONS[item.state]:
            raise Refused(f"item {item.id} is {item.state}, and cannot move from there to {to}")
        now = time.time()
        data: dict[str, object] = {
            "from": item.state,
            "to": to,
            "readiness": self._readiness(item),
            "cache_hit": cache_hit,
            "duration_ms": round(max(now - item.entered_at, 0) * 1000),
        }
        if gate or reason:
            data |= {"gate": gate, "reason": reason}
        item.state, item.entered_at, item.waiting_on = to, now, waiting_on
        item.gate, item.reason = (gate, reason) if item.closed else (None, None)
        item.closed_at = clock.now() if item.closed else None
        if item.closed:
            item.snoozed_until = None
        return "transition", item.id, data

    def _readiness(self, item: Item) -> float:
        if item.awaits_approval:
            return 0.0
        return round(
            float(item.completeness ** self._desk.profile.brief.strictness_for(item.risk)), 3
        )
