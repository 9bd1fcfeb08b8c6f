"""The words of a paragraph. A link is never live, and always shows where it leads."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import unescape
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token
from textual.content import Content

from triagedesk.tui.kit.widgets.text import Part, text

_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "a": "underline"}
_STYLES |= {"b": "bold", "i": "italic", "del": "strike", "summary": "bold"}
_STYLES |= dict.fromkeys(("code", "kbd", "tt"), "$secondary")
_STYLES |= dict.fromkeys(("details", "sub", "sup"), "")
_TAG = re.compile(r"<(/?)(\w+)")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
_OPERAND = re.compile(r"[A-Za-z\d]\Z")


def draw(tokens: Sequence[Token], whole_links: bool) -> Content:
    return text(*_parts(tokens, whole_links))


def _parts(tokens: Sequence[Token], whole_links: bool) -> Iterator[Part]:
    styles: dict[str, str] = {}
    address = said = ""
    typed = _not_emphasis(tokens)
    for place, token in enumerate(tokens):
        tag, step, attributes = _element(token, tokens)
        if tag in ("br", "hr"):
            yield "\n"
        elif tag == "img":
            name = token.content if token.type == "image" else attributes.get("alt")
            yield f"[image: {name}]" if name else "[image]", "italic $muted"
        elif token.type == "code_inline":
            said += token.content
            yield token.content, "$secondary"
        elif tag not in _STYLES or place in typed:
            words = token.content or token.markup
            said += words
            yield words, " ".join(styles.values()).strip()
        elif step > 0:
            styles[tag] = _STYLES[tag]
            if tag == "a":
                address, said = attributes.get("href", ""), ""
        else:
            styles.pop(tag, None)
            if tag == "a" and address and said != address:
                yield f" ({address if whole_links else _site(address)})", "$muted"


def _not_emphasis(tokens: Sequence[Token]) -> set[int]:
    """The places of the marks in `__init__` and `2*3*4`, which are seldom meant as styles."""
    found, opened = set(), []
    for place, token in enumerate(tokens):
        if token.tag in ("em", "strong") and token.nesting > 0:
            opened.append(place)
        elif token.tag in ("em", "strong"):
            start = opened.pop()
            if token.markup == "__" or (start and _OPERAND.match(tokens[start - 1].content[-1:])):
                found |= {start, place}
    return found


def _element(token: Token, among: Sequence[Token]) -> tuple[str, int, dict[str, str]]:
    """Its tag, 1 or -1 as it opens or closes, and its attributes, from Markdown or from HTML.

    A tag that is never closed is most likely meant as text, as in `List<b>`.
    """
    if token.type == "html_inline" and (found := _TAG.match(token.content)):
        tag = found[2].lower()
        pair = f"<{tag}" if found[1] else f"</{tag}"
        if tag in ("br", "hr", "img", "details", "summary") or any(
            t.content.startswith(pair) for t in among
        ):
            given = reversed(_ATTRIBUTE.findall(token.content))  # the first of a name counts
            attributes = {name.lower(): unescape(value.strip("\"'")) for name, value in given}
            return tag, -1 if found[1] else 1, attributes
    return token.tag, token.nesting, {name: str(value) for name, value in token.attrs.items()}


def _site(address: str) -> str:
    """A browser ends the host at a backslash, and other programs do not, so that is shown whole."""
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.hostname and "\\" not in unquote(parts.netloc):
            return parts.hostname
    return address
