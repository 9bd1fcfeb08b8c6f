"""The two things that are learned, the type and the owner, each on top of what the profile says."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from triagedesk.core.classify.arrays import Flags, Floats, Indexes, one_hot
from triagedesk.core.classify.model import linear
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.linear import Weights

DEAD_ZONE = 0.36
TRUST_EXAMPLES = 10
FLOOD_EXAMPLES = 50
USUAL_EXAMPLES = 5
"""The profile's owner for a type counts as this many decisions."""
USUAL = 0
"""The owner column that stands for whoever the profile names for the type."""


@dataclass(frozen=True, slots=True)
class TypeHead:
    weights: Weights
    trust: Floats
    """For each type, the factor on the probability that the profile gives it."""
    counts: Indexes

    @classmethod
    def fit(cls, inputs: FeatureMatrix, labels: Indexes, risky: Flags) -> Self:
        wanted, shares = one_hot(labels, inputs.shares.shape[1]), inputs.shares
        # Even accurate cues end at half weight here, because they are also among the features.
        confirmed = (wanted * shares).sum(axis=0) / 2
        # A risky type's cues start at up to double weight, or common types would drown them out.
        assumed = 1 + risky * len(labels) / (len(labels) + FLOOD_EXAMPLES)
        trust = (confirmed + TRUST_EXAMPLES * assumed) / ((shares**2).sum(axis=0) + TRUST_EXAMPLES)
        trust = trust.clip(0, assumed).astype(np.float32)
        weights = linear.fit(inputs, labels, trust * shares)
        return cls(weights, trust, np.bincount(labels, minlength=len(trust)))

    def scores(self, inputs: FeatureMatrix) -> Floats:
        moves = self.weights.scores(inputs) - (1 - self.trust) * inputs.shares
        return inputs.shares + soft_threshold(moves, int(self.counts.sum()))


@dataclass(frozen=True, slots=True)
class OwnerHead:
    weights: Weights
    priors: Floats
    """Types by owners: half the share of each type's examples that went to each owner."""
    unusual: int
    """How many examples chose another owner than the profile's."""

    @classmethod
    def blank(cls, types: int) -> Self:
        return cls(linear.blank(1), np.full((types, 1), 0.5, np.float32), 0)

    @classmethod
    def fit(cls, inputs: FeatureMatrix, labels: Indexes, owners: Indexes) -> Self:
        types = inputs.shares.shape[1]
        if (owners == USUAL).all():
            return cls.blank(types)
        wanted = one_hot(owners, owners.max() + 1)
        counts = one_hot(labels, types).T @ wanted
        counts[:, USUAL] += USUAL_EXAMPLES
        priors = counts / counts.sum(axis=1, keepdims=True) / 2
        weights = linear.fit(inputs, owners, priors[labels])
        return cls(weights, priors, int((owners != USUAL).sum()))

    def moves(self, inputs: FeatureMatrix) -> Floats:
        """How far each item's text moves the owners' scores from the priors."""
        return soft_threshold(self.weights.scores(inputs), self.unusual)


def soft_threshold(moves: Floats, examples: int) -> Floats:
    """Zeroes small changes of score while examples are few, since those are mostly chance."""
    sizes = np.abs(moves).max(axis=1, keepdims=True) * max(1, examples) ** 0.5 / DEAD_ZONE
    kept: Floats = moves * (2 * (sizes - 1)).clip(0, 1)
    return kept
