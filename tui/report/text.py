"""One person's text as blocks of a document, each small enough to be drawn within a frame."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import partial

from textual.content import Content

from triagedesk.core.base.text import counted, one_line, printable
from triagedesk.core.language.outline import Collapsed, Portion, in_order, outline
from triagedesk.tui.kit.widgets.document import GAP, Leaf, leaf
from triagedesk.tui.kit.widgets.text import cell, folded, spread, text
from triagedesk.tui.report import code, jira
from triagedesk.tui.report.markdown import Markdown, drops_a_sentence

RENDERED = 66_000
"""GitHub's longest text fits. What follows this many characters is shown as it was typed."""
_CHUNK = 2500


class Form(Enum):
    FOLDED = auto()
    WHOLE = auto()
    RAW = auto()


def leaves(source: str, form: Form, ref: str | None = None) -> list[Leaf]:
    if form is Form.RAW:
        return list(_raw(source))
    start = next(_chunks(source, RENDERED), "")
    words, rest = printable(start), source[len(start) :]
    if jira.is_jira(words, ref) and not drops_a_sentence(words, respelt := jira.as_markdown(words)):
        words = respelt
    found = list(_folded(outline(words)) if form is Form.FOLDED else _whole(in_order(words)))
    if rest and form is Form.FOLDED:
        return [*found, _line("More", "", counted(len(rest), "character"))]
    return [*found, *_raw(rest)]


def aside(title: str, source: str, form: Form) -> list[Leaf]:
    """Text that came with a message and is not its own, such as the mail that it quotes."""
    if not source or source.isspace():
        return []
    if form is Form.FOLDED:
        return [_line(title, source[:300].lstrip("> \n"), counted(source.count("\n") + 1, "line"))]
    return [GAP, leaf((f"▾ {title}", "$accent")), *leaves(source, form)]


def _folded(parts: list[Portion | Collapsed]) -> Iterator[Leaf]:
    """A fold's line parts what is around it well enough, so it has no blank lines beside it."""
    tight = True
    for part in parts:
        if isinstance(part, Portion):
            yield from _portion(part, tight or part.is_heading, whole_links=False)
            tight = part.is_heading or bool(part.language)
        elif part.kind != "comment":
            yield _line(part.kind.capitalize(), part.gist, counted(part.size, "line"))
            tight = True
    if hidden := sum(part.kind == "comment" for part in parts):
        yield leaf((f"▸ {counted(hidden, 'hidden comment')}", "italic $muted"))


def _whole(portions: list[Portion]) -> Iterator[Leaf]:
    tight = True
    for each in portions:
        if each.kind == "comment":
            yield from _raw(each.text.strip(), "italic $muted")
        else:
            yield from _portion(each, tight, whole_links=True)
        tight = each.is_heading


def _portion(portion: Portion, tight: bool, whole_links: bool) -> Iterator[Leaf]:
    for chunk in _chunks(portion.text, _CHUNK):
        if portion.language:
            yield Leaf(partial(code.draw, chunk.removeprefix("\n"), portion.language), chunk)
            continue
        if chunk.startswith("\n\n") and not tight:
            yield GAP
        yield Leaf(partial(Markdown(whole_links).draw, chunk.strip("\n")), chunk)
        tight = False


def _line(title: str, gist: str, size: str) -> Leaf:
    def draw(width: int) -> list[Content]:
        left = text((f"▸ {title}  ", "$accent"), cell(one_line(gist), width, "$muted"))
        return [spread(left, text((size, "$muted")), width)]

    return Leaf(draw)


def _raw(source: str, style: str = "") -> Iterator[Leaf]:
    def draw(chunk: str, width: int) -> list[Content]:
        return folded(text((chunk.removeprefix("\n").removesuffix("\r"), style)), width)

    return (Leaf(partial(draw, chunk), chunk) for chunk in _chunks(source, _CHUNK))


def _chunks(source: str, size: int) -> Iterator[str]:
    """Cut before a paragraph where there is one, else before a line or a word."""
    start = 0
    while len(source) - start > size:
        cuts = (source.rfind(each, start + size // 4, start + size) for each in ("\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), start + size)
        yield source[start:end]
        start = end
    if start < len(source):
        yield source[start:]
