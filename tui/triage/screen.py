"""A live list of items beside the current one's detail, which never shifts under a key."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from triagedesk.core.workspace.presence import Colleague
from triagedesk.storage.items import Item
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.triage import row
from triagedesk.tui.triage.listing import Listing, Scope
from triagedesk.tui.triage.preview import Preview

QUIET_S = 0.15
"""Outside changes wait for this long a pause in typing, so keys land on the rows as they were."""
CLOCK_S = 60
PRESENCE_S = 1
SIDE_BY_SIDE_FROM = 130


class ListScreen(DeskScreen):
    SCOPE = "main"
    listing: Listing

    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope
        self.rows: Rows[Item | None] = Rows(self._draw, moved=self._moved, id="items")
        self.preview = Preview(self)
        self.selection: dict[int, Item | None] = {}
        """By id. An item that was picked by hand is kept as it was shown."""
        self.colleagues: list[Colleague] = []
        self._seen: Item | None = None
        self._drawn: dict[int, tuple[object, Content]] = {}
        self._widths = row.Widths()

    def body(self) -> ComposeResult:
        yield Container(self.rows, self.preview, id="panes")

    def advice(self) -> Part:
        """What to say when the list is empty."""
        return ""

    @property
    def current(self) -> Item | None:
        return self.rows.current

    @property
    def reading(self) -> bool:
        """Whether the item has the whole screen."""
        return self.has_class("reading")

    def read(self, reading: bool) -> None:
        self.set_class(reading, "reading")
        self.active = self.preview if reading else self.rows

    def as_seen(self, item: Item) -> Item:
        """The item as shown, but unaware of what others did since the cursor came to it.

        The core then refuses the first key that would overwrite their decision, and says whose.
        """
        if self._seen and self._seen.id == item.id:
            return replace(item, last_decision=self._seen.last_decision)
        return item

    def load(self) -> None:
        if not hasattr(self, "listing"):
            self._show_new(Listing.read(self.desk, self.scope), 0)
            self.set_interval(CLOCK_S, self._tick)
            self.set_interval(PRESENCE_S, self.notice_colleagues)
        else:
            self.look_at(self.scope, self._seen.id if self._seen else None)
        self.notice_colleagues()
        self.call_after_refresh(self.changed)

    def look_at(self, scope: Scope, item_id: int | None = None, *, hold: bool = True) -> None:
        """Shows another list, from its top or from an item."""
        cursor = self.rows.cursor if scope is self.scope else 0
        if scope.query != self.scope.query:
            self.selection.clear()
        self.scope = scope

        def show(listing: Listing) -> None:
            if listing.scope is self.scope:
                self._seen = None
                self._show_new(listing, listing.index(item_id, cursor))

        self.touch()
        self.background(
            partial(Listing.read, self.desk, scope, cursor, item_id), show, lane="list", hold=hold
        )

    def changed(self) -> None:
        self.background(self._reread, self._take, lane="reread", paced=True)

    def decided(self, items: Iterable[Item], asked: Collection[int]) -> None:
        """Shows one's own decision at once, and moves on from the item."""
        items = list(items)
        made = [item.id for item in items]
        self.listing.update([*self.desk.items.get_many(set(asked).difference(made)), *items])
        leaving = set(made) - self.listing.matching(made)
        stays = self.current is not None and self.current.id in set(made) - leaving
        self._seen = None
        self._show(self.listing, self.listing.drop(leaving, self.rows.cursor) + stays)
        self.changed()

    def hide(self, ids: frozenset[int]) -> None:
        """Keeps items off the list while a bulk action has them, so that no key lands on one."""
        self.listing.scope = self.scope = replace(self.scope, hidden=ids)
        self._show(self.listing, self.listing.drop(ids, self.rows.cursor))
        self.changed()

    def _reread(self) -> tuple[float, Listing]:
        self.wait_for_pause(QUIET_S)
        started, seen = time.monotonic(), self._seen
        reach = seen.id if seen else None
        return started, Listing.read(self.desk, self.scope, self.rows.cursor, reach)

    def _take(self, reread: tuple[float, Listing]) -> None:
        started, listing = reread
        if self.touched > started or listing.scope is not self.scope:
            self.changed()
            return
        cursor = self.rows.cursor
        if self._seen and self._seen.id not in self.scope.hidden:
            cursor = listing.hold(self._seen, cursor)
        self._show_new(listing, cursor, steady=True)
        self.refreshed()

    def refreshed(self) -> None:
        """The list has been read again, and the keyboard is quiet."""

    def _show_new(self, listing: Listing, cursor: int, *, steady: bool = False) -> None:
        listing.paged = self._make_room
        self._widths = self._widths.holding(listing.items.values())
        self._show(listing, cursor, steady=steady)

    def _make_room(self, items: Collection[Item]) -> None:
        widths = self._widths.holding(items)
        if widths != self._widths:
            self._widths = widths
            self.call_later(self.rows.refresh)

    def _show(self, listing: Listing, cursor: int, *, steady: bool = False) -> None:
        self.listing = listing
        self.rows.empty = "" if listing.total else self.advice()
        self.rows.show(listing, cursor, steady=steady)
        self.set_class(not listing.total, "empty")
        if not listing.total:
            self.read(False)
        self._arrive()

    def _moved(self) -> None:
        self.touch()
        if (gone := self.listing.lingering) is not None:
            self._show(self.listing, self.listing.drop({gone}, self.rows.cursor))
        else:
            self._arrive()
        self.redraw()

    def _arrive(self) -> None:
        item = self.current
        if item is None or self._seen is None or self._seen.id != item.id:
            self._seen = item
        self.preview.follow(item)
        self.desk.presence.at(item.id if item else None)

    def notice_colleagues(self) -> None:
        others = self.desk.presence.others() if self.is_current else self.colleagues
        if others != self.colleagues:
            self.colleagues = others
            self.rows.show(self.listing, steady=True)
            self.preview.draw()
            self.redraw()

    def watchers(self, item_id: int) -> list[str]:
        return sorted({each.actor for each in self.colleagues if each.item_id == item_id})

    def _tick(self) -> None:
        """Ages grow, snoozes end and items fall due with nothing being written."""
        self._drawn.clear()
        if self.is_current:
            self.changed()

    def _draw(self, item: Item | None, width: int) -> Content:
        if item is None:
            return Content()
        selected, watchers = item.id in self.selection, self.watchers(item.id)
        looks = (item, width, self._widths, selected, watchers)
        known = self._drawn.get(item.id)
        if known is None or known[0] != looks:
            line = row.draw(item, width, self._widths, selected=selected, watchers=watchers)
            known = self._drawn[item.id] = (looks, line)
        return known[1]

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= SIDE_BY_SIDE_FROM, "wide")
