"""Keeps the order in which people decide from passing for how common each type is.

The top of an inbox is nearly all of one type. A model fitted to it leans that way on every item,
through the words that all items have. The undecided backlog shows how far it leans, and the lean is
taken out again, but for the part that the decisions are evidence for.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from triagedesk.core.classify.arrays import Floats, Indexes, one_hot
from triagedesk.core.classify.model import linear
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.linear import Weights

FAIR_PRIOR, UNFAIR_PRIOR = 10, 100
"""How many decisions the earlier scores count as, against a fair sample and at the most."""
MOST_DAMPING = 0.5
"""What is learned from an unfair sample is less sure as well as one-sided."""
RECENT_FAIR_PRIOR, MOST_RECENT_DAMPING = 40, 0.9
"""On top of a fitted model, a few decisions have less to add and more to spoil."""
SMALL_BACKLOG = 5
"""In a backlog of this size, half of a lean is taken to be what its items are really like."""


@dataclass(frozen=True, slots=True)
class Backlog:
    """A sample of the undecided items."""

    inputs: FeatureMatrix
    size: int


@dataclass(frozen=True, slots=True)
class Balance:
    typical: Weights
    """How much an item has of what the backlog's items share: 1 on average."""
    lean: Floats
    damping: float

    @classmethod
    def blank(cls) -> Self:
        return cls(linear.blank(1), np.zeros(1, np.float32), 0.0)

    @classmethod
    def fit(
        cls,
        backlog: Backlog,
        before: Floats,
        moves: Floats,
        decided: Floats,
        labels: Indexes,
        weight: float = 1,
        *,
        recent: bool = False,
    ) -> Self:
        """`before` and `decided` are what was expected of the backlog and of the decided items.

        `moves` is what learning did to the backlog's scores, and `weight` how much of that is due
        to decisions which were taken in the inbox's order.
        """
        weight *= backlog.size / (backlog.size + SMALL_BACKLOG + len(labels) / 4)
        fair_prior = RECENT_FAIR_PRIOR if recent else FAIR_PRIOR
        most_damping = MOST_RECENT_DAMPING if recent else MOST_DAMPING
        prior = min(UNFAIR_PRIOR, fair_prior * _design_effect(decided, before))
        damping = weight * most_damping * prior / UNFAIR_PRIOR
        lean = (1 - damping) * moves.mean(axis=0) - _evidence(before, decided, labels, prior)
        return cls(linear.mean_of(backlog.inputs), (weight * lean).astype(np.float32), damping)

    def applied(self, moves: Floats, inputs: FeatureMatrix) -> Floats:
        balanced: Floats = (1 - self.damping) * moves - self.typical.scores(inputs) * self.lean
        return balanced


def _design_effect(decided: Floats, backlog: Floats) -> float:
    """How many times further the decided items are from the backlog than a fair sample would be."""
    ours, theirs = np.log(decided.clip(0) + 0.02), np.log(backlog.clip(0) + 0.02)
    distance = ((ours.mean(axis=0) - theirs.mean(axis=0)) ** 2).sum()
    by_chance = np.r_[ours, theirs].var(axis=0).sum() * (1 / len(ours) + 1 / len(theirs))
    return max(1.0, float(distance / (by_chance + 1e-9)))


def _evidence(backlog: Floats, decided: Floats, labels: Indexes, prior: float) -> Floats:
    """Post-stratification: decisions on items that looked like bugs only speak for such items."""
    types = backlog.shape[1]
    strata = one_hot(decided.argmax(axis=1), types)
    surprise = strata.T @ (one_hot(labels, types) - decided) / (strata.sum(axis=0) + prior)[:, None]
    evidence: Floats = one_hot(backlog.argmax(axis=1), types).mean(axis=0) @ surprise
    return evidence
