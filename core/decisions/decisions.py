"""The decisions that can be made on items. Each takes many, and a single item is a list of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from triagedesk.core.base import times
from triagedesk.core.base.arguments import several
from triagedesk.core.base.credentials import Credential, redact
from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.spelling import advice
from triagedesk.core.base.text import one_line, printable, storable
from triagedesk.core.decisions import undo
from triagedesk.core.decisions.ledger import Case, Ledger, Outcome, Target
from triagedesk.core.items.lifecycle import outranks
from triagedesk.storage import decisions, items, texts
from triagedesk.storage.item import PRIORITIES, Item, Via

if TYPE_CHECKING:
    from triagedesk.core.decisions.mutes import Mutes
    from triagedesk.core.work.proof.completion import Completion

Targets = Iterable[Target]

LONGEST_REPLY = 32_767
"""As much as Jira takes."""


class Decisions:
    def __init__(self, ledger: Ledger, completion: Completion, mutes: Mutes) -> None:
        self._ledger, self._completion, self._mutes = ledger, completion, mutes
        self._via, self._lifecycle = ledger.via, ledger.lifecycle
        self._store = ledger.lifecycle.store

    def by(self, via: Via) -> Decisions:
        """The same decisions made by a rule or an agent: they neither teach nor overrule people."""
        return Decisions(replace(self._ledger, via=via), self._completion, self._mutes)

    def reporting(self, progress: Progress) -> Decisions:
        return Decisions(replace(self._ledger, progress=progress), self._completion, self._mutes)

    def accept(self, targets: Targets, reason: str | None = None) -> Outcome:
        """Confirms the type and owner, as they were shown, and routes the item."""
        types = self._lifecycle.types.all()

        def decide(case: Case) -> None:
            item, shown = case.item, case.shown or case.item
            confirmed = item.type_by == self._via or outranks(item.type_by, self._via)
            if confirmed and not item.in_triage:
                case.needless = True
            elif confirmed or shown.type not in types:
                self._choose(case, item.type, item.owner)
            else:
                self._choose(case, shown.type, item.owner if item.owner_by else shown.owner)

        return self._ledger.record("accept", targets, decide, _words(reason))

    def correct(
        self, targets: Targets, type: str, owner: str | None = None, reason: str | None = None
    ) -> Outcome:
        """Sets the type, and the owner if one is given, and routes the item."""
        name = self._lifecycle.types.named(type)

        def decide(case: Case) -> None:
            item, was = case.item, case.item.type
            if outranks(item.type_by, self._via):
                raise _a_persons(item, "type")
            self._choose(case, name, _words(owner) or (item.owner if name == was else None))
            if name != was:
                who = self._store.actor if self._via == "person" else self._via
                item.rationale = f"Corrected from {was} by {who}"

        return self._ledger.record("correct", targets, decide, _words(reason))

    def assign(
        self,
        targets: Targets,
        owner: str | None = None,
        assignee: str | None = None,
        reason: str | None = None,
    ) -> Outcome:
        """Routes to a role or team, to a Unix user, or both. An empty assignee removes the user."""
        if not (owner := _words(owner)) and assignee is None:
            raise UsageError("assign needs an owner or a user to assign to")
        user = self._store.actor if assignee == "me" else _words(assignee)

        def decide(case: Case) -> None:
            item, automatic = case.item, self._via != "person"
            if owner not in (None, item.owner) and outranks(item.owner_by, self._via):
                raise _a_persons(item, "owner")
            if assignee is not None and user != item.assignee:
                if automatic and decisions.set_by_person(self._store, item.id, "assignee"):
                    raise _a_persons(item, "assignee")
                case.changes.touch(item).assignee = user
            if owner:
                case.changes.set_owner(item, owner, self._via)
            if owner or assignee:
                case.changes.leave_inbox(item)

        return self._ledger.record("assign", targets, decide, _words(reason))

    def prioritize(self, targets: Targets, level: str, reason: str | None = None) -> Outcome:
        """Says how soon. This outlasts whatever the source says later, and triages nothing."""
        if not (priority := next((each for each in PRIORITIES if each == level.lower()), None)):
            raise UsageError(f'there is no priority "{level}"; {advice(level, PRIORITIES)}')

        def decide(case: Case) -> None:
            if outranks(case.item.priority_by, self._via):
                raise _a_persons(case.item, "priority")
            case.changes.prioritize(case.item, priority, self._via)

        return self._ledger.record("prioritize", targets, decide, _words(reason))

    def label(
        self, targets: Targets, add: Iterable[str] = (), remove: Iterable[str] = ()
    ) -> Outcome:
        """Changes labels. No later export undoes this."""
        signed = (("-", several(remove)), ("+", several(add)))
        changes = [sign + one_line(storable(n)).strip() for sign, names in signed for n in names]
        if not changes or {"+", "-"}.intersection(changes):
            raise UsageError("name a label to add or to remove")

        def decide(case: Case) -> None:
            if any(redact(name := each[1:], case.known) != name for each in changes):
                raise Refused("a label has a key or password in it; take that out")
            was = set(case.item.labels)
            case.changes.relabel(case.item, changes)
            case.needless = set(case.item.labels) == was

        return self._ledger.record("label", targets, decide, " ".join(changes))

    def reply(
        self, targets: Targets, text: str | Callable[[Item], str], wait: bool = False
    ) -> Outcome:
        """Answers the reporter through the outbox. With `wait`, snoozes until they write."""
        if self._via != "person":
            raise Refused("only a person can reply")
        if isinstance(text, str):
            sendable(text)

        def decide(case: Case) -> None:
            item = case.item
            self._ledger.outgoing.recipient(item)
            if wait and item.closed:
                raise Refused(f"item {item.id} is closed, and cannot wait; reopen it first")
            if not (words := text if isinstance(text, str) else text(item)):
                raise Refused(f"item {item.id}: there is nothing to say")
            case.words = sendable(words, case.known)
            if wait:
                case.changes.wait_for_reporter(item)

        return self._ledger.record("reply", targets, decide)

    def snooze(
        self, targets: Targets, until: str = "activity", reason: str | None = None
    ) -> Outcome:
        """Hides items until a time such as `4h` or `mon`. News wakes them sooner."""
        moment = times.until(until)
        return self._ledger.record(
            "snooze", targets, lambda case: case.changes.snooze(case.item, moment), _words(reason)
        )

    def duplicate(self, targets: Targets, of: int | str) -> Outcome:
        """Merges items into another, which then shows their text and hears their later replies."""
        lookup = self._ledger.items
        named = lookup.get(of).id

        def decide(case: Case) -> None:
            original = items.original_of(self._store, lookup.get(named))
            if original.id == case.item.id:
                raise Refused(
                    f"item {original.id} cannot be a duplicate of itself or of its own duplicate"
                )
            case.changes.merge(case.item, original)

        return self._ledger.record("duplicate", targets, decide)

    def reject(self, targets: Targets, reason: str | None = None) -> Outcome:
        def decide(case: Case) -> None:
            case.changes.close(case.item, "rejected", "triage", case.words)

        return self._ledger.record("reject", targets, decide, _words(reason))

    def reopen(self, targets: Targets, reason: str | None = None) -> Outcome:
        """Brings closed, merged, snoozed or muted items back."""

        def decide(case: Case) -> None:
            if case.item.muted:
                case.changes.release(case.item, "reopened")
            case.changes.reopen(case.item)

        return self._ledger.record("reopen", targets, decide, _words(reason))

    def approve(self, targets: Targets) -> Outcome:
        """Lets work start on the item as it now reads. An edit voids the approval."""
        if self._via != "person":
            raise Refused("only a person can approve work")

        def decide(case: Case) -> None:
            item = case.item
            if case.shown and (case.shown.revision, case.shown.news) != (item.revision, item.news):
                raise Refused(
                    f"item {item.id} was edited since you saw it, or has news; read it again first"
                )
            case.needless = not item.awaits_approval
            if item.awaits_approval:
                case.changes.approve(item)

        return self._ledger.record("approve", targets, decide)

    def note(self, targets: Targets, text: str) -> Outcome:
        if not (note := _words(text)):
            raise UsageError("a note needs some text")
        return self._ledger.record("note", targets, lambda case: None, note)

    def done(self, targets: Targets, notes: str) -> Outcome:
        """Completes items with the note as their evidence."""
        if not (note := _words(notes)):
            raise UsageError("nothing closes without evidence; say what was done in the notes")
        self._completion.prepare()
        return self._ledger.record(
            "done",
            targets,
            lambda case: self._completion.close(case.changes, case.item, case.words or ""),
            note,
        )

    def split(self, new: int, original: int) -> Outcome:
        """Records that an item was split off, which the `splitter` does."""
        return self._ledger.record("split", [new], lambda case: None, f"from #{original}")

    def undo(self) -> Outcome:
        """Takes back this person's latest action, on all the items that it touched."""
        latest = decisions.last_batch(self._store, self._store.actor)
        if muted := self._mutes.take_back(after=max(latest, default=0)):
            return Outcome(items.get_many(self._store, muted[1]), kind=muted[0])
        return undo.last(self._ledger, lambda item_id: self._completion.withdraw(item_id))

    def undoable(self) -> int:
        """How many items `undo` would touch."""
        return len(decisions.last_batch(self._store, self._store.actor))

    def _choose(self, case: Case, type: str, owner: str | None) -> None:
        """With no owner, the item goes to the type's own."""
        item, changes = case.item, case.changes
        if outranks(item.owner_by, self._via):
            owner = item.owner
        if type != item.type:
            text = texts.get_many(self._store, [item.id])[item.id]
            changes.reword(item, self._lifecycle.readiness.completeness(text, type, item.id))
            changes.route(item, type, owner)
        changes.confirm_type(item, self._via)
        changes.set_owner(item, owner or item.owner, self._via)
        changes.leave_inbox(item)
        case.confirms = True


def sendable(reply: str, known: Sequence[Credential] = ()) -> str:
    if not (words := _words(printable(reply))):
        raise UsageError("a reply needs some text")
    if len(words) > LONGEST_REPLY:
        raise Refused(f"a reply can have {LONGEST_REPLY:,} characters; shorten it")
    if redact(words, known) != words:
        raise Refused("the reply has a key or password in it; take that out")
    return words


def _a_persons(item: Item, what: str) -> Refused:
    return Refused(f"item {item.id}: a person chose its {what}, and only a person changes it")


def _words(text: str | None) -> str | None:
    return storable(text or "").strip() or None
