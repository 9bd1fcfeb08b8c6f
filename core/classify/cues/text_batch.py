"""A batch of items, read once for both the cues and the learner."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Floats, Keys, normalised
from triagedesk.core.classify.cues import words, zones
from triagedesk.storage.texts import Text


class TextBatch:
    def __init__(
        self,
        texts: Sequence[Text],
        vectors: Floats,
        label_hints: bool = False,
        encodings: Floats | None = None,
    ) -> None:
        self.encodings = vectors[:, :0] if encodings is None else encodings
        self.texts, self.vectors = texts, vectors
        self.zones = [zones.of(text, label_hints) for text in texts]
        self.title = words.split([each.title for each in self.zones])
        self.prose = words.split([each.prose for each in self.zones])
        self.headings = words.split([each.headings for each in self.zones])

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def focus(self) -> Floats:
        """How far to rely on each embedding, from 1 down: those of long texts are all alike."""
        lengths = np.array([len(text.body) for text in self.texts], np.float32)
        return (1 / (1 + lengths[:, None] / 300)).astype(np.float32)

    def bags(self, buckets: int, faint: Keys | None = None) -> sparse.csr_array:
        """Hashed bags of words, as unit rows. `faint` stems count less."""
        bags = []
        for text in (self.title, self.prose):
            informative = ~np.isin(text.stems, words.COMMON)
            stems = text.stems[informative]
            values = np.where(stems & buckets, np.float32(1), np.float32(-1))
            if faint is not None:
                values[np.isin(stems, faint)] *= 0.4
            cells = (text.rows[informative], (stems % buckets).astype(np.intp))
            bags.append(normalised(sparse.csr_array((values, cells), (len(self), buckets))))
        return normalised(bags[0] + 0.7 * bags[1])
