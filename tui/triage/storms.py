"""Opening a group in place, and muting."""

from functools import partial

from triagedesk.core.base.text import counted
from triagedesk.core.decisions.mutes import Muting
from triagedesk.core.items import parser
from triagedesk.tui.frame.recorder import ASK_ABOVE
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice, Picker
from triagedesk.tui.triage import choices
from triagedesk.tui.triage.group import Group

_SPANS = ("1h", "4h", "tomorrow", "monday", "1w")


def _typed(query: str) -> Choice[str]:
    return Choice(query, query, "as a query")


class Storms(Group):
    caption = "Storms"

    def _no_group(self) -> str | None:
        in_one = self.screen.current and self.item.storm in self.screen.listing.groups
        return None if in_one else "no other item of its group is in this list"

    @action("Open or close group", "z", unless=_no_group)
    def action_fold(self) -> None:
        """Show each item of this group in place, or show them as one row again."""
        self.screen.toggle_group()

    @action("Mute", "Z", footer=2, unless=Group.no_item)
    def action_mute(self) -> None:
        """Keep this item, its like, its sender or any query out of the inbox, now and later."""
        usual = self.desk.mutes.proposed(self.item, whole=self.screen.fold is not None)
        if 0 < len(selected := self.screen.selection) <= parser.MAX_VALUES:
            usual = {f"id:{','.join(map(str, selected))}": "those selected"} | usual
        offered = [Choice(query, what, query) for query, what in usual.items()]
        hint = "choose, or type a query"
        self.screen.open_dialog(
            Picker("Mute", offered, partial(self._until, self.item.id), other=_typed, hint=hint)
        )

    def _until(self, shown: int, query: str) -> None:
        def tell(made: Muting) -> str:
            hid, undo = counted(len(made.items), "item"), self.screen.key_for("main.undo")
            return f"Muted {made.mute.query} {made.span}, which hid {hid}. {undo} takes it back."

        def mute(until: str) -> None:
            many = len(self.screen.listing.members(shown)) > ASK_ABOVE
            self.screen.write(partial(self.desk.mutes.add, query, until), tell, long=many)

        worse = Choice("worse", "until it gets worse", "its source raises the severity")
        spans = [worse, *filter(None, map(choices.snooze, _SPANS))]
        hint = "choose, or type 90m, 2w, fri, 2030-01-31"
        self.screen.open_dialog(
            Picker(f"Mute {query}", spans, mute, other=choices.snooze, hint=hint)
        )
