"""One line of clickable pieces: the title, the tabs, the status line and the footer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from triagedesk.tui.kit.widgets.text import fit


@dataclass(frozen=True)
class Piece:
    content: Content
    clicked: Callable[[], None] | None = None


@dataclass
class Clicked(Message):
    run: Callable[[], None]


def width_of(pieces: Sequence[Piece]) -> int:
    return sum(piece.content.cell_length for piece in pieces)


class Bar(Widget):
    """`pieces(width)` says what it holds. `update` redraws it only if that has changed."""

    def __init__(self, pieces: Callable[[int], Sequence[Piece]], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._pieces = pieces
        self._drawn = Content()

    def update(self) -> None:
        if not (content := self._content()).is_same(self._drawn):
            self._drawn = content
            self.refresh()

    def on_resize(self) -> None:
        self.update()

    def _content(self) -> Content:
        return Content.assemble(*(piece.content for piece in self._pieces(self.size.width)))

    def render_line(self, y: int) -> Strip:
        self._drawn = self._drawn or self._content()
        return Strip(fit(self._drawn, self.size.width).render_segments(self.visual_style))

    def on_click(self, event: events.Click) -> None:
        x = event.x - self.gutter.left
        for piece in self._pieces(self.size.width):
            if piece.clicked and 0 <= x < piece.content.cell_length:
                self.post_message(Clicked(piece.clicked))
            x -= piece.content.cell_length
