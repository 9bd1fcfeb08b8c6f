"""Finds any number of phrases among a sentence's tokens, in one pass."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from triagedesk.core.language import stems, tokens
from triagedesk.core.language.memo import Memo
from triagedesk.core.language.word_lists import word_set

GAP = "..."
LONGEST_GAP = 3

_UNREAD_MARKS = ".!?\n^"
_form, _stem = Memo(tokens.form).__getitem__, Memo(stems.sense).__getitem__


class Tokens:
    """A sentence's words and inner punctuation: as written, as forms and as stems."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found = [each for each in tokens.TOKEN.finditer(text) if each[0] not in _UNREAD_MARKS]
        self.written = [each[0] for each in self._found]
        self.forms = list(map(_form, self.written))
        self.stems = list(map(_stem, self.forms))

    def __len__(self) -> int:
        return len(self.forms)

    def quote(self, start: int, end: int) -> str:
        """The text of these words, with any sign that touches them, as in `$40` or `C#`."""
        if start >= end:
            return ""
        left, right = self._found[start].start(), self._found[end - 1].end()
        while left and self.text[left - 1] in "$€£#@/\"'«“-.<[~":
            left -= 1
        while right < len(self.text) and self.text[right] in "%€₽$#/\"'»”>]":
            right += 1
        return self.text[left:right].lstrip(".")

    def is_hyphenated(self, at: int) -> bool:
        start, end = self._found[at].span()
        return "-" in self.text[max(start - 1, 0) : end + 1]

    def rest(self, start: int) -> str:
        return self.quote(start, len(self))


class Match(NamedTuple):
    start: int
    end: int
    label: str


def covered(matches: Iterable[Match]) -> set[int]:
    """The positions of the tokens in these matches."""
    return {at for match in matches for at in range(match.start, match.end)}


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)


class Phrases:
    """Labelled phrases, matched by stem or, when `inflected` is off, by exact form."""

    def __init__(
        self, labelled: Mapping[str, Iterable[str]], *, inflected: bool = True, nested: bool = False
    ) -> None:
        self._inflected = inflected
        self._nested = nested
        self._root = _Node()
        for label, phrases in labelled.items():
            for phrase in phrases:
                node = self._root
                for key in self._keys(phrase):
                    node = node.following.get(key) or node.following.setdefault(key, _Node())
                if label not in node.labels:
                    node.labels.append(label)

    def find(self, words: Tokens) -> list[Match]:
        """Matches in order. Unless `nested`, none is inside another, nor do exact ones overlap."""
        keys = words.stems if self._inflected else words.forms
        first = self._root.following
        found: list[Match] = []
        reach = 0
        for start, (key, written) in enumerate(zip(keys, words.written, strict=True)):
            if key not in first and written not in first:
                continue
            ends = list(self._ends(self._root, words, start))
            if self._nested:
                found += [Match(start, end, label) for end, labels in ends for label in labels]
            elif ends and max(ends)[0] > reach and (self._inflected or start >= reach):
                reach, labels = max(ends)
                found += [Match(start, reach, label) for label in labels]
        return found

    def _ends(self, node: _Node, words: Tokens, at: int) -> Iterator[tuple[int, list[str]]]:
        """Where each phrase that continues from this node ends, with its labels."""
        keys = words.stems if self._inflected else words.forms
        if node.labels:
            yield at, node.labels
        if at >= len(keys) or not node.following:
            return
        if after := node.following.get(keys[at]):
            yield from self._ends(after, words, at + 1)
        if words.written[at].isupper() and (after := node.following.get(words.written[at])):
            yield from self._ends(after, words, at + 1)
        if after := node.following.get(GAP):
            for resume in range(at, min(at + LONGEST_GAP + 1, len(keys))):
                yield from self._ends(after, words, resume)
                if _ends_gap(words.forms, resume):
                    break

    def _keys(self, phrase: str) -> list[str]:
        keys = []
        for part in phrase.split(GAP):
            for word in (each for each in tokens.tokenise(part) if each not in _UNREAD_MARKS):
                if len(word) > 1 and word.isupper() and word.isalpha():
                    keys.append(word)
                else:
                    keys.append(_stem(_form(word)) if self._inflected else _form(word))
            keys.append(GAP)
        return keys[:-1]


def _ends_gap(forms: list[str], at: int) -> bool:
    if forms[at] == ",":  # The commas around "please" or "um" do not end a gap.
        around = (forms[at + 1 : at + 3][::-1], forms[max(0, at - 2) : at])
        return not any(pair[:1] == [","] and pair[-1] in word_set("filler") for pair in around)
    return forms[at] in word_set("barrier") or forms[at] in ";:()—"


@cache
def stem_set(name: str) -> frozenset[str]:
    return frozenset(map(_stem, word_set(name)))
