"""A text of any length that opens at any place. Only what is in sight is parsed or wrapped."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message
from textual.strip import Strip

from triagedesk.tui.kit.widgets.lines import Lines
from triagedesk.tui.kit.widgets.pane import lines_of
from triagedesk.tui.kit.widgets.text import LINK, Block, fit, text, wrap

_WHEEL = 3


class Leaf:
    """A few lines, which `draw(width)` gives. `words` is what a search looks through."""

    def __init__(self, draw: Callable[[int], list[Content]], words: str = "") -> None:
        self._draw, self.words = draw, words
        self._drawn: tuple[int, list[Content]] = (0, [])

    def lines(self, width: int) -> list[Content]:
        if self._drawn[0] != width:
            self._drawn = width, self._draw(width)
        return self._drawn[1]


def leaf(block: Block) -> Leaf:
    return Leaf(lambda width: [row for line in lines_of(block, width) for row in wrap(line, width)])


GAP = leaf("")


@dataclass
class Chapter:
    key: object
    """It stays the same when the document is made again, so that the reader's place is kept."""
    make: Callable[[], Sequence[Leaf]]
    words: Sequence[str] = ()

    @cached_property
    def leaves(self) -> Sequence[Leaf]:
        return self.make()


class Spot(NamedTuple):
    chapter: int = 0
    leaf: int = 0
    line: int = 0


def onward(chapters: Sequence[Chapter], start: Spot, width: int) -> Iterator[tuple[Spot, Content]]:
    for s in range(start.chapter, len(chapters)):
        leaves = chapters[s].leaves
        for n in range(start.leaf if s == start.chapter else 0, len(leaves)):
            skipped = start.line if (s, n) == start[:2] else 0
            for y, line in enumerate(leaves[n].lines(width)[skipped:], skipped):
                yield Spot(s, n, y), line


class DocumentView(Lines):
    """Its place is a line of a leaf of a chapter, so nothing above that has to be measured."""

    DEFAULT_CSS = """
    DocumentView { padding: 0 0 0 1; overflow: hidden hidden; scrollbar-size-vertical: 0; }
    """

    @dataclass
    class Followed(Message):
        """Words that `link` marked were clicked."""

        id: int
        kind: Any

    def __init__(self) -> None:
        super().__init__()
        self.chapters: Sequence[Chapter] = ()
        self.top = Spot()
        self.sought = ""
        self._head: Sequence[Leaf] = ()
        self._found: Spot | None = None
        self._rows: list[Content] = []
        self._strips: dict[int, Strip] = {}

    @property
    def text_width(self) -> int:
        """The last column says whether there is more above or below."""
        return max(2, self.line_width - 1)

    @property
    def page(self) -> int:
        return max(1, self._room() - 1)

    def shows(self, start: str) -> bool:
        """Whether a line in sight starts so."""
        return any(row.plain.startswith(start) for row in self._rows[len(self._head_lines()) :])

    def show(self, head: Sequence[Leaf], chapters: Sequence[Chapter], at: object = None) -> None:
        """`head` never scrolls. It opens at the chapter with the key `at`, or stays in place."""
        stays = at is None and self.top.chapter < len(self.chapters)
        key = self.chapters[self.top.chapter].key if stays else at
        number = next((n for n, each in enumerate(chapters) if each.key == key), None)
        self._head, self.chapters, self._found = head, chapters, None
        kept = stays and number is not None
        spot = self.top._replace(chapter=number or 0) if kept else Spot(number or 0)
        self.go_to(spot, fill=not kept)

    def move(self, lines: int) -> None:
        if abs(lines) == sys.maxsize:
            self.go_to(Spot(len(self.chapters) if lines > 0 else 0), fill=True)
        elif lines > 0:
            ahead = list(islice(self._onward(self.top), lines + self._room()))
            self.go_to(ahead[max(0, len(ahead) - self._room())][0] if ahead else self.top)
        else:
            self.go_to(self.before(self.top, -lines))

    def go_to(self, place: Spot, *, fill: bool = False) -> None:
        """With `fill`, it starts earlier rather than leave room at the bottom."""
        if not self.size.height:
            self.top = place
            return
        room = self._room()
        shown = list(islice(self._onward(place), room + 1))
        if not shown or (fill and len(shown) < room):
            place = self.before(place, room - len(shown))
            shown = list(islice(self._onward(place), room + 1))
        # Past any empty chapters, unless it is the very start, where one may yet be filled.
        self.top = shown[0][0] if shown and place > Spot() else place
        head = self._head_lines()
        body = [self._marked(*each) for each in shown[:room]]
        if body and self.before(place, 1) != place:
            body[0] = text(fit(body[0], self.text_width), ("↑", "$muted"))
        if len(shown) > room > 1:
            body[-1] = text(fit(body[-1], self.text_width), ("↓", "$muted"))
        self._paint([*head, *body])

    def seek(self, step: int, *, here: bool = False) -> bool:
        """Goes to the next place of `sought` or the one before, round the ends."""
        start, count = self._found or self.top, len(self.chapters)
        for turn in range(count + 1 if count and self.sought else 0):
            for place in self._matches((start.chapter + turn * step) % count, start, step, turn):
                if (
                    turn
                    or (place > start if step > 0 else place < start)
                    or (here and place == start)
                ):
                    self._found = place
                    self.go_to(self.before(place, min(2, self._room() - 1)), fill=True)
                    return True
        return False

    def _matches(self, number: int, start: Spot, step: int, turn: int) -> Iterator[Spot]:
        sought, chapter = self.sought.lower(), self.chapters[number]
        if not any(sought in each.lower() for each in chapter.words):
            return
        for n, each in list(enumerate(chapter.leaves))[::step]:
            if (turn or (n - start.leaf) * step >= 0) and sought in each.words.lower():
                lines = [line.plain.lower() for line in each.lines(self.text_width)]
                # What is wrapped over two lines, or is markup, is on no one line.
                found = [y for y, line in enumerate(lines) if sought in line] or [0]
                yield from (Spot(number, n, y) for y in found[::step])

    def _marked(self, place: Spot, line: Content) -> Content:
        if not self.sought:
            return line
        style = "reverse $warning" if place == self._found else "reverse"
        return line.highlight_regex(re.compile(re.escape(self.sought), re.IGNORECASE), style=style)

    def _head_lines(self) -> list[Content]:
        lines = [line for each in self._head for line in each.lines(self.text_width)]
        return lines[: self.size.height // 2]

    def _room(self) -> int:
        return max(1, self.size.height - len(self._head_lines()))

    def _onward(self, start: Spot) -> Iterator[tuple[Spot, Content]]:
        return onward(self.chapters, start, self.text_width)

    def before(self, place: Spot, lines: int) -> Spot:
        return [place, *islice(self._backward(place), lines)][-1]

    def _backward(self, start: Spot) -> Iterator[Spot]:
        for s in reversed(range(min(start.chapter + 1, len(self.chapters)))):
            leaves = self.chapters[s].leaves
            for n in reversed(
                range(len(leaves[: start.leaf + 1] if s == start.chapter else leaves))
            ):
                ys = reversed(range(len(leaves[n].lines(self.text_width))))
                yield from (place for y in ys if (place := Spot(s, n, y)) < start)

    def _paint(self, rows: list[Content]) -> None:
        """Only the lines that now read differently are sent, and one that moved is not redrawn."""
        rows += [Content()] * (self.size.height - len(rows))
        before, self._rows = self._rows, rows
        scrolled = {id(before[y]): strip for y, strip in self._strips.items() if y < len(before)}
        for y, row in enumerate(rows):
            if y >= len(before) or not row.is_same(before[y]):
                self._strips.pop(y, None)
                if id(row) in scrolled:
                    self._strips[y] = scrolled[id(row)]
                self.refresh_line(y)

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            self._strips[y] = self.strip(self._rows[y] if y < len(self._rows) else Content())
        return self._strips[y]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def on_resize(self) -> None:
        self._rows, self._strips = [], {}
        self.go_to(self.top)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1 and (named := event.style.meta.get(LINK)):
            self.post_message(self.Followed(*named))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.move(_WHEEL)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.move(-_WHEEL)
