"""A batch of items, read once for both the cues and the learner."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from triagedesk.core.classify import words, zones
from triagedesk.core.classify.words import Floats, Words
from triagedesk.core.memory.embedding import Embedder, gist
from triagedesk.storage.texts import Text

BUCKETS = 256


class Reading:
    def __init__(
        self,
        texts: Sequence[Text],
        vectors: Floats | None,
        embedder: Embedder,
        label_hints: bool = False,
    ) -> None:
        self.texts = texts
        self.zones = [zones.of(text, label_hints) for text in texts]
        self.title = words.split([each.title for each in self.zones])
        self.prose = words.split([each.prose for each in self.zones])
        self.headings = words.split([each.headings for each in self.zones])
        self.vectors = np.zeros((len(texts), 0), np.float32) if vectors is None else vectors.copy()
        # An English model gives all Russian texts much the same vector.
        for row, text in enumerate(texts if vectors is not None else ()):
            if not text.title.isascii() and not embedder.understands(gist(text)[:400]):
                self.vectors[row] = 0

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def aside(self) -> Words:
        return words.split([each.aside for each in self.zones])

    @cached_property
    def bags(self) -> Floats:
        """Unit rows that are close when two texts share words, for want of an embedding."""
        bags = np.zeros(len(self) * BUCKETS)
        for text, weight in ((self.title, 2.0), (self.prose, 1.0)):
            telling = ~np.isin(text.stems, words.COMMON)
            stems = text.stems[telling].astype(np.intp)
            signs = np.where(stems & BUCKETS, weight, -weight)
            bags += np.bincount(text.rows[telling] * BUCKETS + stems % BUCKETS, signs, len(bags))
        return unit(bags.reshape(len(self), BUCKETS).astype(np.float32))

    @cached_property
    def gists(self) -> Floats:
        """What each text is about: its vector, or else its bag of words in columns of their own."""
        wordy = ~self.vectors.any(axis=1)
        blank = np.zeros((len(self), BUCKETS), np.float32)
        return np.hstack([self.vectors, self.bags * wordy[:, None] if wordy.any() else blank])


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    return scaled
