"""Keeps what matches a query, now and later, out of the inbox.

A muted item lives on: it closes and returns as any other does. Only the inbox and the unread mark
pass it over, so when the mute ends, what is still open is there with no process having to run.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from triagedesk.core.base import times
from triagedesk.core.base.credentials import redact
from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.progress import batches
from triagedesk.core.base.spelling import advice
from triagedesk.core.base.text import one_line, storable
from triagedesk.core.decisions.ledger import Outgoing
from triagedesk.core.items import parser
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.core.items.lookup import Items, Name
from triagedesk.storage import clock, connections, decisions, groups, items, mutes, texts
from triagedesk.storage.item import PRIORITIES, Item, Priority
from triagedesk.storage.mutes import MUTES, Mute

_CHUNK = 200
_SAMPLE = 500
_USUAL_LABELS = ("alertname", "severity", "instance", "job", "service", "namespace", "cluster")
"""These can be muted ahead of maintenance, before any alert has brought them."""


@dataclass(frozen=True, slots=True)
class Muting:
    """A mute, and what it has done."""

    mute: Mute
    items: list[int]
    """Those that it has hidden at any time."""
    times: int
    """Each item counts once, and again for each firing or message since."""
    let_through: int

    @property
    def span(self) -> str:
        mute = self.mute
        if not mute.active:
            return f"ended {times.age(mute.ended_at or mute.until)} ago"
        if mute.until == clock.NEVER:
            return "until unmuted" if mute.up_to == "urgent" else f"until above {mute.up_to}"
        worse = "" if mute.up_to == "urgent" else f", or above {mute.up_to}"
        return f"until {times.local(mute.until)}{worse}"

    def to_json(self) -> dict[str, Any]:
        told = {name: v for name, v in asdict(self.mute).items() if not name.startswith("undo")}
        until = None if self.mute.until == clock.NEVER else self.mute.until
        counts = {"hidden": len(self.items), "times": self.times, "let_through": self.let_through}
        return told | {"until": until, "active": self.mute.active, "items": self.items, **counts}


@dataclass
class Mutes:
    _items: Items
    _lifecycle: Lifecycle
    _outgoing: Outgoing

    def __post_init__(self) -> None:
        self._store = self._lifecycle.store

    def add(
        self, query: Name, until: str = "worse", reason: str | None = None, up_to: str | None = None
    ) -> Muting:
        """`query` may be one item's number or ref. `until` is a time such as `4h`, or `worse`."""
        query = self._checked(str(query))
        ends = clock.NEVER if until.strip().lower() in ("worse", "") else times.until(until)
        matching = self._matching(query)
        level = _level(up_to) if up_to else self._gravest(query, matching)
        why = redact(storable(reason or "")).strip() or None
        mute = Mute(0, query, ends, level, why, self._store.actor, clock.now())
        self._mark_for_undo(mute)
        with self._store.write():
            mute.id = MUTES.add(self._store, mute)
        self._begin(mute, matching)
        return self._described([mute])[0]

    def remove(self, name: int | str) -> list[Muting]:
        """Ends the mute with this number, or those with this query."""
        standing, word = mutes.active(self._store), one_line(str(name))
        chosen = [each for each in standing if word in (str(each.id), each.query)]
        if not chosen and not word.isdecimal():
            with suppress(Refused, UsageError):
                query = self._checked(word)
                chosen = [each for each in standing if each.query == query]
        if not chosen:
            raise Refused(f'there is no mute "{word}" in force; `triagedesk mutes` lists them')
        for mute in chosen:
            self._mark_for_undo(mute)
            self._end(mute)
        return self._described(chosen)

    def all(self, ended: bool = False) -> list[Muting]:
        """Those in force, the newest first, and then those that have ended if they are wanted."""
        found = MUTES.where(self._store, "1") if ended else mutes.active(self._store)
        return self._described(sorted(found, key=lambda each: (not each.active, -each.id)))

    def over(self, item: Item) -> list[Mute]:
        return mutes.covering(self._store, item.id) if item.muted else []

    def proposed(self, item: Item, whole: bool) -> dict[str, str]:
        """Queries that would mute it, with what each means. The likeliest is first."""
        found = {f"id:{item.id}": f"this {item.kind.replace('_', ' ')}"}
        fields = texts.get_many(self._store, [item.id])[item.id].fields
        if item.pattern:
            alike = {f"like:{item.id}": "all that are the same problem"}
            found = alike | found if whole else found | alike
            if whole and item.storm and groups.is_widespread(self._store, item.storm, item.pattern):
                found = {f"group:{item.storm}": "this whole group"} | found
        labels = {name: fields[name] for name in _USUAL_LABELS if name in fields}
        labels.pop("severity", None)
        for name, value in ({"author": item.author} if item.author else labels).items():
            found[parser.term(name, value)] = f"all with {name} {value}"
        return found

    def take_back(self, after: int) -> tuple[str, list[int]] | None:
        """Undoes this person's mute or unmute, if it came after that decision, and says which."""
        if not (mute := mutes.undoable(self._store, self._store.actor, after)):
            return None
        mute.undo_by, kind = None, "unmute" if mute.ended_at else "mute"
        if mute.ended_at:
            mute.ended_at = None
            # The muting itself can be undone again, in its turn.
            mute.undo_by, mute.undo_at = mute.actor, decisions.first_id_after(self._store, mute.at)
            with self._store.write():
                MUTES.save(self._store, [mute])
            self._begin(mute, self._matching(mute.query) if mute.active else [])
        else:
            self._end(mute)
        return kind, mutes.hidden_by(self._store, mute.id)

    def cover(self, changed: Sequence[int], with_news: Collection[int]) -> None:
        """In intake's transaction, so that a muted arrival is never seen in the inbox."""
        for mute in mutes.active(self._store) if changed else ():
            with self._lifecycle.changing() as changes:
                matching = self._items.configured(f"is:any {mute.query}", changed)
                self._hide(changes, mute, matching, with_news, "auto")

    def _checked(self, query: str) -> str:
        query = one_line(storable(query))
        parser.require_whole(query)
        if redact(query) != query:
            raise Refused("that query has a credential, and a mute is kept; mute the item's id")
        if query.removeprefix("#").isdecimal() or self._items.with_ref(query):
            return f"id:{self._items.get(query).id}"
        self._items.parse(query, [*parser.awaited(query), *_USUAL_LABELS])
        # It will be run by whoever takes the next item in.
        query = re.sub(r"\bis:mine\b", "assignee:me", query)
        return re.sub(r"\b(assignee|owner):me\b", lambda m: f"{m[1]}:{self._store.actor}", query)

    def _matching(self, query: str) -> list[int]:
        return self._items.configured(f"is:open {query}")

    def _gravest(self, query: str, matching: list[int]) -> Priority:
        """As grave as it is now, or was when it last fired. With nothing to go by, anything."""
        ids = matching or self._items.configured(f"is:any {query} sort:activity")[:_SAMPLE]
        levels = [_gravity(each) or "normal" for each in items.get_many(self._store, ids)]
        return min(levels, key=PRIORITIES.index, default="urgent")

    def _mark_for_undo(self, mute: Mute) -> None:
        mute.undo_by, mute.undo_at = self._store.actor, decisions.next_id(self._store)

    def _begin(self, mute: Mute, matching: list[int]) -> None:
        for chunk in batches(matching, _CHUNK):
            with self._lifecycle.changing() as changes:
                self._hide(changes, mute, chunk, (), "person")

    def _hide(
        self, changes: Changes, mute: Mute, ids: Sequence[int], news: Collection[int], via: str
    ) -> None:
        store, ceiling = self._store, PRIORITIES.index(mute.up_to)
        if all(each.id != mute.id for each in mutes.active(store)):
            return  # a colleague has ended it meanwhile
        released = mutes.released_from(store, mute.id, ids)
        hidden = [
            item
            for item in items.get_many(store, ids)
            if not released.get(item.id)
            and (not item.closed or item.id in news)
            and PRIORITIES.index(_gravity(item) or "low") >= ceiling
        ]
        for item in hidden:
            if via == "person" or item.id not in released or not item.muted:
                changes.mute(item, max(mute.until, item.muted_until or ""))
                changes.log("mute", item, **_facts(mute), via=via, reason=mute.reason)
        if via == "person":
            self._pass_on(hidden)
        mutes.hide(store, mute.id, (item.id for item in hidden if item.id in news), True)
        mutes.hide(store, mute.id, (item.id for item in hidden), False)

    def _end(self, mute: Mute) -> None:
        """In one transaction however many it hid, so that none can stay hidden by no mute."""
        store, mute.ended_at = self._store, clock.now()
        with self._lifecycle.changing() as changes:
            MUTES.save(store, [mute])
            hidden = mutes.hidden_by(store, mute.id)
            others = mutes.latest_ends(store, hidden)
            freed = [item for item in items.get_many(store, hidden) if item.muted]
            for item in freed:
                changes.mute(item, others.get(item.id))
                changes.log("unmute", item, **_facts(mute), via="person")
            self._pass_on(freed)

    def _pass_on(self, changed: Sequence[Item]) -> None:
        linked = connections.linked(self._store, (e.id for e in changed if e.kind == "alert"))
        for item in changed:
            if item.id in linked:
                self._outgoing.muted(item)

    def _described(self, found: Sequence[Mute]) -> list[Muting]:
        store, tallies = self._store, mutes.tallies(self._store)
        return [
            Muting(each, mutes.hidden_by(store, each.id), *tallies.get(each.id, (0, 0)))
            for each in found
        ]


def _gravity(item: Item) -> Priority | None:
    """Anyone can write a mail that sounds urgent, but an alert that does is believed."""
    return item.severity or (item.priority if item.kind == "alert" else None)


def _facts(mute: Mute) -> dict[str, object]:
    until = None if mute.until == clock.NEVER else mute.until
    return {"mute": mute.id, "what": mute.query, "until": until}


def _level(word: str) -> Priority:
    if level := next((each for each in PRIORITIES if each == word.lower()), None):
        return level
    raise UsageError(f'there is no priority "{word}"; {advice(word, PRIORITIES)}')
