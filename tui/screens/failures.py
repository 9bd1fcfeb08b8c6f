"""Files that could not be read, and sources and hooks that failed, with a key to try again."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.intake.tally import Tally
from triagedesk.core.operations.failures import Failed
from triagedesk.core.readers.records import Columns
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import age, cell, fields, text, when
from triagedesk.tui.screens.base import DeskScreen


def _draw(failed: Failed, width: int) -> Content:
    names = min(40, width // 3)
    return text(
        cell(failed.kind, 7, "$secondary"),
        cell(failed.name.rpartition("/")[2], names),
        "  ",
        cell(failed.error, width - names - 15, "$muted"),
        cell(age(failed.at) if failed.at else "", 5, "$muted", right=True),
    )


class FailuresScreen(DeskScreen):
    SCOPE = "failures"
    caption = "Failures"

    def __init__(self) -> None:
        super().__init__()
        empty = "Nothing has failed. Unreadable files, and sources and hooks that fail, wait here."
        self._rows = Rows(_draw, empty=empty, moved=self._explain)
        self._pane = Pane()
        self._pane.add_class("top-rule")

    def body(self) -> ComposeResult:
        yield self._rows
        yield self._pane

    def load(self) -> None:
        failures, current = self.desk.failures.all(), self._rows.current
        ids = [each.id for each in failures]
        self._rows.show(failures, ids.index(current.id) if current and current.id in ids else None)
        self.subject = counted(len(failures), "failure") if failures else ""
        self._pane.display = bool(failures)
        self._explain()

    def changed(self) -> None:
        self.load()

    def _explain(self) -> None:
        if failed := self._rows.current:
            pairs = [
                (failed.kind.capitalize(), text((failed.name, "bold"))),
                ("When", text(when(failed.at) if failed.at else "")),
                ("Cause", text((failed.error, "$warning"))),
            ]
            self._pane.show(fields(pairs))
        else:
            self._pane.show()

    def _nothing(self) -> str | None:
        return None if self._rows.current else "nothing has failed"

    def _not_a_file(self) -> str | None:
        failed = self._rows.current
        return None if failed and failed.kind == "file" else "only a file has columns"

    def _chosen(self) -> list[str]:
        return [self._rows.current.id] if self._rows.current else []

    def _retry(self, ids: list[str] | None, columns: Columns | None = None) -> None:
        def retry() -> Tally:
            with self.app.activity.of("Retrying"):
                return self.desk.failures.retry(ids, columns)

        def tell(tally: Tally) -> None:
            self.load()
            if tally.failures:
                self.complain(f"Failed again: {tally.failures[0].error}")
            else:
                self.say(f"It worked: {tally}." if tally.added or tally.updated else "It worked.")

        self.background(retry, tell)

    @action("Retry", "r", "enter", footer=True, unless=_nothing)
    def action_retry(self) -> None:
        """Try this again."""
        self._retry(self._chosen())

    @action("Retry all", "R", footer=True, unless=_nothing)
    def action_retry_all(self) -> None:
        """Try every one again."""
        self._retry(None)

    @action("Name the title column", "t", footer=True, unless=_not_a_file)
    def action_name_title(self) -> None:
        """Read this export again, with the column that you name as each item's title."""
        retry = partial(self._retry, self._chosen())
        self.ask(
            "Which column holds the title?", lambda name: retry(Columns(title=name)), required=True
        )

    @action("Dismiss", "d", footer=True, unless=_nothing)
    def action_forget(self) -> None:
        """Take this off the list without trying again."""
        self.desk.failures.dismiss(self._chosen())
        self.load()

    @action("Copy", "y", unless=_nothing)
    def action_copy(self) -> None:
        """Copy the name and the cause."""
        if failed := self._rows.current:
            self.app.copy(f"{failed.name}: {failed.error}")
