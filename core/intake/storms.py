"""Keeps each firing, puts those of one problem in a group, and notices flapping."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise

from triagedesk.core.items.lifecycle import Changes
from triagedesk.storage import clock, firings, groups, items
from triagedesk.storage.driver import Store
from triagedesk.storage.firings import Firing
from triagedesk.storage.item import Item

GAP = timedelta(hours=2)
"""An alert joins a storm if it begins this close to any firing in it."""
PLACES, SPREAD = 3, timedelta(minutes=10)
"""A rule that fires in so many services or namespaces so close together has one cause."""
FLAPS, FLAPPING = 3, timedelta(hours=2)
"""So many firings in so long are flapping, and it is marked for as long again."""

Peer = tuple[int, int | None]
"""An item and its group."""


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
    is_alert = item.kind == "alert"
    near = _around(at, GAP) if is_alert else ("", clock.NEVER)
    if peer := firings.peer(store, item.id, item.pattern, *near):
        _join(store, changes, item, [peer], number)
    elif is_alert and (others := _spread(store, item.pattern, at)):
        _join(store, changes, item, others, number)
    elif item.storm and not (is_alert and firings.goes_on(store, item.storm, item.id)):
        changes.touch(item).storm = None


def _spread(store: Store, pattern: str, at: str) -> list[Peer]:
    """One from each of enough other places where its rule has just fired, or else none."""
    patterns, found = [pattern], []
    while len(patterns) < PLACES:
        if not (other := firings.elsewhere(store, patterns, *_around(at, SPREAD))):
            return []
        patterns.append(other[0])
        found.append(other[1:])
    return found


def _join(store: Store, changes: Changes, item: Item, peers: list[Peer], number: int) -> None:
    """It and their groups become the oldest of those groups, or a new one with this number."""
    storm, *merged = sorted({group for _, group in peers if group}) or [number]
    moved = [item_id for item_id, group in peers if not group]
    moved += groups.members(store, merged) if merged else ()
    for each in (item, *items.get_many(store, {*moved} - {item.id})):
        if each.storm != storm:
            changes.touch(each).storm = storm


def _around(at: str, reach: timedelta) -> tuple[str, str]:
    moment = clock.moment(at)
    return clock.stamp(moment - reach), clock.stamp(moment + reach)


def _flaps(item: Item, latest: Sequence[Firing]) -> bool:
    """Sentry fires at each event. For any other sender, a new start means that the last ended."""
    times = [clock.moment(each.at) for each in latest if each.at]
    ended = item.source != "sentry" or all(earlier.ended_at for _, earlier in pairwise(latest))
    return len(times) == FLAPS and times[0] - times[-1] <= FLAPPING and ended
