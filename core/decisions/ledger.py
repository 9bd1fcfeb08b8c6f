"""What all decisions share: checking for a colleague's change, saving, and logging for undo."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Protocol

from triagedesk.core.base import times
from triagedesk.core.base.arguments import several
from triagedesk.core.base.credentials import Credential, redact, redact_together
from triagedesk.core.base.errors import Refused
from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.core.items import known_secrets
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.core.items.lookup import Items
from triagedesk.storage import clock, connections, decisions, items, secrets
from triagedesk.storage.decisions import Decision
from triagedesk.storage.item import FIELDS, Item, Via

Target = Item | int | str
"""An item by name, or as it was shown: then a colleague's decision since is not overwritten."""

CHUNK = 100
"""Items a transaction, so that a bulk action never keeps another writer waiting."""

_TRACKED = tuple(name for name in FIELDS if name not in ("entered_at", "last_decision"))
_snapshot = attrgetter(*_TRACKED)
_HEADLINE = ("type", "owner", "assignee", "priority", "waiting_on", "duplicate_of", "snoozed_until")
"""The changes that a decision's event names."""


@dataclass(slots=True)
class Outcome:
    """A decision is made for every item that allows it."""

    items: list[Item] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """Why some items were left as they were."""
    notices: list[str] = field(default_factory=list)
    """What the person should know, such as whose decision they replaced."""
    kind: str = ""


@dataclass(slots=True)
class Case:
    """One item under decision."""

    item: Item
    shown: Item | None
    changes: Changes
    confirms: bool = False
    """The decision settles the item's type, and so is an example if a person made it."""
    needless: bool = False
    """It was already so, and nothing is recorded."""
    words: str | None = None
    """The action's reason, redacted for this item, unless the decision puts others here."""
    known: Sequence[Credential] = ()
    """The item's credentials."""


class Outgoing(Protocol):
    """Where decisions on a connection's items go, in the transaction that makes them."""

    def recipient(self, item: Item) -> str:
        """Whom a reply would reach. Raises Refused if nobody."""

    def decided(self, decision: Decision, item: Item) -> list[str]:
        """Gives what the person should know, as `undone` does."""

    def undone(self, decision: Decision, item: Item) -> list[str]: ...

    def muted(self, item: Item) -> None:
        """A person has muted it, or ended its mute."""


@dataclass(frozen=True)
class Ledger:
    items: Items
    lifecycle: Lifecycle
    outgoing: Outgoing
    via: Via = "person"
    progress: Progress | None = None

    def record(
        self,
        kind: str,
        targets: Iterable[Target],
        decide: Callable[[Case], None],
        reason: str | None = None,
    ) -> Outcome:
        """Calls `decide` on a fresh copy of each item. It raises Refused, or makes its changes."""
        outcome, store, batch = Outcome(kind=kind), self.lifecycle.store, 0
        (said,), found_in_it = redact_together([reason or ""])
        reason, credentials = said or None, [(each.marker, each.value) for each in found_in_it]
        wanted = self._named(targets, outcome)
        storms: set[int] = set()
        for chunk in batches(list(wanted), CHUNK, self.progress):
            with self.lifecycle.changing() as changes:
                first = decisions.next_id(store)
                batch = batch or first
                found = items.get_many(store, chunk)
                missing = set(chunk) - {item.id for item in found}
                outcome.refused += [f"there is no item {each}" for each in missing]
                latest = decisions.get_many(store, (item.last_decision for item in found))
                linked = connections.linked(store, chunk)
                known = known_secrets.of(store, chunk)
                made: list[Decision] = []
                for item in found:
                    case = Case(item, wanted[item.id], changes, words=reason)
                    case.known = known.get(item.id, ())
                    if reason and case.known:
                        case.words = redact(reason, case.known)
                    before, logged = _tracked(item), len(changes.events)
                    if self._try(outcome, case, decide, latest.get(item.last_decision)):
                        decision = self._decision(case, kind, before, case.words)
                        decision.id, decision.batch = first + len(made), batch
                        if item.storm:  # a group is one example, and one review of a suggestion
                            decision.teaches &= item.storm not in storms
                            storms.add(item.storm)
                        made.append(decision)
                        if KINDS[kind].contested:
                            changes.touch(item).last_decision = decision.id
                        shown = {k: v for k, v in decision.after.items() if k in _HEADLINE}
                        data = {"via": self.via, "reason": decision.reason, "changes": shown}
                        changes.events.insert(logged, (kind, item, data))
                        if item.id in linked:
                            outcome.notices += self.outgoing.decided(decision, item)
                decisions.add(store, made)
                for decision in made if credentials else ():
                    secrets.put(store, decision.item_id, credentials)
                if self.via == "person":
                    decided = {each.item_id for each in made}
                    self._read(
                        [item for item in found if item.unread and item.id in decided], wanted
                    )
        return outcome

    def _read(self, decided: list[Item], shown: dict[int, Item | None]) -> None:
        """Deciding on an item is reading it, but for any news since it was shown."""
        for item in decided:
            seen = replace(shown[item.id] or item, unread=True)
            self.items.mark_read([seen])
            item.unread = seen.news < item.news

    def _try(
        self, outcome: Outcome, case: Case, decide: Callable[[Case], None], latest: Decision | None
    ) -> bool:
        """Whether there is a decision to record."""
        item, kind = case.item, KINDS[outcome.kind]
        rival = self._rival(latest) if kind.contested else None
        try:
            if rival and case.shown and case.shown.last_decision != item.last_decision:
                raise Refused(f"item {item.id}: {rival} first; yours was not applied")
            if obstacle := kind.obstacle(item):
                raise Refused(obstacle)
            decide(case)
        except Refused as refusal:
            outcome.refused.append(str(refusal))
            return False
        outcome.items.append(item)
        if rival and not case.shown:
            outcome.notices.append(f"item {item.id}: {rival} before you")
        return not case.needless

    def _named(self, targets: Iterable[Target], outcome: Outcome) -> dict[int, Item | None]:
        wanted: dict[int, Item | None] = {}
        for target in several(targets):
            if isinstance(target, Item):
                wanted[target.id] = target
                continue
            try:
                wanted[target if isinstance(target, int) else self.items.get(target).id] = None
            except Refused as refusal:
                outcome.refused.append(str(refusal))
        return wanted

    def _rival(self, latest: Decision | None) -> str | None:
        """How someone else last decided, if they did."""
        if latest is None or latest.actor == self.lifecycle.store.actor or latest.via != "person":
            return None
        what = f"{latest.kind} as {latest.corrected}" if latest.teaches else latest.kind
        return f"{latest.actor} decided it ({what}, {times.age(latest.at)} ago)"

    def _decision(self, case: Case, kind: str, was: dict[str, Any], reason: str | None) -> Decision:
        item = case.item
        after = {name: value for name, value in _tracked(item).items() if value != was[name]}
        before = {name: was[name] for name in after}
        return Decision(
            id=0,
            batch=0,
            item_id=item.id,
            kind=kind,
            actor=self.lifecycle.store.actor,
            via=self.via,
            at=clock.now(),
            reason=reason,
            before=before | {"last_decision": item.last_decision, "revision": item.revision},
            after=after,
            teaches=case.confirms and self.via == "person",
            original=case.shown.type if case.shown else was["type"],
            corrected=item.type,
            original_owner=was["owner"],
            corrected_owner=item.owner,
            confidence=was["confidence"],
        )


def _tracked(item: Item) -> dict[str, Any]:
    return dict(zip(_TRACKED, _snapshot(item), strict=True))
