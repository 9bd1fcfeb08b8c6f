"""A second opinion on each item, from the contextual encoder's vector alone.

It estimates the same scores as the weights on words do, so the two can be averaged for an item that
has been encoded, and the words can stand alone for one that has not.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Flags, Floats, Indexes
from triagedesk.core.classify.model import solver

PENALTY = 0.4
SHARES = (0.15, 0.35, 0.55, 0.75)
"""Its possible parts in the average."""
FOR_KINDS, FOR_TOPICS = SHARES[:2]
"""These hold until later examples favour another. Kinds are told more by their phrasing."""
FEWEST = 8


@dataclass(frozen=True, slots=True)
class MeaningWeights:
    centre: Floats
    matrix: Floats

    @classmethod
    def blank(cls) -> Self:
        return cls(np.zeros(0, np.float32), np.zeros((0, 0), np.float32))

    @classmethod
    def fit(cls, encodings: Floats, labels: Indexes, prior: Floats) -> Self:
        """It has no intercept: how common each label is drifts, and is left to the words."""
        encoded = encodings.any(axis=1)
        if encoded.sum() < max(FEWEST, len(labels) / 2):
            return cls.blank()
        centre = encodings[encoded].mean(axis=0)
        rows = sparse.csr_array(encodings[encoded] - centre)
        scales = np.ones_like(centre)
        return cls(centre, solver.solve(rows, scales, labels[encoded], prior[encoded], PENALTY))

    def applies(self, encodings: Floats) -> Flags:
        return np.asarray(encodings.any(axis=1) & bool(len(self.centre)))

    def difference(self, by_words: Floats, encodings: Floats) -> Floats:
        """How its scores differ from these. Zeros for an item of which it has no opinion."""
        if not (encoded := self.applies(encodings)).any():
            return np.zeros_like(by_words)
        differences: Floats = ((encodings - self.centre) @ self.matrix - by_words) * encoded[
            :, None
        ]
        return differences
