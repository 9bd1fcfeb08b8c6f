"""Turns text into numbered word stems, so that a whole batch is matched with array operations."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from triagedesk.core.base.toml import read_toml
from triagedesk.core.classify.arrays import Indexes, Keys
from triagedesk.core.language import tokens
from triagedesk.core.language.memo import Memo
from triagedesk.core.language.stems import sense

LANGUAGE = read_toml(Path(__file__).with_name("language.toml"))
START = "^"
"""Stands at the start of a title and after each of its tags, as in `[ui] Bug: ...`."""

_TAG_ENDS = re.compile(r"[\s\[\]:|^]*(?:[\[\]|^]|:(?:\s|$)|\s[-–—]\s)[\s\[\]:|^]*")
_THROWN = re.compile(r".{3,}(exception|error)")
_ENDING = re.compile(rf"({'|'.join(LANGUAGE['endings'])})(?:e|e?s|r?ed|r?ing)?$")
_SAME = {word: usual for usual, words in LANGUAGE["same"].items() for word in words}


def _stem(token: str) -> str:
    """Keeps a derivational ending, so that "customer" is not "custom"."""
    if not token.isalnum() and tokens.INLINE.match(token):
        return "_"
    word = tokens.form(token)
    word = _SAME.get(word, word)
    if word in LANGUAGE["articles"] or word in "()+—":
        return ""
    if word in ".,;:!\n":
        return "."
    if word.endswith(("exception", "error")) and (thrown := _THROWN.fullmatch(word)):
        return thrown[1]
    ending = _ENDING.search(word[-10:].replace("ities", "ity").replace("lies", "ly"))
    return f"{sense(word)}-{ending[1]}" if ending else sense(word)


# CRC-32 is the same in every process. It gives 0 for the tokens to skip, whose stem is empty.
_stems = Memo[str, int](lambda token: zlib.crc32(_stem(token).encode(errors="replace")))


@dataclass(frozen=True, slots=True)
class Words:
    """The words of many texts, end to end."""

    stems: Keys
    rows: Indexes
    """Which text each word is from."""
    spelled: list[str]
    places: Indexes
    """Where each word is in `spelled`, which still has the skipped tokens."""

    def quote(self, start: int, length: int = 1) -> str:
        words = self.spelled[self.places[start] : self.places[start + length - 1] + 1]
        return " ".join(word for word in words if word not in "^()+-–—")


def split(texts: Sequence[str]) -> Words:
    """Each text ends in a full stop, so that no phrase runs from one into the next."""
    found = [tokens.tokenise(f"{text.lower()}\n".replace("can not ", "cannot ")) for text in texts]
    spelled = list(chain.from_iterable(found))
    stems = np.fromiter(map(_stems.__getitem__, spelled), np.int64, len(spelled)).view(np.uint64)
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in found])
    places = np.flatnonzero(stems)
    return Words(stems[places], rows[places], spelled, places)


def tags_marked(text: str) -> str:
    return _TAG_ENDS.sub(f" {START} ", " ".join(text.split()))


def stems_of(words: Iterable[str]) -> Keys:
    return np.array([_stems[word] for word in words], np.uint64)


NEGATORS = stems_of(LANGUAGE["negators"])
FILLERS = stems_of(LANGUAGE["fillers"])
MARKS = stems_of([".", "?", START])
COMMON = stems_of([*LANGUAGE["common"], ".", START])
