"""The decisions that can be made on items. Each takes many, and a single item is a list of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from triagedesk.core import times
from triagedesk.core.decisions import ledger, undo
from triagedesk.core.decisions.ledger import Change, Outcome, Target
from triagedesk.core.errors import Refused, UsageError
from triagedesk.core.progress import Progress
from triagedesk.core.routing import first_wait, next_wait
from triagedesk.core.spelling import advice
from triagedesk.core.text import storable
from triagedesk.storage import clock, decisions, items, texts
from triagedesk.storage.items import Item, Via

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

Targets = Iterable[Target]


class Decisions:
    def __init__(self, desk: Desk, via: Via = "person", progress: Progress | None = None) -> None:
        self._desk = desk
        self._via = via
        self._progress = progress

    def by(self, via: Via) -> Decisions:
        """The same decisions made by a rule or an agent: they neither teach nor overrule people."""
        return Decisions(self._desk, via, self._progress)

    def reporting(self, progress: Progress) -> Decisions:
        return Decisions(self._desk, self._via, progress)

    def accept(self, targets: Targets, reason: str | None = None) -> Outcome:
        """Confirms the type and owner, as they were shown, and routes the item."""
        types = self._desk.classifier.types()

        def decide(change: Change) -> None:
            item, shown = _open(change), change.shown or change.item
            confirmed = item.type_by in ("person", self._via)
            if confirmed and not item.in_triage:
                change.needless = True
                return
            if not confirmed and shown.type in types:
                self._classify(change, shown.type, item.owner if item.owner_by else shown.owner)
            self._confirm(change)

        return self._record("accept", targets, decide, reason)

    def correct(
        self, targets: Targets, type: str, owner: str | None = None, reason: str | None = None
    ) -> Outcome:
        """Sets the type, and the owner if one is given, and routes the item."""
        name = self.type_named(type)

        def decide(change: Change) -> None:
            item, was = change.item, change.item.type
            if item.type_by == "person" and self._via != "person":
                raise Refused(
                    f"item {item.id}: a person chose its type, and only a person changes it"
                )
            kept = item.owner if name == was else None
            self._classify(change, name, _words(owner) or kept)
            self._confirm(change)
            if name != was:
                who = self._desk.actor if self._via == "person" else self._via
                item.rationale = f"Corrected from {was} by {who}"

        return self._record("correct", targets, decide, reason)

    def assign(
        self,
        targets: Targets,
        owner: str | None = None,
        assignee: str | None = None,
        reason: str | None = None,
    ) -> Outcome:
        """Routes to a role or team, to a Unix user, or both. An empty assignee removes the user."""
        if not _words(owner) and assignee is None:
            raise UsageError("assign needs an owner or a user to assign to")

        def decide(change: Change) -> None:
            item = _open(change)
            if chosen := _words(owner):
                item.owner, item.owner_by = chosen, self._via
            if assignee is not None:
                item.assignee = self._desk.actor if assignee == "me" else _words(assignee)
            if owner or assignee:
                _leave_inbox(item)

        return self._record("assign", targets, decide, reason)

    def snooze(
        self, targets: Targets, until: str = "activity", reason: str | None = None
    ) -> Outcome:
        """Hides items until a time such as `4h` or `mon`. New activity wakes them sooner."""
        moment = times.until(until)

        def decide(change: Change) -> None:
            _open(change).snoozed_until = moment

        return self._record("snooze", targets, decide, reason)

    def duplicate(self, targets: Targets, of: int | str) -> Outcome:
        """Merges items into another, which then shows their text and hears their later replies."""
        named = self._desk.items.get(of).id

        def decide(change: Change) -> None:
            item = _open(change)
            original = items.original_of(self._desk.store, self._desk.items.get(named))
            if original.id == item.id:
                raise Refused(
                    f"item {item.id} cannot be a duplicate of itself or of its own duplicate"
                )
            self._reject(change, f"duplicate of #{original.id}")
            item.duplicate_of = original.id

        return self._record("duplicate", targets, decide)

    def reject(self, targets: Targets, reason: str | None = None) -> Outcome:
        def decide(change: Change) -> None:
            _open(change)
            self._reject(change, _words(reason))

        return self._record("reject", targets, decide, reason)

    def reopen(self, targets: Targets, reason: str | None = None) -> Outcome:
        """Brings closed, merged or snoozed items back."""

        def decide(change: Change) -> None:
            item = change.item
            if item.closed:
                change.moves.append(
                    self._desk.pipeline.step(item, "validated", waiting_on=first_wait(item))
                )
            elif item.status != "snoozed":
                raise Refused(f"item {item.id} is already open")
            item.snoozed_until = item.duplicate_of = item.approved_by = None

        return self._record("reopen", targets, decide, reason)

    def approve(self, targets: Targets) -> Outcome:
        """Lets work start on the item as it now reads. An edit voids the approval."""
        if self._via != "person":
            raise Refused("only a person can approve work")

        def decide(change: Change) -> None:
            item = _open(change)
            if change.shown and change.shown.revision != item.revision:
                raise Refused(f"item {item.id} was edited since you saw it; read it again first")
            if not item.requires_approval:
                raise Refused(f"item {item.id} is of type {item.type}, which needs no approval")
            change.needless = not item.awaits_approval
            if item.awaits_approval:
                item.approved_by = self._desk.actor
                _leave_inbox(item)

        return self._record("approve", targets, decide)

    def note(self, targets: Targets, text: str) -> Outcome:
        if not _words(text):
            raise UsageError("a note needs some text")
        return self._record("note", targets, lambda change: None, text)

    def done(self, targets: Targets, notes: str) -> Outcome:
        """Completes items with the note as their evidence."""
        if not (note := _words(notes)):
            raise UsageError("nothing closes without evidence; say what was done in the notes")
        self._desk.completion.prepare()

        def decide(change: Change) -> None:
            item = _open(change)
            item.triaged_at = item.triaged_at or clock.now()
            self._desk.completion.close([item], note)

        return self._record("done", targets, decide, note)

    def undo(self) -> Outcome:
        """Takes back this person's latest action, on all the items that it touched."""
        return undo.last(self._desk, self._progress)

    def undoable(self) -> int:
        """How many items `undo` would touch."""
        return len(decisions.last_batch(self._desk.store, self._desk.actor))

    def type_named(self, typed: str) -> str:
        types = self._desk.classifier.types()
        spellings = {name.casefold(): name for name in types}
        if name := typed if typed in types else spellings.get(typed.strip().casefold()):
            return name
        raise UsageError(f'there is no type "{typed}" in this profile; {advice(typed, types)}')

    def _classify(self, change: Change, type: str, owner: str | None) -> None:
        item, desk = change.item, self._desk
        if type != item.type:
            text = texts.get_many(desk.store, [item.id])[item.id]
            item.completeness = desk.readiness.completeness(text, type, item.id)
            item.approved_by = None
            if item.started:
                change.moves.append(desk.pipeline.step(item, "validated", waiting_on="owner"))
            desk.routing.apply(item, type, owner)
        elif owner:
            item.owner = owner

    def _confirm(self, change: Change) -> None:
        item = change.item
        item.type_by = self._via
        item.owner_by = self._via if item.owner_by != "person" else "person"
        item.unsure = False
        if self._via == "person":
            item.confidence = 1.0
        change.teaches = True
        _leave_inbox(item)

    def _reject(self, change: Change, reason: str | None) -> None:
        item = change.item
        item.triaged_at = item.triaged_at or clock.now()
        change.moves.append(
            self._desk.pipeline.step(item, "rejected", gate="triage", reason=reason)
        )

    def _record(
        self,
        kind: str,
        targets: Targets,
        decide: Callable[[Change], None],
        reason: str | None = None,
    ) -> Outcome:
        return ledger.record(
            self._desk, kind, self._via, targets, decide, _words(reason), self._progress
        )


def _open(change: Change) -> Item:
    item = change.item
    if item.closed:
        raise Refused(f"item {item.id} is closed ({item.status}); reopen it first")
    return item


def _leave_inbox(item: Item) -> None:
    if item.state == "validated":
        item.waiting_on, item.snoozed_until = next_wait(item), None
        item.triaged_at = item.triaged_at or clock.now()


def _words(text: str | None) -> str | None:
    return storable(text or "").strip() or None
