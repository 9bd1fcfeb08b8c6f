"""The keys that speak to an item's tracker: reply, label, and sync."""

from functools import partial

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.decisions.decisions import sendable
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice, Picker, Prompt
from triagedesk.tui.kit.editing import Line
from triagedesk.tui.screens.outbox import sync_now
from triagedesk.tui.triage.group import Group


class Answering(Group):
    caption = "Answer"

    @action("Reply", "C", footer=2, hinted=lambda self: self.screen.connected, unless=Group.no_item)
    def action_reply(self) -> None:
        """Answer the reporter. Tab offers saved replies and the open questions."""
        self._write(wait=False)

    @action("Reply and wait", "Q", unless=Group.no_item)
    def action_reply_and_wait(self) -> None:
        """Ask the reporter something, and snooze until they answer."""
        self._write(wait=True)

    def _write(self, wait: bool, draft: str = "") -> None:
        screen, targets, item = self.screen, self.targets(), self.item
        if len(targets.ids) > 1:
            self._send_saved(wait)
            return
        item = self.desk.items.get(targets.ids[0])
        if wait and item.closed:
            raise Refused(f"#{item.id} is closed, and cannot wait; reopen it first")
        to = self.desk.outbox.recipient(item)

        def send(words: str) -> None:
            words = sendable(words)  # here, where a refusal leaves the text in its prompt
            said = f"Replied to {to}; {screen.key_for('main.undo')} takes it back while it waits"
            targets.record(said, lambda do, items: do.reply(items, words, wait))

        def offer(typed: str) -> None:
            drafts = {"what you have typed": typed} if typed else {}
            drafts |= self.desk.replies.drafts(item)
            choices = [Choice(text, name, one_line(text[:200])) for name, text in drafts.items()]
            none = "there is nothing to ask, and no [replies] in triagedesk.toml"
            screen.pick(f"Start the reply to {to} from", choices, partial(self._write, wait), none)

        title = f"Reply to {to}" + " and wait" * wait
        line = Line(draft, "the reporter will see this")
        screen.open_dialog(Prompt(title, send, line, True, screen.app.edit, ("drafts", offer)))

    def _send_saved(self, wait: bool) -> None:
        targets, replies = self.targets(), self.desk.config.replies

        def send(name: str) -> None:
            saved = self.desk.replies.saved(name)
            targets.record("Replied on {}", lambda do, items: do.reply(items, saved, wait))

        choices = [Choice(name, name, one_line(text[:200])) for name, text in replies.items()]
        none = "several items take a saved reply; add some under [replies] in triagedesk.toml"
        self.screen.pick(f"Reply to {counted(len(targets.ids), 'reporter')}", choices, send, none)

    @action("Label", "#", unless=Group.no_item)
    def action_label(self) -> None:
        """Add a label, or take off one that it has."""
        targets = self.targets()
        chosen = self.desk.items.get_many(targets.ids[:100])
        held = [name for name in chosen[0].labels if all(name in each.labels for each in chosen)]

        def toggle(name: str) -> None:
            if name in held:
                targets.record(
                    f"Took {name} off {{}}", lambda do, items: do.label(items, (), [name])
                )
            else:
                targets.record(f"Labelled {{}} {name}", lambda do, items: do.label(items, [name]))

        others = [name for name in self.desk.items.labels(chosen[0].id) if name not in held]
        choices = [Choice(name, name, note="take off") for name in held]
        choices += [Choice(name, name) for name in others]
        picker = Picker(f"Label {targets.title}", choices, toggle, other=_new_label)
        self.screen.open_dialog(picker)

    @action("Sync", "ctrl+r")
    def action_sync(self) -> None:
        """Fetch what has changed at each connection, and send what is due."""
        sync_now(self.screen, now=False)


def _new_label(typed: str) -> Choice[str]:
    return Choice(typed, typed, note="new")
