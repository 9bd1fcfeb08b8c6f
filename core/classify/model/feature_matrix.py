"""Items as the learner sees them, a row each."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Floats, Indexes
from triagedesk.core.classify.cues.scoring import CueScores
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.model import features


@dataclass(frozen=True, slots=True)
class FeatureMatrix:
    features: sparse.csr_array
    shares: Floats
    """Each type's probability by the profile alone."""
    item_vectors: Floats
    sources: Indexes

    @classmethod
    def of(cls, batch: TextBatch, cue_scores: CueScores, item_vectors: Floats) -> Self:
        sources = [zlib.crc32(text.source.encode(errors="replace")) for text in batch.texts]
        matrix = features.matrix(batch, cue_scores)
        return cls(matrix, cue_scores.shares, item_vectors, np.array(sources, np.intp))

    @classmethod
    def stacked(cls, matrices: Sequence[Self]) -> Self:
        return cls(
            sparse.vstack([each.features for each in matrices], format="csr"),
            np.concatenate([each.shares for each in matrices]),
            np.concatenate([each.item_vectors for each in matrices]),
            np.concatenate([each.sources for each in matrices]),
        )

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: Indexes) -> Self:
        return type(self)(
            self.features[rows], self.shares[rows], self.item_vectors[rows], self.sources[rows]
        )
