"""Whether two titles name one problem.

The closest pairs in a tracker are mostly siblings, not duplicates: the same change for another
module, the same alert on another host.
"""

from __future__ import annotations

import re
import zlib

from triagedesk.core.language import terms
from triagedesk.core.memory.subjects import Subject
from triagedesk.core.memory.words import FILLER, INTERCHANGEABLE, NEGATIONS

LONGEST_TITLE = 500

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_UNINFORMATIVE = FILLER | INTERCHANGEABLE | NEGATIONS


class Title:
    def __init__(self, title: str) -> None:
        self.text = title[:LONGEST_TITLE]
        self.terms = terms.phrase(self.text)
        self.informative = set(self.terms) - _UNINFORMATIVE

    def digest(self) -> int:
        return zlib.crc32(" ".join(sorted(self.informative)).encode())

    def overlaps(self, other: Title) -> bool:
        """But for one word, the shorter title lies within the other, which is not far longer."""
        fewer, more = sorted((len(self.informative), len(other.informative)))
        shared = len(self.informative & other.informative)
        return shared >= max(1, fewer - 1, more / 2)

    def swaps_a_word(self, other: Title) -> bool:
        """One telling word for another, which is how siblings are written."""
        if len(self.terms) != len(other.terms):
            return False
        swapped = [pair for pair in zip(self.terms, other.terms, strict=True) if pair[0] != pair[1]]
        return len(swapped) == 1 and _UNINFORMATIVE.isdisjoint(swapped[0])

    def contradicts(self, other: Title) -> bool:
        ours, theirs = set(_NUMBER.findall(self.text)), set(_NUMBER.findall(other.text))
        negated = NEGATIONS.isdisjoint(self.terms) != NEGATIONS.isdisjoint(other.terms)
        # "cannot log in" and "log in fails" agree, so a negation alone only counts when it is
        # the whole difference.
        only_negated = negated and set(self.terms) ^ set(other.terms) <= NEGATIONS | FILLER
        return only_negated or bool(ours - theirs and theirs - ours)


def agree(one: Title, other: Title, one_text: Subject, other_text: Subject) -> bool:
    """One title only adds to the other, or each one's words all occur in the other's text."""
    ours, theirs = one.informative - other.informative, other.informative - one.informative
    if not ours or not theirs:
        return True
    if one.swaps_a_word(other):
        return False
    return ours.issubset(other_text.terms()) and theirs.issubset(one_text.terms())
