"""How the desk is doing: arrivals, backlog and time to triage."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from math import ceil
from statistics import median, quantiles

from triagedesk.core.base.times import DAY, HOUR
from triagedesk.storage import clock, figures
from triagedesk.storage.driver import Store


@dataclass(frozen=True, slots=True)
class Figures:
    """The lists from `starts` to `triage_seconds` have one entry a period, oldest first."""

    period_seconds: int
    starts: list[str]
    arrivals: list[int]
    closed: list[int]
    backlog: list[int]
    """Open items at the end of each period."""
    triage_seconds: list[float | None]
    """The median wait from arrival to triage, of the items triaged in each period."""
    triage_median: float | None
    triage_p90: float | None
    triaged: int
    by_type: list[tuple[str, int]]
    by_owner: list[tuple[str, int]]


@dataclass
class Overview:
    _store: Store

    def figures(self, days: float | None = 30, periods: int = 30) -> Figures:
        """The last so many days, or all time, in at most so many periods of whole hours or days."""
        now = datetime.now(UTC)
        if days is None:
            oldest = max(figures.span(self._store) or clock.now(), "1970")
            days = max((now - clock.moment(oldest)) / timedelta(days=1) + 1, 1)
        unit = DAY if days * 2 > periods else HOUR
        seconds = unit * ceil(days * DAY / periods / unit)
        count = ceil(days * DAY / seconds)
        first = (int(now.timestamp()) // unit + 1) * unit - count * seconds
        starts = [
            clock.stamp(datetime.fromtimestamp(first + n * seconds, UTC)) for n in range(count)
        ]

        arrivals, closed = [0] * (count + 1), [0] * (count + 1)
        for came, went, items in figures.flow(self._store, starts[0], seconds):
            arrivals[min(came + 1, count)] += items
            if went is not None:
                closed[min(went + 1, count)] += items
        backlog = list(accumulate(came - went for came, went in zip(arrivals, closed, strict=True)))

        waits: dict[int, list[int]] = defaultdict(list)
        for at, wait in figures.waits(self._store, starts[0]):
            waits[int(clock.moment(at).timestamp() - first) // seconds].append(wait)
        every = [wait for period in waits.values() for wait in period]
        return Figures(
            period_seconds=seconds,
            starts=starts,
            arrivals=arrivals[1:],
            closed=closed[1:],
            backlog=backlog[1:],
            triage_seconds=[median(waits[n]) if n in waits else None for n in range(count)],
            triage_median=median(every) if every else None,
            triage_p90=quantiles(every * 2, n=10, method="inclusive")[-1] if every else None,
            triaged=len(every),
            by_type=figures.open_by(self._store, "type"),
            by_owner=figures.open_by(self._store, "owner"),
        )
