"""Everything that follows from an item's type: its stage, chain, risk and due time."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING

from triagedesk.storage import clock
from triagedesk.storage.items import Item, Waiting

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.core.profile import ItemType


class Routing:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def apply(
        self,
        item: Item,
        type: str,
        owner: str | None = None,
        types: Mapping[str, ItemType] | None = None,
    ) -> None:
        """Changes the item in memory. In a loop, pass `types` so that they are looked up once."""
        route = (types or self._desk.classifier.types())[type]
        item.type, item.owner = type, owner or route.owner
        item.stage, item.chain, item.action = route.stage, route.chain, route.action
        item.risk, item.requires_approval = route.risk, route.requires_approval
        item.needs_info = not self._desk.readiness.enough(item.completeness, route.risk)
        if item.in_triage:
            item.waiting_on = first_wait(item)
        since = clock.moment(item.active_at if item.regression else item.created_at)
        allowed = timedelta(hours=self._desk.profile.due_hours[route.risk])
        item.due_at = clock.stamp(since + allowed)


def first_wait(item: Item) -> Waiting:
    """Whom an item waits for in the inbox."""
    return "clarification" if item.needs_info else "triage"


def next_wait(item: Item) -> Waiting:
    """Whom an item waits for once it has been triaged."""
    return "approval" if item.awaits_approval else "owner"
