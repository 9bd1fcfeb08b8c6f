"""The one module that changes an item's state, waiting, approval, route and priority."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from triagedesk.core.base.errors import Refused
from triagedesk.core.items.suggestion import WARNED_RISK, Suggestion, warning_in, warning_of
from triagedesk.storage import clock, events, items, mutes, purges, runs
from triagedesk.storage.driver import Store
from triagedesk.storage.item import CLOSED, HANDLED_AS, RISKS, Item, Priority, State, Upstream, Via

if TYPE_CHECKING:
    from triagedesk.core.config.profile import ItemType, Profile
    from triagedesk.core.items.readiness import Readiness
    from triagedesk.core.items.taxonomy import Types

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
ROUTE = ("type", "owner", "risk")
REROUTED = "rerouted"
"""The event of a change to these after completion, which tells it from tampering with a receipt."""
_AUTHORITY: dict[Via | None, int] = {"person": 2, "history": 1}
_PRIORITY: dict[str, Priority] = {
    "critical": "urgent",
    "high": "high",
    "medium": "normal",
    "low": "low",
}


def outranks(chosen_by: Via | None, via: Via) -> bool:
    """A person's choice outranks a tracker's label, and both outrank a rule, an agent or auto."""
    return _AUTHORITY.get(chosen_by, 0) > _AUTHORITY.get(via, 0)


def _vouch(item: Item) -> bool:
    """Keeps "low" for a type that a person here chose, and says if the risk has changed.

    No wording rules out a security matter, and a tracker's label may be from a reporter's template.
    """
    was = item.risk
    if HANDLED_AS[was] == "low":
        item.risk = "low" if item.type_by == "person" else "unknown"
    return item.risk != was


@dataclass
class Lifecycle:
    store: Store
    profile: Profile
    types: Types
    readiness: Readiness
    has_workers: Callable[[Item], bool]
    """Whether a role is bound that would start work on it."""

    @contextmanager
    def changing(self) -> Iterator[Changes]:
        """A transaction, at whose end the changes are saved. Read the items inside it."""
        with self.store.write():
            yield (changes := Changes(self))
            changes.save()


class Changes:
    """Changes items in memory, and remembers them and their events until `save`."""

    def __init__(self, lifecycle: Lifecycle) -> None:
        self._store, self._lifecycle = lifecycle.store, lifecycle
        self._touched: dict[int, Item] = {}
        self._new: list[Item] = []
        self._now = datetime.now(UTC)
        self.events: list[tuple[str, Item, Mapping[str, object]]] = []

    @cached_property
    def types(self) -> dict[str, ItemType]:
        return self._lifecycle.types.all()

    def touch(self, item: Item) -> Item:
        """Has it saved, for a change to a field that this module does not guard."""
        if item.id:
            self._touched[item.id] = item
        return item

    def log(self, kind: str, item: Item, **data: object) -> None:
        self.events.append((kind, item, data))

    def save(self) -> None:
        """Inside a transaction. New items get their ids here."""
        if self._new:
            for number, item in enumerate(self._new, items.next_id(self._store)):
                item.id = number
            items.insert(self._store, self._new)
        items.save(self._store, self._touched.values())
        events.append(self._store, ((kind, item.id, data) for kind, item, data in self.events))
        self._new, self._touched, self.events = [], {}, []

    # State

    def receive(self, item: Item, suggestion: Suggestion, completeness: float) -> None:
        """Puts a new item in the inbox."""
        self._new.append(item)
        item.resolved = item.kind == "alert" and item.closed_upstream
        self.suggest(item, suggestion, completeness)
        self.move(item, "validated")
        item.waiting_on = "triage"
        self._settle(item)

    def move(
        self,
        item: Item,
        to: State,
        gate: str | None = None,
        reason: str | None = None,
        cache_hit: bool = False,
    ) -> None:
        """Takes one step of TRANSITIONS. Work that the item leaves behind is cancelled."""
        if to not in TRANSITIONS[item.state]:
            raise Refused(f"item {item.id} is {item.state}, and cannot move from there to {to}")
        now, started = time.time(), item.started
        ready = item.completeness ** self._lifecycle.readiness.strictness(item.risk)
        data: dict[str, object] = {
            "from": item.state,
            "to": to,
            "readiness": 0.0 if item.awaits_approval else round(ready, 3),
            "cache_hit": cache_hit,
            "duration_ms": round(max(now - item.entered_at, 0) * 1000),
        }
        if gate or reason:
            data |= {"gate": gate, "reason": reason}
        self.events.append(("transition", self.touch(item), data))
        item.state, item.entered_at, item.waiting_on = to, now, None
        item.gate = item.reason = item.closed_at = None
        if item.closed:
            item.gate, item.reason, item.closed_at = gate, reason, clock.now()
            item.snoozed_until = None
        if started and not item.started:
            runs.cancel(self._store, item.id)
        self._settle(item)

    def close(self, item: Item, to: State, gate: str | None, reason: str | None = None) -> None:
        """Closes it from wherever it is, which counts as its triage."""
        if to not in TRANSITIONS[item.state] or (item.started and to == "completed"):
            self.move(item, "validated")
        item.triaged_at = item.triaged_at or clock.now()
        self.move(item, to, gate, reason)

    def merge(self, item: Item, original: Item) -> None:
        self.close(item, "rejected", "triage", f"duplicate of #{original.id}")
        item.duplicate_of = original.id

    def reopen(self, item: Item, reason: str | None = None) -> None:
        """Brings a closed item back to the inbox, and wakes a snoozed one."""
        if item.closed:
            self.move(item, "validated", reason=reason)
            item.waiting_on = "owner" if item.aside else "triage"
        item.snoozed_until = item.duplicate_of = item.approved_by = None
        self._settle(self.touch(item))

    def erase(self, item: Item) -> None:
        """Leaves a purged item's row with nothing that it said or that was said of it."""
        self.close(item, "rejected", purges.GATE)
        item.title, item.source, item.rationale, item.labels = purges.NAMELESS, "", "", ()
        item.external_id = item.author = item.url = item.file_id = item.upstream = None
        item.duplicate_of = item.likely_duplicate = item.type_by = item.owner_by = None
        item.pattern = item.storm = item.flapping_until = item.muted_until = None
        item.approved_by, item.unsure, item.news, item.relabelled = None, False, 0, ()
        item.revision += 1

    def restore(self, item: Item, before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
        """Undoes a decision: puts back each field that still has the value that it gave."""
        standing = {name for name, value in after.items() if getattr(item, name) == value}
        if "labels" in after:  # its source may have changed others since, or agreed to these
            back = [f"-{each}" for each in after["labels"] if each not in before["labels"]]
            back += [f"+{each}" for each in before["labels"] if each not in after["labels"]]
            self.relabel(item, back)
            standing -= {"labels", "relabelled"}
        if "state" in standing or (item.started and "waiting_on" in before):
            if item.state != "validated":
                self.move(item, "validated", "undo")
            if before.get("state") in CLOSED:
                self.move(item, before["state"], "undo")
            standing |= before.keys() & {"waiting_on"}
        for name in standing - {"state"}:
            setattr(item, name, before[name])
        if standing & {"state", *ROUTE}:
            self._note_route(item)
        if "muted_until" in standing:  # by those mutes that are still in force
            mutes.release(self._store, item.id, False)
            self.mute(item, mutes.latest_ends(self._store, [item.id]).get(item.id))
            if item.muted:
                self.log("mute", item, reason="undo")
        if item.revision != before["revision"]:
            item.approved_by = None
        original = items.get(self._store, item.duplicate_of) if item.duplicate_of else None
        if original and items.original_of(self._store, original).id == item.id:
            item.duplicate_of = None  # its original has been merged into it since
        self._settle(self.touch(item))

    # Waiting and approval

    def leave_inbox(self, item: Item) -> None:
        if item.state == "validated":
            item.waiting_on, item.snoozed_until, item.aside = "owner", None, False
            item.triaged_at = item.triaged_at or clock.now()
            self._settle(self.touch(item))

    def set_aside(self, item: Item) -> None:
        """Keeps a new item out of the inbox, and out of lists that do not ask for it."""
        item.waiting_on, item.aside = "owner", True
        self._settle(item)

    def snooze(self, item: Item, until: str | None) -> None:
        self.touch(item).snoozed_until, item.waiting_since = until, None

    def wait_for_reporter(self, item: Item) -> None:
        self.touch(item).snoozed_until, item.waiting_since = clock.NEVER, clock.now()

    def mute(self, item: Item, until: str | None) -> None:
        self.touch(item).muted_until = until

    def release(self, item: Item, why: str) -> None:
        """Lets it past the mutes that hide it, for good."""
        mutes.release(self._store, item.id)
        self.mute(item, None)
        self.log("unmute", item, reason=why)

    def wait_for_owner(self, item: Item, waits: bool) -> None:
        """While work is under way: whether a task of it is with a person."""
        if waits != bool(item.waiting_on):
            self.touch(item).waiting_on = "owner" if waits else None

    def approve(self, item: Item) -> None:
        self.touch(item).approved_by = self._store.actor
        self.leave_inbox(item)

    def reword(self, item: Item, completeness: float, why: str | None = None) -> None:
        """Follows a change to what is asked for: its text, its brief or its type.

        Neither an approval nor a receipt may cover words that came later, so the approval is
        void and any work stops. With `why`, the item's history says so.
        """
        if item.approved_by and not item.closed:
            item.approved_by = None
            if why:
                self.log("approval voided", item, reason=why)
        if item.started:
            self.move(item, "validated", reason=why)
        item.completeness = completeness
        self._weigh(item)

    # Route and priority

    def suggest(self, item: Item, suggestion: Suggestion, completeness: float) -> None:
        """Shows the classifier's view where nobody has chosen, and its warning beside a label."""
        if item.type_by is None and not item.closed:
            item.confidence, item.unsure = suggestion.confidence, suggestion.unsure
            item.rationale, item.completeness = suggestion.rationale, completeness
            self.route(item, suggestion.type, item.owner if item.owner_by else suggestion.owner)
            self._raise_risk(item, suggestion.least_risk)
        elif item.type_by == "history" and not warning_in(item.rationale):
            self._warn(item, warning_in(suggestion.rationale))

    def route(self, item: Item, type: str, owner: str | None = None) -> None:
        """Sets all that follows from a type. One that the profile has lost keeps its route."""
        if route := self.types.get(type):
            was = item.type, item.owner, item.risk
            item.type, item.owner = type, owner or route.owner
            item.stage, item.chain, item.action = route.stage, route.chain, route.action
            item.risk, item.requires_approval = route.risk, route.requires_approval
            _vouch(item)
            if was != (item.type, item.owner, item.risk):
                self._note_route(item)
            self._weigh(item)

    def confirm_type(self, item: Item, via: Via) -> None:
        """Records who stands behind the type, unless someone who outranks them already does."""
        if not outranks(item.type_by, via):
            item.type_by, item.unsure = via, False
            if via in _AUTHORITY:
                item.confidence = 1.0
            if _vouch(item):
                self._note_route(item)
            self.touch(item)

    def set_owner(self, item: Item, owner: str, via: Via | None) -> None:
        """Unless the owner was chosen by someone who outranks them."""
        if not outranks(item.owner_by, via or "auto"):
            was, item.owner, item.owner_by = item.owner, owner, via
            if was != owner:
                self._note_route(item)
            self.touch(item)

    def take_label(self, item: Item, type: str, owner: str | None) -> None:
        """Gives it the type, and any owner, that its tracker has. A warning stays."""
        warning = warning_in(item.rationale)
        self.route(item, type, item.owner if item.owner_by == "person" else owner)
        self.confirm_type(item, "history")
        if owner:
            self.set_owner(item, owner, "history")
        item.rationale = "Labelled so in its tracker."
        self._warn(item, warning)

    def drop_label(self, item: Item, what: Literal["type", "owner"]) -> None:
        """Its tracker no longer says this, so it is only a suggestion again."""
        if getattr(item, f"{what}_by") == "history":
            setattr(self.touch(item), f"{what}_by", None)

    def relabel(
        self, item: Item, changes: Iterable[str], upstream: Sequence[str] | None = None
    ) -> None:
        """Makes changes such as "+name" and "-name", or follows its source's new labels.

        A change is remembered until the source agrees with it, so that no export undoes it.
        """
        labels = item.upstream_labels if upstream is None else upstream
        theirs = {each.casefold(): each for each in labels}
        latest = {each[1:].casefold(): each for each in (*item.relabelled, *changes)}
        item.relabelled = tuple(
            f"-{theirs[key]}" if key in theirs else each
            for key, each in latest.items()
            if (each[0] == "-") == (key in theirs)
        )
        kept = (each for each in theirs.values() if f"-{each}" not in item.relabelled)
        added = (each[1:] for each in item.relabelled if each[0] == "+")
        self.touch(item).labels = (*kept, *added)

    def prioritize(self, item: Item, level: Priority, via: Via) -> None:
        item.priority_by = via
        self._settle(self.touch(item), level)

    def set_upstream(self, item: Item, upstream: Upstream | None) -> None:
        """A rule's priority lapses when the source's changes, and the rule may set it again."""
        old, new = (each and each.level for each in (item.upstream, upstream))
        if item.priority_by == "rule" and old != new:
            item.priority_by = None
        item.upstream = upstream
        item.resolved = item.kind == "alert" and item.closed_upstream
        self._settle(self.touch(item))

    def _warn(self, item: Item, warning: str) -> None:
        if warning and warning != warning_of(item.type) and item.in_triage:
            self.touch(item).rationale = f"{item.rationale} {warning}"
            self._raise_risk(item, WARNED_RISK)

    def _raise_risk(self, item: Item, least: str) -> None:
        if RISKS.index(least) < RISKS.index(item.risk):
            item.risk = least
            self._weigh(item)

    def _note_route(self, item: Item) -> None:
        if item.state == "completed" and item.gate is None:
            self.log(REROUTED, item, **{name: getattr(item, name) for name in ROUTE})

    def _weigh(self, item: Item) -> None:
        item.needs_info = not self._lifecycle.readiness.enough(item.completeness, item.risk)
        self._settle(self.touch(item))

    def _settle(self, item: Item, level: Priority | None = None) -> None:
        """Derives its priority where nobody chose one, whom it waits for, and when it is due."""
        was = item.priority
        if item.priority_by is None:
            level = (item.upstream and item.upstream.level) or _PRIORITY[HANDLED_AS[item.risk]]
        item.priority = level or was
        item.waiting_since = item.snoozed_until and item.waiting_since
        if item.state == "validated" and item.in_triage:
            item.waiting_on = "clarification" if item.needs_info else "triage"
            if item.due_at is None or item.priority != was:
                allowed = self._time_to_triage
                came = clock.moment(item.due_at) - allowed[was] if item.due_at else self._now
                item.due_at = clock.stamp(came + allowed[item.priority])
            return
        if item.state == "validated":
            item.waiting_on = "approval" if self._asks_approval(item) else "owner"
        item.due_at = None

    def _asks_approval(self, item: Item) -> bool:
        """An alert asks only if work on it is about to run."""
        if not item.awaits_approval or item.aside:
            return False
        return item.kind != "alert" or self._lifecycle.has_workers(item)

    @cached_property
    def _time_to_triage(self) -> dict[Priority, timedelta]:
        hours: Mapping[Any, float] = self._lifecycle.profile.due_hours
        return {p: timedelta(hours=hours[risk]) for risk, p in _PRIORITY.items()}
