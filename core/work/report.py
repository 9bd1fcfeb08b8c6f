"""All that there is to see of an item's work, for the evidence screen and the command line."""

from dataclasses import asdict, dataclass
from typing import Any

from triagedesk.core.base.errors import Refused
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan import gates
from triagedesk.core.work.plan.gates import VoteCount
from triagedesk.core.work.plan.plan import Plan, decoded
from triagedesk.core.work.plan.waits import Wait
from triagedesk.core.work.run import findings, leases, repeats, starting
from triagedesk.core.work.run.findings import Changed
from triagedesk.core.work.run.run_state import RunState
from triagedesk.core.work.run.scheduler import check_free
from triagedesk.storage import events, evidence, runs, tasks
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.item import Item
from triagedesk.storage.runs import Run
from triagedesk.storage.tasks import Task


@dataclass(frozen=True, slots=True)
class Report:
    item: Item
    run: Run | None
    plan: Plan
    """The run's, or else the one that the item would get."""
    tasks: list[Task]
    """By round, then in the plan's order. Those that never began and never will are left out."""
    evidence: list[Evidence]
    visited: set[str]
    """The states that the item has been in since it was last validated."""
    waiting: list[Wait]
    """What the work is waiting for, and what would move it on."""
    changed: list[Changed]

    @property
    def work(self) -> list[Evidence]:
        """The evidence whose changes were passed on."""
        return [each for each in self.evidence if (each.kind, each.verdict) == ("work", "pass")]

    @property
    def rounds(self) -> str:
        """A person may ask for more than the plan allows."""
        reached = self.run.round if self.run else 0
        return f"{reached} of {max(reached, self.plan.rounds)}"

    @property
    def last(self) -> list[Evidence]:
        """The evidence that no retry or later round has replaced."""
        current = {task.id for task in self.tasks if task.current}
        return [each for each in self.evidence if each.task_id in current]

    @property
    def not_checked(self) -> list[str]:
        """Known once every step has passed."""
        waits = any(task.kind == "confirm" and task.current for task in self.tasks)
        if not self.run or not (self.run.status == "completed" or waits):
            return []
        return findings.gaps(self.plan, self.last, bool(self.run.base))

    def evidence_of(self, task: Task) -> Evidence | None:
        return next((each for each in self.evidence if each.task_id == task.id), None)

    def tally(self, task: Task) -> VoteCount:
        """The votes of the task's step in the task's round."""
        given = {e.seat: e for e in self.evidence if (e.step, e.round) == (task.step, task.round)}
        return gates.tally(self.plan, self.plan.steps[task.step], list(given.values()))

    def to_json(self) -> dict[str, Any]:
        shown = ("round", "branch", "recalled_from")
        votes = {(t.step, t.round): t for t in self.tasks if t.kind == "vote"}
        return self.item.to_json() | {
            "graph": self.plan.graph,
            **{name: getattr(self.run, name, None) for name in shown},
            "commit": self.run and self.run.commit_id,
            "steps": [vars(self.plan.steps[name]) for name in self.plan.order],
            "tasks": [task.to_json() for task in self.tasks],
            "evidence": [each.to_json() for each in self.evidence],
            "votes": [self.tally(t).to_json() | {"round": t.round} for t in votes.values()],
            "changed": list(map(asdict, self.changed)),
            "not_checked": self.not_checked,
            "waiting": list(map(str, self.waiting)),
            "next_steps": [each.step for each in self.waiting if each.step],
        }


def gather(context: WorkContext, item: Item) -> Report:
    store = context.store
    run = runs.latest(store, item.id)
    worked = origin(context, run) if run else None
    if worked:
        plan, found = decoded(worked.plan), tasks.of_run(store, worked.id)
    else:
        plan, found = context.graphs.of(item), []
    shown = [task for task in found if task.started_at or task.status != "cancelled"]
    shown.sort(key=lambda task: (task.round, plan.order.index(task.step), task.seat, task.id))
    notes = [each for each in evidence.of_item(store, item.id) if each.task_id is None]
    left = [*(evidence.of_run(store, worked.id) if worked else []), *notes]
    changed = findings.changed(context, worked, left) if worked else []
    waits = _waits(context, item, plan, shown)
    return Report(item, run, plan, shown, left, _visited(context, item), waits, changed)


def origin(context: WorkContext, run: Run) -> Run | None:
    """The run that did the work: this one, or the one whose result it reused."""
    if not run.recalled_from:
        return run
    earlier = runs.of_item(context.store, run.recalled_from)
    done = [each for each in earlier if each.status == "completed" and each.id < run.id]
    return done[-1] if done else None


def _visited(context: WorkContext, item: Item) -> set[str]:
    seen: set[str] = set()
    for event in events.of_item(context.store, item.id):
        if event.kind == "transition" and (state := event.data.get("to")):
            seen = {state} if state == "validated" else seen | {state}
    return seen | {"received", "validated", item.state}


def _waits(context: WorkContext, item: Item, plan: Plan, found: list[Task]) -> list[Wait]:
    if item.closed:
        return []
    if item.state != "validated":
        reasons = (_task_wait(context, task) for task in found if task.current)
        return list(dict.fromkeys(filter(None, reasons)))
    if why := starting.obstacle(context, item):
        return [why]
    if held := repeats.hold(context, item):
        return [Wait(item.id, held, "retry")]
    if not context.roles.any_bound(plan.roles):
        return [Wait(item.id, f"it is with {item.owner}", "done")]
    if not starting.room(context):
        return [
            Wait(item.id, "the hourly limit on runs is reached; wait, or raise `runs_per_hour`")
        ]
    return [
        Wait(
            item.id,
            "it is waiting for a worker: the console, `triagedesk watch` or `triagedesk --batch`",
        )
    ]


def _task_wait(context: WorkContext, task: Task) -> Wait | None:
    if task.status == "interrupted" or (task.status == "running" and leases.abandoned(task)):
        if task.note == repeats.RESTORED:
            return Wait(task.item_id, task.note, "retry")
        doubt = ", and it may have had its effect" if task.side_effects else ""
        return Wait(task.item_id, f"{task.step} was cut short{doubt}", "retry")
    if task.status == "claimed":
        return Wait(task.item_id, f"{task.actor} has claimed {task.step}")
    if task.status != "ready":
        return None
    if task.kind == "confirm" and (run := runs.get(context.store, task.run_id)):
        return Wait(task.item_id, "; ".join(RunState(context, run).doubts()), "confirm")
    if context.roles.is_for_person(task):
        return Wait(task.item_id, f"{task.step} is for a person", "claim")
    try:
        check_free(context, task)
    except Refused as refusal:
        return Wait(task.item_id, str(refusal))
    return None
