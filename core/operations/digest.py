"""How things stand at the end of a shift, and what has changed since a person's last visit."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING

from triagedesk.core.base import times
from triagedesk.core.base.text import counted
from triagedesk.core.items import groups
from triagedesk.core.items.lookup import Items
from triagedesk.core.operations.failures import Failures
from triagedesk.core.operations.handover import SHOWN, Digest, Remark, Section
from triagedesk.storage import clock, events, figures, firings
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item

if TYPE_CHECKING:
    from triagedesk.core.decisions.mutes import Mutes
    from triagedesk.core.trends.trends import Trends

FIRST_VISIT = "1d"
SHIFT = timedelta(hours=12)
_AWAY = ("muted", "snoozed")
_LONGER = 30
"""How many are shown where a colleague has to know of each."""


@dataclass
class Digests:
    _store: Store
    _items: Items
    _failures: Failures
    _mutes: Mutes
    _trends: Trends

    def __post_init__(self) -> None:
        self._visit = f"visit of {self._store.actor}"

    def since(self, when: str | None = None) -> Digest:
        """Since a time such as `8h`, else this person's last visit, else a day ago."""
        store = self._store
        at, event_id = json.loads(store.fact(self._visit) or '["", 0]')
        if when is not None or not at or clock.is_ahead(at):
            at = times.since(when or FIRST_VISIT)
            event_id = events.last_before(store, at)
        sections = [each for each in (*self._standing(), *self._news(at, event_id)) if each.count]
        decisions: dict[str, dict[str, int]] = {}
        for actor, kind, count in figures.decided_since(store, at):
            decisions.setdefault(actor, {})[kind] = count
        failures = [f"{each.name}: {each.error}" for each in self._failures.all()]
        emerging = [f"{each.name}: {each.words}" for each in self._trends.emerging()]
        return Digest(
            at, sections, decisions, failures, self._notes(at), [*self._muted()], emerging
        )

    def mark_visit(self) -> None:
        store = self._store
        store.set_fact(self._visit, json.dumps([clock.now(), events.latest_id(store)]))

    def _standing(self) -> list[Section]:
        """These do not depend on when the digest starts."""
        waking = figures.waking(self._store, clock.now(), clock.after(SHIFT))
        unanswered = figures.waking(self._store, clock.NEVER, clock.NEVER)
        pressing = [
            self._section("Still firing", "is:firing is:open", None, self._firing, _LONGER),
            self._section("Flapping, and quiet now", "is:flapping is:closed", None, self._firing),
            self._section("Urgent, in the inbox", "is:inbox priority:urgent -is:firing"),
            self._section("Waiting for approval", "is:needs-approval"),
        ]
        in_hand = [
            self._section("Who holds what", "is:open", figures.held(self._store), _holder, _LONGER),
            self._section("Waiting on others", "is:active -is:needs-approval", *self._unheld()),
            self._section("Waiting for news", "is:snoozed", unanswered, _awaited, _LONGER),
            self._section("Wakes next shift", "is:open", waking, _waking, _LONGER),
        ]
        return [*pressing, *(replace(each, pressing=False) for each in in_hand)]

    def _news(self, at: str, event_id: int) -> list[Section]:
        new = figures.touched(self._store, event_id, "received")
        updated = set(figures.touched(self._store, event_id, "updated")).difference(new)
        moved = figures.changed_since(self._store, at, clock.now())
        return [
            self._section("Unread", "is:unread sort:activity"),
            self._section("New", "is:open -is:muted", new),
            self._section("Updated", "is:open -is:unread -is:muted", list(updated)),
            self._section("Now overdue", "is:open -is:muted", moved["overdue"]),
            self._section("Back from snooze", "is:open", moved["woken"]),
            self._section("Stopped at a gate", "is:failed", moved["closed"]),
            self._section("Closed here, but still firing", "is:firing is:closed", moved["closed"]),
            self._section("Done", "is:done", moved["closed"]),
            self._section("Closed upstream", "is:closed -is:muted", moved["upstream"]),
        ]

    def _unheld(self) -> tuple[list[int], Callable[[Item], str]]:
        return figures.held(self._store, by_nobody=True), lambda item: f"on {item.owner}"

    def _section(
        self,
        heading: str,
        query: str,
        among: Sequence[int] | None = None,
        remark: Callable[[Item], str] | None = None,
        most: int = SHOWN,
    ) -> Section:
        ids = self._items.ids(query, among=among)
        urgent = self._items.ids("is:open priority:urgent", among=ids) if ids[most:] else ()
        runs = groups.runs(self._store, ids, most, set(urgent))
        folds = self._items.folds([*self._by_hand(runs)] if remark else runs)
        remarks = {each.lead.id: remark(each.lead) for each in folds} if remark else {}
        return Section(heading, len(ids), folds, remarks)

    def _by_hand(self, runs: list[list[int]]) -> Iterator[list[int]]:
        """A remark is made of a line's first item, so a group that people have divided is split."""
        for ids in runs:
            parts: dict[object, list[int]] = {}
            for item in self._items.get_many(ids):
                where = _holder(item), item.status, item.status in _AWAY and _ends(item)
                parts.setdefault(where, []).append(item.id)
            yield from parts.values()

    def _firing(self, item: Item) -> str:
        fired = firings.of_item(self._store, item.id, 1)
        began = (fired[0].at if fired else None) or item.created_at
        upstream = item.upstream.status if item.upstream else ""
        facts = [
            f"last {times.age(began)} ago" if item.closed else f"for {times.age(began)}",
            f"flapping, {item.repeats:,} firings" if item.flapping else "",
            "" if upstream in ("firing", "resolved", "triggered", "unresolved") else upstream,
            item.status if item.status in _AWAY else "",
            "nobody has it" if item.status == "inbox" and not _holder(item) else _holder(item),
        ]
        return ", ".join(filter(None, facts))

    def _notes(self, at: str) -> list[Remark]:
        said = figures.said_since(self._store, at)
        folds = groups.describe(self._store, [json.loads(row[0]) for row in said])
        return [Remark(fold, *row[1:]) for fold, row in zip(folds, said, strict=True)]

    def _muted(self) -> Iterator[str]:
        for each in self._mutes.all():
            mute = each.mute
            why = f" ({mute.reason})" if mute.reason else ""
            first = "".join(
                f", such as #{i.id} {i.title}" for i in self._items.get_many(each.items[:1])
            )
            hidden = counted(len(each.items), "item") + first
            yield f"{mute.query} {each.span}, by {mute.actor}{why}; has hidden {hidden}"


def _holder(item: Item) -> str:
    theirs = item.upstream.assignees if item.upstream else ()
    return f"with {names}" if (names := item.assignee or ", ".join(theirs)) else ""


def _awaited(item: Item) -> str:
    return f"from {item.author or item.source}"


def _ends(item: Item) -> str:
    return max(item.snoozed_until or "", item.muted_until or "")


def _waking(item: Item) -> str:
    ends = _ends(item)
    return f"{'unmuted' if ends == item.muted_until else 'wakes'} {times.local(ends)}"
