"""Takes back a person's latest action, but never what has happened to an item since."""

from collections.abc import Callable
from typing import Any

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.progress import batches
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.core.decisions.ledger import CHUNK, Ledger, Outcome
from triagedesk.storage import connections, decisions, items
from triagedesk.storage.decisions import Decision
from triagedesk.storage.item import BY_SOURCE, CLOSED, Item


def last(ledger: Ledger, withdraw: Callable[[int], None]) -> Outcome:
    """`withdraw` takes back an item's receipt."""
    store, outcome = ledger.lifecycle.store, Outcome()
    if not (batch := decisions.last_batch(store, store.actor)):
        raise Refused("you have no decision to undo")
    for chunk in batches(batch, CHUNK, ledger.progress):
        with ledger.lifecycle.changing() as changes:
            made = [d for d in decisions.get_many(store, chunk).values() if d.fate == "made"]
            found = {item.id: item for item in items.get_many(store, (d.item_id for d in made))}
            latest = decisions.get_many(store, (item.last_decision for item in found.values()))
            linked = connections.linked(store, found)
            for decision in made:
                item, kind = found[decision.item_id], KINDS[decision.kind]
                outcome.kind, decision.fate = decision.kind, "kept"
                if why := kind.final or (kind.contested and _obstacle(decision, item, latest)):
                    outcome.refused.append(f"item {item.id}: {why}; your {decision.kind} stays")
                    continue
                decision.fate = "undone"
                changes.log("undo", item, what=decision.kind)
                if kind.signs:
                    withdraw(item.id)
                if decision.after:
                    changes.restore(item, _typed(decision.before), _typed(decision.after))
                if kind.contested:
                    changes.touch(item).last_decision = decision.before["last_decision"]
                if item.id in linked:
                    outcome.notices += ledger.outgoing.undone(decision, item)
                outcome.items.append(item)
            decisions.save_fates(store, made)
    return outcome


def _obstacle(decision: Decision, item: Item, latest: dict[int, Decision]) -> str | None:
    if (last := latest.get(item.last_decision)) and last.id != decision.id:
        who = last.actor if last.via == "person" else f"the {last.via} of {last.actor}"
        return f"{who} has decided on it since ({last.kind})"
    if "state" in decision.after:
        left_closed = decision.after["state"] in CLOSED
    else:
        left_closed = KINDS[decision.kind].on_closed and (item.closed_at or "~") <= decision.at
    if "state" in decision.after and item.closed and item.gate in BY_SOURCE:
        return "its source has closed it since"
    if item.closed != left_closed:
        return f"it has been {'closed' if item.closed else 'reopened'} since"
    return None


def _typed(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
