"""All that there is to see of an item's work, for the evidence screen and the command line."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from triagedesk.core.errors import Refused
from triagedesk.core.work import gates, leases, starting
from triagedesk.core.work.gates import Tally
from triagedesk.core.work.plan import Plan, decoded
from triagedesk.core.work.scheduler import check_free
from triagedesk.storage import events, evidence, runs, tasks, texts
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.items import Item
from triagedesk.storage.runs import Run
from triagedesk.storage.tasks import Task

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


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
    waiting: list[str]
    """What the work is waiting for, and what would move it on."""

    @property
    def work(self) -> list[Evidence]:
        """The evidence whose changes were passed on."""
        return [each for each in self.evidence if (each.kind, each.verdict) == ("work", "pass")]

    def evidence_of(self, task: Task) -> Evidence | None:
        return next((each for each in self.evidence if each.task_id == task.id), None)

    def tally(self, task: Task) -> Tally:
        """The votes of the task's step in the task's round."""
        given = [e for e in self.evidence if (e.step, e.round) == (task.step, task.round)]
        return gates.tally(self.plan, self.plan.steps[task.step], given)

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
            "waiting": self.waiting,
        }


def gather(desk: Desk, item: Item) -> Report:
    store = desk.store
    run = runs.latest(store, item.id)
    worked = origin(desk, run) if run else None
    if worked:
        plan, found = decoded(worked.plan), tasks.of_run(store, worked.id)
    else:
        text = texts.get_many(store, [item.id])[item.id]
        plan, found = desk.work.graphs.plan(item, text, None, has_deliverables=False), []
    shown = [task for task in found if task.started_at or task.status != "cancelled"]
    shown.sort(key=lambda task: (task.round, plan.order.index(task.step), task.seat, task.id))
    notes = [each for each in evidence.of_item(store, item.id) if each.task_id is None]
    left = [*(evidence.of_run(store, worked.id) if worked else []), *notes]
    return Report(
        item, run, plan, shown, left, _visited(desk, item), _waits(desk, item, plan, shown)
    )


def origin(desk: Desk, run: Run) -> Run | None:
    """The run that did the work: this one, or the one whose result it reused."""
    if not run.recalled_from:
        return run
    earlier = runs.of_item(desk.store, run.recalled_from)
    done = [each for each in earlier if each.status == "completed" and each.id < run.id]
    return done[-1] if done else None


def _visited(desk: Desk, item: Item) -> set[str]:
    seen: set[str] = set()
    for event in events.of_item(desk.store, item.id):
        if event.kind == "transition" and (state := event.data.get("to")):
            seen = {state} if state == "validated" else seen | {state}
    return seen | {"received", "validated", item.state}


def _waits(desk: Desk, item: Item, plan: Plan, found: list[Task]) -> list[str]:
    if item.closed:
        return []
    if item.state != "validated":
        reasons = (_task_wait(desk, task) for task in found if task.current)
        return list(dict.fromkeys(filter(None, reasons)))
    if why := starting.obstacle(desk, item):
        return [why]
    run = runs.latest(desk.store, item.id)
    if run and run.held and run.decision == item.last_decision:
        return [f"its work was stopped; start it again with `triagedesk task retry {item.id}`"]
    if not desk.work.roles.any_bound(plan.roles):
        return [f'it is with {item.owner}; close it with `triagedesk done {item.id} --notes "…"`']
    if not starting.room(desk):
        return ["the hourly limit on runs is reached; wait, or raise `runs_per_hour`"]
    return ["it is waiting for a worker: the console, `triagedesk watch` or `triagedesk --batch`"]


def _task_wait(desk: Desk, task: Task) -> str | None:
    if task.status == "interrupted" or (task.status == "running" and leases.abandoned(task)):
        doubt = ", and it may have had its effect" * task.side_effects
        return (
            f"{task.step} was cut short{doubt}; "
            f"run it again with `triagedesk task retry {task.item_id}`"
        )
    if task.status == "claimed":
        return f"{task.actor} has claimed {task.step}"
    if task.status != "ready":
        return None
    if desk.work.roles.is_for_person(task):
        return f"{task.step} is for a person; take it with `triagedesk task claim {task.item_id}`"
    try:
        check_free(desk, task)
    except Refused as refusal:
        return str(refusal)
    return None
