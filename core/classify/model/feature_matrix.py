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
    """What the profile's cues say."""
    gists: Floats
    sources: Indexes

    @classmethod
    def of(cls, reading: TextBatch, cue_scores: CueScores, gists: Floats) -> Self:
        sources = [zlib.crc32(text.source.encode(errors="replace")) for text in reading.texts]
        matrix = features.matrix(reading, cue_scores)
        return cls(matrix, cue_scores.shares, gists, np.array(sources, np.intp))

    @classmethod
    def stacked(cls, matrices: Sequence[Self]) -> Self:
        return cls(
            sparse.vstack([each.features for each in matrices], format="csr"),
            np.concatenate([each.shares for each in matrices]),
            np.concatenate([each.gists for each in matrices]),
            np.concatenate([each.sources for each in matrices]),
        )

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: Indexes) -> Self:
        return type(self)(
            self.features[rows], self.shares[rows], self.gists[rows], self.sources[rows]
        )
