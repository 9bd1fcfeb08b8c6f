"""Takes back a person's latest action, but never what has happened to an item since."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from triagedesk.core.decisions.ledger import CHUNK, Outcome
from triagedesk.core.errors import Refused
from triagedesk.core.progress import Progress, batches
from triagedesk.core.routing import next_wait
from triagedesk.storage import decisions, events, items
from triagedesk.storage.decisions import Decision
from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

_CLOSED = ("completed", "rejected")


def last(desk: Desk, progress: Progress | None = None) -> Outcome:
    store, outcome = desk.store, Outcome()
    batch = decisions.last_batch(store, desk.actor)
    if not batch:
        raise Refused("you have no decision to undo")
    for chunk in batches(batch, CHUNK, progress):
        with store.write():
            made = [
                each for each in decisions.get_many(store, chunk).values() if each.fate == "made"
            ]
            found = {item.id: item for item in items.get_many(store, (d.item_id for d in made))}
            latest = decisions.get_many(store, (item.last_decision for item in found.values()))
            undone: list[Decision] = []
            log: list[events.Entry] = []
            for decision in made:
                item, outcome.kind = found[decision.item_id], decision.kind
                if obstacle := _obstacle(decision, item, latest.get(item.last_decision)):
                    outcome.refused.append(
                        f"item {item.id}: {obstacle}; your {decision.kind} stays"
                    )
                    continue
                log += [("undo", item.id, {"what": decision.kind}), *_revert(desk, decision, item)]
                undone.append(decision)
            restored = [found[decision.item_id] for decision in undone]
            items.save(store, restored)
            decisions.seal(store, (decision.id for decision in made), "kept")
            decisions.seal(store, (decision.id for decision in undone), "undone")
            events.append(store, desk.actor, log)
            outcome.items += restored
    return outcome


def _obstacle(decision: Decision, item: Item, latest: Decision | None) -> str | None:
    if decision.kind == "note":
        return None
    if latest and latest.id != decision.id:
        who = latest.actor if latest.via == "person" else f"the {latest.via} of {latest.actor}"
        return f"{who} has decided on it since ({latest.kind})"
    if "state" in decision.after:
        left_closed = decision.after["state"] in _CLOSED
    else:
        left_closed = decision.kind == "correct" and (item.closed_at or "~") <= decision.at
    if item.closed != left_closed:
        return f"it has been {'closed' if item.closed else 'reopened'} since"
    return None


def _revert(desk: Desk, decision: Decision, item: Item) -> list[events.Entry]:
    """Restores each field that still has the value that the decision gave it."""
    if decision.kind == "note":
        return []
    before, moves = _typed(decision.before), []
    standing = [
        name for name, value in _typed(decision.after).items() if getattr(item, name) == value
    ]
    if decision.kind == "done":
        desk.completion.withdraw(item.id)
    if "state" in standing or (item.started and "waiting_on" in before):
        if item.started:
            desk.work.cancel_for([item.id])
        if item.state != "validated":
            moves.append(desk.pipeline.step(item, "validated", gate="undo"))
        if before.get("state") in _CLOSED:
            moves.append(desk.pipeline.step(item, before["state"], gate="undo"))
        standing += [name for name in ("waiting_on",) if name in before]
    for name in standing:
        if name != "state":
            setattr(item, name, before[name])
    if item.revision != before["revision"]:
        item.approved_by = None
    if (
        item.duplicate_of
        and items.original_of(desk.store, desk.items.get(item.duplicate_of)).id == item.id
    ):
        item.duplicate_of = None
    if item.state == "validated" and not item.in_triage:
        item.waiting_on = next_wait(item)
    item.last_decision = before["last_decision"]
    return moves


def _typed(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
