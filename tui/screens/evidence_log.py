"""Output and diffs of any size: folded into rows as they arrive, and drawn only where seen."""

import codecs

from rich.cells import chop_cells
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from triagedesk.core.base.text import printable
from triagedesk.tui.kit.widgets.lines import Lines
from triagedesk.tui.kit.widgets.text import text

_DIFF_STYLES = {"+++": "bold", "---": "bold", "+": "$success", "-": "$error", "@@": "$secondary"}
_LONGEST_OPEN_LINE = 100_000


class Folded:
    """Text cut into rows of one width. A thread may feed it while the screen draws it."""

    def __init__(self, width: int, is_diff: bool, source: object = None) -> None:
        self.source = source
        self.width = max(width, 2)
        self.position = 0
        """How far its source has been read."""
        self._is_diff = is_diff
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._rows: list[str] = []
        self._styles: dict[int, str] = {}
        self._open_line = ""
        self._open_rows: list[str] = []

    def feed(self, data: bytes) -> None:
        whole, end, rest = (self._open_line + self._decoder.decode(data)).rpartition("\n")
        if len(rest) > _LONGEST_OPEN_LINE:
            whole, end, rest = whole + end + rest, "\n", ""
        self._open_line, self._open_rows = rest, []
        for line in printable(whole + end).split("\n")[:-1]:
            first = len(self._rows)
            self._rows += self._fold(line)
            if self._is_diff and (style := _style(line)):
                self._styles |= dict.fromkeys(range(first, len(self._rows)), style)
        if rest:
            self._open_rows = [r for line in printable(rest).split("\n") for r in self._fold(line)]

    def __len__(self) -> int:
        return len(self._rows) + len(self._open_rows)

    def row(self, index: int) -> Content:
        beyond = max(index - len(self._rows), 0)
        found = self._rows[index : index + 1] or self._open_rows[beyond : beyond + 1]
        return text((found[0], self._styles.get(index, ""))) if found else Content()

    def _fold(self, line: str) -> list[str]:
        if not line.isascii():
            return chop_cells(line, self.width)
        if len(line) <= self.width:
            return [line]
        return [line[start : start + self.width] for start in range(0, len(line), self.width)]


def _style(line: str) -> str:
    return next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")


class Log(Lines):
    def __init__(self) -> None:
        super().__init__()
        self.folded = Folded(80, is_diff=False)
        self._empty = ""
        self._following = False

    def show(self, folded: Folded, empty: str, follow: bool) -> None:
        """With `follow`, the view stays at the end unless the operator has scrolled away."""
        same = folded.source == self.folded.source
        at_end = not same or self.scroll_y >= self.max_scroll_y
        share = self.scroll_y / max(len(self.folded), 1) if same else 0
        self._following = follow or (same and self._following)
        refolded, self.folded, self._empty = folded is not self.folded, folded, empty
        self.virtual_size = Size(0, len(folded))
        if self._following and at_end:
            self.scroll_to_line(len(folded))
        elif refolded:
            self.scroll_to_line(int(share * len(folded)))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if not len(self.folded):
            return self.strip(text((self._empty if y == 0 else "", "$muted")))
        return self.strip(self.folded.row(self.scroll_offset.y + y))
