"""Scores how alike two texts are: by their words, their titles, their meaning and their dates."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from triagedesk.core.base.times import DAY
from triagedesk.core.memory.embedding import Vectors
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.subjects import OPENING, Subject
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import clock

ENCODED = 0.3, 0.2, 0.5
"""The weights of the words, the titles and the meaning."""
NOT_ENCODED = 0.51, 0.23, 0.19
"""The same until the encoder has read both texts. They give the same scores on average."""
MEANING_ALONE = 0.7
"""Times its square, the least that the encoder's meaning gives: a translation shares no word."""
CROWDING = 2.5
"""How strongly meaning is discounted for a text that is close to many."""
LEAD, FLATTENING = 40, 0.5
"""This many opening terms count again, and rarity is taken to this power, so that a stray
identifier does not outweigh them."""
OWN_TITLE = 2 / 3
"""The share of the titles' weight that goes to the text whose likes are sought."""
AGE = 0.3
"""The share of a score that fades as two items lie further apart in time."""
HALF_FADED_DAYS = 30

Weighted = dict[str, float]
_DAMPED = [0.0, *(1 + math.log(count) for count in range(1, 3 * OPENING))]
"""What a term counts for by how often it occurs, up to the most that a text can give."""


@dataclass(frozen=True, slots=True)
class Similarity:
    """Each figure is between 0 and 1."""

    words: float
    title: float
    """How much of each title the other text says, anywhere in it."""
    same_title: bool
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
        mixed = words * self.words + title * self.title + meaning * said
        return max(mixed, MEANING_ALONE * said**2) if self.encoded else mixed

    @property
    def score(self) -> float:
        days = HALF_FADED_DAYS if self.days_apart is None else self.days_apart
        return self.closeness * (1 - AGE * days / (days + HALF_FADED_DAYS))


def compare(one: Subject, others: Mapping[int, Subject], rarity: Rarity) -> dict[int, Similarity]:
    own, said = one.terms(), {key: other.terms() for key, other in others.items()}
    weights = rarity.weights(set(own).union(*said.values()))
    words, title, whole, found = _weighed(own, weights), _title(one, weights), one.vocabulary(), {}
    for key, other in others.items():
        theirs, encoded = _weighed(said[key], weights), _meaning(one, other)
        found[key] = Similarity(
            words=_overlap(words, theirs),
            title=OWN_TITLE * _share(title, other.vocabulary())
            + (1 - OWN_TITLE) * _share(_title(other, weights), whole),
            same_title=one.entry.title == other.entry.title,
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


def _meaning(one: Subject, other: Subject) -> float | None:
    """The encoder's. A power leaves equal texts at 1 and unrelated ones at 0, in any crowd."""
    close = cosine(one.encoding, other.encoding)
    return close and math.pow(close, math.exp(CROWDING * (one.crowding + other.crowding)))


def _weighed(terms: list[str], weights: Weighted) -> Weighted:
    counts = Counter(terms + terms[:LEAD])
    return {
        term: _DAMPED[count] * (1 if term in FILLER else weights[term] ** FLATTENING)
        for term, count in counts.items()
    }


def _title(subject: Subject, weights: Weighted) -> Weighted:
    terms = subject.entry.title[:OPENING].split()
    return {term: weights[term] for term in terms if term not in FILLER}


def _share(title: Weighted, said: set[str]) -> float:
    met = sum(weight for term, weight in title.items() if term in said)
    return met and met / sum(title.values())


def _overlap(one: Weighted, other: Weighted) -> float:
    product = sum(one[term] * other[term] for term in one.keys() & other)
    return product and product / math.hypot(*one.values()) / math.hypot(*other.values())


def _days_apart(one: str | None, other: str | None) -> float | None:
    if not one or not other:
        return None
    return abs((clock.moment(one) - clock.moment(other)).total_seconds()) / DAY
