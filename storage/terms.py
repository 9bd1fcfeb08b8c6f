"""Turns text into the terms that the index stores and that queries are made of.

Terms are folded and stemmed here and not by FTS5, whose tokenizers know neither Russian nor CJK
nor camel case. Text is cut into chunks at C speed, and each distinct chunk is analysed once.
"""

import re
import unicodedata
from operator import add

from triagedesk.storage import stems

LONGEST_WORD = 80
LAST_LETTER = "\U0010ffff"
"""Sorts after every letter, to close a range of words that share a prefix."""
_REMEMBERED = 200_000
_ASIDE = "|"

_KEPT = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) in "+#" else 32 for code in range(256)
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUNS = re.compile(f"[{_UNSPACED}]+|[^ {_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HUMPS = re.compile(r"[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z][a-z0-9]*")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LANGUAGES = re.compile(r"\b([cf])(\+\+|#)", re.IGNORECASE)


def chunks(text: str) -> list[str]:
    """The text cut at ASCII spaces and punctuation."""
    return text.encode(errors="replace").translate(_KEPT).decode().split()


def words(chunk: str) -> list[str]:
    """The words in a chunk, as written. A script without spaces gives overlapping pairs."""
    return [word for run in _runs(chunk) for word in (_pairs(run) if unspaced(run) else [run])]


def written(text: str) -> list[str]:
    """The words of a text, as written."""
    return [word for chunk in chunks(text) for word in words(chunk)]


def unspaced(word: str) -> bool:
    return not word.isascii() and bool(_IS_UNSPACED.match(word))


def fold(word: str) -> str:
    """The word without case or accents."""
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare)


def term(word: str) -> str:
    """What all inflections of a word share."""
    if unspaced(word):
        return word
    if "\u0400" <= word[0] <= "\u04ff":
        return fold(stems.russian(word.lower()))  # before folding, since endings include й
    folded = fold(word)
    return stems.english(folded) if folded.isalpha() else folded


def humps(word: str) -> list[str]:
    """The parts of a camel-case word, and nothing for any other."""
    if word[1:].islower() or not word.isascii():
        return []
    parts = _HUMPS.findall(word)
    return [part for part in parts if len(part) > 1] if len(parts) > 1 else []


def phrase(text: str) -> list[str]:
    """The terms of a text, in order."""
    return "".join(_shared.pieces(text)[::2]).split()


def analyse(text: str) -> str:
    return _shared.analyse(text)


def of_chunk(chunk: str) -> list[str]:
    return _shared[chunk].replace(_ASIDE, "").split()


class TermCache(dict[str, str]):
    """Remembers each chunk's terms. A dict is several times faster here than `functools.cache`."""

    def analyse(self, text: str) -> str:
        """What is stored for a text. Parts of words come last, so that phrases stay intact."""
        pieces = self.pieces(text)
        return "".join(pieces[::2] + pieces[1::2])

    def pieces(self, text: str) -> list[str]:
        """Runs of whole terms, alternating with the parts of the word that ends each run."""
        return "".join(map(self.__getitem__, chunks(text))).split(_ASIDE)

    def __missing__(self, chunk: str) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        analysed = self.work_out(chunk)
        if len(chunk) <= LONGEST_WORD:
            self[chunk] = analysed
        return analysed

    def work_out(self, chunk: str) -> str:
        whole: list[str] = []
        parts: list[str] = []
        for run in _runs(chunk):
            if unspaced(run):
                whole += _pairs(run)
                # Every other character of the run begins a pair, and so is found as a prefix.
                if len(run) > 1:
                    parts += run[-1]
            else:
                whole.append(self.term_of(run))
                parts += map(self.term_of, humps(run))
        aside = f"{_ASIDE}{' '.join(parts)} {_ASIDE}" if parts else ""
        return " ".join([*whole, aside]) if whole else ""

    def term_of(self, word: str) -> str:
        return term(word)


class Speller(TermCache):
    """Also collects the words worth completing or correcting, as it first meets them."""

    def __init__(self) -> None:
        self.unsaved: set[tuple[str, str]] = set()

    def term_of(self, word: str) -> str:
        found = term(word)
        if len(word) > 2 and word.isalpha():
            self.unsaved.add((fold(word), found))
        return found


def _runs(chunk: str) -> list[str]:
    """Words, and stretches of a script that has no spaces."""
    if chunk.isascii() and chunk.isalnum():
        return [chunk[:LONGEST_WORD]]
    named = _LANGUAGES.sub(lambda hit: hit[1] + ("sharp" if hit[2] == "#" else "pp"), chunk)
    # One ligature can stand for a whole phrase, which would multiply the work.
    plain = unicodedata.normalize("NFKC", named)[: 2 * len(named) + 8]
    if not plain.isalnum():
        signs = {
            ord(each): " " for each in set(plain) if unicodedata.category(each)[0] not in "LNM"
        }
        plain = plain.translate(signs)
    runs = (run if unspaced(run) else run[:LONGEST_WORD] for run in _RUNS.findall(plain))
    return [run for run in runs if run[0].isalnum() or fold(run)]


def _pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:])) or [run]


_shared = TermCache()
