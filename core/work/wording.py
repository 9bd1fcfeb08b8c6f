"""Reduces a request to what it says, dropping only case, punctuation and filler.

Embeddings cannot do this job: they give a sentence and its reordering the same vector.
"""

import re
import unicodedata
from functools import cache
from pathlib import Path

from triagedesk.core.settings import read_toml

_OPENERS = "\"'([«„“‘¿¡"
_CLOSERS = "\"')]»”“’"
_STOPS = ".,;:!?…"
_DASHES = ("-", "--", "–", "—")
_TOKEN = re.compile(r'`[^`]{1,500}`|"[^"]{1,500}"|\S+')
_PATH = ("/", "~", "./", "../")


@cache
def _phrases(name: str) -> frozenset[tuple[str, ...]]:
    listed = read_toml(Path(__file__).with_suffix(".toml"))[name]
    return frozenset(tuple(phrase.split()) for phrase in listed)


def essence(text: str) -> list[str]:
    """Its words in order. Whatever is inside a word stays, as in 1.5, -5, $5, C++ or a/b."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", text).replace("’", "'"))
    said: list[tuple[str, bool]] = []
    for at, token in enumerate(tokens):
        word = token.lstrip(_OPENERS).rstrip(_CLOSERS + _STOPS)
        beside_number = any(c.isdigit() for each in tokens[max(at - 1, 0) : at + 2] for c in each)
        if token[0] in '`"' and token[-1] == token[0] and len(token) > 2:
            said.append((token, False))
        elif word.startswith(_PATH) or token in (".", ".."):
            said.append((word or token, False))
        elif word and (word not in _DASHES or beside_number):
            said.append((word.casefold(), token.rstrip(_CLOSERS)[-1:] in tuple(_STOPS)))
    said = _trimmed([each for each in said if (each[0],) not in _phrases("anywhere")])
    words = []
    for (word, pause), (following, _) in zip(said, [*said[1:], ("", False)], strict=False):
        negated = not {(word,), (following,)}.isdisjoint(_phrases("negations"))
        words.append(word + "," * (pause and negated and bool(following)))
    return words


def _trimmed(said: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    words = tuple(word for word, _ in said)
    start, end = 0, len(words)
    while lengths := [len(p) for p in _phrases("opening") if words[start : start + len(p)] == p]:
        start += max(lengths)
    while lengths := [
        len(p) for p in _phrases("closing") if words[max(end - len(p), 0) : end] == p
    ]:
        end -= max(lengths)
    return said[start:end]
