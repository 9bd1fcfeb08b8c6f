"""Splits a document into passages, each short enough to be about one thing."""

from collections.abc import Iterator

from triagedesk.core.language import pieces

LENGTH = 1200
LONGEST_HEADING = 120


def split(title: str, body: str) -> list[tuple[str, str]]:
    """Titles and texts. A passage is titled after its document and the heading above it."""
    found = []
    for heading, lines in _sections(body):
        name = title if heading in ("", title) else f"{title} › {heading}"
        texts = list(_packed(lines))
        found += [(name, text) for text in texts or ([""] if name != title else [])]
    return list(dict.fromkeys(found)) or [(title, "")]


def _sections(body: str) -> Iterator[tuple[str, list[str]]]:
    heading, text = "", ""
    for tag, piece in pieces.split(body, frozenset({"heading"})):
        if tag == "heading" and piece.lstrip("\n")[0] == "#" and len(piece) <= LONGEST_HEADING:
            yield heading, text.splitlines()
            heading, text = pieces.heading_of(piece), ""
        else:
            text += piece
    yield heading, text.splitlines()


def _packed(lines: list[str]) -> Iterator[str]:
    """Ends a passage at the first paragraph break past half its length, or else when it is full."""
    text = ""
    for line in _wrapped(lines):
        at_break = not line.strip() and len(text) > LENGTH // 2
        if text.strip() and (at_break or len(text) + len(line) > LENGTH):
            yield text.strip()
            text = ""
        text += line + "\n"
    if text.strip():
        yield text.strip()


def _wrapped(lines: list[str]) -> Iterator[str]:
    for line in lines:
        start = 0
        while len(line) - start > LENGTH:
            end = line.rfind(" ", start + LENGTH // 2, start + LENGTH) + 1 or start + LENGTH
            yield line[start:end]
            start = end
        yield line[start:]
