"""Turns text into the terms that the index stores and that queries are made of.

Words are stemmed here and not by FTS5, whose tokenizers know neither Russian, CJK nor camel case.
"""

from operator import add

from triagedesk.core.language import tokens
from triagedesk.core.language.memo import Memo
from triagedesk.core.language.stems import stem
from triagedesk.storage.index import TextFilter

FILTER_WORDS = 32
_PARTS = "|"
"""Encloses the parts of a camel-case word, among a chunk's terms."""


class Analyser:
    """Works out each distinct chunk's terms once."""

    def __init__(self, *, spelling: bool = False) -> None:
        self._spelling = spelling
        self.unsaved: set[tuple[str, str]] = set()
        """With `spelling`, the new words worth completing or correcting, each with its term."""
        self._terms = Memo(self._work_out)

    def analyse(self, text: str) -> str:
        """What is stored for a text. Parts of words come last, so that phrases stay intact."""
        runs = self._runs(text)
        return "".join(runs[::2] + runs[1::2])

    def phrase(self, text: str) -> list[str]:
        """The terms of a text's whole words, in order."""
        return "".join(self._runs(text)[::2]).split()

    def of_chunk(self, chunk: str) -> list[str]:
        return self._terms[chunk].replace(_PARTS, "").split()

    def _runs(self, text: str) -> list[str]:
        """Runs of whole terms, alternating with the parts of the word that ends each run."""
        return "".join(map(self._terms.__getitem__, tokens.chunks(text))).split(_PARTS)

    def _work_out(self, chunk: str) -> str:
        whole: list[str] = []
        parts: list[str] = []
        for word in tokens.words_in(chunk):
            if tokens.unspaced(word):
                whole += _pairs(word)
                # Every character but the last begins a pair, and so is found as a prefix.
                if len(word) > 1:
                    parts += word[-1]
            else:
                whole.append(self._term(word))
                parts += map(self._term, tokens.humps(word))
        enclosed = f"{_PARTS}{' '.join(parts)} {_PARTS}" if parts else ""
        return " ".join([*whole, enclosed]) if whole else ""

    def _term(self, word: str) -> str:
        term = stem(word)
        if self._spelling and len(word) > 2 and word.isalpha():
            self.unsaved.add((tokens.fold(word), term))
        return term


_shared = Analyser()
analyse, phrase, of_chunk = _shared.analyse, _shared.phrase, _shared.of_chunk


def written(text: str) -> list[str]:
    """The words that give a phrase its terms. A script without spaces gives overlapping pairs."""
    found = tokens.words(text)
    return [each for word in found for each in (_pairs(word) if tokens.unspaced(word) else [word])]


def text_filter(text: str) -> TextFilter:
    """A lone word may be unfinished, so that a filter narrows while it is being typed."""
    words = written(text)[:FILTER_WORDS]
    if not words:
        return TextFilter(text)
    whole, last = " ".join(map(stem, words)), tokens.fold(words[-1])
    if len(words) > 1 or len(last) < 3:
        lone_ideograph = len(last) == 1 and tokens.unspaced(last)
        return TextFilter(text, (f"{whole}*" if lone_ideograph else whole,))
    parts = " ".join(map(stem, tokens.humps(words[0])))
    return TextFilter(text, tuple(filter(None, [whole, f"{last}*", parts])), last)


def _pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:])) or [run]
