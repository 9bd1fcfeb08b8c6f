"""What is new, growing, noisy or much discussed in a window of time."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import TYPE_CHECKING

from triagedesk.core.base import times
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.text import counted
from triagedesk.core.base.times import DAY
from triagedesk.core.items import groups
from triagedesk.core.trends.trend import WINDOWS, Trend, TrendReport, plotted, usually
from triagedesk.storage import clock, figures, items, trends
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.index import Index

MOST = 10
HISTORY = 12
"""A usual rate is taken over this many windows before, and at least four weeks."""
EMERGING = timedelta(hours=3)
_REPORTS, _REPORTS_AT_A_GLANCE = 20_000, 3000
_FEWEST = 3


@dataclass
class Trends:
    _store: Store
    _index: Index
    _embedder: Embedder
    _entities: Entities

    def __post_init__(self) -> None:
        self._emerging: tuple[list[int], list[Trend]] = ([], [])

    def report(self, since: str = "7d", until: str | None = None, limit: int = MOST) -> TrendReport:
        """`since` is a date, or a span that is counted back from `until`. A limit of 0 is none."""
        last = times.since(until) if until else clock.now()
        length = times.span(since)
        first = clock.stamp(clock.moment(last) - length) if length else times.since(since)
        if not "1970" < first < last:
            raise UsageError(f'"{since}" leaves no time to look at; try 1h, 7d or an earlier date')
        start, end, most = _seconds(first), _seconds(last), limit or None
        self._entities.link_all()
        rising = list(self._rising(start, end))
        return TrendReport(
            first,
            last,
            [each for each in rising if not each.usual][:most],
            [each for each in rising if each.usual][:most],
            self._noisy(start, end, most),
            list(self._discussed(start, end, most)),
        )

    def emerging(self) -> list[Trend]:
        """Clusters of reports in the last hours. It costs next to nothing while none arrives."""
        start = clock.after(-EMERGING)
        if len(latest := trends.latest(self._store, start, 1000)) <= _FEWEST:
            return []
        if latest != self._emerging[0]:
            found = self._rising(_seconds(start), _seconds(clock.now()), clusters_only=True)
            self._emerging = latest, list(found)[:_FEWEST]
        return self._emerging[1]

    def last_arrival(self) -> str | None:
        """For saying why there is nothing, when all that is here is an old export."""
        return trends.last_created(self._store)

    def _rising(self, start: int, end: int, clusters_only: bool = False) -> Iterator[Trend]:
        import numpy as np

        from triagedesk.core.trends import first_sight, rising, subjects
        from triagedesk.core.trends.surprise import Period

        store, most = self._store, _REPORTS_AT_A_GLANCE if clusters_only else _REPORTS
        first = max(0, start - max(HISTORY * (end - start), 28 * DAY))
        reports = trends.reports(store, _stamp(first), _stamp(end), most)
        if clusters_only:
            reports = [each for each in reports if each.kind != "alert"]
        if not reports:
            return
        # A desk that is younger than that, or has more than is read, has a shorter history.
        if len(reports) == most or (figures.span(store) or "") > _stamp(first):
            first = min(reports[0].at - 1, start)
        period = Period(np.array([each.at for each in reports]), first, start, end)
        topics = chain(
            () if clusters_only else subjects.by_area(store, reports),
            () if clusters_only else subjects.by_entity(store, reports),
            subjects.by_meaning(reports, self._index, self._embedder, period.window_from),
            subjects.by_word(reports),
            first_sight.clusters(reports, self._embedder, period),
        )
        yield from rising.find(topics, reports, period)

    def _noisy(self, start: int, end: int, most: int | None) -> list[Trend]:
        """The same rule in the same place is one line, whichever instance fired."""
        fired: dict[str, list[tuple[int, int, bool]]] = defaultdict(list)
        earliest = max(0, end - WINDOWS * (end - start))
        for pattern, item_id, at, decided in trends.fired(
            self._store, _stamp(earliest), _stamp(end)
        ):
            fired[pattern].append((item_id, at, decided))
        found = []
        for firings in fired.values():
            recent = [each for each in firings if each[1] > start]
            if len(recent) >= _FEWEST:
                found.append((recent, [at for _, at, _ in firings]))
        found.sort(key=lambda pair: -len(pair[0]))
        return [self._noise(recent, at, start, end) for recent, at in found[:most]]

    def _noise(
        self, recent: list[tuple[int, int, bool]], at: list[int], start: int, end: int
    ) -> Trend:
        ids = list(dict.fromkeys(item_id for item_id, _, _ in reversed(recent)))
        (fold,) = groups.describe(self._store, [ids])
        usual = round((len(at) - len(recent)) / (WINDOWS - 1), 2)
        acted_on = any(decided for *_, decided in recent)
        facts = [
            counted(len(recent), "firing") + (f" of {len(ids):,} alerts" if ids[1:] else ""),
            usually(usual),
            "flapping" if fold.lead.flapping else "",
            "muted" if fold.lead.muted else "" if acted_on else "never acted on",
        ]
        words, plot = ", ".join(filter(None, facts)), plotted(at, start, end)
        return Trend(
            "alert", fold.title, len(recent), usual, words, plot, ids, f"is:any like:{ids[0]}"
        )

    def _discussed(self, start: int, end: int, most: int | None) -> Iterator[Trend]:
        store = self._store
        people = dict(trends.most_discussed(store, _stamp(start), _stamp(end), _FEWEST, most or -1))
        for item in items.get_many(store, people):
            said = trends.said(store, item.id)
            count = bisect_right(said, end) - bisect_right(said, start - 1)
            words = f"{counted(count, 'message')} from {people[item.id] or 1}, {item.status}"
            name, plot = f"#{item.id} {item.title}", plotted(said, start, end)
            yield Trend("item", name, count, None, words, plot, [item.id], f"id:{item.id}")


def _seconds(stamp: str) -> int:
    return int(clock.moment(stamp).timestamp())


def _stamp(seconds: int) -> str:
    return clock.stamp(datetime.fromtimestamp(seconds, UTC))
