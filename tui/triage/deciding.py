"""One key for each decision. Each acts on the selection, or else on the current item."""

from functools import partial

from triagedesk.core.base import times
from triagedesk.core.base.text import one_line
from triagedesk.storage.item import PRIORITIES
from triagedesk.tui.frame import recorder
from triagedesk.tui.frame.recorder import FEW, Targets
from triagedesk.tui.kit.actions import Reason, action
from triagedesk.tui.kit.dialogs import Choice, Picker
from triagedesk.tui.triage import choices
from triagedesk.tui.triage.group import Group


def _obstacle(kind: str) -> Reason:
    def why_not(group: "Deciding") -> str | None:
        if selection := group.screen.selection:
            return group.bulk_running() if len(selection) > FEW else None
        return group.no_item() or group.screen.obstacle(kind, group.item)

    return why_not


class Deciding(Group):
    caption = "Decide"

    def bulk_running(self) -> str | None:
        running = any(each.long for each in recorder.pending(self.screen))
        return "a bulk action is still running" if running else None

    @action("Accept", "a", footer=True, unless=_obstacle("accept"))
    def action_accept(self) -> None:
        """Confirm the suggested type and owner."""
        how = "" if self.screen.selection else f" as {self.item.type}, for {self.item.owner}"
        self.targets().record(f"Accepted {{}}{how}", lambda do, items: do.accept(items))

    @action("Correct", "c", footer=True, unless=_obstacle("correct"))
    def action_correct(self) -> None:
        """Choose the right type, likeliest first. Tab adds a reason."""
        targets = self.targets()

        def correct(name: str, reason: str = "") -> None:
            said = f"Corrected {{}} to {name}"
            targets.record(said, lambda do, items: do.correct(items, name, reason=reason))

        def explain(name: str) -> None:
            self.screen.ask(f"Why is {targets.name} {name}?", partial(correct, name))

        types = choices.types(self.desk)
        picker = Picker(f"Type of {targets.title}", types, correct, tab=("with a reason", explain))
        self.screen.pick_ranked(picker, partial(choices.likeliest_types, self.desk, targets.ids))

    @action("Assign", "o", footer=2, unless=_obstacle("assign"))
    def action_assign(self) -> None:
        """Route to another owner, or to a person: @name."""
        targets = self.targets()
        title, hint = f"Assign {targets.title}", "a role, a team, or @user"
        owners, assign = choices.owners(self.desk), partial(self._assign, targets)
        self.screen.open_dialog(Picker(title, owners, assign, other=choices.new_owner, hint=hint))

    @action("Take", "m", unless=_obstacle("assign"))
    def action_take(self) -> None:
        """Assign to yourself."""
        self._assign(self.targets(), f"@{self.desk.actor}")

    def _assign(self, targets: Targets, to: str) -> None:
        owner, assignee = (None, to[1:]) if to.startswith("@") else (to, None)
        said = "Unassigned {}" if to == "@" else f"Assigned {{}} to {to}"
        targets.record(said, lambda do, items: do.assign(items, owner, assignee))

    @action("Priority", "P", unless=_obstacle("prioritize"))
    def action_prioritize(self) -> None:
        """Say how soon: urgent, high, normal or low."""
        targets = self.targets()

        def prioritize(level: str) -> None:
            targets.record(f"Made {{}} {level}", lambda do, items: do.prioritize(items, level))

        levels = [Choice(str(level), level) for level in PRIORITIES]
        self.screen.pick(f"Priority of {targets.title}", levels, prioritize)

    @action("Split", "|", unless=Group.no_item)
    def action_split(self) -> None:
        """Make a message and the later ones an item of their own."""
        item_id = self.item.id
        said = [*enumerate(self.desk.items.detail(item_id).messages, 1)][::-1]
        offered = [Choice(n, f"{n}. {one_line(m.body[:200])}", note=m.heading) for n, m in said]

        def split(number: int) -> None:
            work = partial(self.desk.splitter.split, item_id, number)
            self.screen.write(work, lambda both: f"Split #{both[1].id} from #{item_id}.")

        self.screen.pick(f"Split #{item_id} from", offered, split, f"#{item_id} has no messages")

    @action("Snooze", "s", footer=True, unless=_obstacle("snooze"))
    def action_snooze(self) -> None:
        """Hide until a time, or until there is news."""
        targets = self.targets()

        def snooze(until: str) -> None:
            said = f"Snoozed {{}} until {choices.waking(times.until(until))}"
            targets.record(said, lambda do, items: do.snooze(items, until))

        title, hint = f"Snooze {targets.title}", "choose, or type 90m, 2w, fri, 2030-01-31"
        usual = list(filter(None, map(choices.snooze, choices.SNOOZES)))
        self.screen.open_dialog(Picker(title, usual, snooze, other=choices.snooze, hint=hint))

    @action("Reject", "r", footer=True, unless=_obstacle("reject"))
    def action_reject(self) -> None:
        """Close as not to be done."""
        self._reject(self.targets(), "")

    @action("Reject because", "X", unless=_obstacle("reject"))
    def action_reject_because(self) -> None:
        """Reject, and give the reason."""
        targets = self.targets()
        self.screen.ask(f"Why reject {targets.title}", partial(self._reject, targets))

    def _reject(self, targets: Targets, reason: str) -> None:
        targets.record("Rejected {}", lambda do, items: do.reject(items, reason))

    @action("Done", "d", footer=2, unless=_obstacle("done"))
    def action_done(self) -> None:
        """Complete, with a note as the evidence."""
        self.targets().complete()

    @action("Duplicate", "D", unless=_obstacle("duplicate"))
    def action_duplicate(self) -> None:
        """Merge into the likely duplicate. With none marked, choose one."""
        if not self.screen.selection and self.item.likely_duplicate:
            self.targets().merge(self.item.likely_duplicate)
        else:
            self.action_merge()

    @action("Merge into", "M", unless=_obstacle("duplicate"))
    def action_merge(self) -> None:
        """Choose the item that this one duplicates."""
        targets = self.targets()
        title = f"Choose the original of {targets.title}"
        choices.pick_related(
            self.screen, title, targets.ids, lambda found: targets.merge(found[0]), merged=False
        )

    @action("Note", "n", unless=_obstacle("note"))
    def action_note(self) -> None:
        """Add a note. In the prompt, ctrl+o opens $EDITOR."""
        targets = self.targets()

        def note(words: str) -> None:
            targets.record("Noted on {}", lambda do, items: do.note(items, words))

        self.screen.ask(f"Note on {targets.title}", note, required=True)

    @action("Approve", "A", unless=_obstacle("approve"))
    def action_approve(self) -> None:
        """Let work start on the item as it now reads."""
        self.targets().approve()

    @action("Reopen", "R", unless=_obstacle("reopen"))
    def action_reopen(self) -> None:
        """Bring back a closed, merged, snoozed or muted item."""
        self.targets().record("Reopened {}", lambda do, items: do.reopen(items))

    @action("Undo", "u", footer=True, unless=bulk_running)
    def action_undo(self) -> None:
        """Take back your latest decision, even from an earlier visit."""
        recorder.undo(self.screen, lambda item_id: self.screen.look_at(self.screen.scope, item_id))
