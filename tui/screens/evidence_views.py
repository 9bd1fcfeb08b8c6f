"""What the evidence screen draws: the state rail, the rows of the task graph, and the details."""

import time
from dataclasses import dataclass
from typing import get_args

from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.core.work import facts
from triagedesk.core.work.proof.receipts import Checked
from triagedesk.core.work.report import Report
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.item import State
from triagedesk.storage.tasks import Task
from triagedesk.tui.kit.widgets.text import Block, fields, heading, section, spread, text

SIGNS = {
    "passed": ("✓", "$success", "passed"),
    "failed": ("✗", "$error", "failed, voted no, or broke the change"),
    "error": ("!", "$error", "ended in an error, which is no verdict"),
    "running": ("▶", "$accent", "running"),
    "claimed": ("◆", "$accent", "claimed by a person"),
    "ready": ("○", "$warning", "ready to start"),
    "pending": ("·", "$muted", "waiting for earlier steps"),
    "interrupted": ("?", "$warning", "cut short, and waiting for a retry"),
    "cancelled": ("–", "$muted", "cancelled"),
}
_STATES = get_args(State)[:-1]
_SHORT = {"memory_check": "memory", "computing": "compute", "verifying": "verify"}
_SHORT |= {"committing": "commit", "validated": "valid"}
_LONGEST_SHOWN = 20_000


@dataclass(frozen=True, slots=True)
class Row:
    """A task, or with none the summary of the whole."""

    task: Task | None = None
    evidence: Evidence | None = None
    opens_round: bool = False
    branch: str = " "
    """A piece of the bracket that joins tasks that run side by side."""


def rows(report: Report) -> list[Row]:
    tasks, found = report.tasks, [Row()]
    places = [(task.round, report.plan.depths[task.step]) for task in tasks]
    seats: dict[tuple[int, int], set[tuple[str, int]]] = {}
    for place, task in zip(places, tasks, strict=True):
        seats.setdefault(place, set()).add((task.step, task.seat))
    for at, task in enumerate(tasks):
        above, below = (places[at] in places[max(n, 0) : n + 1] for n in (at - 1, at + 1))
        branch = " ┌└├"[2 * above + below] if len(seats[places[at]]) > 1 else " "
        opens = not at or tasks[at - 1].round != task.round
        found.append(Row(task, report.evidence_of(task), opens, branch))
    return found


def line(row: Row, width: int) -> Content:
    if not (task := row.task):
        return text(("Summary and receipt", "bold"))
    sign, style, _ = SIGNS[task.status]
    left, took = row.evidence, ""
    if task.started_at and task.status != "claimed":
        took = facts.took((task.ended_at or time.time()) - task.started_at)
    counts = f" {left.tests_passed}/{left.tests_run}" if left and left.tests_run is not None else ""
    outcome = f"{left.verdict}{counts}" if left else task.status
    start = text(
        (f"{task.round if row.opens_round else '':<2}", "bold $muted"),
        (row.branch, "$muted"),
        (f"{sign} ", style),
        (one_line(task.step), "" if task.current else "$muted"),
        (f" {one_line(task.role)}" if task.role != task.step else "", "$muted"),
    )
    end = text((outcome, style), (f"{took:>7}" if width > 40 else "", "$muted"))
    return spread(start, end, width - 1)


def rail(report: Report, width: int) -> Content:
    item = report.item
    states = [*_STATES[:-1], "rejected" if item.state == "rejected" else "completed"]
    roomy, parts = width >= 104, []
    for state in states:
        if state == item.state:
            marks = {"completed": ("✓", "$success"), "rejected": ("✗", "$error")}
            sign, colour = marks.get(state, ("●", "$accent"))
            parts.append(text((f"{sign} {state.replace('_', ' ')}", f"bold {colour}")))
        else:
            name = state.replace("_", " ") if roomy else _SHORT.get(state, state)
            parts.append(text(f"✓ {name}" if state in report.visited else (f"· {name}", "$muted")))
    return text((" ─ " if roomy else "  ", "$border")).join(parts)


def summary(report: Report, checked: Checked | None, waits: list[str]) -> list[Block]:
    blocks: list[Block] = [text(("Waiting: ", "bold $warning"), why) for why in waits]
    if run := facts.of_run(report):
        blocks += ["", fields(run)]
    if found := facts.of_findings(report):
        blocks += section("Findings", [fields(found)])
    for note in (each for each in report.evidence if each.task_id is None):
        blocks += section("Note", [note.summary], f"by {note.actor}")
    if checked:
        good = ("✓ It verifies: nothing has been altered.", "bold $success")
        if checked.since:
            good = ("✓ It verifies, but the item has changed since.", "bold $warning")
        verdict = ("✗ It does not verify.", "bold $error") if checked.problems else good
        blocks += section("Receipt", [verdict, fields(facts.of_receipt(checked))])
    if report.run or not report.item.closed:
        steps = fields(facts.of_plan(report.plan))
        blocks += section("Graph", [steps], "" if report.run else "not started")
    return blocks[1:] if blocks[:1] == [""] else blocks


def details(report: Report, task: Task, waits: list[str]) -> list[Block]:
    step, left = report.plan.steps[task.step], report.evidence_of(task)
    votes = [("votes", str(report.tally(task)))] if task.kind == "vote" else []
    attempt = f", attempt {task.attempt}" if task.attempt > 1 else ""
    blocks: list[Block] = [heading(one_line(task.step), f"round {task.round}{attempt}")]
    if left:
        stated = facts.of_evidence(left)
        blocks.append(fields([*stated[:2], *votes, *stated[2:]]))
        if left.result and left.result != left.summary:
            more = "\n… the rest is under Output" if len(left.result) > _LONGEST_SHOWN else ""
            blocks += section("Result", [left.result[:_LONGEST_SHOWN] + more])
        return blocks
    standing = [
        ("status", SIGNS[task.status][2]),
        ("because", task.note or ""),
        ("role", task.role + (f", as {task.actor}" if task.actor else "")),
        *votes,
        ("asked to", step.instructions),
    ]
    waits = waits if task.status in ("ready", "interrupted", "claimed") else []
    return [*blocks, fields(standing), "", *((why, "$warning") for why in waits)]
