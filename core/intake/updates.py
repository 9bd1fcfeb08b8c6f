"""What news from its source does to an item that is already here."""

from triagedesk.core.intake.merging import Draft
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.storage import clock, items
from triagedesk.storage.items import Item

EDITED = "the item was edited"


def apply(lifecycle: Lifecycle, changes: Changes, item: Item, draft: Draft) -> None:
    item.repeats += draft.repeats
    item.resolved = item.resolved if draft.resolved is None else draft.resolved
    original = items.original_of(lifecycle.store, item)
    if original is not item:
        changes.log("updated", original, what=f"{draft.news} on #{item.id}")
    _wake(changes, original, draft)
    old, new = draft.stored, draft.text
    if old and (old.title, old.body, old.attached) != (new.title, new.body, new.attached):
        item.revision += 1
        changes.reword(item, lifecycle.readiness.completeness(new, item.type, item.id), EDITED)


def _wake(changes: Changes, item: Item, draft: Draft) -> None:
    """News wakes a snoozed item. A reply or a recurrence reopens a done one."""
    item.active_at = clock.now()
    changes.snooze(item, None)
    if item.state == "completed" and (draft.recurred or draft.replied):
        item.regression = item.regression or draft.recurred
        changes.reopen(item, draft.news)
        changes.route(item, item.type, item.owner)
