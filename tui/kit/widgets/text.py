"""Builds what the screens draw. Strings are sanitised here and are never read as markup.

Styles are the theme's names ($accent, $secondary, $muted, $success, $warning, $error, $border),
alone or with bold, italic, underline or reverse.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from textual.content import Content
from textual.style import Style

from triagedesk.core.base import times
from triagedesk.core.base.text import one_line, printable
from triagedesk.storage import clock

Part = str | tuple[str, str] | Content
Drawn = Callable[[int], Content]
Block = Part | Drawn
"""What a pane shows: text to wrap, or a function that draws itself at a given width."""

# Terminals disagree on the width of a joined or modified emoji, so it is drawn as its parts.
_JOINERS = re.compile("[\u200d\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")
_LONGEST_CELL = 1000
LINK = "opens"


def text(*parts: Part) -> Content:
    """Strings, (string, style) pairs and finished content, joined."""
    return Content.assemble(*map(_safe, parts))


def _safe(part: Part) -> Content:
    if isinstance(part, Content):
        return part
    words, style = (part, "") if isinstance(part, str) else part
    return Content.styled(_JOINERS.sub("", printable(words)), style)


def cell(words: str, width: int, style: str = "", *, right: bool = False) -> Content:
    """One line of exactly this many columns."""
    content = text((one_line(words[:_LONGEST_CELL]), style))
    if right:
        content = content.pad_left(max(0, width - content.cell_length))
    return fit(content, width)


def fit(content: Content, width: int) -> Content:
    return content.truncate(max(0, width), ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with something at each end. If there is too little room, the left is cut short."""
    left = left.rstrip()
    if not right:
        return fit(left, width)
    return fit(fit(left, width - right.cell_length - 1) + " " + right, width)


def lines(parts: Iterable[Part]) -> Content:
    return Content("\n").join([_safe(part) for part in parts])


def joined(separator: Part, parts: Iterable[Part]) -> Content:
    """Empty parts are left out."""
    return _safe(separator).join([content for part in parts if (content := _safe(part))])


def wrap(content: Content, width: int) -> list[Content]:
    return [content] if content.cell_length <= width else content.wrap(max(2, width))


def folded(content: Content, width: int) -> list[Content]:
    """Every line of it, wrapped."""
    return [row for line in content.split(allow_blank=True) for row in wrap(line, width)]


def link(content: Content, kind: str, id: int) -> Content:
    """Marks words as naming an item, a passage or an observation, for a click to open."""
    return content.stylize(Style.from_meta({LINK: (id, kind)}))


def heading(title: str, note: str = "") -> Drawn:
    """A section's title, ruled to the edge."""
    start = text((title, "bold $accent"), (f" {note} " if note else " ", "$muted"))
    return lambda width: start + text(("─" * (width - start.cell_length), "$border"))


def section(title: str, blocks: Sequence[Block], note: str = "") -> list[Block]:
    """A gap, a heading and the blocks, or nothing if there are none."""
    return ["", heading(title, note), *blocks] if blocks else []


def fields(pairs: Iterable[tuple[Part, Part]], label_width: int = 0) -> Block:
    """Labels down the left, with each value wrapped beside its label. Empty ones are left out."""
    rows = [
        (text((label, "$muted") if isinstance(label, str) else label), content)
        for label, value in pairs
        if (content := text(value))
    ]
    widest = label_width or max((label.cell_length for label, _ in rows), default=0)

    def draw(width: int) -> Content:
        indent = min(widest, width // 2)
        drawn = []
        for label, value in rows:
            for number, piece in enumerate(folded(value.rstrip(), width - indent - 2)):
                drawn.append(text(fit(Content() if number else label, indent), "  ", piece))
        return lines(drawn)

    return draw


def age(stamped: str) -> str:
    """How far a stored time is from now. Seconds would be out of date as soon as drawn."""
    distance = times.age(stamped)
    return "now" if distance.endswith("s") else distance


def when(stamped: str) -> str:
    """A stored time in words: "3h ago", "in 2d"."""
    distance = age(stamped)
    if distance == "now":
        return "just now"
    return f"in {distance}" if stamped > clock.now() else f"{distance} ago"
