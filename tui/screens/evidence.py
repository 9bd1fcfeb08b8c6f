"""Why to trust an item's result: its tasks as they run, what each left behind, and the receipt."""

from collections.abc import Callable
from functools import partial

from textual.containers import Horizontal, Vertical

from triagedesk.core.base.errors import Refused
from triagedesk.core.work.plan.waits import Wait
from triagedesk.core.work.proof.receipts import Checked
from triagedesk.core.work.proof.replies import CHOICES
from triagedesk.core.work.report import Report
from triagedesk.core.work.run.claims import Claim
from triagedesk.storage.tasks import Task
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.frame.recorder import Targets
from triagedesk.tui.kit.actions import Reason, action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.bar import Bar, Piece
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part, text
from triagedesk.tui.screens import evidence_views as views
from triagedesk.tui.screens.brief import BriefScreen
from triagedesk.tui.screens.evidence_log import Folded, Log
from triagedesk.tui.screens.evidence_views import Row

TABS = ("Details", "Output", "Diff")


def _obstacle(kind: str) -> Reason:
    return lambda screen: screen.obstacle(kind, screen.shown.item)


class EvidenceScreen(LiveScreen[Report]):
    SCOPE = "evidence"
    caption = "Evidence"
    legend = (
        *((sign, meaning) for sign, _, meaning in views.SIGNS.values()),
        ("┌ └", "tasks that run side by side; the number at the left is the round"),
    )
    DEFAULT_CSS = """
    EvidenceScreen Rows { width: 2fr; max-width: 56; }
    EvidenceScreen #side { width: 3fr; }
    EvidenceScreen Log { padding-left: 1; }
    """

    def __init__(self, item_id: int) -> None:
        super().__init__()
        self._item_id = item_id
        self._checked: Checked | None = None
        self._tab = TABS[0]
        self._rail, self._tabs = Bar(self._draw_rail), Bar(self._draw_tabs)
        self._rows = Rows(views.line, self._show_side)
        self._log = Log()
        self._folded = self._log.folded
        self._log.display = False
        self._side = Vertical(self._tabs, self.pane, self._log, id="side", classes="left-rule")
        self.body = [self._rail, Horizontal(self._rows, self._side, classes="top-rule")]

    def load(self) -> None:
        self._verify = True
        super().load()

    def fetch(self) -> Report:
        """The receipt is not checked again for every write to the workspace."""
        report = self.desk.work.report(self._item_id)
        if report.item.state != "completed":
            self._checked = None
        elif self._verify or not self._checked:
            self._verify, self._checked = False, self.desk.completion.receipt(self._item_id)
        return report

    def show(self) -> None:
        item = self.shown.item
        self.seen.setdefault(item.id, item)
        self.subject = f"#{item.id} {item.title}"
        self._rows.show_keeping(views.rows(self.shown), lambda row: row.task and row.task.id)
        self._rail.update()
        self._show_side(keep_place=True)

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_side, keep_place=True)

    def summary(self) -> Part:
        if self._checked:
            bad = ("✗ receipt does not verify", "bold $error")
            old = ("✓ receipt is for an earlier version", "$warning")
            good = old if self._checked.since else ("✓ receipt verifies", "$success")
            return bad if self._checked.problems else good
        run = self.shown.run
        return f"round {self.shown.rounds}" if run else "", "$muted"

    def leave(self) -> None:
        if self._rows.display:
            super().leave()
        else:
            self.action_open()

    @action("Read", "enter", footer=True)
    def action_open(self) -> None:
        """Give the right side the whole screen and the movement keys, or take them back."""
        self._rows.display = not self._rows.display
        self._side.set_class(self._rows.display, "left-rule")
        self._show_side(keep_place=True)
        self.call_after_refresh(self._show_side, keep_place=True)

    @action("Next view", "tab", "l", "right", footer=True)
    def action_next_view(self) -> None:
        """Go from the details to the output, then to the diff."""
        self._choose(TABS[(TABS.index(self._tab) + 1) % len(TABS)])

    @action("Previous view", "shift+tab", "h", "left")
    def action_previous_view(self) -> None:
        """Go back through the views."""
        self._choose(TABS[TABS.index(self._tab) - 1])

    @action("Approve", "A", footer=True, unless=_obstacle("approve"))
    def action_approve(self) -> None:
        """Let work start on the item as it now reads."""
        Targets(self, [self.shown.item]).approve()

    @action("Done", "D", unless=_obstacle("done"))
    def action_done(self) -> None:
        """Complete the item, with a note as the evidence."""
        Targets(self, [self.shown.item]).complete()

    @action("Brief", "b")
    def action_brief(self) -> None:
        """Open the item's brief, with its open questions."""
        self.app.open(BriefScreen(self._item_id))

    def _nothing_to_retry(self) -> str | None:
        run = self.shown.run
        held = any(wait.step == "retry" for wait in self.shown.waiting)
        return (
            None
            if held or (run and run.status != "completed")
            else "no work has failed or been stopped"
        )

    @action("Retry", "r", footer=True, unless=_nothing_to_retry)
    def action_retry(self) -> None:
        """Resume at the step that failed or was cut short."""
        self._retry(None, [task for task in self.shown.tasks if task.status != "passed"])

    def _nothing_to_redo(self) -> str | None:
        run = self.shown.run
        ended = run and run.status in ("rejected", "cancelled")
        return None if ended else "no work has been rejected or stopped"

    @action("Redo from a step", "R", unless=_nothing_to_redo)
    def action_redo(self) -> None:
        """Do a step again, and all that follow it, with the objections so far."""
        plan = self.shown.plan
        steps = [Choice(step.name, step.name) for step in plan.reached_from(plan.start)]
        self.pick("Redo from", steps, lambda step: self._retry(step, self.shown.tasks))

    def _retry(self, back_to: str | None, repeated: list[Task]) -> None:
        retry = partial(self._do, partial(self.desk.work.retry, back_to=back_to), "Retrying.")
        afresh = self.shown.item.state == "validated" and self.shown.tasks
        if any(task.side_effects for task in afresh or repeated):
            self.confirm("This may repeat what has already had side effects. Retry?", retry)
        else:
            retry()

    def _nothing_to_confirm(self) -> str | None:
        asked = any(wait.step == "confirm" for wait in self.shown.waiting)
        return None if asked else "no work is waiting for your word"

    @action("Confirm", "C", unless=_nothing_to_confirm)
    def action_confirm(self) -> None:
        """Complete work that no check has settled, on your word."""
        self._do(self.desk.work.claims.confirm, "Confirmed.")

    def _nothing_running(self) -> str | None:
        run = self.shown.run
        return None if run and run.status == "open" else "no work is under way"

    @action("Cancel", "x", footer=True, unless=_nothing_running)
    def action_cancel(self) -> None:
        """Stop the work, and hand the item back to its owner."""
        cancel = partial(self._do, self.desk.work.cancel, "Cancelled.")
        self.confirm("Stop this item's work?", cancel)

    def _cannot_start(self) -> str | None:
        waits = self.shown.item.state == "validated"
        return None if waits else "its work has already started or ended"

    @action("Start", "s", unless=_cannot_start)
    def action_start(self) -> None:
        """Start the item's graph now, even if all of its roles are people."""
        self._do(self.desk.work.start, "Started.")

    def _persons_tasks(self) -> list[Task]:
        """The task under the cursor if it waits for a person. On the summary, any that does."""
        chosen = self._rows.chosen.task
        tasks = [chosen] if chosen else self.shown.tasks
        free = (task for task in tasks if task.status in ("ready", "claimed"))
        return list(filter(self.desk.roles.is_for_person, free))

    def _not_for_a_person(self) -> str | None:
        return None if self._persons_tasks() else "choose a task that waits for a person"

    @action("Claim", "c", unless=_not_for_a_person)
    def action_claim(self) -> None:
        """Take this task, and copy the path of the folder to do it in."""

        def claimed(claim: Claim) -> str:
            self.app.copy(str(claim.folder))
            return "Claimed. The path of its folder is copied."

        task = self._persons_tasks()[0]
        self.write(partial(self.desk.work.claims.claim, self._item_id, task.id), claimed)

    @action("Attach evidence", "d", unless=_not_for_a_person)
    def action_attach(self) -> None:
        """Finish this task with a verdict and your own words."""
        task = self._persons_tasks()[0]

        def attach(verdict: str, words: str) -> None:
            given = partial(self.desk.work.claims.attach, summary=words, step=task.id)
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
        if not (branch := self.shown.run and self.shown.run.branch):
            raise Refused("this item's work has made no branch")
        self.app.copy(branch)

    def _do(self, operation: Callable[[int], object], said: str) -> None:
        self.write(partial(operation, self._item_id), lambda _: said)

    def _worded(self, wait: Wait) -> str:
        """Each next step is an action of this screen, under the step's own name."""
        bound = self.keymap.by_id.get(f"{self.SCOPE}.{wait.step}")
        return wait.by(f"{bound.action.label} ({bound.key or 'in the palette'})" if bound else None)

    def _tick(self) -> None:
        if self._rows.rows and any(task.status == "running" for task in self.shown.tasks):
            self._rows.show(self._rows.rows, steady=True)

    def _choose(self, tab: str) -> None:
        self._tab = tab
        self._show_side()

    def _show_side(self, keep_place: bool = False) -> None:
        if not (row := self._rows.current):
            return
        is_details = self._tab == TABS[0]
        self.pane.display, self._log.display = is_details, not is_details
        self.active = self._rows if self._rows.display else self.pane if is_details else self._log
        self._tabs.update()
        report, waits = self.shown, list(map(self._worded, self.shown.waiting))
        if not is_details:
            self._stream(report, row)
        elif row.task:
            self.pane.show(*views.details(report, row.task, waits), keep_place=keep_place)
        else:
            self.pane.show(*views.summary(report, self._checked, waits), keep_place=keep_place)

    def _stream(self, report: Report, row: Row) -> None:
        """Reads only what is new since the last look. The summary's row shows the whole work's."""
        work, is_diff = self.desk.work, self._tab == "Diff"
        width = self._side.size.width - 3
        progress = len(report.work), report.item.state
        version = is_diff and bool(row.evidence) if row.task else progress
        source = (row.task and row.task.id, is_diff, version)
        if (self._folded.source, self._folded.width) != (source, width):
            self._folded = Folded(width, is_diff, source)
        folded = self._folded

        def whole() -> bytes:
            if row.task:
                return work.diff(row.evidence) if row.evidence else b""
            if is_diff:
                return work.whole_diff(report)
            return (work.result(self._item_id) or "").encode()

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
        return [Piece(views.rail(self.shown, width))] if self._rows.rows else []

    def _draw_tabs(self, width: int) -> list[Piece]:
        def label(tab: str) -> Part:
            return (f"[{tab}]", "bold $accent") if tab == self._tab else (f" {tab} ", "$muted")

        return [Piece(text(label(tab), " "), partial(self._choose, tab)) for tab in TABS]
