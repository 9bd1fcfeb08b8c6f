"""Code and stack traces, in the theme's colours."""

import re
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String
from pygments.util import ClassNotFound
from textual.content import Content

from triagedesk.core.language.outline import TROUBLE
from triagedesk.tui.kit.widgets.text import text

_STYLES = (
    (Comment, "italic $muted"),
    (Keyword, "$secondary"),
    (String, "$success"),
    (Number, "$warning"),
    (Name.Function, "bold"),
    (Name.Tag, "$secondary"),
    (Generic.Inserted, "$success"),
    (Generic.Deleted, "$error"),
)
_PLACE = re.compile(r"(?<![\w.-])[\w.-]{1,80}\.[a-z]{1,5}(?::|\", line )\d+")
_LONGEST_LEXED = 300
"""Some lexers take quadratic time on a long line."""


def draw(source: str, language: str, width: int) -> list[Content]:
    """Lines are cut at the edge and not between words, so that their spacing survives."""
    room, rows = max(2, width - 2), []
    for line in _highlighted(source, language).split(allow_blank=True):
        for row in line.fold(room) if line.cell_length > room else [line]:
            rows.append(text(("│ ", "$border"), row))
    return rows


def _highlighted(source: str, language: str) -> Content:
    lexer = _lexer(language.lower())
    if lexer is None or max(map(len, source.split("\n"))) > _LONGEST_LEXED:
        return Content("\n").join(map(_traced, source.split("\n")))
    tokens = lexer.get_tokens(source)
    return text(
        *((words, next((s for t, s in _STYLES if kind in t), "")) for kind, words in tokens)
    )


def _traced(line: str) -> Content:
    """Without a language: what went wrong, and the files and lines that it names."""
    drawn = text((line, "$error" if TROUBLE.search(line) else ""))
    return drawn.highlight_regex(_PLACE, style="$secondary")


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    if language in ("", "text"):
        return None
    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None
