"""Takes in a notice of an alert: a new firing, its end, or news of the one under way.

Most senders name a firing by its start, so notices may come in any order. Others only say how the
alert stands, and then a firing is a change from resolved to open.

| Key          | Says                                                         |
|--------------|--------------------------------------------------------------|
| KEY          | its last notice, and the latest time that any has given      |
| KEY@DIGEST   | that this notice has been seen                               |
| KEY@START    | that this firing has been counted                            |
| KEY@turned   | when the notice that last opened or closed it was sent       |
| KEY@said     | the words of its last notice, which its item may not show    |
"""

from dataclasses import replace
from datetime import datetime, timedelta

from triagedesk.core.intake import readings
from triagedesk.core.intake.arrivals import Arrival, fingerprint
from triagedesk.core.intake.drafts import Draft, Drafts
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock
from triagedesk.storage.firings import Firing
from triagedesk.storage.items import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Text

_SKEW = timedelta(seconds=30)
"""Two notices may date one event this far apart."""


def keys(arrival: Arrival) -> list[str]:
    marks = (_notice(arrival), _time(arrival), "turned", "said")
    return [arrival.key, *(f"{arrival.key}@{mark}" for mark in marks)]


class Firings:
    def __init__(self, drafts: Drafts, interpreter: Interpreter) -> None:
        self._drafts, self._interpreter = drafts, interpreter

    def take(self, arrival: Arrival) -> tuple[int, bool]:
        """Its item's number, and whether it brought anything new."""
        drafts, at = self._drafts, _time(arrival)
        if not (names := drafts.named(arrival.key)):
            draft = drafts.add(arrival)
            self._interpreter.follow(draft, arrival)
            self._count(draft, arrival)
            self._turn(draft, arrival)
            self._hear(draft, arrival)
            return self._name(arrival, draft.number, None if _is_remark(arrival) else at), True
        number, latest = names[0].item_id, _past(names[0].updated_at)
        seen = bool(drafts.named(f"{arrival.key}@{_notice(arrival)}"))
        if seen and not self._is_sent_again(arrival, number, names[0].digest):
            return number, False
        draft = drafts.get(number)
        heard = self._hear(draft, arrival)
        if _is_remark(arrival):
            what, at = "follow-up" if heard else "", None
        else:
            what = self._follow(draft, arrival, latest, seen or arrival.repeat > 1)
        if what := what or ("follow-up" if heard else ""):
            drafts.note(draft, arrival, what)
        return self._name(arrival, number, max(at or "", latest or "") or None), bool(what)

    def _is_sent_again(self, arrival: Arrival, number: int, last_digest: str) -> bool:
        """Whether a known notice is news all the same, and not an old file that is read again."""
        item, record = self._drafts.item(number), arrival.record
        if arrival.siblings.notices[arrival.key] > 1:
            return False  # a log of notices, in which a new one would have a new place
        if item.closed and not item.closed_upstream and not _time(arrival):
            return not record.resolved and arrival.sent_at > item.entered_at
        differs = last_digest != arrival.digest or item.closed_upstream != record.resolved
        return differs and arrival.sent_at > self._turned(arrival)[0]

    def _follow(self, draft: Draft, arrival: Arrival, latest: str | None, known: bool) -> str:
        """What the notice turns out to be, in a word or two. Empty if it is nothing new."""
        record, item, at = arrival.record, draft.item, _time(arrival)
        counted = at == latest or bool(self._drafts.named(f"{arrival.key}@{at}"))
        if at and latest and _close(at, latest) and _may_be_skewed(record, item, counted):
            at, counted = latest, True
        if another := bool(at and not record.standing and not counted):
            self._count(draft, arrival)
            draft.firings += 1
        if at and latest and at < latest:
            kept = self._drafts.keep(draft, arrival.text)
            return "earlier notice" if kept or another else ""
        if record.resolved:
            kept = self._drafts.keep(draft, arrival.text) if record.body else False
            if item.closed_upstream and not another:
                return "earlier notice" if kept else ""
            if not another:
                draft.fired.append(Firing(None, _end(arrival)))
            self._interpreter.follow(draft, arrival)
            self._turn(draft, arrival)
            return "resolved"
        if not another and not self._fires_anew(draft, arrival, latest, known):
            if item.closed_upstream:
                return "earlier notice" if self._drafts.keep(draft, arrival.text) else ""
            if at and not latest:  # so far it has only been remarked on
                draft.rewrite(arrival)
            return self._update(draft, arrival)
        if not another:
            self._count(draft, arrival, known)
            draft.firings += 1
        shown, draft.recurred = draft.text, True
        draft.rewrite(arrival)
        self._drafts.keep(draft, shown)
        self._interpreter.follow(draft, arrival)
        self._turn(draft, arrival)
        return "fired again"

    def _fires_anew(self, draft: Draft, arrival: Arrival, latest: str | None, known: bool) -> bool:
        """For an open notice that names no new start."""
        record, item, at = arrival.record, draft.item, _time(arrival)
        if item.closed_upstream:
            if record.standing or not at:
                return not at or not latest or at > latest or not record.updated_at
            # The same start after its end is either late, or its sender has taken the end back.
            ended, updated = self._turned(arrival)[1], _stamp(record.updated_at)
            return updated > ended if updated and ended else known
        if not item.closed or draft.recurred or record.follow_up:
            return False
        if not at:
            return arrival.sent_at > item.entered_at
        return record.standing and (not latest or not _close(at, latest))

    def _update(self, draft: Draft, arrival: Arrival) -> str:
        """The opening text stays, so that a value which moves voids no approval."""
        old, new, was = draft.text, arrival.text, draft.item.upstream
        said = [each.digest for each in self._drafts.named(f"{arrival.key}@said")] or [_words(old)]
        self._interpreter.follow(draft, arrival)
        lines = readings.changes(old, new, was, draft.item.upstream)
        if _words(new) not in said:
            self._drafts.name(f"{arrival.key}@said", draft.number, _words(new))
            lines += [new.title] if new.title != old.title else []
            lines += [new.body] if new.body and (lines == [] or new.body != old.body) else []
        if not lines:
            return "follow-up" if was != draft.item.upstream else ""
        draft.text = replace(old, fields=readings.current(old, new))
        at = _stamp(arrival.record.updated_at) or clock.now()
        told = Message("\n".join(lines), new.author or new.source, at, automatic=True)
        self._drafts.conversation(draft).add(told)
        return "follow-up"

    def _hear(self, draft: Draft, arrival: Arrival) -> bool:
        said = list(arrival.record.messages or ())
        if left_out := arrival.record.left_out:
            words = f"This came truncated: its sender left out at least {left_out:,} more."
            said.append(Message(words, arrival.text.source, automatic=True))
        return bool(said) and self._drafts.conversation(draft).hear(said)

    def _count(self, draft: Draft, arrival: Arrival, resent: bool = False) -> None:
        at = _time(arrival)
        began = at if at and not resent else clock.now()
        draft.fired.append(Firing(began, _end(arrival) if arrival.record.resolved else None))
        if at:
            self._drafts.name(f"{arrival.key}@{at}", draft.number)

    def _turn(self, draft: Draft, arrival: Arrival) -> None:
        ended = _stamp(arrival.record.updated_at) or ""
        self._drafts.name(f"{arrival.key}@turned", draft.number, "", f"{arrival.sent_at} {ended}")
        self._drafts.name(f"{arrival.key}@said", draft.number, _words(draft.text))

    def _turned(self, arrival: Arrival) -> tuple[float, str]:
        """When that notice was sent, and the time that it gave."""
        names = self._drafts.named(f"{arrival.key}@turned")
        sent, _, given = (names[0].updated_at or "" if names else "0").partition(" ")
        return float(sent), given

    def _name(self, arrival: Arrival, number: int, latest: str | None) -> int:
        self._drafts.name(arrival.key, number, arrival.digest, latest)
        self._drafts.name(f"{arrival.key}@{_notice(arrival)}", number, arrival.digest)
        return number


def _may_be_skewed(record: Record, item: Item, counted: bool) -> bool:
    """Whether a time just beside the latest is the same one, as from a second Prometheus."""
    if record.standing:
        return not record.resolved
    return not counted and (record.resolved or not (item.closed or item.closed_upstream))


def _is_remark(arrival: Arrival) -> bool:
    """A note or the like, which does not say how its alert stands."""
    return arrival.record.follow_up and bool(arrival.record.messages)


def _time(arrival: Arrival) -> str | None:
    """The start of its firing or, from a sender that names none, the time of the notice."""
    record = arrival.record
    changed = record.updated_at if record.standing else None
    return _stamp(record.fired_at or changed or record.created_at)


def _end(arrival: Arrival) -> str:
    return _stamp(arrival.record.updated_at) or clock.now()


def _stamp(moment: datetime | None) -> str | None:
    return _past(clock.stamp(moment)) if moment else None


def _past(stamp: str | None) -> str | None:
    """A time well in the future would make every later notice look like an old one."""
    return stamp if stamp and stamp <= clock.after(timedelta(days=1)) else None


def _close(one: str, other: str) -> bool:
    return abs(clock.moment(one) - clock.moment(other)) <= _SKEW


def _words(text: Text) -> str:
    return fingerprint(text.title, text.body)


def _notice(arrival: Arrival) -> str:
    """A listing says when an alert's state changed, which its digest leaves out."""
    at = _time(arrival) if arrival.record.standing and not arrival.record.fired_at else None
    return arrival.digest + (at or "") + (f"~{arrival.repeat}" if arrival.repeat > 1 else "")
