"""Items as the learner sees them, a row each."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from triagedesk.core.classify import features
from triagedesk.core.classify.cues import Evidence
from triagedesk.core.classify.reading import Reading
from triagedesk.core.classify.words import Floats, Indexes


@dataclass(frozen=True, slots=True)
class Sheet:
    features: sparse.csr_array
    shares: Floats
    """What the profile's cues say."""
    gists: Floats
    sources: Indexes

    @classmethod
    def of(cls, reading: Reading, evidence: Evidence, gists: Floats) -> Self:
        sources = [zlib.crc32(text.source.encode(errors="replace")) for text in reading.texts]
        matrix = features.matrix(reading, evidence)
        return cls(matrix, evidence.shares, gists, np.array(sources, np.intp))

    @classmethod
    def stacked(cls, sheets: Sequence[Self]) -> Self:
        return cls(
            sparse.vstack([each.features for each in sheets], format="csr"),
            np.concatenate([each.shares for each in sheets]),
            np.concatenate([each.gists for each in sheets]),
            np.concatenate([each.sources for each in sheets]),
        )

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: Indexes) -> Self:
        return type(self)(
            self.features[rows], self.shares[rows], self.gists[rows], self.sources[rows]
        )
