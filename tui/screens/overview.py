"""Plots of arrivals, backlog and time to triage, and of open items by type and owner."""

from functools import partial

from textual import events
from textual.app import ComposeResult

from triagedesk.core.base import times
from triagedesk.core.base.times import DAY, HOUR
from triagedesk.core.operations.overview import Figures
from triagedesk.storage import clock
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets import plots
from triagedesk.tui.kit.widgets.pane import Pane, beside
from triagedesk.tui.kit.widgets.text import Block, heading, text
from triagedesk.tui.screens.base import DeskScreen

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
    each = "per " + {HOUR: "hour", DAY: "day"}.get(
        period, f"{period // DAY}d" if period > DAY else times.short(period)
    )

    def series(title: str, note: str, values: list[int], style: str) -> list[Block]:
        if not any(values):
            return [heading(title), ("None in this time.", "$muted")]
        return [
            heading(title, note),
            plots.columns(values, first, "now", height=height, style=style),
        ]

    waits: list[Block] = [
        heading("Time to triage"),
        ("Nothing was triaged in this time.", "$muted"),
    ]
    if figures.triage_median is not None and figures.triage_p90 is not None:
        note = f"median {times.short(figures.triage_median)}, p90 {times.short(figures.triage_p90)}"
        medians = [seconds or 0 for seconds in figures.triage_seconds]
        waits = [
            heading("Time to triage", note),
            plots.columns(
                medians, first, "now", height=height, style="$secondary", number=times.short
            ),
        ]
    return [
        beside(
            series("Arrivals", each, figures.arrivals, "$accent"),
            series("Backlog", "open items", figures.backlog, "$warning"),
            narrowest=36,
        ),
        "",
        beside(series("Closed", each, figures.closed, "$success"), waits, narrowest=36),
    ]


def _shares(title: str, counts: list[tuple[str, int]], style: str) -> list[Block]:
    rest = sum(count for _, count in counts[_BARS:])
    rows = [*counts[:_BARS], *([("all others", rest)] if rest else [])]
    return [heading(title), plots.bars(rows, style) if rows else ("Nothing is open.", "$muted")]


class OverviewScreen(DeskScreen):
    SCOPE = "overview"
    caption = "Overview"

    def __init__(self) -> None:
        super().__init__()
        self.subject = next(iter(_RANGES))
        self._pane = Pane()
        self._chosen = False
        self._figures: Figures | None = None

    def body(self) -> ComposeResult:
        yield self._pane

    def load(self, *, paced: bool = False) -> None:
        name = self.subject

        def take(figures: Figures) -> None:
            if name == self.subject:
                self._take(figures)

        count = partial(self.desk.overview.figures, _RANGES[name])
        self.background(count, take, lane=name, paced=paced, hold=self._figures is None)

    def changed(self) -> None:
        self.load(paced=True)

    def _take(self, figures: Figures) -> None:
        # Until a range is chosen, it is fitted to an old export or to a new desk.
        if not self._chosen and figures.backlog[-1] and not any(figures.arrivals):
            self._look_at("all time")
        elif not self._chosen and figures.backlog[-1] and not any(figures.backlog[:-7]):
            self._look_at("last week")
        elif figures != self._figures:
            self._figures = figures
            self._draw()

    def _draw(self) -> None:
        if figures := self._figures:
            height = max(3, min(12, (self.app.size.height - 28) // 2))
            by_type = _shares("Open by type", figures.by_type, "$secondary")
            by_owner = _shares("Open by owner", figures.by_owner, "$accent")
            self._pane.show(
                _headline(figures),
                "",
                *_plots(figures, height),
                "",
                beside(by_type, by_owner, narrowest=36),
                keep_place=True,
            )

    def on_resize(self, event: events.Resize) -> None:
        self._draw()

    def _look_at(self, name: str) -> None:
        self.subject, self._chosen = name, True
        self.load()

    @action("Next range", "tab", "r", footer=True)
    def action_next_range(self) -> None:
        """Look over a longer time, from a day to all time."""
        names = list(_RANGES)
        self._look_at(names[(names.index(self.subject) + 1) % len(names)])

    @action(
        "List items",
        "enter",
        footer=True,
        unless=lambda self: None if self._figures else "still counting",
    )
    def action_list(self) -> None:
        """List the open items of one type or owner."""
        assert self._figures
        choices = [
            Choice(f'{field}:"{name}"', name, field, f"{count:,}")
            for field, counts in (
                ("type", self._figures.by_type),
                ("owner", self._figures.by_owner),
            )
            for name, count in counts
        ]
        self.pick("List the open items of", choices, self.app.show_items)
