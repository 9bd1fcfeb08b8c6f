"""Scrolling text of any size. Lines are wrapped only when they are about to be seen."""

from collections import deque
from collections.abc import Sequence
from itertools import zip_longest

from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from triagedesk.tui.kit.widgets.lines import Lines
from triagedesk.tui.kit.widgets.text import Block, fit, lines, text, wrap

# Wrapping costs more than linear time, so a longer line is first cut into pieces.
_LONGEST_LINE = 2000


class Pane(Lines):
    DEFAULT_CSS = "Pane { padding: 0 0 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._blocks: tuple[Block, ...] = ()
        self._wrapped: list[Content] = []
        self._unwrapped: deque[Content] = deque()
        self._laid_out_at = 0

    def show(self, *blocks: Block, keep_place: bool = False) -> None:
        """Replaces the text. Each block starts on a new line, and "" is an empty one."""
        self._blocks = blocks
        self._lay_out(self.scroll_offset.y if keep_place else 0)

    def move(self, lines: int) -> None:
        target = self.scroll_offset.y + lines
        if lines > len(self._unwrapped) + len(self._wrapped):
            self._wrap_to(target)
        self._go_to(target)

    def _lay_out(self, top: int) -> None:
        self._laid_out_at = width = self.line_width
        self._wrapped, self._unwrapped = [], deque()
        if width > 0:
            for block in self._blocks:
                self._unwrapped.extend(lines_of(block, width))
            self._go_to(top)
        self.refresh()

    def _go_to(self, top: int) -> None:
        self._wrap_to(top + 2 * self.size.height)
        self.scroll_to_line(top)

    def _wrap_to(self, count: int) -> None:
        while self._unwrapped and len(self._wrapped) < count:
            line = self._unwrapped.popleft()
            if len(line) > _LONGEST_LINE:
                cuts = range(_LONGEST_LINE, len(line), _LONGEST_LINE)
                self._unwrapped.extendleft(reversed(line.divide(list(cuts))))
            else:
                self._wrapped.extend(wrap(line, self._laid_out_at))
        self.virtual_size = Size(0, len(self._wrapped) + len(self._unwrapped))

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        if index >= len(self._wrapped) and self._unwrapped:
            self._wrap_to(index + self.size.height)
        return self.strip(self._wrapped[index] if index < len(self._wrapped) else Content())

    def on_resize(self) -> None:
        if self.line_width != self._laid_out_at:
            self._lay_out(self.scroll_offset.y)


def lines_of(block: Block, width: int) -> list[Content]:
    if callable(block):
        drawn = block(width)
        return drawn.split(allow_blank=True) if drawn else []
    return text(block).split(allow_blank=True)


def beside(*sides: Sequence[Block], narrowest: int = 36) -> Block:
    """Columns of blocks side by side, or one under another where that would be too narrow."""

    def column(blocks: Sequence[Block], width: int) -> list[Content]:
        unwrapped = (line for block in blocks for line in lines_of(block, width))
        return [row for line in unwrapped for row in wrap(line, width)]

    def draw(width: int) -> Content:
        each = (width + 3) // len(sides) - 3
        if each < narrowest:
            return lines([row for side in sides for row in (Content(), *column(side, width))][1:])
        rows = zip_longest(*(column(side, each) for side in sides), fillvalue=Content())
        return lines(Content("   ").join([fit(part, each) for part in row]) for row in rows)

    return draw
