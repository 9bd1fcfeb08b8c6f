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
from triagedesk.storage.stems import english, russian

LANGUAGE = read_toml(Path(__file__).with_name("language.toml"))
START = "^"
"""Stands at the start of a title and after each of its tags, as in `[ui] Bug: ...`."""

# Dotted and slashed names stay whole, so that `org.example.security.Token` is not about security.
_WORD = re.compile(r"\w++(?:[./']\w++)*+|[?.,;:!^\n]")
_ASCII_WORD = re.compile(_WORD.pattern, re.ASCII)  # a quarter faster
_TAG_ENDS = re.compile(r"[\s\[\]:|^]*(?:[\[\]|^]|:(?:\s|$)|\s[-–—]\s)[\s\[\]:|^]*")
_THROWN = re.compile(r".{3,}(exception|error)")
_ENDING = re.compile(rf"({'|'.join(LANGUAGE['endings'])})(?:e|e?s|r?ed|r?ing)?$")
_SAME = {word: usual for usual, words in LANGUAGE["same"].items() for word in words}
_UNSTEMMED = frozenset(LANGUAGE["unstemmed"])
_MIX = np.uint64(0x9E3779B97F4A7C15)
_REMEMBERED = 400_000


class _Stems(dict[str, int]):
    """The number of each word's stem, which is the same in every process. Articles get 0."""

    def __missing__(self, word: str) -> int:
        if len(self) > _REMEMBERED:
            self.clear()
        stem = self._stem(_SAME.get(word, word))
        number = self[word] = zlib.crc32(stem.encode(errors="replace"))
        return number

    def _stem(self, word: str) -> str:
        if word in LANGUAGE["articles"]:
            return ""
        if word in ".,;:!\n":
            return "."
        if word.endswith(("exception", "error")) and (thrown := _THROWN.fullmatch(word)):
            return thrown[1]
        for whole in (word, word.removesuffix("s")):
            if whole in _UNSTEMMED:
                return f"{whole}="
        if not word.isascii():
            # A noun's stem can look inflected itself: "монолита", "монолит", "монол".
            stem = russian(word)
            return russian(stem) if len(stem) > 5 else stem
        stem = english(word)
        ending = _ENDING.search(word[-10:].replace("ities", "ity").replace("lies", "ly"))
        return f"{stem}-{ending[1]}" if ending else stem


_stems = _Stems()


@dataclass(frozen=True, slots=True)
class Words:
    """The words of many texts, end to end."""

    stems: Keys
    rows: Indexes
    """Which text each word is from."""
    spelled: list[str]
    places: Indexes
    """Where each word is in `spelled`, which still has the articles."""

    def quote(self, start: int, length: int = 1) -> str:
        words = self.spelled[self.places[start] : self.places[start + length - 1] + 1]
        return " ".join(word for word in words if word != START)


def split(texts: Sequence[str]) -> Words:
    """Each text ends in a full stop, so that no phrase runs from one into the next."""
    found = [(_ASCII_WORD if t.isascii() else _WORD).findall(f"{_folded(t)}\n") for t in texts]
    spelled = list(chain.from_iterable(found))
    stems = np.fromiter(map(_stems.__getitem__, spelled), np.int64, len(spelled)).view(np.uint64)
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in found])
    places = np.flatnonzero(stems)
    return Words(stems[places], rows[places], spelled, places)


def headline(title: str) -> str:
    return tags_marked(START + title)


def tags_marked(text: str) -> str:
    return _TAG_ENDS.sub(f" {START} ", " ".join(text.split()))


def stems_of(words: Iterable[str]) -> Keys:
    return np.array([_stems[word] for word in words], np.uint64)


def joined(first: Keys, second: Keys | np.uint64) -> Keys:
    """One number for a sequence of two."""
    mixed = first * _MIX
    keys: Keys = (mixed ^ (mixed >> np.uint64(29))) + second
    return keys


def _folded(text: str) -> str:
    return text.lower().replace("’", "'").replace("ё", "е").replace("can not ", "cannot ")


NEGATORS = stems_of(LANGUAGE["negators"])
FILLERS = stems_of(LANGUAGE["fillers"])
MARKS = stems_of([".", "?", START])
COMMON = stems_of([*LANGUAGE["common"], ".", START])
