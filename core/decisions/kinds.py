"""The one table of what can be decided. It feeds the ledger, undo, hooks and the console's keys."""

from collections.abc import Callable
from dataclasses import dataclass

from triagedesk.storage import purges
from triagedesk.storage.item import Item


def _needs_no_approval(item: Item) -> str | None:
    return None if item.requires_approval else f"is of type {item.type}, which needs no approval"


def _is_open(item: Item) -> str | None:
    return None if item.closed or item.status in ("snoozed", "muted") else "is already open"


@dataclass(frozen=True, slots=True)
class DecisionKind:
    on_closed: bool = False
    """It can be made on a closed item."""
    unless: Callable[[Item], str | None] = lambda item: None
    """What else about an item rules it out."""
    teaches: bool = False
    """Suggestions may change after it, and after its undo."""
    triages: bool = True
    """Rules leave an item alone once a person has done this to it."""
    contested: bool = True
    """It conflicts with a colleague's decision, and a later one stands in the way of its undo."""
    signs: bool = False
    """It leaves a receipt, which undo withdraws."""
    final: str = ""
    """Why undo does not take it back."""

    def obstacle(self, item: Item) -> str | None:
        """Why it cannot be made on this item as it is."""
        if item.gate == purges.GATE:
            why: str | None = "was purged, and nothing is left to decide"
        elif item.closed and not self.on_closed:
            why = f"is closed ({item.status}); reopen it first"
        else:
            why = self.unless(item)
        return why and f"item {item.id} {why}"


KINDS = {
    "accept": DecisionKind(teaches=True),
    "correct": DecisionKind(teaches=True, on_closed=True),
    "assign": DecisionKind(teaches=True),
    "prioritize": DecisionKind(triages=False),
    "label": DecisionKind(on_closed=True, triages=False, contested=False),
    "reply": DecisionKind(on_closed=True, triages=False, contested=False),
    "snooze": DecisionKind(triages=False),
    "duplicate": DecisionKind(),
    "reject": DecisionKind(),
    "reopen": DecisionKind(on_closed=True, unless=_is_open),
    "approve": DecisionKind(unless=_needs_no_approval),
    "note": DecisionKind(on_closed=True, triages=False, contested=False),
    "split": DecisionKind(
        on_closed=True, triages=False, contested=False, final="`duplicate` merges it back"
    ),
    "done": DecisionKind(signs=True),
}


TRIAGING = [name for name, kind in KINDS.items() if kind.triages]
