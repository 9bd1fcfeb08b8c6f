"""How well the classifier is doing, and the cue changes that would help."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.classify.reports.accuracy import Advice
from triagedesk.core.classify.reports.feedback import AccuracyReport, Move
from triagedesk.storage.learning import CueChange
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part, cell
from triagedesk.tui.screens import accuracy_charts
from triagedesk.tui.screens.base import DeskScreen


def _no_advice(screen: "AccuracyScreen") -> str | None:
    return None if screen.advice.current else "no cue change is suggested"


def _advice_row(advice: Advice, width: int) -> Content:
    return cell(advice.text, width)


class AccuracyScreen(DeskScreen):
    SCOPE = "accuracy"
    caption = "Accuracy"
    DEFAULT_CSS = """
    AccuracyScreen #charts { height: 1fr; }
    AccuracyScreen #advice { height: 3; max-height: 30%; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._report: AccuracyReport | None = None
        self._previewed: Advice | None = None
        self._charts = Pane(id="charts")
        self.advice = Rows(_advice_row, empty="Counting…", moved=self._show_report, id="advice")
        self.advice.add_class("top-rule")
        self.active = self.advice

    def body(self) -> ComposeResult:
        yield self._charts
        yield self.advice

    def load(self) -> None:
        self.background(self.desk.feedback.accuracy, self._loaded, lane="report", hold=True)

    def changed(self) -> None:
        self.background(self.desk.feedback.accuracy, self._loaded, lane="report")

    def summary(self) -> Part:
        if self.advice.rows and self.active is self._charts:
            return ("scrolling the charts", "$muted")
        return (counted(len(self.advice.rows), "suggestion"), "$muted")

    @action("Preview", "p", "enter", footer=True, unless=_no_advice)
    def action_preview(self) -> None:
        """List the items in the inbox that this cue change would move, or go back to the charts."""
        if self._previewed:
            self._show_report()
        elif advice := self.advice.current:
            self.say("Working out what would change…")
            work = partial(self.desk.feedback.preview, advice.change)
            self.background(work, partial(self._show_preview, advice), lane="preview")

    @action("Apply", "a", footer=True, unless=_no_advice)
    def action_apply(self) -> None:
        """Make this cue change for the whole workspace, and re-suggest the inbox."""
        if advice := self.advice.current:
            self.say("Applying…")
            self.background(partial(self.desk.feedback.apply, advice.change), self._done, hold=True)

    @action("Take back", "x", footer=True)
    def action_revert(self) -> None:
        """Choose an applied cue change and take it back."""
        if changes := self.desk.feedback.applied()[::-1]:
            choices = [
                Choice(each, f'{each.type}: "{each.phrase}" in {each.list}') for each in changes
            ]
            self.pick("Take back", choices, self._revert)
        else:
            self.complain("No cue change has been applied.")

    @action("Other pane", "tab", footer=True, unless=_no_advice)
    def action_switch(self) -> None:
        """Move the movement keys between the suggestions and the charts."""
        self.active = self._charts if self.active is self.advice else self.advice

    def _revert(self, change: CueChange) -> None:
        work = partial(self.desk.feedback.revert, change.type, change.phrase)
        self.background(work, self._done, hold=True)

    def _done(self, count: int) -> None:
        self.say(f"Cues changed; {counted(count, 'item')} re-suggested.")
        self._previewed = None
        self.load()

    def _loaded(self, report: AccuracyReport) -> None:
        self._report, overall = report, report.overall
        if overall.accuracy is not None:
            self.subject = f"{overall.accuracy:.0%} right over {counted(overall.total, 'review')}"
        rows, current = report.suggestions, self.advice.current
        changes = [each.change for each in rows]
        kept = changes.index(current.change) if current and current.change in changes else None
        self.advice.empty = "No cue change to suggest. They come when a confusion repeats."
        self.advice.show(rows, kept)
        self.advice.styles.height = max(2, len(rows)) + 1
        if not rows or current is None:
            self.active = self.advice if rows else self._charts
        if kept is None or not self._previewed:
            self._show_report()

    def _show_report(self) -> None:
        if self._report:
            blocks = accuracy_charts.overview(self._report)
            self._charts.show(*blocks, keep_place=not self._previewed)
        self._previewed = None

    def _show_preview(self, advice: Advice, moves: list[Move]) -> None:
        self.say("")
        if self.advice.current and self.advice.current.change == advice.change:
            self._previewed = advice
            self._charts.show(advice.text, "", *accuracy_charts.preview(moves))
