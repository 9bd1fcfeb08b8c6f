"""What the list and the text pane share: only the lines on screen are ever drawn."""

from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style


class Lines(ScrollView, can_focus=False, inherit_bindings=False):
    # Not in console.tcss, whose rules would override the sizes that a screen sets.
    DEFAULT_CSS = """
    Lines {
        height: 1fr;
        width: 1fr;
        background: $background;
        overflow: hidden auto;
        scrollbar-size-vertical: 1;
        scrollbar-gutter: stable;
    }
    """

    @property
    def line_width(self) -> int:
        return self.scrollable_content_region.width

    @property
    def page(self) -> int:
        return max(1, self.size.height - 1)

    def move(self, lines: int) -> None:
        """Moves down, or up if negative, stopping at either end."""
        self.scroll_to_line(self.scroll_offset.y + lines)

    def scroll_to_line(self, line: int) -> None:
        self.scroll_target_y = self.scroll_y = max(0, line)

    def strip(self, content: Content, style: Style | None = None) -> Strip:
        base = self.visual_style + style
        segments = content.render_segments(base)
        return Strip(segments).adjust_cell_length(self.line_width, base.rich_style)
