"""Draws the open dialog in a frame above the status line, clear of the row being decided."""

from functools import partial

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from triagedesk.tui.kit.dialogs import Dialog
from triagedesk.tui.kit.widgets.bar import Clicked
from triagedesk.tui.kit.widgets.rows import cursor_row
from triagedesk.tui.kit.widgets.text import cell, fit, text

_WIDEST = 96


class Overlay(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._dialog: Dialog | None = None
        self._lines: list[Content] = []

    def show(self, dialog: Dialog | None, room: Size) -> None:
        if (dialog is None) != (self._dialog is None):
            self.display = dialog is not None
        self._dialog = dialog
        if dialog:
            width = max(12, min(_WIDEST, room.width))
            self._lines = dialog.draw(width - 4, max(2, min(18, room.height // 2 - 2)))
            self.styles.width, self.styles.height = width, len(self._lines) + 2
            self.refresh()

    def render_line(self, y: int) -> Strip:
        inner, base = self.size.width - 2, self.visual_style
        if not self._dialog or y > len(self._lines):
            return Strip(text(("╰" + "─" * inner + "╯", "$accent")).render_segments(base))
        if y == 0:
            title = cell(self._dialog.title, inner - 3, "bold").rstrip()
            rule = "─" * (inner - 3 - title.cell_length)
            top = text(("╭─ ", "$accent"), title, (f" {rule}╮", "$accent"))
            return Strip(top.render_segments(base))
        line, current = fit(self._lines[y - 1], inner - 1), y - 1 == self._dialog.cursor_line
        line, style = cursor_row(line) if current else (line.pad_left(1), None)
        edge = text(("│", "$accent")).render_segments(base)
        return Strip([*edge, *line.render_segments(base + style), *edge])

    def on_click(self, event: events.Click) -> None:
        if self._dialog and 0 < event.y <= len(self._lines):
            self.post_message(Clicked(partial(self._dialog.click, event.y - 1)))
