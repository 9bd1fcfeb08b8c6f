"""Why to trust an item's result: its tasks as they run, what each left behind, and the receipt."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import one_line
from triagedesk.core.work.plan.waits import Wait
from triagedesk.core.work.proof.receipts import Checked
from triagedesk.core.work.proof.replies import CHOICES
from triagedesk.core.work.report import Report
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.bar import Bar, Piece
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part, text
from triagedesk.tui.screens import evidence_views as views
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.screens.evidence_log import Folded, Log
from triagedesk.tui.screens.evidence_views import Row

TABS = ("Details", "Output", "Diff")


class EvidenceScreen(DeskScreen):
    SCOPE = "evidence"
    caption = "Evidence"
    legend = (
        *((sign, meaning) for sign, _, meaning in views.SIGNS.values()),
        ("┌ └", "tasks that run side by side; the number at the left is the round"),
    )
    DEFAULT_CSS = """
    EvidenceScreen #tasks { width: 2fr; max-width: 56; }
    EvidenceScreen #side { width: 3fr; }
    EvidenceScreen Log { padding-left: 1; }
    """

    def __init__(self, item_id: int) -> None:
        super().__init__()
        self._item_id = item_id
        self._report: Report | None = None
        self._checked: Checked | None = None
        self._tab = TABS[0]
        self._rail = Bar(self._draw_rail, id="rail")
        self._tabs = Bar(self._draw_tabs, id="views")
        self._rows = Rows(views.line, moved=self._show, id="tasks")
        self._pane, self._log = Pane(), Log()
        self._folded = self._log.folded

    def body(self) -> ComposeResult:
        yield self._rail
        with Horizontal(classes="top-rule"):
            yield self._rows
            with Vertical(id="side", classes="left-rule"):
                yield from (self._tabs, self._pane, self._log)

    def load(self) -> None:
        self.background(partial(self._read, None), self._take, lane="report", hold=True)

    def changed(self) -> None:
        self.background(partial(self._read, self._checked), self._take, lane="report")

    def on_mount(self) -> None:
        self._log.display = False
        self.set_interval(1, self._tick)

    def on_resize(self, event: events.Resize) -> None:
        self.call_after_refresh(self._show, keep_place=True)

    def summary(self) -> Part:
        if self._checked:
            bad = ("✗ receipt does not verify", "bold $error")
            return bad if self._checked.problems else ("✓ receipt verifies", "$success")
        report = self._report
        return (
            (f"round {report.run.round} of {report.plan.rounds}", "$muted")
            if report and report.run
            else ""
        )

    def leave(self) -> None:
        if self._rows.display:
            super().leave()
        else:
            self.action_open()

    @action("Read", "enter", footer=True)
    def action_open(self) -> None:
        """Give the right side the whole screen and the movement keys, or take them back."""
        self._rows.display = not self._rows.display
        self.query_one("#side").set_class(self._rows.display, "left-rule")
        self._show(keep_place=True)
        self.call_after_refresh(self._show, keep_place=True)

    @action("Next view", "tab", "l", "right", footer=True)
    def action_next_view(self) -> None:
        """Go from the details to the output, then to the diff."""
        self._choose(TABS[(TABS.index(self._tab) + 1) % len(TABS)])

    @action("Previous view", "shift+tab", "h", "left")
    def action_previous_view(self) -> None:
        """Go back through the views."""
        self._choose(TABS[TABS.index(self._tab) - 1])

    def _needs_no_approval(self) -> str | None:
        item = self._report and self._report.item
        waits = item and item.awaits_approval and not item.closed
        return None if waits else "this item is not waiting for approval"

    @action("Approve", "A", footer=True, unless=_needs_no_approval)
    def action_approve(self) -> None:
        """Let work start on the item as it now reads."""
        assert self._report
        shown = self._report.item

        def approve() -> None:
            for refusal in self.desk.decisions.approve([shown]).refused:
                raise Refused(refusal)

        self._do(approve, "Approved.")

    def _nothing_to_retry(self) -> str | None:
        run = self._report and self._report.run
        return None if run and run.status != "completed" else "no work has failed or been stopped"

    @action("Retry", "r", footer=True, unless=_nothing_to_retry)
    def action_retry(self) -> None:
        """Run again the tasks that were cut short, or all of the rejected or cancelled work."""
        retry = partial(self._do, partial(self.desk.work.retry, self._item_id), "Retrying.")
        if self._report and any(task.side_effects for task in self._report.tasks):
            self.confirm("This may repeat what has already had side effects. Retry?", retry)
        else:
            retry()

    def _nothing_running(self) -> str | None:
        run = self._report and self._report.run
        return None if run and run.status == "open" else "no work is under way"

    @action("Cancel", "x", footer=True, unless=_nothing_running)
    def action_cancel(self) -> None:
        """Stop the work, and hand the item back to its owner."""
        cancel = partial(self._do, partial(self.desk.work.cancel, self._item_id), "Cancelled.")
        self.confirm("Stop this item's work?", cancel)

    def _cannot_start(self) -> str | None:
        waits = self._report and self._report.item.state == "validated"
        return None if waits else "its work has already started or ended"

    @action("Start", "s", unless=_cannot_start)
    def action_start(self) -> None:
        """Start the item's graph now, even if all of its roles are people."""
        self._do(partial(self.desk.work.start, self._item_id), "Started.")

    def _not_for_a_person(self) -> str | None:
        task = self._rows.current and self._rows.current.task
        free = task and task.status in ("ready", "claimed")
        return (
            None
            if task and free and self.desk.roles.is_for_person(task)
            else "choose a task that waits for a person"
        )

    @action("Claim", "c", unless=_not_for_a_person)
    def action_claim(self) -> None:
        """Take this task, and copy the path of the folder to do it in."""

        def claimed(folder: str) -> None:
            self.app.copy(folder)
            self.say("Claimed. The path of its folder is copied.")
            self.changed()

        claim = partial(
            self.desk.work.claims.claim, self._item_id, self._rows.rows[self._rows.cursor].key
        )
        self.background(lambda: str(claim().folder), claimed, hold=True)

    @action("Attach evidence", "d", unless=_not_for_a_person)
    def action_attach(self) -> None:
        """Finish this task with a verdict and your own words."""
        task = self._rows.rows[self._rows.cursor].task
        assert task

        def attach(verdict: str, words: str) -> None:
            given = partial(self.desk.work.claims.attach, self._item_id, words, step=task.id)
            steps = words if verdict == "broke" else ""
            self._do(partial(given, verdict=verdict, reproduction=steps), "Evidence attached.")

        def explain(verdict: str) -> None:
            question = "How is it reproduced?" if verdict == "broke" else "What did you do or find?"
            self.ask(question, partial(attach, verdict), required=True)

        self.pick("Verdict", [Choice(word, word) for word in CHOICES[task.kind]], explain)

    @action("Verify", "v")
    def action_verify(self) -> None:
        """Check the receipt again."""
        self.load()

    @action("Copy branch", "y")
    def action_copy_branch(self) -> None:
        """Copy the name of the branch that holds the change."""
        if not (self._report and self._report.run and self._report.run.branch):
            raise Refused("this item's work has made no branch")
        self.app.copy(self._report.run.branch)

    def _do(self, operation: Callable[[], object], said: str) -> None:
        def work() -> tuple[Report, Checked | None]:
            operation()
            return self._read(None)

        def then(found: tuple[Report, Checked | None]) -> None:
            self._take(found)
            self.say(said)

        self.background(work, then, hold=True)

    def _read(self, checked: Checked | None) -> tuple[Report, Checked | None]:
        """A receipt is not checked again for every write to the workspace."""
        report = self.desk.work.report(self._item_id)
        if report.item.state != "completed":
            return report, None
        return report, checked or self.desk.completion.receipt(self._item_id)

    def _take(self, found: tuple[Report, Checked | None]) -> None:
        report, self._checked = found
        self._report = replace(report, waiting=[self._by_key(why) for why in report.waiting])
        item, was = self._report.item, self._rows.current
        self.subject = f"#{item.id} {one_line(item.title)}"
        rows = views.rows(self._report)
        keys = [row.key for row in rows]
        self._rows.show(rows, keys.index(was.key) if was and was.key in keys else 0, steady=True)
        self._rail.update()
        self._show(keep_place=True)

    def _by_key(self, wait: Wait) -> Wait:
        key = f"evidence.{wait.step}"
        if key not in self.keymap.by_id:
            return wait
        return Wait(wait.item, wait.by(f"the key {self.key_for(key)}"))

    def _tick(self) -> None:
        if self._report and any(task.status == "running" for task in self._report.tasks):
            self._rows.show(self._rows.rows, steady=True)

    def _choose(self, tab: str) -> None:
        self._tab = tab
        self._show()

    def _show(self, keep_place: bool = False) -> None:
        if not (self._report and (row := self._rows.current)):
            return
        is_details = self._tab == TABS[0]
        self._pane.display, self._log.display = is_details, not is_details
        self.active = self._rows if self._rows.display else self._pane if is_details else self._log
        self._tabs.update()
        if not is_details:
            self._stream(self._report, row)
        elif row.task:
            blocks = views.details(self._report, row.task, row.evidence)
            self._pane.show(*blocks, keep_place=keep_place)
        else:
            self._pane.show(*views.summary(self._report, self._checked), keep_place=keep_place)

    def _stream(self, report: Report, row: Row) -> None:
        """Reads only what is new since the last look. The summary's row shows the whole work's."""
        work, is_diff = self.desk.work, self._tab == "Diff"
        width = self.query_one("#side").size.width - 3
        version = (
            is_diff and bool(row.evidence) if row.task else (len(report.work), report.item.state)
        )
        source = (row.key, is_diff, version)
        if (self._folded.source, self._folded.width) != (source, width):
            self._folded = Folded(width, is_diff, source)
        folded = self._folded

        def whole() -> bytes:
            if row.task:
                return work.diff(row.evidence) if row.evidence else b""
            return (
                work.whole_diff(report) if is_diff else (work.result(self._item_id) or "").encode()
            )

        def read() -> None:
            if row.task and not is_diff:
                data, folded.position = work.output(row.task.id, folded.position)
                folded.feed(data)
            elif not folded.position:
                folded.position = 1
                folded.feed(whole())

        def show(_: None) -> None:
            running = bool(row.task and row.task.status == "running")
            empty = "No file was changed." if is_diff else "Nothing was printed."
            self._log.show(folded, "Nothing yet." if running else empty, follow=running)

        self.background(read, show, lane="log")

    def _draw_rail(self, width: int) -> list[Piece]:
        return [Piece(views.rail(self._report, width))] if self._report else []

    def _draw_tabs(self, width: int) -> list[Piece]:
        return [
            Piece(
                text(
                    (f"[{tab}]", "bold $accent") if tab == self._tab else (f" {tab} ", "$muted"),
                    " ",
                ),
                partial(self._choose, tab),
            )
            for tab in TABS
        ]
