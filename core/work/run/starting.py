"""Takes an accepted item through the approval, readiness and memory gates, into a run."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.times import HOUR
from triagedesk.core.brief.model import Brief
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import Plan
from triagedesk.core.work.plan.waits import Wait
from triagedesk.core.work.proof import results
from triagedesk.core.work.proof.receipts import Receipt
from triagedesk.core.work.recall import recall
from triagedesk.core.work.run.run_state import RunState
from triagedesk.storage import evidence, runs, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import Evidence, digest
from triagedesk.storage.item import Item
from triagedesk.storage.runs import Run


def obstacle(context: WorkContext, item: Item) -> Wait | None:
    """Which gate keeps work from starting on the item, and what would open it."""
    number = item.id
    if item.closed:
        return Wait(number, f"item {number} is closed ({item.status}); reopen it first")
    if item.state != "validated":
        return Wait(number, f"item {number} is already being worked on")
    if item.awaits_approval:
        return Wait(number, f"item {number} needs approval", "approve")
    if item.waiting_on != "owner":
        return Wait(number, f"item {number} has not been accepted; accept or correct it first")
    if not context.lifecycle.readiness.enough(item.completeness, item.risk):
        return Wait(number, f"item {number} says too little to work from", "brief")
    return None


def room(context: WorkContext) -> int:
    """How many more runs may start unattended in this hour."""
    started = runs.unattended_since(context.store, time.time() - HOUR)
    return max(context.config.work.runs_per_hour - started, 0)


def waiting(context: WorkContext) -> list[int]:
    """Accepted items with at least one bound role to work on them, most urgent first."""
    return _with_bound_roles(context, runs.waiting)


def held_back(context: WorkContext) -> list[int]:
    """Those that would be waiting, but that need something from a person first."""
    return _with_bound_roles(context, runs.held_back)


def _with_bound_roles(
    context: WorkContext, find: Callable[[Store], list[tuple[int, str, str]]]
) -> list[int]:
    graphs, roles = context.graphs, context.roles
    if not roles.any_bound(context.config.roles):
        return []
    rows = find(context.store)
    chosen = graphs.chosen({item_id: source for item_id, _, source in rows})
    by_graph = {name: roles.any_bound(graphs.named(name).roles) for name in {*chosen.values()}}
    by_type = {name: roles.any_bound(graphs.chain(name).roles) for name in {row[1] for row in rows}}
    return [
        item_id
        for item_id, type, _ in rows
        if (by_graph[chosen[item_id]] if item_id in chosen else by_type[type])
    ]


@dataclass(frozen=True, slots=True)
class Prospect:
    """How an item would be worked, and the earlier result that would spare the work."""

    brief: Brief | None
    plan: Plan
    recall_key: str | None
    earlier: Receipt | None


def prospect(context: WorkContext, item: Item, graph: str | None = None) -> Prospect:
    brief, text = context.briefs.of(item.id), texts.get_many(context.store, [item.id])[item.id]
    plan = context.graphs.plan(item, text, graph, bool(brief and brief.must_haves))
    key = recall.key(context, item, text, brief, plan)
    return Prospect(brief, plan, key, recall.find(context, key, plan) if key else None)


def start(context: WorkContext, item: Item, graph: str | None = None, *, attended: bool) -> None:
    if why := obstacle(context, item):
        raise Refused(str(why))
    begin(context, item, prospect(context, item, graph), attended=attended)


def begin(context: WorkContext, item: Item, ahead: Prospect, *, attended: bool) -> None:
    """For an item that has no obstacle."""
    store, earlier = context.store, ahead.earlier
    run = Run(
        id=0,
        item_id=item.id,
        token=secrets.token_hex(16),
        plan=ahead.plan.encoded(),
        brief=ahead.brief.model_dump_json() if ahead.brief else None,
        actor=context.store.actor,
        started_at=time.time(),
        decision=item.last_decision,
        attended=attended,
        recall_key=ahead.recall_key,
    )
    cited = evidence.get_many(store, (each["id"] for each in earlier.evidence)) if earlier else []
    with context.lifecycle.changing() as changes:
        # Any change since, even a whole run by another process, leaves the row different.
        if context.items.get(item.id) != item:
            raise Refused(f"item {item.id} changed while its work was being planned; try again")
        if not attended and not room(context):
            raise Refused("the hourly limit on runs is reached; wait, or raise `runs_per_hour`")
        runs.add(store, run)
        changes.move(item, "memory_check", cache_hit=bool(earlier))
        if earlier:
            _reuse(context, item, run, earlier, cited)
            changes.move(item, "completed", cache_hit=True)
        else:
            changes.save()
            RunState(context, run).begin()
        results.save(store, context.workspace.root, run, results.delivered(ahead.plan, cited))


def _reuse(
    context: WorkContext, item: Item, run: Run, earlier: Receipt, cited: list[Evidence]
) -> None:
    """The new receipt cites the earlier evidence, and is not itself reusable: expiry must hold."""
    run.status, run.recalled_from, run.saved_ms = "completed", earlier.item, earlier.duration_ms
    runs.save(context.store, run)
    receipt = context.completion.draft(item, cited)
    receipt.run, receipt.brief = run.id, run.brief and digest(run.brief.encode())
    receipt.graph, receipt.votes, receipt.recalled_from = earlier.graph, earlier.votes, earlier.item
    receipt.checked_by, receipt.not_checked = earlier.checked_by, earlier.not_checked
    context.completion.sign(receipt)
