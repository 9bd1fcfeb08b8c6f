"""The chance that an item repeats another: a logistic model, which merges and dismissals teach."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from triagedesk.core.memory import logistic
from triagedesk.core.memory.similarity import Similarity
from triagedesk.core.memory.titles import Title

USUAL = [-0.3, 5.0, 7.0, 2.0, -2.5, -1.4]
"""The weights of `PairEvidence.features`, until a team's verdicts move them."""
DOUBT = [0.7, 3.0, 3.0, 1.0, 1.0, 1.0]
"""How far each may well be from that, as a standard deviation."""
MOST_SCORE, MOST_LEAD = 0.65, 0.3
"""Past these a pair is no likelier to be a duplicate, only likelier to be a copied ticket."""
USUAL_RIVAL = 0.35
VERBATIM, UNDER_ONE_TITLE = 0.8, 0.6
RESENT_DAYS = 2
"""A copy that comes later than this may well be a chore that recurs, such as a weekly report."""
TOGETHER_DAYS = 1 / 24


class PairEvidence(NamedTuple):
    score: float
    lead: float
    """Over the next best. One that is as like many others is on a common subject, no more."""
    agreed: bool
    verbatim: bool
    siblings: bool
    together: bool
    """Filed within the hour under another title, as a list of related tasks is."""

    @classmethod
    def of(
        cls,
        alike: Similarity,
        rivals: Sequence[float],
        one: Title,
        other: Title,
        agreed: bool,
        dated: bool,
    ) -> Self:
        soon = dated and (alike.days_apart or 0) < TOGETHER_DAYS
        one_title = one.informative == other.informative
        siblings = one.contradicts(other) or one.swaps_a_word(other)
        return cls(
            round(alike.score, 3),
            round(alike.score - max(rivals, default=USUAL_RIVAL), 3),
            agreed,
            agreed
            and not siblings
            and (alike.days_apart or 0) < RESENT_DAYS
            and alike.closeness >= (UNDER_ONE_TITLE if one_title else VERBATIM),
            siblings,
            soon and not one_title,
        )

    def features(self) -> list[float]:
        """Measured from a pair on the brink of a mark, so that each weight is learned apart."""
        score, lead = min(self.score, MOST_SCORE) - 0.55, min(max(self.lead, 0), MOST_LEAD) - 0.2
        return [1, score, lead, self.verbatim, self.siblings, self.together]

    def chance(self, weights: Sequence[float]) -> float:
        return round(1 / (1 + math.exp(-sum(map(operator.mul, weights, self.features())))), 3)


def fit(verdicts: Sequence[tuple[PairEvidence, bool]]) -> list[float]:
    """The likeliest weights, given the usual ones and whether each pair was the same."""
    if not verdicts:
        return USUAL
    rows = np.array([evidence.features() for evidence, _ in verdicts])
    return logistic.fit(rows, np.array([same for _, same in verdicts]), USUAL, DOUBT)
