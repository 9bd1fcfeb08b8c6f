"""Takes in a notice of an alert. Each distinct one counts once, in whatever order they arrive."""

from datetime import timedelta

from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.drafts import Drafts
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.storage import clock
from triagedesk.storage.messages import Message


def keys(arrival: Arrival) -> list[str]:
    return [arrival.key, _notice(arrival)]


class Firings:
    def __init__(self, drafts: Drafts, interpreter: Interpreter) -> None:
        self._drafts, self._interpreter = drafts, interpreter

    def take(self, arrival: Arrival) -> tuple[int, bool]:
        """Its item's number, and whether it brought anything new."""
        drafts, record, started = self._drafts, arrival.record, _started(arrival)
        if not (names := drafts.named(arrival.key)):
            draft = drafts.add(arrival)
            self._interpreter.follow(draft, arrival)
            return self._name(arrival, draft.number, started)
        number, latest = names[0].item_id, _past(names[0].updated_at)
        # Some notices look the same each time: one with no time, or Sentry's "unresolved".
        timeless = (arrival.whole_file and not started) or (record.fired_at and started == latest)
        turns = bool(timeless) and drafts.item(number).closed_upstream != record.resolved
        if drafts.named(_notice(arrival)) and not turns:
            return number, False
        draft = drafts.get(number)
        earlier = bool(started and latest and started < latest)
        if record.follow_up:
            if (note := arrival.text.body) and note != draft.text.body:
                drafts.conversation(draft).hear([Message(note, arrival.text.author, started)])
            drafts.note(draft, arrival, "follow-up")
            return self._name(arrival, number, latest)
        anew = not record.resolved and not earlier and (turns or not started or started != latest)
        draft.firings += not record.resolved
        shown = draft.text
        if anew:
            draft.recurred = True
            draft.rewrite(arrival)
        drafts.keep(draft, shown if anew else arrival.text)
        if anew or (record.resolved and not earlier):
            self._interpreter.follow(draft, arrival)
        drafts.note(draft, arrival, "resolved" if record.resolved else "fired again")
        return self._name(arrival, number, max(started or "", latest or "") or None)

    def _name(self, arrival: Arrival, number: int, latest: str | None) -> tuple[int, bool]:
        self._drafts.name(arrival.key, number, arrival.digest, latest)
        self._drafts.name(_notice(arrival), number, arrival.digest)
        return number, True


def _started(arrival: Arrival) -> str | None:
    when = arrival.record.fired_at or arrival.record.created_at
    return _past(clock.stamp(when)) if when else None


def _past(stamp: str | None) -> str | None:
    """A time well in the future would make every later notice look like an old one."""
    return stamp if stamp and stamp <= clock.after(timedelta(days=1)) else None


def _notice(arrival: Arrival) -> str:
    repeated = arrival.repeat > 1 and not _started(arrival)
    return f"{arrival.key}@{arrival.digest}" + (f"~{arrival.repeat}" if repeated else "")
