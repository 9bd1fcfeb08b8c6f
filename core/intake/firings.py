"""Takes in a notice of an alert: a new firing, its end, or news of the one under way.

Most senders name a firing by its start, so notices may come in any order. Others only say how the
alert stands, and then a firing is a change from resolved to open.
"""

from dataclasses import dataclass, replace
from datetime import timedelta

from triagedesk.core.intake import readings
from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.drafts import Draft, Drafts
from triagedesk.core.intake.notices import AlertNotice
from triagedesk.core.intake.series import Series, Turn
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.storage import clock
from triagedesk.storage.firings import Firing
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message

_SKEW = timedelta(seconds=30)
"""Two notices may date one event this far apart."""


@dataclass
class Firings:
    _drafts: Drafts
    _interpreter: Interpreter

    def take(self, arrival: Arrival) -> tuple[int, bool]:
        """Its item's number, and whether it brought anything new."""
        drafts, notice = self._drafts, AlertNotice.of(arrival)
        if not (series := Series.find(drafts, arrival)):
            return self._open(notice), True
        seen = series.has_seen(notice)
        if seen and not _is_sent_again(notice, series, drafts.item(series.number)):
            return series.number, False
        draft, what = drafts.get(series.number), ""
        heard = self._hear(draft, arrival)
        if met := series.meets(arrival):
            draft.text = replace(draft.text, fields=arrival.text.fields | draft.text.fields)
        if notice.is_remark:
            series.remember(notice, None)
        else:
            what = self._follow(draft, series, notice, seen or arrival.repeat > 1)
        if what := what or ("follow-up" if heard or met else ""):
            drafts.note(draft, arrival, what)
        return series.number, bool(what)

    def _open(self, notice: AlertNotice) -> int:
        draft = self._drafts.add(notice.arrival)
        series = Series(self._drafts, notice.arrival.key, draft.number)
        _count(draft, series, notice, notice.at)
        self._turn(draft, series, notice)
        self._hear(draft, notice.arrival)
        series.remember(notice, None if notice.is_remark else notice.at)
        return draft.number

    def _follow(self, draft: Draft, series: Series, notice: AlertNotice, repeated: bool) -> str:
        """What the notice turns out to be, in a word or two. Empty if it is nothing new."""
        item, arrival = draft.item, notice.arrival
        counted = _counted_as(notice, series, item)
        series.remember(notice, at := counted or notice.at)
        if new_start := notice.names_start and not counted:
            _count(draft, series, notice, at)
            draft.firings += 1
        if at and series.latest and at < series.latest:
            return self._keep(draft, arrival, new_start)
        if notice.resolved:
            kept = self._keep(draft, arrival) if arrival.record.body else ""
            if item.closed_upstream and not new_start:
                return kept
            if not new_start:
                draft.fired.append(Firing(None, notice.updated_or_now))
            self._turn(draft, series, notice)
            return "resolved"
        if not new_start:
            if not _fires_anew(draft, series, notice, at, repeated):
                if item.closed_upstream:
                    return self._keep(draft, arrival)
                return self._update(draft, series, notice)
            _count(draft, series, notice, None if repeated else at)
            draft.firings += 1
        shown, draft.recurred = draft.text, True
        draft.rewrite(arrival)
        if arrival.record.series and not arrival.record.fingerprinted:  # so no external labels
            draft.text = replace(draft.text, fields=readings.current(shown, draft.text))
        self._drafts.keep(draft, shown)
        self._turn(draft, series, notice)
        return "fired again"

    def _keep(self, draft: Draft, arrival: Arrival, counted: bool = False) -> str:
        return "earlier notice" if self._drafts.keep(draft, arrival.text) or counted else ""

    def _turn(self, draft: Draft, series: Series, notice: AlertNotice) -> None:
        arrival = notice.arrival
        self._interpreter.follow(draft, arrival)
        series.turn(Turn(arrival.key, arrival.sent_at, notice.updated_or_now))
        series.says_anew(draft.text, draft.text)

    def _update(self, draft: Draft, series: Series, notice: AlertNotice) -> str:
        """The opening text stays, so that a value which moves voids no approval."""
        item, arrival = draft.item, notice.arrival
        if notice.at and not series.latest:  # so far it has only been remarked on
            draft.rewrite(arrival)
        old, new, was, severity = draft.text, arrival.text, item.upstream, item.severity
        self._interpreter.follow(draft, arrival)
        # Whoever closed a warning has not seen the page that it has become.
        draft.recurred |= item.closed and item.severity == "urgent" != severity
        lines = readings.changes(old, new, was, item.upstream)
        if series.says_anew(new, old):
            lines += [new.title] if new.title != old.title else []
            lines += [new.body] if new.body and (lines == [] or new.body != old.body) else []
        if not lines:
            return "follow-up" if was != item.upstream else ""
        draft.text = replace(old, fields=readings.current(old, new))
        words, author = "\n".join(lines), new.author or new.source
        told = Message(words, author, notice.updated_or_now, automatic=True)
        self._drafts.conversation(draft).add(told)
        return "follow-up"

    def _hear(self, draft: Draft, arrival: Arrival) -> bool:
        said = list(arrival.record.messages or ())
        if left_out := arrival.record.left_out:
            words = f"This came truncated: its sender left out at least {left_out:,} more."
            said.append(Message(words, arrival.text.source, automatic=True))
        return bool(said) and self._drafts.conversation(draft).hear(said)


def _is_sent_again(notice: AlertNotice, series: Series, item: Item) -> bool:
    """Whether a known notice is news all the same, and not an old file that is read again."""
    arrival, turned = notice.arrival, series.turned
    if arrival.siblings.notices[arrival.key] > 1:
        return False  # a log of notices, in which a new one would have a new place
    if notice.at:
        if not arrival.delivered and (notice.updated or "") <= turned.at:
            return False
    elif item.closed and not item.closed_upstream and not notice.resolved:
        return arrival.sent_at > item.entered_at
    differs = series.last_digest != arrival.digest or item.closed_upstream != notice.resolved
    # Files that are written together can share one time, and then the end is the later.
    ends_it = notice.resolved and not notice.at and arrival.sent_at == turned.sent_at
    return differs and (ends_it or arrival.sent_at > turned.sent_at)


def _counted_as(notice: AlertNotice, series: Series, item: Item) -> str | None:
    """The time by which its firing is already known, which may not be the one that it gives.

    A pair of Prometheus servers are seconds apart, and each lists a firing from when it was
    pending, while Alertmanager has it from when it fired.
    """
    at, latest, turned = notice.at, series.latest, series.turned
    counted = series.counted_as(at) if at else None
    if counted or not at or not latest:
        return counted
    is_near = abs(clock.moment(at) - clock.moment(latest)) <= _SKEW
    if not notice.names_start:
        return latest if is_near and not (notice.resolved or item.closed_upstream) else None
    if notice.resolved:
        overlaps = notice.updated_or_now >= latest
    else:
        overlaps = at < turned.at if item.closed_upstream else not item.closed
    if not (overlaps and (is_near or turned.by not in ("", notice.arrival.key))):
        return None
    series.count(at, under=latest)
    series.turn(turned._replace(by=turned.by if is_near else ""))
    return latest


def _fires_anew(
    draft: Draft, series: Series, notice: AlertNotice, at: str | None, repeated: bool
) -> bool:
    """For an open notice that names no new start."""
    item, record = draft.item, notice.arrival.record
    is_later = not at or not series.latest or at > series.latest
    if item.closed_upstream and notice.names_start:
        # The same start after its end is either late, or its sender has taken the end back.
        ended = series.turned.at
        return notice.updated > ended if notice.updated and ended else repeated
    if item.closed_upstream:
        return is_later or not notice.updated
    if not item.closed or draft.recurred or record.follow_up:
        return False
    return record.standing and is_later if at else notice.arrival.sent_at > item.entered_at


def _count(draft: Draft, series: Series, notice: AlertNotice, began: str | None) -> None:
    ended = notice.updated_or_now if notice.resolved else None
    draft.fired.append(Firing(began or clock.now(), ended))
    if began:
        series.count(began)
