"""Takes an accepted item through the approval, readiness and memory gates, into a run."""

from __future__ import annotations

import secrets
import time
from typing import TYPE_CHECKING

from triagedesk.core.errors import Refused
from triagedesk.core.work import recall, results
from triagedesk.core.work.receipts import Receipt
from triagedesk.core.work.roles import HOUR
from triagedesk.core.work.walk import Walk
from triagedesk.storage import evidence, runs, texts
from triagedesk.storage.evidence import digest
from triagedesk.storage.items import Item
from triagedesk.storage.runs import Run

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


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
    graphs, roles = desk.work.graphs, desk.work.roles
    if not roles.any_bound(desk.config.roles):
        return []
    rows = runs.waiting(desk.store)
    chosen = graphs.chosen({item_id: source for item_id, _, source in rows})
    by_graph = {name: roles.any_bound(graphs.named(name).roles) for name in {*chosen.values()}}
    by_type = {name: roles.any_bound(graphs.chain(name).roles) for name in {row[1] for row in rows}}
    return [
        item_id
        for item_id, type, _ in rows
        if (by_graph[chosen[item_id]] if item_id in chosen else by_type[type])
    ]


def start(desk: Desk, item: Item, graph: str | None = None, *, attended: bool) -> Run:
    if why := obstacle(desk, item):
        raise Refused(why)
    store, brief = desk.store, desk.briefs.of(item.id)
    text = texts.get_many(store, [item.id])[item.id]
    plan = desk.work.graphs.plan(item, text, graph, bool(brief and brief.must_haves))
    run = Run(
        id=0,
        item_id=item.id,
        token=secrets.token_hex(16),
        plan=plan.encoded(),
        brief=brief.model_dump_json() if brief else None,
        actor=desk.actor,
        started_at=time.time(),
        decision=item.last_decision,
        attended=attended,
        recall_key=recall.key(desk, item, text, brief, plan),
    )
    earlier = run.recall_key and recall.find(desk, run.recall_key, plan)
    with store.write():
        # Any change since, even a whole run by another process, leaves the row different.
        if desk.items.get(item.id) != item:
            raise Refused(f"item {item.id} changed while its work was being planned; try again")
        if not attended and not room(desk):
            raise Refused("the hourly limit on runs is reached; wait, or raise `runs_per_hour`")
        runs.add(store, run)
        desk.pipeline.move([item], "memory_check", cache_hit=bool(earlier))
        if earlier:
            _reuse(desk, item, run, earlier)
        else:
            Walk(desk, run).begin()
    results.save_brief(desk, run)
    if earlier:
        results.save_outcome(desk, run, results.delivered(plan, desk.work.evidence(item.id)))
    return run


def _reuse(desk: Desk, item: Item, run: Run, earlier: Receipt) -> None:
    """The new receipt cites the earlier evidence, and is not itself reusable: expiry must hold."""
    run.status, run.recalled_from, run.saved_ms = "completed", earlier.item, earlier.duration_ms
    runs.save(desk.store, run)
    cited = evidence.get_many(desk.store, (each["id"] for each in earlier.evidence))
    receipt = desk.completion.draft(item, cited)
    receipt.run, receipt.brief = run.id, run.brief and digest(run.brief.encode())
    receipt.graph, receipt.votes, receipt.recalled_from = earlier.graph, earlier.votes, earlier.item
    desk.completion.sign(receipt)
    desk.pipeline.move([item], "completed", cache_hit=True)
