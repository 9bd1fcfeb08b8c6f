"""Works out what a batch of arrivals means: new items, versions, replies and firings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from triagedesk.core.base.errors import Refused
from triagedesk.core.intake import bars, series, threads
from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.drafts import Draft, Drafts
from triagedesk.core.intake.firings import Firings
from triagedesk.core.intake.threads import Threads
from triagedesk.core.intake.tickets import Tickets, awaited
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.storage import purges, texts
from triagedesk.storage.driver import Store


class MergePlan:
    def __init__(
        self, store: Store, interpreter: Interpreter, arrivals: Sequence[Arrival], now: str
    ) -> None:
        self._store, self._purges = store, purges.begun(store)
        self.purged: list[tuple[Arrival, int]] = []
        self.tainted: set[str] = set()
        """The digests of files that hold something purged."""
        self.recoded: list[tuple[int, purges.Bar]] = []
        """The digests of purged records that have come in another encoding."""
        if self._purges:
            arrivals = list(filter(None, map(self._admitted, arrivals)))
        numbers = {e.text.external_id or "" for e in arrivals if e.record.kind not in _OWN_RULES}
        keys = [key for each in arrivals for key in _keys(each)]
        self.drafts = drafts = Drafts(store, keys, numbers - {""}, now)
        takers = {"mail": Threads(drafts).take, "alert": Firings(drafts, interpreter).take}
        tickets = Tickets(drafts, interpreter)
        for arrival in arrivals:
            if not arrival.siblings.known and arrival.text.external_id:
                held = (drafts.item(each.item_id) for each in drafts.named(arrival.key))
                arrival.siblings.known = any(each.title == arrival.text.title for each in held)
        self._numbers: dict[int, int] = {}
        self.updated = self.unchanged = 0
        for arrival in _parents_first(arrivals):
            known = len(drafts.new)
            number, changed = takers.get(arrival.record.kind, tickets.take)(arrival)
            self._numbers[id(arrival.text)] = number
            if len(drafts.new) == known and not arrival.record.is_comment:
                self.updated += changed
                self.unchanged += not changed
        self.labels = {self._numbers[id(each.text)]: each.label for each in arrivals if each.label}
        self.leaking = [each for each in arrivals if each.credentials]
        self.new, self.changed = drafts.new, drafts.changed
        earlier = (
            texts.earlier(store, (each.number for each in self.changed)) if self.changed else {}
        )
        for draft in (*self.new, *self.changed):
            _gather(draft, earlier.get(draft.number, ""))

    def _admitted(self, arrival: Arrival) -> Arrival | None:
        """Without what was purged: all of it, or comments that were split off from it."""
        whole, *barred = self._barring(arrival)
        whole = whole or (barred[0] if arrival.record.is_comment else None)
        if arrival.file and (whole or any(barred)):
            self.tainted.add(arrival.file.digest)
        if whole:
            self.purged.append((arrival, whole))
            return None
        return _without(arrival, barred) if any(barred) else arrival

    def _barring(self, arrival: Arrival) -> list[int | None]:
        """The purged item, if any, that keeps it out, and then that of each of its messages."""
        said = (bars.of_message(arrival.text, each) for each in arrival.record.messages or ())
        marks = [bars.against(arrival), *said]
        found = [purges.barring(self._store, each) for each in marks]
        misread = self._barring(arrival.misread) if arrival.misread else []
        for place, item_id in enumerate(misread[: len(found)]):
            if item_id and not found[place]:
                found[place] = item_id
                self.recoded.append((item_id, marks[place][0]))
        return found

    def holds(self) -> bool:
        """False if some of the same has been taken in since, or anything has been purged."""
        return purges.begun(self._store) == self._purges and self.drafts.holds()

    def homes(self, arrival: Arrival) -> list[int]:
        """The number of its item, then those of the mails that it answers. Empty if purged."""
        if (number := self._numbers.get(id(arrival.text))) is None:
            return []
        answered = (each for key in arrival.record.replies_to for each in self.drafts.named(key))
        return [number, *(each.item_id for each in answered)]

    def item_id(self, arrival: Arrival) -> int:
        for each, item_id in self.purged:
            if each is arrival:
                name = "" if item_id == purges.GONE else f" as item {item_id}"
                raise Refused(f"this was purged{name}, and is not taken in again")
        return self.drafts.item_id(self._numbers[id(arrival.text)])


_OWN_RULES = {"mail": threads.keys, "alert": series.keys}


def _keys(arrival: Arrival) -> list[str]:
    if rule := _OWN_RULES.get(arrival.record.kind):
        keys = rule(arrival)
    else:
        keys = [arrival.key, awaited(arrival.text), *arrival.hints]
    return [*keys, arrival.replaces] if arrival.replaces else keys


def _parents_first(arrivals: Sequence[Arrival]) -> Iterator[Arrival]:
    """In their order, except that a mail waits for those that it replies to."""
    waiting = dict(enumerate(arrivals))
    places = {each.key: place for place, each in reversed(waiting.items())}

    def with_parents(place: int | None) -> Iterator[Arrival]:
        if place is not None and (arrival := waiting.pop(place, None)):
            for key in arrival.record.replies_to:
                yield from with_parents(places.get(key))
            yield arrival

    for place in range(len(arrivals)):
        yield from with_parents(place)


def _gather(draft: Draft, earlier: str) -> None:
    """Adds its conversation and its earlier versions to the text that will be indexed."""
    if not (draft.conversation or draft.superseded or earlier):
        return
    replies, said = draft.text.replies, [earlier]
    said += (f"{each.title}\n{each.body}" for each in draft.superseded)
    if draft.conversation:
        own = [each for each in draft.conversation.messages if each.item_id in (0, draft.number)]
        replies = "\n\n".join(each.body for each in own if each.is_theirs and not each.opens)
        said += (part for each in own for part in (each.earlier, each.quoted))
        said += (each.body for each in own if not each.is_theirs)
    draft.text = replace(draft.text, replies=replies, earlier="\n".join(filter(None, said)))


def _without(arrival: Arrival, barred: list[int | None]) -> Arrival:
    said = zip(arrival.record.messages or (), barred, strict=False)
    record = replace(arrival.record, messages=tuple(each for each, by in said if not by))
    misread = arrival.misread and _without(arrival.misread, barred)
    return replace(arrival, record=record, misread=misread)
