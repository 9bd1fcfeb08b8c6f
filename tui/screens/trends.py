"""What is new, growing, noisy and much discussed, each with a plot and its items."""

from dataclasses import dataclass
from functools import partial

from textual.content import Content

from triagedesk.core.base import times
from triagedesk.core.items.groups import Fold
from triagedesk.core.trends.trend import POINTS, WINDOWS, Trend, TrendReport
from triagedesk.storage import clock
from triagedesk.tui.frame import row
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.plots import spark
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import cell, heading, text

_SPANS = ("7d", "30d", "1h", "12h", "1d")
_ITEMS = 30
_SECTION = 17


@dataclass(frozen=True)
class TrendRow:
    section: str
    trend: Trend
    folds: list[Fold]


def _draw(each: TrendRow, width: int) -> Content:
    trend, roomy = each.trend, width >= 120
    points = trend.plot if roomy else trend.plot[POINTS // 2 :]
    plot = spark(points).stylize("$muted", 0, len(points) - POINTS // WINDOWS)
    section = each.section if roomy else each.section.split()[-1].capitalize()
    left = cell(section, _SECTION if roomy else 10, "bold $accent")
    words = cell(trend.words, 48, "$muted") if roomy else cell(f"{trend.count:,}", 6, right=True)
    room = width - left.cell_length - len(points) - words.cell_length - 4
    return text(left, cell(trend.name, room), "  ", plot, "  ", words)


class TrendsScreen(LiveScreen[tuple[TrendReport, list[TrendRow]]]):
    SCOPE = "trends"
    caption = "Trends"
    legend = (("▁▁▂█", f"The last {WINDOWS} windows. The one asked about is at the right."),)

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(_draw, moved=self._preview)
        self._since, self._until = _SPANS[0], ""
        self.body = [self._rows, self.pane.add_class("top-rule")]

    def fetch(self) -> tuple[TrendReport, list[TrendRow]]:
        report = self.desk.trends.report(self._since, self._until or None)
        return report, [
            TrendRow(section, trend, self.desk.items.folded("is:any", _ITEMS, trend.items))
            for section, found in report.sections.items()
            for trend in found
        ]

    def changed(self) -> None:
        """It reads weeks of items, so it is worked out when asked for, and not at each write."""

    def show(self) -> None:
        report, rows = self.shown
        first, last = (clock.moment(each).astimezone() for each in (report.since, report.until))
        self.subject = f"{self._since}: {first:%d %b %H:%M} to {last:%d %b %H:%M}"
        keys = self.key_for("trends.next_span"), self.key_for("trends.until")
        self._rows.empty = "Nothing stands out. {} tries another span, {} an earlier time.".format(
            *keys
        )
        self._rows.show_keeping(rows, lambda each: each.trend.name)
        self._rows.styles.max_height = len(rows) or None
        self.pane.display = bool(rows)
        self._preview()

    def _preview(self) -> None:
        if each := self._rows.current:
            about = heading(each.trend.kind.capitalize(), each.trend.words)
            self.pane.show(about, partial(row.draw_folds, each.folds))

    def _no_trend(self) -> str | None:
        return None if self._rows.current else "nothing stands out"

    @action("List items", "enter", footer=True, unless=_no_trend)
    def action_open(self) -> None:
        """List the items behind this line."""
        self.app.show_items(self._rows.chosen.trend.query)

    @action("Next span", "tab", footer=True)
    def action_next_span(self) -> None:
        """Look at the last hour, 12 hours, day, week or month."""
        place = _SPANS.index(self._since) if self._since in _SPANS else -1
        self._look(_SPANS[(place + 1) % len(_SPANS)], self._until)

    @action("Since", "s", footer=True)
    def action_since(self) -> None:
        """Type another span, or the date to start from."""
        self.ask(
            "Since when?",
            lambda since: self._look(since, self._until),
            "8h, 2w or a date",
            required=True,
        )

    @action("Until", "b", footer=True)
    def action_until(self) -> None:
        """Look back to a window that ended earlier."""
        self.ask("Until when?", partial(self._look, self._since), "1w or a date; nothing for now")

    @action("Graph", "E", footer=True)
    def action_graph(self) -> None:
        """Open the entity graph of the items since the same time."""
        from triagedesk.tui.screens.graph import GraphScreen

        self.app.open(GraphScreen(since=self.shown[0].since))

    def _look(self, since: str, until: str) -> None:
        for typed in filter(None, (since, until)):
            times.since(typed)  # refuses a wrong time while its prompt is still open
        self._since, self._until = since, until
        self.load()
