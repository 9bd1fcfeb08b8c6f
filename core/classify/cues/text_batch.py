"""A batch of items, read once for both the cues and the learner."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from triagedesk.core.classify.arrays import Floats, Keys
from triagedesk.core.classify.cues import words, zones
from triagedesk.core.classify.cues.words import Words
from triagedesk.core.memory.embedding import unit
from triagedesk.storage.texts import Text

BUCKETS = 512


class TextBatch:
    def __init__(self, texts: Sequence[Text], vectors: Floats, label_hints: bool = False) -> None:
        self.texts, self.vectors = texts, vectors
        self.zones = [zones.of(text, label_hints) for text in texts]
        self.title = words.split([each.title for each in self.zones])
        self.prose = words.split([each.prose for each in self.zones])
        self.headings = words.split([each.headings for each in self.zones])

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def aside(self) -> Words:
        return words.split([each.aside for each in self.zones])

    @cached_property
    def focus(self) -> Floats:
        """A column from 1 down: the longer a text, the more its embedding is like any other's."""
        lengths = np.array([len(text.body) for text in self.texts], np.float32)
        return (1 / (1 + lengths[:, None] / 300)).astype(np.float32)

    def bags(self, faint: Keys | None = None) -> Floats:
        """Unit rows that are close when two texts share words. `faint` stems count less."""
        bags = np.zeros((len(self), BUCKETS), np.float32)
        for text, weight in ((self.title, 1.0), (self.prose, 0.7)):
            telling = ~np.isin(text.stems, words.COMMON)
            stems = text.stems[telling]
            values = np.where(stems & BUCKETS, 1.0, -1.0)
            if faint is not None:
                values[np.isin(stems, faint)] *= 0.4
            cells = text.rows[telling] * BUCKETS + (stems % BUCKETS).astype(np.intp)
            counts = np.bincount(cells, values, bags.size).reshape(bags.shape)
            bags += weight * unit(counts.astype(np.float32))
        return unit(bags)
