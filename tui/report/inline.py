"""The words of a paragraph. A link is never live, and always shows where it leads."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from markdown_it.token import Token
from textual.content import Content

from triagedesk.tui.kit.widgets.text import Part, text

_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "a": "underline"}
_STYLES |= {"b": "bold", "i": "italic", "del": "strike", "summary": "bold"}
_STYLES |= dict.fromkeys(("code", "kbd", "tt"), "$secondary")
_STYLES |= dict.fromkeys(("details", "sub", "sup"), "")
_TAG = re.compile(r"<(/?)(\w+)")
_ATTRIBUTE = re.compile(r"""\b(href|alt)=["']([^"']*)""")


def draw(tokens: Sequence[Token], whole_links: bool) -> Content:
    return text(*_parts(tokens, whole_links))


def _parts(tokens: Sequence[Token], whole_links: bool) -> Iterator[Part]:
    styles: dict[str, str] = {}
    address = said = ""
    for token in tokens:
        tag, step, attributes = _element(token, tokens)
        if tag in ("br", "hr"):
            yield "\n"
        elif tag == "img":
            name = token.content if token.type == "image" else attributes.get("alt")
            yield f"[image: {name}]" if name else "[image]", "italic $muted"
        elif token.type == "code_inline":
            said += token.content
            yield token.content, "$secondary"
        elif tag not in _STYLES or token.markup == "__":  # as in __init__, far more often than bold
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
            return tag, -1 if found[1] else 1, dict(_ATTRIBUTE.findall(token.content))
    return token.tag, token.nesting, {name: str(value) for name, value in token.attrs.items()}


def _site(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(address).hostname or address
    return address
