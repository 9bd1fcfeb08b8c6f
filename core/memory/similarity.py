"""Scores how alike two texts are: by their words, their titles, their meaning and their dates."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from triagedesk.core.base.times import DAY
from triagedesk.core.memory.embedding import Vectors
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.subjects import OPENING, Subject
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import clock

ENCODED = 0.44, 0.12, 0.44
"""The weights of the words, the title and the meaning."""
NOT_ENCODED = 0.58, 0.15, 0.2
"""The same until the encoder has read both texts. They give the same scores on average."""
LEAD, FLATTENING = 40, 0.5
"""Until then the words also stand in for the gist: this many opening terms count
again, and rarity is taken to this power, so that a stray identifier does not outweigh them."""
AGE = 0.3
"""The share of a score that fades as two items lie further apart in time."""
HALF_FADED_DAYS = 30

Weighted = dict[str, float]
_DAMPED = [0.0, *(1 + math.log(count) for count in range(1, 3 * OPENING))]
"""What a term counts for by how often it occurs, up to the most that a text can give."""


@dataclass(frozen=True, slots=True)
class Similarity:
    """Each part is between 0 and 1."""

    words: float
    title: float
    meaning: float | None
    encoded: bool
    """Whether the meaning is the encoder's, and not the static model's."""
    days_apart: float | None
    shared: list[str]
    """The terms in common, most informative first."""

    @property
    def closeness(self) -> float:
        """Of the texts alone."""
        words, title, meaning = ENCODED if self.encoded else NOT_ENCODED
        said = self.words if self.meaning is None else self.meaning
        return words * self.words + title * self.title + meaning * said

    @property
    def score(self) -> float:
        days = HALF_FADED_DAYS if self.days_apart is None else self.days_apart
        return self.closeness * (1 - AGE * days / (days + HALF_FADED_DAYS))


def compare(one: Subject, others: Mapping[int, Subject], rarity: Rarity) -> dict[int, Similarity]:
    own, said = one.terms(), {key: other.terms() for key, other in others.items()}
    weights = rarity.weights(set(own).union(*said.values()))
    title, found = _trigrams(one, weights), {}
    ours = cache(lambda weigh: weigh(own, weights))
    for key, other in others.items():
        encoded = cosine(one.encoding, other.encoding)
        weigh = _gist if encoded is None else _words
        words, theirs = ours(weigh), weigh(said[key], weights)
        found[key] = Similarity(
            words=_overlap(words, theirs),
            title=_overlap(title, _trigrams(other, weights)),
            meaning=cosine(one.vector, other.vector) if encoded is None else encoded,
            encoded=encoded is not None,
            days_apart=_days_apart(one.created_at, other.created_at),
            shared=sorted(words.keys() & theirs, key=lambda t: (-words[t] * theirs[t], t)),
        )
    return found


def cosine(one: Vectors | None, other: Vectors | None) -> float | None:
    # The two were read at different moments, and the model may have changed in between.
    if one is None or other is None or one.shape != other.shape:
        return None
    return max(0.0, float(one @ other))


def _words(terms: list[str], weights: Weighted) -> Weighted:
    return {term: _DAMPED[count] * weights[term] for term, count in Counter(terms).items()}


def _gist(terms: list[str], weights: Weighted) -> Weighted:
    counts = Counter(terms + terms[:LEAD])
    return {
        term: _DAMPED[count] * (1 if term in FILLER else weights[term] ** FLATTENING)
        for term, count in counts.items()
    }


def _trigrams(subject: Subject, weights: Weighted) -> Weighted:
    """Runs of three letters forgive typos and joined words. Each weighs as its rarest word."""
    found = {}
    for term in sorted(subject.entry.title[:OPENING].split(), key=weights.__getitem__):
        padded, weight = f" {term} ", weights[term]
        for at in range(len(term)):
            found[padded[at : at + 3]] = weight
    return found


def _overlap(one: Weighted, other: Weighted) -> float:
    product = sum(one[term] * other[term] for term in one.keys() & other)
    return product and product / math.hypot(*one.values()) / math.hypot(*other.values())


def _days_apart(one: str | None, other: str | None) -> float | None:
    if not one or not other:
        return None
    return abs((clock.moment(one) - clock.moment(other)).total_seconds()) / DAY
