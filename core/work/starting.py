"""Takes an accepted item through the approval, readiness and memory gates, into a run."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.errors import Refused
from triagedesk.core.times import HOUR
from triagedesk.core.work import recall, results
from triagedesk.core.work.receipts import Receipt
from triagedesk.core.work.walk import Walk
from triagedesk.storage import evidence, runs, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import Evidence, digest
from triagedesk.storage.items import Item
from triagedesk.storage.runs import Run

if TYPE_CHECKING:
    from triagedesk.core.brief.model import Brief
    from triagedesk.core.desk import Desk
    from triagedesk.core.work.plan import Plan


def obstacle(desk: Desk, item: Item) -> str | None:
    """Which gate keeps work from starting on the item, and what would open it."""
    if item.closed:
        return f"item {item.id} is closed ({item.status}); reopen it first"
    if item.state != "validated":
        return f"item {item.id} is already being worked on"
    if item.awaits_approval:
        return f"item {item.id} needs approval; give it with `triagedesk approve {item.id}`"
    if item.waiting_on != "owner":
        return f"item {item.id} has not been accepted; accept or correct it first"
    if not desk.readiness.enough(item.completeness, item.risk):
        return f"item {item.id} says too little to work from; see `triagedesk brief {item.id}`"
    return None


def room(desk: Desk) -> int:
    """How many more runs may start unattended in this hour."""
    started = runs.unattended_since(desk.store, time.time() - HOUR)
    return max(desk.config.work.runs_per_hour - started, 0)


def waiting(desk: Desk) -> list[int]:
    """Accepted items with at least one bound role to work on them, most urgent first."""
    return _with_bound_roles(desk, runs.waiting)


def held_back(desk: Desk) -> list[int]:
    """Those that would be waiting, but that need something from a person first."""
    return _with_bound_roles(desk, runs.held_back)


def _with_bound_roles(desk: Desk, find: Callable[[Store], list[tuple[int, str, str]]]) -> list[int]:
    graphs, roles = desk.work.graphs, desk.work.roles
    if not roles.any_bound(desk.config.roles):
        return []
    rows = find(desk.store)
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


def prospect(desk: Desk, item: Item, graph: str | None = None) -> Prospect:
    brief, text = desk.briefs.of(item.id), texts.get_many(desk.store, [item.id])[item.id]
    plan = desk.work.graphs.plan(item, text, graph, bool(brief and brief.must_haves))
    key = recall.key(desk, item, text, brief, plan)
    return Prospect(brief, plan, key, recall.find(desk, key, plan) if key else None)


def start(desk: Desk, item: Item, graph: str | None = None, *, attended: bool) -> None:
    if why := obstacle(desk, item):
        raise Refused(why)
    begin(desk, item, prospect(desk, item, graph), attended=attended)


def begin(desk: Desk, item: Item, ahead: Prospect, *, attended: bool) -> None:
    """For an item that has no obstacle."""
    store, earlier = desk.store, ahead.earlier
    run = Run(
        id=0,
        item_id=item.id,
        token=secrets.token_hex(16),
        plan=ahead.plan.encoded(),
        brief=ahead.brief.model_dump_json() if ahead.brief else None,
        actor=desk.actor,
        started_at=time.time(),
        decision=item.last_decision,
        attended=attended,
        recall_key=ahead.recall_key,
    )
    cited = evidence.get_many(store, (each["id"] for each in earlier.evidence)) if earlier else []
    with store.write():
        # Any change since, even a whole run by another process, leaves the row different.
        if desk.items.get(item.id) != item:
            raise Refused(f"item {item.id} changed while its work was being planned; try again")
        if not attended and not room(desk):
            raise Refused("the hourly limit on runs is reached; wait, or raise `runs_per_hour`")
        runs.add(store, run)
        desk.pipeline.move([item], "memory_check", cache_hit=bool(earlier))
        if earlier:
            _reuse(desk, item, run, earlier, cited)
        else:
            Walk(desk, run).begin()
    results.save(desk, run, results.delivered(ahead.plan, cited))


def _reuse(desk: Desk, item: Item, run: Run, earlier: Receipt, cited: list[Evidence]) -> None:
    """The new receipt cites the earlier evidence, and is not itself reusable: expiry must hold."""
    run.status, run.recalled_from, run.saved_ms = "completed", earlier.item, earlier.duration_ms
    runs.save(desk.store, run)
    receipt = desk.completion.draft(item, cited)
    receipt.run, receipt.brief = run.id, run.brief and digest(run.brief.encode())
    receipt.graph, receipt.votes, receipt.recalled_from = earlier.graph, earlier.votes, earlier.item
    desk.completion.sign(receipt)
    desk.pipeline.move([item], "completed", cache_hit=True)
