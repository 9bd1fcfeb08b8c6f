"""Search as you type, over items, knowledge and observations."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.memory import hits
from triagedesk.core.memory.hits import Hit
from triagedesk.storage.keys import KINDS, Kind
from triagedesk.tui.frame.labels import name_of
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.field import Field
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Block, Part, cell, fields, fit, text
from triagedesk.tui.screens.search_reading import marked

RESULTS = 30
SHORTEST_SNIPPET = 20
PREVIEWED = 20_000
_SCOPES: dict[str, Sequence[Kind]] = {
    "everything": KINDS,
    "items": ["item"],
    "knowledge": ["knowledge"],
    "observations": ["observation"],
}
_ADVICE = (
    "Type words, an id or an identifier, or paste a whole report. Typos are fine.\n"
    "It searches all items, even closed ones, knowledge/ and observations."
)


def _row(hit: Hit, width: int) -> Content:
    name = name_of(hit.kind, hit.id)
    start = text(
        (f"{hit.score:.2f} ", "$muted"),
        (f"{name:<6} ", "$secondary"),
        ("" if hit.status == "inbox" or not hit.status else f"{hit.status} · ", "$muted"),
    )
    title = cell(hit.title, width - start.cell_length).rstrip()
    room = width - start.cell_length - title.cell_length
    line = text(title, (f"  {hit.snippet}" if room >= SHORTEST_SNIPPET else "", "$muted"))
    return fit(start + marked(line, hit.matched), width)


class SearchScreen(DeskScreen):
    SCOPE = "search"
    caption = "Search"

    def __init__(self) -> None:
        super().__init__()
        self.subject = "everything"
        self._field = Field(self._search, "have we seen this before?")
        self._rows = Rows(_row, self._preview)
        self._answered: tuple[str, str] | None = None
        self._how = ""
        self._rows.empty = (_ADVICE, "$muted")
        self.body = [self._field, *(each.add_class("top-rule") for each in (self._rows, self.pane))]

    def load(self) -> None:
        self.typing = self._field
        self._search()

    def summary(self) -> Part:
        count = len(self._rows.rows)
        found = f"best {count}" if count == RESULTS else counted(count, "result") if count else ""
        return " · ".join(filter(None, [found, self._how])), "$muted"

    def _nothing(self) -> str | None:
        return None if self._rows.current else "nothing was found"

    def awaits(self, key: str) -> bool:
        """Typed ahead, it opens what the finished query finds."""
        return key in self.keymap.by_id["search.open"].keys

    @action("Open", "enter", footer=True, unless=_nothing)
    def action_open(self) -> None:
        """Open the item, or read the whole document or observation."""
        hit = self._rows.chosen
        self.app.show(hit.id, hit.kind, hit.matched)

    @action("Kind", "tab", footer=True)
    def action_kind(self) -> None:
        """Search only items, only knowledge, only observations, or everything again."""
        names = list(_SCOPES)
        self.subject = names[(names.index(self.subject) + 1) % len(names)]
        self._search()

    @action("Preview down", "shift+down")
    def action_preview_down(self) -> None:
        """Scroll the preview down."""
        self.pane.move(self.pane.page // 2)

    @action("Preview up", "shift+up")
    def action_preview_up(self) -> None:
        """Scroll the preview up."""
        self.pane.move(-self.pane.page // 2)

    def _search(self) -> None:
        asked = self._field.value, self.subject

        def find() -> list[Hit]:
            self._how = "by words alone" if self.desk.embedder.model is None else ""
            return self.desk.memory.search(asked[0], RESULTS, _SCOPES[asked[1]])

        def show(found: list[Hit]) -> None:
            cursor = None if asked == self._answered else 0
            self._answered = asked
            advice = f"Nothing in {asked[1]} matches.".replace(" in everything", "")
            self._rows.empty = (advice if asked[0].strip() else _ADVICE, "$muted")
            self._rows.show(found, cursor)
            self._preview()

        self.background(find, show, lane="choices")

    def _preview(self) -> None:
        hit = self._rows.current
        self.background(partial(self._blocks, hit), lambda b: self.pane.show(*b), lane="preview")

    def _blocks(self, hit: Hit | None) -> list[Block]:
        if hit is None or (whole := self.desk.memory.text(hit.kind, hit.id)) is None:
            return []
        prose = hits.prose(whole)[:PREVIEWED]
        origin = [hit.ref, hit.path, hit.type, hit.status, (hit.created_at or "")[:10]]
        origin.append(f"from #{hit.item_id}" if hit.item_id else None)
        facts: list[tuple[Part, Part]] = [
            ("Why", hit.why),
            ("What", " · ".join(filter(None, origin))),
            ("Where", marked(text(hit.snippet), hit.matched) if hit.snippet[:1] == "…" else ""),
        ]
        title = marked(text((hit.title, "bold")), hit.matched)
        return [title, fields(facts), "", marked(text(prose), hit.matched)]
