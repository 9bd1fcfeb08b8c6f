"""Keeps the detail pane on the current item without ever delaying the cursor."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

from textual import events

from triagedesk.core.items.detail import describe
from triagedesk.storage.items import Item
from triagedesk.tui.kit.widgets.bar import Clicked
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.text import LINK
from triagedesk.tui.triage.page import Context, Facts, Page

if TYPE_CHECKING:
    from triagedesk.storage.keys import Kind
    from triagedesk.tui.triage.screen import ListScreen

# Longer than the gap between repeats of a held key, so that rows flown over are never read.
FACTS_AFTER_S = 0.045
CONTEXT_AFTER_S = 0.12
CONTEXT_LASTS_S = 3
RELATED = 5
LESSONS = 3
WORTH_SHOWING = 0.2


class Preview(Pane):
    def __init__(self, screen: ListScreen) -> None:
        super().__init__()
        self._owner = screen
        self._wanted: int | None = None
        self._facts: Facts | None = None
        self._found, self._found_at = Context(), 0.0
        self._drawn_for: object = None

    def follow(self, item: Item | None) -> None:
        self._wanted = item.id if item else None
        if item:
            self._owner.background(partial(self._read, item.id), self._take, lane="facts")
        else:
            self._take(None)

    def _still_wanted(self, item_id: int, after: float) -> bool:
        self._owner.wait_for_pause(after)
        return item_id == self._wanted

    def _read(self, item_id: int) -> Facts | None:
        if not self._still_wanted(item_id, FACTS_AFTER_S):
            return None
        desk = self._owner.desk
        detail = desk.items.detail(item_id)
        likely = desk.items.get_many(filter(None, [detail.item.likely_duplicate]))
        return Facts(detail, desk.briefs.readiness(detail.item), next(iter(likely), None))

    def _search(self, item_id: int) -> tuple[int, Context] | None:
        if not self._still_wanted(item_id, CONTEXT_AFTER_S):
            return None
        desk = self._owner.desk
        return item_id, Context(
            [hit for hit in desk.memory.related(item_id, RELATED) if hit.score >= WORTH_SHOWING],
            desk.entities.of_item(item_id),
            desk.observations.for_item(item_id, LESSONS),
        )

    def _take(self, facts: Facts | None) -> None:
        item_id = facts.detail.item.id if facts else None
        if item_id != self._wanted:
            return
        same = self._facts is not None and self._facts.detail.item.id == item_id
        fresh = facts == self._facts and time.monotonic() < self._found_at + CONTEXT_LASTS_S
        self._facts = facts
        if not same:
            self._found, self._found_at = Context(), 0.0
        self.draw(keep_place=same)
        if item_id and not fresh:
            self._owner.background(
                partial(self._search, item_id), self._take_context, lane="context", paced=same
            )

    def _take_context(self, found: tuple[int, Context] | None) -> None:
        if found and self._facts and found[0] == self._facts.detail.item.id:
            self._found, self._found_at = found[1], time.monotonic()
            self.draw()

    def _notices(self, facts: Facts) -> list[str]:
        item, owner = facts.detail.item, self._owner
        notices = [f"{name} is looking at this too" for name in owner.watchers(item.id)]
        if owner.as_seen(item).last_decision != item.last_decision:
            theirs = [
                e for e in facts.detail.history if "via" in e.data and e.actor != owner.desk.actor
            ]
            notices += [
                f"{event.actor} has just decided: {describe(event)}" for event in theirs[-1:]
            ]
        return notices

    def draw(self, *, keep_place: bool = True) -> None:
        page = self._facts and Page(
            self._facts, self._found, self._notices(self._facts), self._owner.key_for
        )
        wanted = (page, self._owner.reading, self.size)
        if wanted == self._drawn_for:
            return
        self._drawn_for = wanted
        if not page:
            self.show()
        elif self._owner.reading:
            self.show(*page.whole(self.line_width), keep_place=keep_place)
        else:
            self.show(*page.preview(self.size.height), keep_place=keep_place)

    def on_click(self, event: events.Click) -> None:
        named = event.style.meta.get(LINK)
        if named and event.chain == 1 and not self._owner.dialog:
            self.post_message(Clicked(partial(self._open, *named)))

    def _open(self, kind: Kind, id: int) -> None:
        from triagedesk.tui.screens.search_reading import ReadingScreen

        if kind == "item":
            self._owner.app.show_item(id)
        else:
            self._owner.app.open(ReadingScreen(kind, id))

    def on_resize(self) -> None:
        self.draw()
