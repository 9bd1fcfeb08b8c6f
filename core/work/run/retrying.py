"""A person's word that work may go on, or be done again."""

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.items.lookup import Name
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.run import leases, repeats, starting
from triagedesk.core.work.run.run_state import RunState
from triagedesk.storage import purges, runs, tasks
from triagedesk.storage.item import Item
from triagedesk.storage.runs import Run


def retry(context: WorkContext, name: Name, back_to: str | None, afresh: bool) -> None:
    if back_to and afresh:
        raise UsageError("work starts either afresh or from a step; choose one")
    found = context.items.get(name)
    if found.gate == purges.GATE:
        raise Refused(f"item {found.id} was purged; nothing is left to work on")
    last = runs.latest(context.store, found.id)
    if not last and not repeats.hold(context, found):
        raise Refused(f"item {found.id} has had no work to retry")
    graph = decoded(last.plan).graph if last else None
    graph = graph if graph in context.graphs.declared else None
    resumes = bool(last and not afresh and _still_stands(context, found, last, graph))
    with context.lifecycle.changing() as changes:
        item, run = context.items.get(found.id), runs.latest(context.store, found.id)
        if run and run.status == "open":
            _free(RunState(context, run), bool(back_to) or afresh)
            return
        if (item, run) != (found, last):
            raise Refused(f"item {item.id} has just changed; look at it again")
        if run and item.state == run.status == "rejected" and item.gate != "triage":
            changes.move(item, "validated", reason="retry")
            changes.save()
        if run and resumes:
            if why := starting.obstacle(context, item):
                raise Refused(str(why))
            RunState(context, run).resume(back_to and _step(run, back_to))
            return
        if back_to:
            raise Refused(f"item {item.id} or its graph has changed; retry it with --afresh")
    starting.start(context, context.items.get(item.id), graph, attended=True)


def _free(state: RunState, again: bool) -> None:
    number = state.item.id
    if again:
        raise Refused(f"item {number}: its work is under way; `task cancel {number}` stops it")
    gone = [t for t in state.current if t.status == "running" and leases.abandoned(t)]
    if not (stuck := gone + [t for t in state.current if t.status == "interrupted"]):
        raise Refused(
            f"item {number}: its work is under way, and nothing is stuck; "
            f"`triagedesk evidence {number}` says what it waits for"
        )
    state.retry(stuck)


def _still_stands(context: WorkContext, item: Item, run: Run, graph: str | None) -> bool:
    """Whether what the run has done so far answers the item as it now reads."""
    if run.status == "completed" or item.gate == "commit":
        return False
    ahead, plan = starting.prospect(context, item, graph), decoded(run.plan)
    brief = ahead.brief.model_dump_json() if ahead.brief else None
    if (ahead.plan.subject, brief) != (plan.subject, run.brief):
        return False
    # An edited graph takes effect, unless that would mean repeating side effects.
    done = [task for task in tasks.of_run(context.store, run.id) if task.status == "passed"]
    return ahead.plan == plan or any(map(context.roles.had_effects, done))


def _step(run: Run, name: str) -> str:
    plan = decoded(run.plan)
    steps = [each.name for each in plan.steps.values() if each.kind != "confirm"]
    if name not in steps:
        raise UsageError(f'its work has no step "{name}"; {advice(name, steps)}')
    return name
