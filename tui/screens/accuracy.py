"""How well the classifier is doing, and the cue changes that would help."""

from functools import partial

from triagedesk.core.base.text import counted
from triagedesk.core.classify.reports.accuracy import Advice
from triagedesk.core.classify.reports.feedback import AccuracyReport, Move
from triagedesk.storage.learning import CueChange
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part, cell
from triagedesk.tui.screens import accuracy_charts


class AccuracyScreen(LiveScreen[AccuracyReport]):
    SCOPE = "accuracy"
    caption = "Accuracy"
    DEFAULT_CSS = "AccuracyScreen Rows { height: 3; max-height: 30%; }"

    def __init__(self) -> None:
        super().__init__()
        self._previewed: Advice | None = None
        self._advice: Rows[Advice] = Rows(lambda each, width: cell(each.text, width), self._chart)
        self._advice.empty = "Counting…"
        self.body = [self.pane, self._advice.add_class("top-rule")]
        self.active = self._advice

    def fetch(self) -> AccuracyReport:
        return self.desk.feedback.accuracy()

    def show(self) -> None:
        overall, rows, before = self.shown.overall, self.shown.suggestions, self._advice.current
        if overall.accuracy is not None:
            self.subject = f"{overall.accuracy:.0%} right over {counted(overall.total, 'review')}"
        self._advice.empty = "No cue change to suggest. They come when a confusion repeats."
        self._advice.show_keeping(rows, lambda advice: advice.change)
        self._advice.styles.height = max(2, len(rows)) + 1
        if not rows or before is None:
            self.active = self._advice if rows else self.pane
        if not (self._previewed and self._is_current(self._previewed)):
            self._chart()

    def summary(self) -> Part:
        if self._advice.rows and self.active is self.pane:
            return ("scrolling the charts", "$muted")
        return (counted(len(self._advice.rows), "suggestion"), "$muted")

    def _no_advice(self) -> str | None:
        return None if self._advice.current else "no cue change is suggested"

    @action("Preview", "p", "enter", footer=True, unless=_no_advice)
    def action_preview(self) -> None:
        """List the items in the inbox that this cue change would move, or go back to the charts."""
        if self._previewed:
            self._chart()
        else:
            advice = self._advice.chosen
            self.say("Working out what would change…")
            work = partial(self.desk.feedback.preview, advice.change)
            self.background(work, partial(self._show_preview, advice), lane="preview")

    @action("Apply", "a", footer=True, unless=_no_advice)
    def action_apply(self) -> None:
        """Make this cue change for the whole workspace, and re-suggest the inbox."""
        self.write(partial(self.desk.feedback.apply, self._advice.chosen.change), self._applied)

    @action("Take back", "x", footer=True)
    def action_revert(self) -> None:
        """Choose an applied cue change and take it back."""
        changes = self.desk.feedback.applied()[::-1]
        choices = [Choice(each, f'{each.type}: "{each.phrase}" in {each.list}') for each in changes]
        self.pick("Take back", choices, self._revert, "No cue change has been applied.")

    @action("Other pane", "tab", footer=True, unless=_no_advice)
    def action_switch(self) -> None:
        """Move the movement keys between the suggestions and the charts."""
        self.active = self.pane if self.active is self._advice else self._advice

    def _revert(self, change: CueChange) -> None:
        self.write(partial(self.desk.feedback.revert, change.type, change.phrase), self._applied)

    def _applied(self, count: int) -> str:
        self._previewed = None
        return f"Cues changed; {counted(count, 'item')} re-suggested."

    def _is_current(self, advice: Advice) -> bool:
        return bool(self._advice.rows) and self._advice.chosen.change == advice.change

    def _chart(self) -> None:
        self.pane.show(*accuracy_charts.overview(self.shown), keep_place=not self._previewed)
        self._previewed = None

    def _show_preview(self, advice: Advice, moves: list[Move]) -> None:
        self.say("")
        if self._is_current(advice):
            self._previewed = advice
            self.pane.show(advice.text, "", *accuracy_charts.preview(moves))
