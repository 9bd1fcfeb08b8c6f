"""Splits a document into passages, each short enough to be about one thing."""

import re
from collections.abc import Iterator

LENGTH = 1200
LONGEST_HEADING = 120

_HEADING = re.compile(r"#{1,6} +(\S.*)")
_FENCES = ("```", "~~~")


def split(title: str, body: str) -> list[tuple[str, str]]:
    """Titles and texts. A passage is titled after its document and the heading above it."""
    found = []
    for heading, lines in _sections(body):
        name = title if heading in ("", title) else f"{title} › {heading}"
        texts = list(_packed(lines))
        found += [(name, text) for text in texts or ([""] if name != title else [])]
    return list(dict.fromkeys(found)) or [(title, "")]


def _sections(body: str) -> Iterator[tuple[str, list[str]]]:
    heading, fenced = "", False
    lines: list[str] = []
    for line in body.splitlines():
        fenced ^= line.lstrip().startswith(_FENCES)
        if not fenced and len(line) <= LONGEST_HEADING and (match := _HEADING.match(line)):
            yield heading, lines
            heading, lines = match[1].strip(), []
        else:
            lines.append(line)
    yield heading, lines


def _packed(lines: list[str]) -> Iterator[str]:
    """Ends a passage at the first paragraph break past half its length, or else when it is full."""
    text = ""
    for piece in _pieces(lines):
        at_break = not piece.strip() and len(text) > LENGTH // 2
        if text.strip() and (at_break or len(text) + len(piece) > LENGTH):
            yield text.strip()
            text = ""
        text += piece + "\n"
    if text.strip():
        yield text.strip()


def _pieces(lines: list[str]) -> Iterator[str]:
    for line in lines:
        start = 0
        while len(line) - start > LENGTH:
            end = line.rfind(" ", start + LENGTH // 2, start + LENGTH) + 1 or start + LENGTH
            yield line[start:end]
            start = end
        yield line[start:]
