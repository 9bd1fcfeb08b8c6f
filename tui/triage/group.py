"""The main screen's actions come in groups, each a small class over the same screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.tui.triage.screen import ListScreen


class Group:
    SCOPE = "main"
    caption: str
    """Its heading in help."""

    def __init__(self, screen: ListScreen) -> None:
        self.screen = screen
        self.desk = screen.desk

    @property
    def item(self) -> Item:
        """The item under the cursor, for actions that are disabled without one."""
        item = self.screen.current
        assert item
        return item

    def no_item(self) -> str | None:
        return None if self.screen.current else "there is no item here"
