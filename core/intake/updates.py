"""What news from its source does to an item that is already here."""

from __future__ import annotations

from typing import TYPE_CHECKING

from triagedesk.core.intake.merging import Draft
from triagedesk.core.routing import first_wait, next_wait
from triagedesk.storage import clock, items
from triagedesk.storage.events import Entry
from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

EDITED = "the item was edited"


def apply(desk: Desk, item: Item, draft: Draft) -> list[Entry]:
    """Inside a transaction. The caller saves the item and appends the events."""
    item.repeats += draft.repeats
    item.resolved = item.resolved if draft.resolved is None else draft.resolved
    if item.duplicate_of is None:
        log = _wake(desk, item, draft)
    else:
        original = items.original_of(desk.store, item)
        log = [("updated", original.id, {"what": f"{draft.news} on #{item.id}"})]
        log += _wake(desk, original, draft)
        items.save(desk.store, [original])
    old, new = draft.stored, draft.text
    if old and (old.title, old.body, old.attached) != (new.title, new.body, new.attached):
        item.revision += 1
        log += _take_back(desk, item)
    if item.state == "validated" and not item.in_triage:
        item.waiting_on = next_wait(item)
    return log


def _wake(desk: Desk, item: Item, draft: Draft) -> list[Entry]:
    """News wakes a snoozed item. A reply or a recurrence reopens a done one."""
    item.active_at, item.snoozed_until = clock.now(), None
    if item.state != "completed" or not (draft.recurred or draft.replied):
        return []
    item.regression, item.approved_by = item.regression or draft.recurred, None
    reopened = desk.pipeline.step(item, "validated", waiting_on=first_wait(item), reason=draft.news)
    if item.type in desk.classifier.types():
        desk.routing.apply(item, item.type, item.owner)
    return [reopened]


def _take_back(desk: Desk, item: Item) -> list[Entry]:
    """Neither an approval nor a receipt may cover words that were added afterwards."""
    log: list[Entry] = []
    if item.approved_by and not item.closed:
        item.approved_by = None
        log.append(("approval voided", item.id, {"reason": EDITED}))
    if item.started:
        desk.work.cancel_for([item.id])
        log.append(desk.pipeline.step(item, "validated", waiting_on=next_wait(item), reason=EDITED))
    return log
