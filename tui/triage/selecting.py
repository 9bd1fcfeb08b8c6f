"""Choosing many items, to decide on them at once."""

from itertools import chain

from triagedesk.tui.kit.actions import action
from triagedesk.tui.triage.group import Group


class Selecting(Group):
    caption = "Select"
    _anchor: int | None = None

    @action("Select", "space", "x", footer=2, unless=Group.no_item)
    def action_select(self) -> None:
        """Select or unselect this item, and move down."""
        selection, item, rows = self.screen.selection, self.item, self.screen.rows
        members = self.screen.listing.members(item.id)
        if item.id in selection:
            for item_id in members:
                selection.pop(item_id, None)
        else:
            selection.update(dict.fromkeys(members))
            selection[item.id] = self.screen.as_seen(item)
        self._anchor = item.id
        rows.refresh_line(rows.cursor)
        rows.move(1)

    @action("Select to here", "V", unless=Group.no_item)
    def action_select_range(self) -> None:
        """Select everything from the item last selected to this one."""
        listing, rows = self.screen.listing, self.screen.rows
        start = listing.index(self._anchor, rows.cursor) if self.screen.selection else rows.cursor
        first, last = sorted((start, rows.cursor))
        for item_id in chain.from_iterable(map(listing.members, listing.ids[first : last + 1])):
            self.screen.selection.setdefault(item_id, listing.items.get(item_id))
        self._anchor = self.item.id
        rows.refresh()

    @action("Select all", "*", "ctrl+a", unless=Group.no_item)
    def action_select_all(self) -> None:
        """Select everything that matches the view and the filter."""
        listing = self.screen.listing

        def select(ids: list[int]) -> None:
            self.screen.selection = {item_id: listing.items.get(item_id) for item_id in ids}
            self.screen.rows.refresh()

        self.screen.background(listing.fetch, select, hold=True)
