"""A live list of items beside the current one's detail, which never moves while keys are typed."""

import time
from collections.abc import Sequence
from functools import partial

from textual.containers import Container
from textual.content import Content

from triagedesk.core.items.groups import Fold
from triagedesk.core.workspace.presence import Colleague
from triagedesk.storage.item import Item
from triagedesk.tui.frame import recorder, row
from triagedesk.tui.frame.columns import ListColumns
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.widgets.bar import Clicked
from triagedesk.tui.kit.widgets.document import DocumentView
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Part
from triagedesk.tui.triage.listing import Listing
from triagedesk.tui.triage.preview import Preview

QUIET_S = 0.15
"""Outside changes wait for this long a pause in typing, so keys land on the rows as they were."""
CLOCK_S = 60
PRESENCE_S = 1
SIDE_BY_SIDE_FROM = 130


class ListScreen(DeskScreen):
    SCOPE = "main"
    has_work = connected = False
    """Whether a role is bound, and whether there is a connection: hints follow these."""
    listing: Listing

    def __init__(self, scope: str, only: list[int] | None = None) -> None:
        """It lists what the query `scope` matches, among the items `only` if they are given."""
        super().__init__()
        self.scope, self._only = scope, only
        self.rows: Rows[Item | None] = Rows(self._draw, self._moved)
        self.preview = Preview(self)
        self.selection: dict[int, Item | None] = {}
        """By id. An item that was picked by hand is kept as it was shown."""
        self.colleagues: list[Colleague] = []
        self.body = [Container(self.rows, self.preview, self.preview.side, id="panes")]
        self._drawn: dict[int, tuple[object, Content]] = {}
        self._columns = ListColumns()
        self._opened: set[int] = set()

    def advice(self) -> Part:
        """What to say when the list is empty."""
        return ""

    @property
    def current(self) -> Item | None:
        return self.rows.current

    @property
    def fold(self) -> Fold | None:
        """The group that the current row stands for, unless it is one item."""
        return self.listing.fold(self.current.id) if self.current else None

    def toggle_group(self) -> None:
        if (item := self.current) and item.storm:
            self._opened ^= {item.storm}
            self.look_at(self.scope, item.id)

    @property
    def reading(self) -> bool:
        """Whether the item has the whole screen."""
        return self.has_class("reading")

    def read(self, reading: bool) -> None:
        self.set_class(reading, "reading")
        self.active = self.preview if reading else self.rows
        self.preview.draw()

    @property
    def wide(self) -> bool:
        return self.has_class("wide")

    def on_document_view_followed(self, message: DocumentView.Followed) -> None:
        if not self.dialog:
            self.on_clicked(Clicked(partial(self.app.show, message.id, message.kind)))

    def hidden(self) -> set[int]:
        """Items with a pending decision are kept off the list, so that no key lands on one."""
        pending = [] if self._only else recorder.pending(self)
        return {item_id for each in pending for item_id in each.ids}

    def _listing(self) -> Listing:
        listing = Listing(self.desk, self.scope, self._only, self.hidden, set(self._opened))
        if hasattr(self, "listing") and self.listing.query == self.scope:
            listing.columns = self.listing.columns
        return listing

    def load(self) -> None:
        if not hasattr(self, "listing"):
            self._show(self._listing().read(), 0)
            self.set_interval(CLOCK_S, self._tick)
            self.set_interval(PRESENCE_S, self.notice_colleagues)
        else:
            self.touch()
            self.background(partial(self._reread, 0), self._resume, lane="list", hold=True)
        self.notice_colleagues()
        self.call_after_refresh(self.changed)

    def look_at(self, scope: str, item_id: int | None = None, *, hold: bool = True) -> None:
        """Shows a query's items, from the top or from one of them."""
        cursor = self.rows.cursor if scope == self.listing.query else 0
        if scope != self.scope:
            self.selection.clear()
        self.scope = scope

        def show(listing: Listing) -> None:
            if listing.query == self.scope:
                self.seen = {}
                self._show(listing, listing.index(item_id, cursor))

        self.touch()
        read = partial(self._listing().read, cursor, item_id)
        self.background(read, show, lane="list", hold=hold)

    def changed(self) -> None:
        self.background(self._reread, self._take, lane="reread", paced=True)

    def decided(self, asked: Sequence[int], made: Sequence[Item] | None) -> None:
        """Shows one's own decision at once, and moves on from the item."""
        listing, leaving = self.listing, self.hidden()
        listed = set(asked).intersection(listing.ids) - leaving
        done = [item.id for item in made or () if item.id in listed]
        listing.update(listed)
        listing.saving |= leaving
        staying = listing.matching(done)
        at = self.current.id if self.current else 0
        # An open item stays open while it is labelled, answered or prioritised.
        stays = at in staying and self.reading and listing.items[at].status == "inbox"
        self.seen = {key: item for key, item in self.seen.items() if key not in listed}
        for item_id in asked:
            self.selection.pop(item_id, None)
        cursor = listing.drop(leaving | set(done) - staying, self.rows.cursor)
        if not stays and (at in done or at in leaving):
            cursor = listing.next_undecided(cursor + (at in staying))
        self._show(listing, cursor)

    def _resume(self, reread: tuple[float, Listing]) -> None:
        """Back from another screen, or after a change of one's own: what has left is not kept."""
        if (listing := reread[1]).query == self.scope:
            cursor = self._held(listing)
            self.seen = {}
            self._show(listing, listing.drop({listing.lingering or 0}, cursor))

    def _held(self, listing: Listing) -> int:
        cursor = self.rows.cursor
        if listing.query == self.listing.query and (current := self.current):
            return listing.hold(current, self.listing, cursor, self.fold is not None)
        return 0

    def _reread(self, pause: float | None = None) -> tuple[float, Listing]:
        self.wait_for_pause(QUIET_S if pause is None else pause)
        started, reach = time.monotonic(), next(iter(self.seen), None)
        return started, self._listing().read(self.rows.cursor, reach)

    def _take(self, reread: tuple[float, Listing]) -> None:
        started, listing = reread
        if self.touched > started or listing.query != self.scope:
            self.changed()
            return
        self._show(listing, self._held(listing), steady=True)
        self.refreshed()

    def refreshed(self) -> None:
        """The list has been read again, and the keyboard is quiet."""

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
        # Only the item under the cursor counts as seen.
        self.seen = {item.id: self.seen.get(item.id, item)} if item else {}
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
        """Time alone changes the rows: ages grow, snoozes end and items fall due."""
        self._drawn.clear()
        if self.is_current:
            self.changed()

    def _draw(self, item: Item | None, width: int) -> Content:
        if item is None:
            return Content()
        listing = self.listing
        selected, watchers = item.id in self.selection, self.watchers(item.id)
        fold, branch = listing.fold(item.id), listing.branch(item.id)
        opens = listing.opens_group(item.id, self.rows.scroll_offset.y)
        if listing.columns != self._columns:
            self._columns = listing.columns
            self.call_later(self.rows.refresh)
        cells, apart = listing.cells[item.id], listing.apart.get(item.id, ())
        looks = (item, cells, width, self._columns, selected, watchers, fold, branch, apart, opens)
        known = self._drawn.get(item.id)
        if known is None or known[0] != looks:
            line = row.draw(
                item,
                width,
                self._columns,
                cells=cells,
                selected=selected,
                watchers=watchers,
                fold=fold,
                branch=branch,
                apart=apart,
                opens_group=opens,
            )
            known = self._drawn[item.id] = (looks, line)
        return known[1]

    def on_resize(self) -> None:
        self.set_class(self.app.size.width >= SIDE_BY_SIDE_FROM, "wide")
        self.preview.draw()
