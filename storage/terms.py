"""Turns text into the terms that the index stores and that queries are made of.

Terms are folded and stemmed here and not by FTS5, whose tokenizers know neither Russian nor CJK
nor camel case. Text is cut into chunks at C speed, and each distinct chunk is analysed once.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from Stemmer import Stemmer

LONGEST_WORD = 80
LAST_LETTER = "\U0010ffff"
"""Sorts after every letter, to close a range of words that share a prefix."""
_REMEMBERED = 200_000

_KEPT = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) in "+#" else 32 for code in range(256)
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUNS = re.compile(f"[{_UNSPACED}]+|[^ {_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HUMPS = re.compile(r"[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z][a-z0-9]*")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LANGUAGES = re.compile(r"\b([cf])(\+\+|#)", re.IGNORECASE)
_ENGLISH, _RUSSIAN = Stemmer("english", 0), Stemmer("russian", 0)


def chunks(text: str) -> list[str]:
    """The text cut at ASCII spaces and punctuation."""
    return text.encode(errors="replace").translate(_KEPT).decode().split()


def words(chunk: str) -> list[str]:
    """The words in a chunk, as written. A script without spaces gives overlapping pairs."""
    if chunk.isascii() and chunk.isalnum():
        return [chunk[:LONGEST_WORD]]
    found = []
    for run in _runs(chunk):
        if unspaced(run):
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        else:
            found.append(run[:LONGEST_WORD])
    return found


def written(text: str) -> list[str]:
    """The words of a text, as written."""
    return [word for chunk in chunks(text) for word in words(chunk)]


def unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))


def fold(word: str) -> str:
    """The word without case or accents."""
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare)


def term(word: str) -> str:
    """What all inflections of a word share."""
    if "\u0400" <= word[0] <= "\u04ff":
        return fold(_RUSSIAN.stemWord(word.lower()))  # before folding, since endings include й
    folded = fold(word)
    return str(_ENGLISH.stemWord(folded)) if folded.isalpha() else folded


def humps(word: str) -> list[str]:
    """The parts of a camel-case word, and nothing for any other."""
    if word[1:].islower() or not word.isascii():
        return []
    parts = _HUMPS.findall(word)
    return [part for part in parts if len(part) > 1] if len(parts) > 1 else []


def phrase(text: str) -> list[str]:
    """The terms of a text, in order."""
    return " ".join(map(_whole.__getitem__, chunks(text))).split()


def analyse(cut: list[str]) -> str:
    """What is stored for a text's chunks. Parts of words come last, so phrases stay intact."""
    parts = filter(None, map(_parts.__getitem__, cut))
    return " ".join([*map(_whole.__getitem__, cut), *parts])


def spellings(cut: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each word worth completing or correcting, with its term."""
    for chunk in cut:
        for word in words(chunk):
            if len(word) > 2 and word.isalpha():
                yield fold(word), _whole[word]


def _runs(chunk: str) -> list[str]:
    named = _LANGUAGES.sub(lambda hit: hit[1] + ("sharp" if hit[2] == "#" else "pp"), chunk)
    letters = (
        letter if unicodedata.category(letter)[0] in "LNM" else " "
        for letter in unicodedata.normalize("NFKC", named)
    )
    return [run for run in _RUNS.findall("".join(letters)) if fold(run)]


def _whole_terms(chunk: str) -> str:
    return " ".join(map(term, words(chunk)))


def _part_terms(chunk: str) -> str:
    if chunk.islower() and chunk.isascii():
        return ""
    found = [_whole[part] for word in words(chunk) for part in humps(word)]
    if not chunk.isascii():
        # Every other character of such a run begins a pair, and so is found as a prefix.
        found += [run[-1] for run in _runs(chunk) if len(run) > 1 and unspaced(run)]
    return " ".join(found)


class _Memo(dict[str, str]):
    """Several times faster than `functools.cache`, at a few hundred look-ups for each item."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self._compute = compute

    def __missing__(self, chunk: str) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        value = self._compute(chunk)
        if len(chunk) <= LONGEST_WORD:
            self[chunk] = value
        return value


_whole, _parts = _Memo(_whole_terms), _Memo(_part_terms)
