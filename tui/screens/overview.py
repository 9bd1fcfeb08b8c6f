"""Plots of arrivals, backlog and time to triage, and of open items by type and owner."""

from functools import partial

from triagedesk.core.base import times
from triagedesk.core.base.times import DAY, HOUR
from triagedesk.core.operations.overview import Figures
from triagedesk.storage import clock
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets import plots
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.text import Block, heading, text

_RANGES = {
    "last 30 days": 30,
    "last 90 days": 90,
    "last year": 365,
    "all time": None,
    "last day": 1,
    "last week": 7,
}
_BARS = 12


def _headline(figures: Figures) -> Block:
    facts = [
        (f"{figures.backlog[-1]:,}", "open"),
        (f"{sum(figures.arrivals):,}", "arrived"),
        (f"{figures.triaged:,}", "triaged"),
        (f"{sum(figures.closed):,}", "closed"),
    ]
    return text(*(text((number, "bold"), (f" {what}    ", "$muted")) for number, what in facts))


def _plots(figures: Figures, height: int) -> list[Block]:
    pattern = "%d %b %Y" if figures.period_seconds >= DAY else "%d %b %H:%M"
    first = clock.moment(figures.starts[0]).astimezone().strftime(pattern)
    period = figures.period_seconds
    span = f"{period // DAY}d" if period > DAY else times.short(period)
    each = "per " + {HOUR: "hour", DAY: "day"}.get(period, span)
    plot = partial(plots.columns, first=first, last="now", height=height)

    def series(title: str, note: str, values: list[int], style: str) -> list[Block]:
        if not any(values):
            return [heading(title), ("None in this time.", "$muted")]
        return [heading(title, note), plot(values, style=style)]

    note = ""
    waits: Block = ("Nothing was triaged in this time.", "$muted")
    if figures.triage_median is not None and figures.triage_p90 is not None:
        note = f"median {times.short(figures.triage_median)}, p90 {times.short(figures.triage_p90)}"
        medians = [seconds or 0 for seconds in figures.triage_seconds]
        waits = plot(medians, style="$secondary", number=times.short)
    arrivals = series("Arrivals", each, figures.arrivals, "$accent")
    backlog = series("Backlog", "open items", figures.backlog, "$warning")
    closed = series("Closed", each, figures.closed, "$success")
    return [beside(arrivals, backlog), "", beside(closed, [heading("Time to triage", note), waits])]


def _shares(title: str, counts: list[tuple[str, int]], style: str) -> list[Block]:
    rest = sum(count for _, count in counts[_BARS:])
    rows = [*counts[:_BARS], *([("all others", rest)] if rest else [])]
    return [heading(title), plots.bars(rows, style) if rows else ("Nothing is open.", "$muted")]


class OverviewScreen(LiveScreen[Figures]):
    SCOPE = "overview"
    caption = "Overview"
    paced = True

    def __init__(self) -> None:
        super().__init__()
        self.subject = next(iter(_RANGES))
        self._chosen = False

    def fetch(self) -> Figures:
        return self.desk.overview.figures(_RANGES[self.subject])

    def show(self) -> None:
        figures = self.shown
        # Until a range is chosen, it is fitted to an old export or to a new desk.
        if not self._chosen and figures.backlog[-1] and not any(figures.arrivals):
            self._look_at("all time")
        elif not self._chosen and figures.backlog[-1] and not any(figures.backlog[:-7]):
            self._look_at("last week")
        else:
            height = max(3, min(12, (self.app.size.height - 28) // 2))
            by_type = _shares("Open by type", figures.by_type, "$secondary")
            by_owner = _shares("Open by owner", figures.by_owner, "$accent")
            blocks = [*_plots(figures, height), "", beside(by_type, by_owner)]
            self.pane.show(_headline(figures), "", *blocks, keep_place=True)

    def on_resize(self) -> None:
        if not self.unavailable():
            self.show()

    def _look_at(self, name: str) -> None:
        self.subject, self._chosen = name, True
        self.load()

    @action("Next range", "tab", "r", footer=True)
    def action_next_range(self) -> None:
        """Look over a longer time, from a day to all time."""
        names = list(_RANGES)
        self._look_at(names[(names.index(self.subject) + 1) % len(names)])

    @action("List items", "enter", footer=True)
    def action_list(self) -> None:
        """List the open items of one type or owner."""
        counts = {"type": self.shown.by_type, "owner": self.shown.by_owner}
        choices = [
            Choice(f'{field}:"{name}"', name, field, f"{count:,}")
            for field in counts
            for name, count in counts[field]
        ]
        self.pick("List the open items of", choices, self.app.show_items)
