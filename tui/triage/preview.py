"""Keeps the detail pane on the current item without ever delaying the cursor."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

from textual import events

from triagedesk.storage.items import Item
from triagedesk.tui.kit.widgets.bar import Clicked
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.text import LINK
from triagedesk.tui.kit.writes import Write

if TYPE_CHECKING:
    from triagedesk.core.operations.page import ItemPage
    from triagedesk.tui.triage.screen import ListScreen

# Longer than the gap between repeats of a held key, so that rows scrolled past are never read.
READ_AFTER_S = 0.045
SEARCH_AFTER_S = 0.12
SEARCH_LASTS_S = 3


def _quick_sections(page: ItemPage | None) -> object:
    """A section is computed when it is first read, so these two are first called in a thread."""
    return page and (
        page.detail,
        page.readiness,
        page.likely_duplicate,
        page.duplicate_chance,
        page.mutes,
    )


def _slow_sections(page: ItemPage | None) -> object:
    return page and (page.together, page.related, page.entities, page.observations)


class Preview(Pane):
    def __init__(self, screen: ListScreen) -> None:
        super().__init__()
        self._owner = screen
        self._wanted: int | None = None
        self._page: ItemPage | None = None
        self._searched: ItemPage | None = None
        self._searched_at = 0.0
        self._drawn_for: object = None
        self._had_news = False
        """The item was unread at some time since the cursor came to it."""

    def follow(self, item: Item | None) -> None:
        self._wanted = item.id if item else None
        if item:
            self._owner.background(partial(self._read, item.id), self._take, lane="page")
        else:
            self._page = self._searched = None
            self.draw()

    def _read(self, item_id: int) -> ItemPage | None:
        self._owner.wait_for_pause(READ_AFTER_S)
        if item_id != self._wanted:
            return None
        _quick_sections(page := self._owner.desk.pages.of(item_id))
        return page

    def _search(self, page: ItemPage) -> ItemPage | None:
        self._owner.wait_for_pause(SEARCH_AFTER_S)
        return page if page.item.id == self._wanted and _slow_sections(page) else None

    def _take(self, page: ItemPage | None) -> None:
        if page is None or page.item.id != self._wanted:
            return
        before, self._page = self._page, page
        if not (same := before is not None and before.item.id == page.item.id):
            self._searched = None
        self._had_news = page.item.unread or (same and self._had_news)
        self.draw(keep_place=same)
        recent = self._searched and time.monotonic() < self._searched_at + SEARCH_LASTS_S
        if not recent or _quick_sections(before) != _quick_sections(page):
            search = partial(self._search, page)
            self._owner.background(search, self._take_searched, lane="search", paced=same)

    def _take_searched(self, page: ItemPage | None) -> None:
        if page and self._page and page.item.id == self._page.item.id:
            self._searched, self._searched_at = page, time.monotonic()
            self.draw()

    def draw(self, *, keep_place: bool = True) -> None:
        page, owner, reading = self._page, self._owner, self._owner.reading
        watchers = owner.watchers(page.item.id) if page else []
        overtaken = page is not None and owner.as_seen(page.item) != page.item
        sections = _quick_sections(page), _slow_sections(self._searched)
        fold = owner.listing.fold(page.item.id) if page else None
        wanted = fold, sections, watchers, overtaken, reading, self.size
        if wanted == self._drawn_for:
            return
        self._drawn_for, blocks = wanted, []
        if page:
            from triagedesk.tui.triage.page import PageLayout, notices  # after the first paint

            told = notices(page, watchers, overtaken, owner.desk.actor)
            layout = PageLayout(page, self._searched, told, owner.key_for, self._had_news, fold)
            blocks = layout.whole(self.line_width) if reading else layout.preview(self.size.height)
            if reading and page.item.unread:
                mark = partial(owner.desk.items.mark_read, [page.item])
                owner.app.writes.start(Write("Mark read", mark, lambda _: None, hold=False))
        self.show(*blocks, keep_place=keep_place)

    def on_click(self, event: events.Click) -> None:
        named = event.style.meta.get(LINK)
        if named and event.chain == 1 and not self._owner.dialog:
            self.post_message(Clicked(partial(self._owner.app.show, *named)))

    def on_resize(self) -> None:
        self.draw()
