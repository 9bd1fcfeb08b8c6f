"""Search as you type, over items, knowledge and observations."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.memory import hits
from triagedesk.core.memory.hits import Hit
from triagedesk.storage.keys import KINDS, Kind
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.field import Field
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import Block, Part, cell, fields, fit, text
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.screens.search_reading import ReadingScreen, marked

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
    start = text(
        (f"{hit.score:.2f} ", "$muted"),
        cell(hit.name, max(7, len(hit.name) + 1), "$secondary"),
        ("" if hit.status == "inbox" or not hit.status else f"{hit.status} · ", "$muted"),
    )
    title = cell(hit.title, width - start.cell_length).rstrip()
    room = width - start.cell_length - title.cell_length
    line = text(title, (f"  {hit.snippet}" if room >= SHORTEST_SNIPPET else "", "$muted"))
    return fit(start + marked(line, hit.matched), width)


class SearchScreen(DeskScreen):
    SCOPE = "search"
    caption = "Search"
    DEFAULT_CSS = """
    SearchScreen #hits { height: 1fr; }
    SearchScreen #hit { height: 1fr; }
    """

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.subject = "everything"
        self._field = Field(self._edited, value=text, placeholder="have we seen this before?")
        self._rows = Rows(_row, empty=(_ADVICE, "$muted"), moved=self._preview, id="hits")
        self._pane = Pane(id="hit")
        self._answered: tuple[str, str] | None = None
        self._words_only = False

    def body(self) -> ComposeResult:
        yield self._field
        yield self._rows.add_class("top-rule")
        yield self._pane.add_class("top-rule")

    def load(self) -> None:
        self.typing = self._field
        self._search()

    def summary(self) -> Part:
        count = len(self._rows.rows)
        found = f"best {count}" if count == RESULTS else counted(count, "result") if count else ""
        return " · ".join(
            filter(None, [found, "by words alone" if self._words_only else ""])
        ), "$muted"

    def _nothing(self) -> str | None:
        return None if self._rows.current or self._behind else "nothing was found"

    @property
    def _behind(self) -> bool:
        return self._answered != (self._field.value, self.subject)

    @action("Open", "enter", footer=True, unless=_nothing)
    def action_open(self) -> None:
        """Open the item, or read the whole document or observation."""
        if self._behind:  # typed ahead: open what the finished query finds
            self._search(then_open=True)
        elif hit := self._rows.current:
            if hit.kind == "item":
                self.app.show_item(hit.id)
            else:
                self.app.open(ReadingScreen(hit.kind, hit.id, hit.matched))

    @action("Kind", "tab", footer=True)
    def action_kind(self) -> None:
        """Search only items, only knowledge, only observations, or everything again."""
        names = list(_SCOPES)
        self.subject = names[(names.index(self.subject) + 1) % len(names)]
        self._search()

    @action("Preview down", "shift+down")
    def action_preview_down(self) -> None:
        """Scroll the preview down."""
        self._pane.move(self._pane.page // 2)

    @action("Preview up", "shift+up")
    def action_preview_up(self) -> None:
        """Scroll the preview up."""
        self._pane.move(-self._pane.page // 2)

    def _edited(self, _: str) -> None:
        self._search()

    def _search(self, then_open: bool = False) -> None:
        asked = self._field.value, self.subject

        def find() -> tuple[list[Hit], bool]:
            found = self.desk.memory.search(asked[0], RESULTS, _SCOPES[asked[1]])
            return found, self.desk.embedder.model is None

        def show(result: tuple[list[Hit], bool]) -> None:
            found, self._words_only = result
            cursor = None if asked == self._answered else 0
            self._answered = asked
            advice = f"Nothing in {asked[1]} matches.".replace(" in everything", "")
            self._rows.empty = (advice if asked[0].strip() else _ADVICE, "$muted")
            self._rows.show(found, cursor)
            self._preview()
            if then_open:
                self.action_open()

        self.background(find, show, lane="search", hold=then_open)

    def _preview(self) -> None:
        hit = self._rows.current
        self.background(partial(self._blocks, hit), lambda b: self._pane.show(*b), lane="preview")

    def _blocks(self, hit: Hit | None) -> list[Block]:
        if hit is None or (whole := self.desk.memory.text(hit.kind, hit.id)) is None:
            return []
        prose = hits.prose(whole)[:PREVIEWED]
        origin = [hit.external_id, hit.path, hit.type, hit.status, (hit.created_at or "")[:10]]
        origin.append(f"from #{hit.item_id}" if hit.item_id else None)
        facts: list[tuple[Part, Part]] = [
            ("Why", hit.why),
            ("What", " · ".join(filter(None, origin))),
            ("Where", marked(text(hit.snippet), hit.matched) if hit.snippet[:1] == "…" else ""),
        ]
        title = marked(text((hit.title, "bold")), hit.matched)
        return [title, fields(facts), "", marked(text(prose), hit.matched)]
