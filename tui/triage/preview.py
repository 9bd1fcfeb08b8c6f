"""Keeps the detail pane on the current item without ever delaying the cursor."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from triagedesk.storage.item import Item
from triagedesk.tui.kit.widgets.document import Chapter, DocumentView, Spot, onward
from triagedesk.tui.kit.widgets.text import Block
from triagedesk.tui.kit.writes import Write

if TYPE_CHECKING:
    from triagedesk.core.operations.page import ItemPage
    from triagedesk.tui.triage.screen import ListScreen

# Longer than the gap between repeats of a held key, so that rows scrolled past are never read.
READ_AFTER_S = 0.045
SEARCH_AFTER_S = 0.45
"""What is related costs more than all the rest, so it waits until the cursor has come to rest."""
SEARCH_LASTS_S = 3


@dataclass(frozen=True)
class Showing:
    """How the operator has asked to see this item. The next one starts afresh."""

    unfolded: bool = False
    raw: bool = False
    details: bool = False


@dataclass(frozen=True)
class _Text:
    page: ItemPage
    how: tuple[Showing, bool]
    """Also whether the item has the whole screen."""
    unread: object
    chapters: list[Chapter]


def _quick_sections(page: ItemPage | None) -> object:
    """A section is computed when it is first read, so these two are first called in a thread."""
    likely = page and (page.likely_duplicate, page.duplicate_chance)
    return page and (page.detail, likely, page.mutes, page.unsent, page.has_work)


def _slow_sections(page: ItemPage | None) -> object:
    return page and (page.together, page.related, page.entities, page.observations, page.readiness)


def _laid_out(page: ItemPage, how: tuple[Showing, bool], unread: object) -> _Text:
    from triagedesk.tui.report.text import Form  # after the first paint
    from triagedesk.tui.triage.page import Transcript, key_of

    (showing, reading), said = how, page.conversation
    if unread is None and said.first_unread is not None:
        unread = key_of(said.entries[said.first_unread])
    form = Form.RAW if showing.raw else Form.WHOLE if showing.unfolded else Form.FOLDED
    chapters = Transcript(page, form, unread).chapters(whole=reading or showing.unfolded)
    return _Text(page, how, unread, chapters)


class Preview(DocumentView):
    def __init__(self, screen: ListScreen) -> None:
        super().__init__()
        self.side = DocumentView()
        """Beside an open item, where there is room."""
        self.side.add_class("side")
        self.showing = Showing()
        self._owner = screen
        self._wanted: int | None = None
        self._text: _Text | None = None
        self._searched: ItemPage | None = None
        self._searched_at = 0.0
        self._asked_for: ItemPage | None = None
        self._drawn_for: object = None

    def follow(self, item: Item | None) -> None:
        if (wanted := item.id if item else None) != self._wanted:
            self._wanted, self.showing, self.sought = wanted, Showing(), ""
        if item:
            read = partial(self._read, item.id, self.text_width, self.size.height)
            self._owner.background(read, self._take, lane="page")
        else:
            self._text = self._searched = None
            self.draw()

    def change(self, **showing: bool) -> None:
        """Shows the item another way, at once, since the next key may act on what it shows."""
        self.showing = replace(self.showing, **showing)
        if self._wanted and not (self._text and self._text.page.item.id == self._wanted):
            self._take(_laid_out(self._owner.desk.pages.of(self._wanted), self._how(), None))
        self.draw()

    def _how(self) -> tuple[Showing, bool]:
        return self.showing, self._owner.reading

    def _read(self, item_id: int, width: int, height: int) -> _Text | None:
        """Also draws the first screenful, so that no key waits for a parser."""
        self._owner.wait_for_pause(READ_AFTER_S)
        if item_id != self._wanted:
            return None
        shown, page = self._text, self._owner.desk.pages.of(item_id)
        if _quick_sections(page) == _quick_sections(shown.page if shown else None):
            return shown
        same = shown and shown.page.item.id == item_id
        text = _laid_out(page, self._how(), shown.unread if shown and same else None)
        start = next((n for n, each in enumerate(text.chapters) if each.key == text.unread), 0)
        list(islice(onward(text.chapters, Spot(start), width), height + 1))
        return text

    def _take(self, text: _Text | None) -> None:
        if text is None or text.page.item.id != self._wanted:
            return
        before, self._text = self._text, text
        self._owner.has_work = text.page.has_work
        if not (same := before is not None and before.page.item.id == self._wanted):
            self._searched = None
        if self._searched and time.monotonic() > self._searched_at + SEARCH_LASTS_S:
            self._asked_for = None
            self._ask()
        self.draw(opening=not same)

    def _in_sight(self, blocks: Callable[[], list[Block]]) -> list[Block]:
        """Nothing is searched for until its place on the page is seen."""
        self._ask()
        return blocks()

    def _ask(self) -> None:
        if self._text and self._text.page is not self._asked_for:
            self._asked_for, again = self._text.page, self._searched is not None
            search = partial(self._search, self._text.page.item.id)
            self._owner.background(search, self._take_searched, lane="search", paced=again)

    def _search(self, item_id: int) -> ItemPage | None:
        self._owner.wait_for_pause(SEARCH_AFTER_S)
        page = self._owner.desk.pages.of(item_id) if item_id == self._wanted else None
        return page if _slow_sections(page) else None

    def _take_searched(self, page: ItemPage | None) -> None:
        if page and self._text and page.item.id == self._text.page.item.id:
            self._searched, self._searched_at = page, time.monotonic()
            self.draw()
        else:
            self._asked_for = None

    def draw(self, *, opening: bool = False) -> None:
        owner, text = self._owner, self._text
        if text is None:
            self._drawn_for = None
            self.show((), ())
            return
        page = text.page
        if page.item.id != self._wanted:
            return
        if text.how != self._how():
            opening |= text.how[0].details != self.showing.details
            text = self._text = _laid_out(page, self._how(), text.unread)
        watchers, fold = owner.watchers(page.item.id), owner.listing.fold(page.item.id)
        overtaken, beside = owner.as_seen(page.item) != page.item, owner.reading and owner.wide
        wanted = id(text), fold, _slow_sections(self._searched), watchers, overtaken, beside
        if self._drawn_for == (wanted, page) and not opening:
            return
        self._drawn_for = wanted, page
        from triagedesk.tui.triage import page as layout
        from triagedesk.tui.triage.about import About

        about, chapters = About(page, self._searched, owner.key_for), text.chapters
        around = layout.chapter("around", partial(self._in_sight, about.around))
        if page.item.kind == "alert" or fold:
            first = partial(self._in_sight, lambda: layout.of_alert(fold, about))
            chapters = [layout.chapter("first", first), *chapters]
        if self.showing.details:
            chapters = [layout.chapter("details", about.details)]
        elif not beside:
            chapters = [*chapters, around]
        told = layout.notices(page, watchers, overtaken, owner.desk.actor)
        start = (text.unread or chapters[0].key) if opening else None
        self.show(layout.head(page, fold, told, owner.key_for), chapters, start)
        self.side.show((), [around] if beside else ())
        if owner.reading and page.item.unread:
            mark = partial(owner.desk.items.mark_read, [page.item])
            owner.app.writes.start(Write("Mark read", mark, lambda _: None, hold=False))
