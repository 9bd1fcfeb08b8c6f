"""One key for each decision. Each acts on the selection, or else on the current item."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from triagedesk.core.base import times
from triagedesk.storage.items import Item
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Picker
from triagedesk.tui.triage import choices
from triagedesk.tui.triage.group import Group
from triagedesk.tui.triage.recorder import FEW, Recorder, Targets

if TYPE_CHECKING:
    from triagedesk.tui.triage.screen import ListScreen


class Deciding(Group):
    caption = "Decide"

    def __init__(self, screen: ListScreen) -> None:
        super().__init__(screen)
        self._recorder = Recorder(screen)
        self._record, self._targets = self._recorder.record, self._recorder.targets

    def _unless(self, objection: Callable[[Item], str | None]) -> str | None:
        if len(self.screen.selection) > FEW and self._recorder.busy:
            return "a bulk action is still running"
        if self.screen.selection:
            return None
        if (item := self.screen.current) is None:
            return self.no_item()
        # After a colleague's decision the key goes through, and the core says whose it was.
        return objection(item) if self.screen.as_seen(item) == item else None

    def _nothing(self) -> str | None:
        return self._unless(lambda item: None)

    def _closed(self) -> str | None:
        return self._unless(
            lambda item: f"#{item.id} is {item.status}; reopen it first" if item.closed else ""
        )

    def _not_for_approval(self) -> str | None:
        return self._closed() or self._unless(
            lambda item: None if item.awaits_approval else f"#{item.id} awaits no approval"
        )

    def _open_already(self) -> str | None:
        return self._unless(
            lambda item: None if item.closed or item.status == "snoozed" else f"#{item.id} is open"
        )

    def _bulk_running(self) -> str | None:
        return "a bulk action is still running" if self._recorder.busy else None

    @action("Accept", "a", footer=True, unless=_closed)
    def action_accept(self) -> None:
        """Confirm the suggested type and owner."""
        how = "" if self.screen.selection else f" as {self.item.type}, for {self.item.owner}"
        self._record(self._targets(), f"Accepted {{}}{how}", lambda do, items: do.accept(items))

    @action("Correct", "c", footer=True, unless=_nothing)
    def action_correct(self) -> None:
        """Choose the right type, likeliest first. Tab adds a reason."""
        targets = self._targets()

        def correct(name: str, reason: str = "") -> None:
            self._record(
                targets,
                f"Corrected {{}} to {name}",
                lambda do, items: do.correct(items, name, reason=reason),
            )

        def explain(name: str) -> None:
            self.screen.ask(f"Why is {targets.name} {name}?", partial(correct, name))

        picker = Picker(
            f"Type of {targets.title}",
            choices.types(self.desk),
            correct,
            tab=("with a reason", explain),
        )
        self.screen.pick_ranked(picker, partial(choices.likeliest_types, self.desk, targets.ids))

    @action("Assign", "o", footer=2, unless=_closed)
    def action_assign(self) -> None:
        """Route to another owner, or to a person: @name."""
        targets = self._targets()
        picker = Picker(
            f"Assign {targets.title}",
            choices.owners(self.desk),
            partial(self._assign, targets),
            other=choices.new_owner,
            placeholder="a role, a team, or @user",
        )
        self.screen.open_dialog(picker)

    @action("Take", "m", unless=_closed)
    def action_take(self) -> None:
        """Assign to yourself."""
        self._assign(self._targets(), f"@{self.desk.actor}")

    def _assign(self, targets: Targets, to: str) -> None:
        owner, assignee = (None, to[1:]) if to.startswith("@") else (to, None)
        said = "Unassigned {}" if to == "@" else f"Assigned {{}} to {to}"
        self._record(targets, said, lambda do, items: do.assign(items, owner, assignee))

    @action("Snooze", "s", footer=True, unless=_closed)
    def action_snooze(self) -> None:
        """Hide until a time, or until there is new activity."""
        targets = self._targets()

        def snooze(until: str) -> None:
            said = f"Snoozed {{}} until {choices.waking(times.until(until))}"
            self._record(targets, said, lambda do, items: do.snooze(items, until))

        hint = "choose, or type 90m, 2w, fri, 2030-01-31"
        self.screen.open_dialog(
            Picker(
                f"Snooze {targets.title}",
                choices.snoozes(),
                snooze,
                other=choices.snooze,
                placeholder=hint,
            )
        )

    @action("Reject", "r", footer=True, unless=_closed)
    def action_reject(self) -> None:
        """Close as not to be done."""
        self._reject(self._targets(), "")

    @action("Reject because", "X", unless=_closed)
    def action_reject_because(self) -> None:
        """Reject, and give the reason."""
        targets = self._targets()
        self.screen.ask(f"Why reject {targets.title}", partial(self._reject, targets))

    def _reject(self, targets: Targets, reason: str) -> None:
        self._record(targets, "Rejected {}", lambda do, items: do.reject(items, reason))

    @action("Done", "d", footer=2, unless=_closed)
    def action_done(self) -> None:
        """Complete, with a note as the evidence."""
        targets = self._targets()

        def done(notes: str) -> None:
            self._record(targets, "Completed {}", lambda do, items: do.done(items, notes))

        hint = "what was done; it is kept as the evidence"
        self.screen.ask(f"Complete {targets.title}", done, placeholder=hint, required=True)

    @action("Duplicate", "D", unless=_closed)
    def action_duplicate(self) -> None:
        """Merge into the likely duplicate. With none marked, choose one."""
        if not self.screen.selection and self.item.likely_duplicate:
            self._merge(self._targets(), self.item.likely_duplicate)
        else:
            self.action_merge()

    @action("Merge into", "M", unless=_closed)
    def action_merge(self) -> None:
        """Choose the item that this one duplicates."""
        targets = self._targets()
        title = f"Choose the original of {targets.title}"
        choices.pick_related(self.screen, title, targets.ids, partial(self._merge, targets))

    def _merge(self, targets: Targets, original: int) -> None:
        self._record(
            targets,
            f"Merged {{}} into #{original}",
            lambda do, items: do.duplicate(items, original),
        )

    @action("Note", "n", unless=_nothing)
    def action_note(self) -> None:
        """Add a note. In the prompt, ctrl+o opens $EDITOR."""
        targets = self._targets()

        def note(words: str) -> None:
            self._record(targets, "Noted on {}", lambda do, items: do.note(items, words))

        self.screen.ask(f"Note on {targets.title}", note, required=True)

    @action("Approve", "A", unless=_not_for_approval)
    def action_approve(self) -> None:
        """Let work start on the item as it now reads."""
        self._record(self._targets(), "Approved {}", lambda do, items: do.approve(items))

    @action("Reopen", "R", unless=_open_already)
    def action_reopen(self) -> None:
        """Bring back a closed, merged or snoozed item."""
        self._record(self._targets(), "Reopened {}", lambda do, items: do.reopen(items))

    @action("Undo", "u", footer=True, unless=_bulk_running)
    def action_undo(self) -> None:
        """Take back your latest decision, even from an earlier visit."""
        self._recorder.undo()
