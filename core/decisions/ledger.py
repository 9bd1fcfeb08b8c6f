"""What all decisions share: checking for a colleague's change, saving, and logging for undo."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from triagedesk.core import times
from triagedesk.core.errors import Refused
from triagedesk.core.progress import Progress, batches
from triagedesk.storage import clock, decisions, events, items, purges
from triagedesk.storage.decisions import Decision
from triagedesk.storage.items import Item, Via

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

Target = Item | int | str
"""An item by name, or as it was shown: then a colleague's decision since is not overwritten."""

CHUNK = 100
"""Items a transaction, so that a bulk action never keeps another writer waiting."""

_TRACKED = tuple(name for name in items.FIELDS if name not in ("entered_at", "last_decision"))
_snapshot = attrgetter(*_TRACKED)


@dataclass(slots=True)
class Outcome:
    """A decision is made for every item that allows it."""

    items: list[Item] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Why some items were left as they were."""
    notices: list[str] = field(default_factory=list)
    """What the person should know, such as whose decision they replaced."""
    kind: str = ""


@dataclass(slots=True)
class Change:
    """One item under decision."""

    item: Item
    shown: Item | None
    moves: list[events.Entry] = field(default_factory=list)
    teaches: bool = False
    needless: bool = False
    """It was already so, and nothing is recorded."""


def record(
    desk: Desk,
    kind: str,
    via: Via,
    targets: Iterable[Target],
    decide: Callable[[Change], None],
    reason: str | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Calls `decide` on a fresh copy of each item. It changes the copy, or raises Refused."""
    outcome, store, batch = Outcome(kind=kind), desk.store, 0
    wanted = _named(desk, targets, outcome)
    for chunk in batches(list(wanted), CHUNK, progress):
        with store.write():
            number = decisions.next_id(store)
            batch = batch or number
            found = items.get_many(store, chunk)
            outcome.refused += [
                f"there is no item {each}" for each in set(chunk) - {i.id for i in found}
            ]
            latest = decisions.get_many(store, (item.last_decision for item in found))
            made: list[Decision] = []
            changed: list[Item] = []
            log: list[events.Entry] = []
            for item in found:
                change, before = Change(item, wanted[item.id]), _snapshot(item)
                started = item.started
                rival = _rival(desk, kind, latest.get(item.last_decision))
                try:
                    if item.gate == purges.GATE:
                        raise Refused(f"item {item.id} was purged, and nothing is left to decide")
                    if rival and change.shown and change.shown.last_decision != item.last_decision:
                        raise Refused(f"item {item.id}: {rival} first; yours was not applied")
                    decide(change)
                except Refused as refusal:
                    outcome.refused.append(str(refusal))
                    continue
                outcome.items.append(item)
                if rival and not change.shown:
                    outcome.notices.append(f"item {item.id}: {rival} before you")
                if change.needless:
                    continue
                decision = _decision(change, before, number, batch, kind, desk.actor, via, reason)
                number += 1
                if kind != "note":
                    item.last_decision = decision.id
                if started and not item.started and kind != "done":
                    desk.work.cancel_for([item.id])
                made.append(decision)
                changed.append(item)
                data = {"via": via, "reason": reason, "changes": _headline(decision.after)}
                log += [(kind, item.id, data), *change.moves]
            items.save(store, changed)
            decisions.insert(store, made)
            events.append(store, desk.actor, log)
    return outcome


def _named(desk: Desk, targets: Iterable[Target], outcome: Outcome) -> dict[int, Item | None]:
    wanted: dict[int, Item | None] = {}
    for target in targets:
        if isinstance(target, Item):
            wanted[target.id] = target
        elif isinstance(target, int):
            wanted[target] = None
        else:
            try:
                wanted[desk.items.get(target).id] = None
            except Refused as refusal:
                outcome.refused.append(str(refusal))
    return wanted


def _rival(desk: Desk, kind: str, latest: Decision | None) -> str | None:
    """How someone else last decided, if they did."""
    if kind == "note" or latest is None or latest.actor == desk.actor or latest.via != "person":
        return None
    what = f"{latest.kind} as {latest.corrected}" if latest.teaches else latest.kind
    return f"{latest.actor} decided it ({what}, {times.age(latest.at)} ago)"


def _decision(
    change: Change,
    old: tuple[Any, ...],
    number: int,
    batch: int,
    kind: str,
    actor: str,
    via: Via,
    reason: str | None,
) -> Decision:
    item, was = change.item, dict(zip(_TRACKED, old, strict=True))
    now = zip(_TRACKED, _snapshot(item), strict=True)
    after = {name: value for name, value in now if value != was[name]}
    before = {name: was[name] for name in after}
    before |= {"last_decision": item.last_decision, "revision": item.revision}
    return Decision(
        id=number,
        batch=batch,
        item_id=item.id,
        kind=kind,
        actor=actor,
        via=via,
        at=clock.now(),
        reason=reason,
        before=before,
        after=after,
        teaches=change.teaches and via == "person",
        original=change.shown.type if change.shown else was["type"],
        corrected=item.type,
        original_owner=was["owner"],
        corrected_owner=item.owner,
        confidence=was["confidence"],
    )


def _headline(after: dict[str, Any]) -> dict[str, Any]:
    names = ("type", "owner", "assignee", "waiting_on", "duplicate_of", "snoozed_until")
    return {name: after[name] for name in names if name in after}
