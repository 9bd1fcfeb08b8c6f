"""The main screen's actions come in groups, each a small class over the same screen."""

from triagedesk.storage.item import Item
from triagedesk.tui.frame.recorder import Targets
from triagedesk.tui.kit.actions import Actions
from triagedesk.tui.triage.screen import ListScreen


class Group(Actions):
    SCOPE = "main"

    def __init__(self, screen: ListScreen) -> None:
        self.screen, self.desk = screen, screen.desk

    @property
    def item(self) -> Item:
        """The item under the cursor, for actions that are disabled without one."""
        item = self.screen.current
        assert item
        return item

    def targets(self) -> Targets:
        selected = [shown or item_id for item_id, shown in self.screen.selection.items()]
        if not selected and (fold := self.screen.fold):
            return Targets(self.screen, [self.item, *fold.ids[1:]], group=fold.title)
        return Targets(self.screen, selected or [self.item])

    def no_item(self) -> str | None:
        return None if self.screen.current else "there is no item here"

    def listed(self) -> bool:
        return not self.screen.reading

    def opened(self) -> bool:
        return self.screen.reading

    def has_work(self) -> bool:
        return self.screen.has_work
