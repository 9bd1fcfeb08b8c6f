"""Keeps each firing, puts those of one problem in a group, and notices flapping."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from triagedesk.core.items.lifecycle import Changes
from triagedesk.storage import clock, firings, items
from triagedesk.storage.driver import Store
from triagedesk.storage.firings import Firing
from triagedesk.storage.items import Item

GAP = timedelta(hours=2)
"""An alert joins a storm if it begins this close to any firing in it."""
FLAPS, FLAPPING = 3, timedelta(hours=2)
"""So many firings in so long are flapping, and it is marked for as long again."""


def record(store: Store, changes: Changes, item: Item, fired: Sequence[Firing]) -> None:
    """Inside a transaction, for an item that is saved. Those before it must be, too."""
    began = None
    for firing in fired:
        if firing.at is None:
            firings.end(store, item.id, firing.ended_at)
        else:
            number = firings.add(store, item.id, item.pattern, firing)
            began = max(began or ("", 0), (firing.at, number))
    if began:
        _group(store, changes, item, *began)
        if item.repeats >= FLAPS and _flaps(item, firings.of_item(store, item.id, FLAPS)):
            changes.touch(item).flapping_until = clock.after(FLAPPING)


def _group(store: Store, changes: Changes, item: Item, at: str, number: int) -> None:
    if not item.pattern:
        return
    if item.kind == "alert":
        moment = clock.moment(at)
        near = clock.stamp(moment - GAP), clock.stamp(moment + GAP)
        peer = firings.peer(store, item.id, item.pattern, *near)
        if peer is None and item.storm and firings.goes_on(store, item.storm, item.id):
            return
    else:
        peer = firings.peer(store, item.id, item.pattern, "", clock.NEVER)
    storm = peer and (peer[1] or number)
    if peer and not peer[1]:
        changes.touch(*items.get_many(store, peer[:1])).storm = storm
    if storm != item.storm:
        changes.touch(item).storm = storm


def _flaps(item: Item, latest: Sequence[Firing]) -> bool:
    """Sentry fires at each event. For any other sender, a new start means that the last ended."""
    times = [clock.moment(each.at) for each in latest if each.at]
    ended = item.source != "sentry" or all(earlier.ended_at for _, earlier in pairwise(latest))
    return len(times) == FLAPS and times[0] - times[-1] <= FLAPPING and ended
