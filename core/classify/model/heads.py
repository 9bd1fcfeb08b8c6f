"""The two things that are learned, the type and the owner, each on top of what the profile says."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from triagedesk.core.classify.arrays import Flags, Floats, Indexes, one_hot
from triagedesk.core.classify.model import linear
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.linear import Weights
from triagedesk.core.classify.model.meaning import FOR_TOPICS, MeaningWeights

DEAD_ZONE = 0.36
TRUST_EXAMPLES = 10
FLOOD_EXAMPLES = 50
USUAL_EXAMPLES = 5
"""The profile's owner for a type counts as this many decisions."""
USUAL = 0
"""The owner column that stands for whoever the profile names for the type."""


@dataclass(frozen=True, slots=True)
class LabelNames:
    """The labels that no cue describes, with their names read as items: `net/http` says much."""

    labels: Indexes
    inputs: FeatureMatrix


@dataclass(frozen=True, slots=True)
class Head:
    """Moves scores from a prior, by an item's words and, once it is encoded, by its meaning."""

    words: Weights
    meaning: MeaningWeights

    @classmethod
    def blank(cls, outputs: int) -> Self:
        return cls(linear.blank(outputs), MeaningWeights.blank())

    @classmethod
    def fit(cls, inputs: FeatureMatrix, labels: Indexes, prior: Floats, names: LabelNames) -> Self:
        uncued = float(np.isin(labels, names.labels).mean())
        if len(used := np.flatnonzero(np.isin(names.labels, labels))):
            named = replace(names.inputs.take(used), sources=np.full(len(used), inputs.sources[-1]))
            inputs, labels = (
                FeatureMatrix.stacked([inputs, named]),
                np.r_[labels, names.labels[used]],
            )
            prior = np.pad(prior, ((0, len(used)), (0, 0)))
        words = linear.fit(inputs, labels, prior, uncued)
        return cls(words, MeaningWeights.fit(inputs.encodings, labels, prior))

    def opinions(self, inputs: FeatureMatrix) -> tuple[Floats, Floats]:
        """The moves by words, and how those by meaning differ from them."""
        moves = self.words.scores(inputs)
        return moves, self.meaning.difference(moves, inputs.encodings)


@dataclass(frozen=True, slots=True)
class TypeHead:
    head: Head
    trust: Floats
    """For each type, the factor on the probability that the profile gives it."""
    counts: Indexes

    @classmethod
    def blank(cls, types: int) -> Self:
        return cls(Head.blank(types), np.ones(types, np.float32), np.zeros(types, np.intp))

    @classmethod
    def fit(cls, inputs: FeatureMatrix, labels: Indexes, risky: Flags, names: LabelNames) -> Self:
        wanted, shares = one_hot(labels, inputs.shares.shape[1]), inputs.shares
        # Even accurate cues end at half weight here, because they are also among the features.
        confirmed = (wanted * shares).sum(axis=0) / 2
        # A risky type's cues start at up to double weight, or common types would drown them out.
        assumed = 1 + risky * len(labels) / (len(labels) + FLOOD_EXAMPLES)
        # The more examples are of types that no cue describes, the less the profile's are in use.
        in_use = 1 - np.isin(labels, names.labels).sum() / (len(labels) + TRUST_EXAMPLES / 2)
        assumed = assumed * np.maximum(in_use**0.5, 0.4 * risky)
        trust = (confirmed + TRUST_EXAMPLES * assumed) / ((shares**2).sum(axis=0) + TRUST_EXAMPLES)
        trust = trust.clip(0, assumed).astype(np.float32)
        head = Head.fit(inputs, labels, trust * shares, names)
        return cls(head, trust, np.bincount(labels, minlength=len(trust)))

    def moves(self, inputs: FeatureMatrix, *shares: float) -> list[Floats]:
        """How far the scores are from the profile's, for each part that the meaning may have."""
        moves, difference = self.head.opinions(inputs)
        moves = moves - (1 - self.trust) * inputs.shares
        examples = int(self.counts.sum())
        return [soft_threshold(moves + share * difference, examples) for share in shares]


@dataclass(frozen=True, slots=True)
class OwnerHead:
    head: Head
    priors: Floats
    """Types by owners: half the share of each type's examples that went to each owner."""
    unusual: int
    """How many examples chose another owner than the profile's."""

    @classmethod
    def blank(cls, types: int) -> Self:
        return cls(Head.blank(1), np.full((types, 1), 0.5, np.float32), 0)

    @classmethod
    def fit(
        cls, inputs: FeatureMatrix, labels: Indexes, owners: Indexes, names: LabelNames
    ) -> Self:
        types = inputs.shares.shape[1]
        if (owners == USUAL).all():
            return cls.blank(types)
        wanted = one_hot(owners, owners.max() + 1)
        counts = one_hot(labels, types).T @ wanted
        counts[:, USUAL] += USUAL_EXAMPLES
        priors = counts / counts.sum(axis=1, keepdims=True) / 2
        head = Head.fit(inputs, owners, priors[labels], names)
        return cls(head, priors, int((owners != USUAL).sum()))

    def moves(self, inputs: FeatureMatrix) -> Floats:
        """How far each item's text moves the owners' scores from the priors."""
        moves, difference = self.head.opinions(inputs)
        return soft_threshold(moves + FOR_TOPICS * difference, self.unusual)


def soft_threshold(moves: Floats, examples: int) -> Floats:
    """Zeroes small changes of score while examples are few, since those are mostly chance."""
    sizes = np.abs(moves).max(axis=1, keepdims=True) * max(1, examples) ** 0.5 / DEAD_ZONE
    kept: Floats = moves * (2 * (sizes - 1)).clip(0, 1)
    return kept
