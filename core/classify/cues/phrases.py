"""Finds a profile's cues in a whole batch of texts at once, with array operations."""

from collections.abc import Sequence

import numpy as np

from triagedesk.core.classify.arrays import Indexes, Keys, hashed
from triagedesk.core.classify.cues import words
from triagedesk.core.classify.cues.words import Words

LONGEST = 12
_SIEVE = 0xFFFF
"""These bits of a stem show that most words open no phrase, far sooner than a search would."""


class Phrasebook:
    """Numbers phrases so that those with the same stems share a number."""

    def __init__(self, phrases: Sequence[str]) -> None:
        split = words.split([words.tags_marked(each) for each in phrases])
        starts = np.searchsorted(split.rows, np.arange(len(phrases)))
        lengths = np.clip(np.bincount(split.rows, minlength=len(phrases)) - 1, 0, LONGEST)
        # A phrase with no word in it keeps the key 0, which no text has.
        keys = np.where(lengths > 0, split.stems[starts], np.uint64(0))
        prefixes = [keys.copy()]
        for length in range(1, LONGEST):
            longer = lengths > length
            keys[longer] = hashed(keys[longer], split.stems[starts[longer] + length])
            prefixes.append(keys[longer])
        self._prefixes = np.unique(np.concatenate(prefixes))
        self._may_open = np.zeros(_SIEVE + 1, bool)
        self._may_open[self._prefixes & _SIEVE] = True
        self.keys, numbers = np.unique(keys, return_inverse=True)
        self.numbers: list[int] = numbers.tolist()

    def find(self, text: Words) -> tuple[Indexes, Indexes, Indexes]:
        """Each match's start, length and phrase, unless it is inside a longer one or negated."""
        lengths = np.zeros(len(text.stems), np.intp)
        phrases = np.zeros(len(text.stems), np.intp)
        starts = np.flatnonzero(self._may_open[text.stems & _SIEVE])
        keys = text.stems[starts]
        for length in range(1, LONGEST + 1):
            alive = (_position(self._prefixes, keys) >= 0) & (starts + length < len(lengths))
            starts, keys = starts[alive], keys[alive]
            if not len(starts):
                break
            found = _position(self.keys, keys)
            lengths[starts[found >= 0]] = length
            phrases[starts[found >= 0]] = found[found >= 0]
            keys = hashed(keys, text.stems[starts + length])
        starts = np.flatnonzero(lengths)
        ends = starts + lengths[starts]
        starts = starts[ends > np.r_[0, np.maximum.accumulate(ends)][:-1]]
        starts = starts[~_negated(text.stems, starts, lengths[starts])]
        return starts, lengths[starts], phrases[starts]


def _position(ordered: Keys, keys: Keys) -> Indexes:
    """Where each key is in the ordered array, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


def _negated(stems: Keys, starts: Indexes, lengths: Indexes) -> Indexes:
    """Negation reaches across fillers and other cues, as in "no sign of an exploit or breach".

    A negator inside a cue ("not working") belongs to that cue and negates nothing after it.
    """
    edges = np.zeros(len(stems) + 1, np.intp)
    edges[starts] += 1
    edges[starts + lengths] -= 1
    in_cue = np.cumsum(edges)[:-1] > 0
    negator = np.isin(stems, words.NEGATORS)
    solid = negator | np.isin(stems, words.MARKS) | ~(in_cue | np.isin(stems, words.FILLERS))
    last_solid = np.maximum.accumulate(np.where(solid, np.arange(len(stems)), -1))
    before = np.r_[-1, last_solid][starts]
    negated: Indexes = negator[before] & ~in_cue[before] & (starts - before <= 6)
    return negated
