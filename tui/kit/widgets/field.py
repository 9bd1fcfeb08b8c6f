"""A line to type in that stays on the screen, such as a search box."""

from collections.abc import Callable, Sequence

from textual.content import Content
from textual.widget import Widget

from triagedesk.tui.kit.editing import Line
from triagedesk.tui.kit.widgets.text import text


class Field(Widget):
    """It gets the keys while it is its screen's `typing`. `edited()` follows each change."""

    hints: Sequence[tuple[str, str]] = ()
    """For the footer, if the field has keys of its own."""

    def __init__(self, edited: Callable[[], None], hint: str = "") -> None:
        super().__init__()
        self.line = Line(hint=hint)
        self.has_caret = False
        self._edited = edited

    @property
    def value(self) -> str:
        return self.line.value

    def press(self, key: str) -> bool:
        before = self.value
        taken = self.line.press(key)
        self.refresh()
        if self.value != before:
            self._edited()
        return taken

    def paste(self, pasted: str) -> None:
        self.line.insert(pasted)
        self.refresh()
        self._edited()

    def prompt(self, width: int) -> Content:
        return text(("/ ", "bold $accent"), self.line.draw(width - 2, caret=self.has_caret))

    def render(self) -> Content:
        return self.prompt(self.size.width)
