"""Reduces a request to what it says, dropping only case, punctuation and filler.

Embeddings cannot do this job: they give a sentence and its reordering the same vector. Nor
can the tokeniser, which drops the signs that tell -5 from $5. Stored recall keys depend on this.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from triagedesk.core.base.toml import read_toml

_OPENERS = "\"'([«„“‘¿¡"
_CLOSERS = "\"')]»”“’"
_STOPS = ".,;:!?…"
_DASHES = ("-", "--", "–", "—")
_TOKEN = re.compile(r'`[^`]{1,500}`|"[^"]{1,500}"|\S+')
_DIGIT = re.compile(r"\d")
_LENGTHS = range(1, 6)
"""How many words a phrase of filler may have."""
_PATH = ("/", "~", "./", "../")


@cache
def _phrases(name: str) -> frozenset[tuple[str, ...]]:
    listed = read_toml(Path(__file__).with_suffix(".toml"))[name]
    return frozenset(tuple(phrase.split()) for phrase in listed)


class _Word(NamedTuple):
    text: str
    stop: str = ""
    """The punctuation that follows it."""


def normalise_request(text: str) -> list[str]:
    """Its words in order. Whatever is inside a word stays, as in 1.5, -5, $5, C++ or a/b."""
    anywhere, negations = _phrases("anywhere"), _phrases("negations")
    said: list[_Word] = []
    for word in _words(text):
        if word.text and (word.text,) not in anywhere:
            said.append(word)
        elif said and not said[-1].stop:
            said[-1] = _Word(said[-1].text, word.stop)
    said = _trimmed(said)
    negates = [(word.text,) in negations for word in said]
    # Punctuation is kept only beside a negation, where it tells "no, delete" from "no delete".
    kept = {at for at, word in enumerate(said[:-1]) if word.stop and any(negates[at : at + 2])}
    return [f"{word.text}," if at in kept else word.text for at, word in enumerate(said)]


def _words(text: str) -> Iterator[_Word]:
    """Punctuation that stands alone is a word with no text."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", text).replace("’", "'"))
    for at, token in enumerate(tokens):
        word = token.lstrip(_OPENERS).rstrip(_CLOSERS + _STOPS)
        last = token.rstrip(_CLOSERS)[-1:]
        if token[0] in '`"' and token[-1] == token[0] and len(token) > 2:
            yield _Word(token)
        elif word.startswith(_PATH) or token in (".", ".."):
            yield _Word(word or token)
        elif word in _DASHES and not _DIGIT.search("".join(tokens[max(at - 1, 0) : at + 2])):
            yield _Word("", word)
        else:
            yield _Word(word.casefold(), last if last in _STOPS else "")


def _trimmed(said: list[_Word]) -> list[_Word]:
    words = tuple(word.text for word in said)
    start, end = 0, len(words)
    while length := _longest("opening", (words[start : start + n] for n in _LENGTHS)):
        start += length
    while length := _longest("closing", (words[max(end - n, start) : end] for n in _LENGTHS)):
        if end - length > start and _leads_on(said[end - length - 1]):
            break
        end -= length
    return said[start:end]


def _longest(name: str, candidates: Iterable[tuple[str, ...]]) -> int:
    return max(map(len, _phrases(name).intersection(candidates)), default=0)


def _leads_on(word: _Word) -> bool:
    """Whether the next words are the thing asked for, as in "translate: thank you"."""
    return word.stop == ":" or (not word.stop and (word.text,) in _phrases("leading"))
