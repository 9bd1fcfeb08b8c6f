"""Files, syncs, writes and hooks that failed, with a key to try again."""

from functools import partial

from textual.content import Content

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import counted
from triagedesk.core.intake.tally import Tally
from triagedesk.core.operations.failures import Failed
from triagedesk.core.readers.records import Columns
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import age, cell, fields, text, when

_NONE = "Nothing has failed. Unreadable files, and syncs, writes and hooks that fail, wait here."


def _draw(failed: Failed, width: int) -> Content:
    names = min(40, width // 3)
    return text(
        cell(failed.kind, 11, "$secondary"),
        cell(failed.name.rpartition("/")[2] if failed.kind == "file" else failed.name, names),
        "  ",
        cell(failed.error, width - names - 19, "$muted"),
        cell(age(failed.at) if failed.at else "", 5, "$muted", right=True),
    )


def _retried(tally: Tally) -> str:
    if tally.failures:
        raise Refused(f"Failed again: {tally.failures[0].error}")
    return f"It worked: {tally}." if tally.added or tally.updated else "It worked."


class FailuresScreen(LiveScreen[list[Failed]]):
    SCOPE = "failures"
    caption = "Failures"

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(_draw, self._explain)
        self.body = [self._rows, self.pane.add_class("top-rule")]

    def fetch(self) -> list[Failed]:
        return self.desk.failures.all()

    def show(self) -> None:
        self._rows.empty = _NONE
        self._rows.show_keeping(self.shown, lambda failed: failed.id)
        self.subject = counted(len(self.shown), "failure") if self.shown else ""
        self.pane.display = bool(self.shown)
        self._explain()

    def _explain(self) -> None:
        if failed := self._rows.current:
            name = (failed.kind.capitalize(), (failed.name, "bold"))
            at = ("When", when(failed.at) if failed.at else "")
            self.pane.show(fields([name, at, ("Cause", (failed.error, "$warning"))]))

    def _nothing(self) -> str | None:
        return None if self._rows.current else "nothing has failed"

    def _not_a_file(self) -> str | None:
        failed = self._rows.current
        return None if failed and failed.kind == "file" else "only a file has columns"

    def _retry(self, ids: list[str] | None, columns: Columns | None = None) -> None:
        self.write(partial(self.desk.failures.retry, ids, columns), _retried, long=True)

    @action("Retry", "r", "enter", footer=True, unless=_nothing)
    def action_retry(self) -> None:
        """Try this again."""
        self._retry([self._rows.chosen.id])

    @action("Retry all", "R", footer=True, unless=_nothing)
    def action_retry_all(self) -> None:
        """Try every one again."""
        self._retry(None)

    @action("Name the title column", "t", footer=True, unless=_not_a_file)
    def action_name_title(self) -> None:
        """Read this export again, with the column that you name as each item's title."""
        retry = partial(self._retry, [self._rows.chosen.id])
        question = "Which column holds the title?"
        self.ask(question, lambda name: retry(Columns(title=name)), required=True)

    @action("Dismiss", "d", footer=True, unless=_nothing)
    def action_forget(self) -> None:
        """Take this off the list without trying again."""
        self.write(partial(self.desk.failures.dismiss, [self._rows.chosen.id]), lambda _: "")

    @action("Copy", "y", unless=_nothing)
    def action_copy(self) -> None:
        """Copy the name and the cause."""
        self.app.copy(f"{self._rows.chosen.name}: {self._rows.chosen.error}")
