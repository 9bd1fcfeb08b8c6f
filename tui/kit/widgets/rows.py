"""A list with a cursor, of any length."""

from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size, clamp
from textual.message import Message
from textual.strip import Strip
from textual.style import Style

from triagedesk.tui.kit.widgets.lines import Lines
from triagedesk.tui.kit.widgets.text import Part, folded, text

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
_MARGIN = 2


class Indexed(Protocol[T_co]):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> T_co: ...


def cursor_row(content: Content) -> tuple[Content, Style]:
    """The current row and its style. Reverse video would turn coloured words into patches."""
    style = Style.parse("$cursor")
    if style.reverse:
        return Content(f"›{content.plain}"), style
    return text(("▌", "$accent"), content), style


class Rows(Lines, Generic[T]):
    """`draw(row, width)` gives a row's line; `moved()` is called when the cursor is moved."""

    class Opened(Message):
        """A row was double-clicked."""

    def __init__(
        self, draw: Callable[[T, int], Content], moved: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__()
        self.rows: Indexed[T] = ()
        self.cursor = 0
        self.empty: Part = ""
        self._draw, self._moved = draw, moved
        self._strips: LRUCache[int, tuple[Content, Strip]] = LRUCache(500)
        """By the `id` of a drawn line. The line is kept too, so that its `id` is not reused."""
        self._painted: dict[int, Strip] = {}

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def chosen(self) -> T:
        """The current row, for actions that are disabled without one."""
        return self.rows[self.cursor]

    def show_keeping(self, rows: Sequence[T], key: Callable[[T], object]) -> None:
        """Replaces the rows. The cursor stays on its row, wherever that now is."""
        places = {key(row): index for index, row in enumerate(rows)}
        self.show(rows, places.get(key(self.chosen)) if self.rows else None, steady=True)

    def show(self, rows: Indexed[T], cursor: int | None = None, *, steady: bool = False) -> None:
        """Replaces the rows. The cursor keeps its place unless it is given one.

        `steady` is for changes that the operator did not make: the view is not scrolled to the
        cursor if the wheel took it away, and only lines that now read differently are redrawn.
        """
        before, top = self.cursor, self.scroll_offset.y
        in_sight = top <= before < top + self.size.height
        self.rows = rows
        self.cursor = clamp(before if cursor is None else cursor, 0, max(0, len(rows) - 1))
        # A new size costs a layout, so one that has shrunk by under 1% is left as it is.
        if not len(rows) <= self.virtual_size.height <= len(rows) * 1.01:
            self.virtual_size = Size(0, len(rows))
        self.scroll_to_line(top + (self.cursor - before if steady and top else 0))
        if not steady or (in_sight and self.cursor != before):
            self._reveal()
        if not steady:
            self.refresh()
            return
        for y in range(self.size.height):
            if self._painted.get(y) != self._line(y):
                self.refresh_line(self.scroll_offset.y + y)

    def move(self, lines: int) -> None:
        before = self.cursor
        self.cursor = clamp(before + lines, 0, max(0, len(self.rows) - 1))
        if self.cursor != before:
            self.refresh_line(before)
            self.refresh_line(self.cursor)
            self._reveal()
            self._moved()

    def _reveal(self) -> None:
        """Scrolls by half a page, so that most cursor keys redraw two lines and not all."""
        height = self.size.height
        margin = min(_MARGIN, height // 4)
        if height and not margin <= self.cursor - self.scroll_offset.y < height - margin:
            self.scroll_to_line(self.cursor - height // 2)

    def render_line(self, y: int) -> Strip:
        self._painted[y] = self._line(y)
        return self._painted[y]

    def _line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        if not self.rows:
            return self._empty_line(y)
        if index >= len(self.rows):
            return self.strip(Content())
        content = self._draw(self.rows[index], self.line_width - 1)
        if index == self.cursor:
            return self.strip(*cursor_row(content))
        known = self._strips.get(id(content))
        if known is None or known[1].cell_length != self.line_width:
            known = self._strips[id(content)] = (content, self.strip(content.pad_left(1)))
        return known[1]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def _empty_line(self, y: int) -> Strip:
        advice = folded(text("\n", self.empty), self.line_width - 4)
        return self.strip(advice[y].pad_left(2) if y < len(advice) else Content())

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := self.scroll_offset.y + offset.y) < len(self.rows):
            if event.chain == 1:
                self.move(index - self.cursor)
            elif event.chain == 2:
                self.post_message(self.Opened())
