"""Looking at the current item, and taking parts of it elsewhere."""

from collections.abc import Sequence
from functools import partial
from os.path import expanduser
from pathlib import Path

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import counted, one_line
from triagedesk.storage.secrets import Secret
from triagedesk.storage.texts import AttachmentInfo
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.writes import Write
from triagedesk.tui.triage import choices
from triagedesk.tui.triage.group import Group


class Reading(Group):
    caption = "Read"

    @action("Open", "enter", footer=True, hinted=Group.listed, unless=Group.no_item)
    def action_open(self) -> None:
        """Give the item the whole screen, which marks it as read. A group opens in place."""
        if self.screen.fold:
            self.screen.toggle_group()
        else:
            self.screen.read(True)
            self.screen.preview.change()

    def _other_pane(self, step: int) -> None:
        screen = self.screen
        if screen.reading:
            screen.rows.move(step)
        else:
            screen.preview.move(step * max(1, screen.preview.page // 2))

    @action("Detail down", "J", unless=Group.no_item)
    def action_other_down(self) -> None:
        """Scroll the detail down. In an open item, go to the next."""
        self._other_pane(1)

    @action("Detail up", "K", unless=Group.no_item)
    def action_other_up(self) -> None:
        """Scroll the detail up. In an open item, go to the one before."""
        self._other_pane(-1)

    @action("Mark read", "U", unless=Group.no_item)
    def action_mark_read(self) -> None:
        """Mark this item as read, or those selected."""
        selected = self.screen.selection.items()
        seen = [shown or self.desk.items.get(item_id) for item_id, shown in selected]
        members = self.screen.listing.members(self.item.id)
        seen = seen or [self.item, *self.desk.items.get_many(members[1:])]
        ids = [item.id for item in seen]

        def then(_: None) -> None:
            if self.screen.is_current:
                self.screen.decided(ids, seen)
                self.screen.say(f"Marked {counted(len(ids), 'item')} as read.")

        mark = partial(self.desk.items.mark_read, seen)
        self.screen.start_write(Write("Mark read", mark, then))

    @action("Toggle detail", "p")
    def action_toggle_detail(self) -> None:
        """Hide or show the detail pane."""
        self.screen.toggle_class("list-only")

    @action("Related", "l", unless=Group.no_item)
    def action_related(self) -> None:
        """Open a related item, document or observation, or any item by its number."""
        title, ids, show = f"Related to #{self.item.id}", [self.item.id], self.screen.app.show
        choices.pick_related(self.screen, title, ids, lambda found: show(*found), texts=True)

    @action("Copy line", "y", unless=Group.no_item)
    def action_copy(self) -> None:
        """Copy the ref, title and link of this item, or of those selected."""
        items = self.desk.items.get_many(self.screen.selection) or [self.item]
        named = ((item.ref or f"#{item.id}", item.title, item.url or "") for item in items)
        self.screen.app.copy("\n".join(one_line(" ".join(parts)) for parts in named))

    @action("Copy text", "Y", unless=Group.no_item)
    def action_copy_text(self) -> None:
        """Copy the item's title, text and messages."""
        detail = self.desk.items.detail(self.item.id)
        said = (f"--- {each.heading} ---\n{each.body}" for each in detail.messages)
        self.screen.app.copy("\n\n".join([self.item.title, detail.body, *said]))

    @action("Reveal secrets", unless=Group.no_item)
    def action_reveal(self) -> None:
        """Show the credentials that were redacted from this item."""
        item_id = self.item.id

        def told(found: Sequence[Secret]) -> str:
            if found:
                choices = [Choice(each.value or "", str(each)) for each in found]
                self.screen.pick("Enter copies one", choices, self.screen.app.copy)
            return "" if found else f"No credential was found in #{item_id}."

        self.screen.write(lambda: self.desk.items.reveal(item_id), told)

    @action("Save attachment", "w", unless=Group.no_item)
    def action_save_attachment(self) -> None:
        """Write attachments into a folder, never over another file."""
        attached = self.desk.items.detail(self.item.id).attachments
        if not attached:
            raise Refused(f"#{self.item.id} has no attachments")
        if len(attached) == 1:
            self._ask_where(attached)
        else:
            every = Choice(attached, "all of them")
            each = [Choice([one], one.name, one.media_type) for one in attached]
            self.screen.pick("Save which?", [every, *each], self._ask_where)

    def _ask_where(self, chosen: list[AttachmentInfo]) -> None:
        def save(folder: str) -> None:
            target = Path(expanduser(folder)).absolute()  # noqa: PTH111 (raises on an unknown user)
            paths = [self.desk.items.save_attachment(each, target) for each in chosen]
            more = f" and {counted(len(paths) - 1, 'other')}" if paths[1:] else ""
            self.screen.say(f"Saved {paths[0]}{more}.")

        what = chosen[0].name if len(chosen) == 1 else counted(len(chosen), "attachment")
        self.screen.ask(f"Folder to save {what} in", save, "the current folder")
