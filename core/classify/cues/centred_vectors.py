"""Embeddings less the direction that all texts share, so that unrelated ones score near 0."""

from collections.abc import Sequence

import numpy as np

from triagedesk.core.classify.arrays import Floats
from triagedesk.core.classify.cues.words import LANGUAGE
from triagedesk.core.memory.embedding import Embedder, gist, unit
from triagedesk.storage.texts import Text


class CentredVectors:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        ordinary = embedder.encode([*LANGUAGE["ordinary"], " ".join(LANGUAGE["common"][:50])])
        self._axes = None if ordinary is None else np.linalg.qr(ordinary.T).Q

    def of(self, texts: Sequence[Text], vectors: Floats | None = None) -> Floats:
        """Unit rows, or zeros where the model cannot read a text. No columns without a model."""
        if self._axes is not None and vectors is None:
            vectors = self._embedder.embed(texts)
        if self._axes is None or vectors is None:
            return np.zeros((len(texts), 0), np.float32)
        centred = unit(vectors - vectors @ self._axes @ self._axes.T)
        # An English model gives all Russian texts much the same vector.
        for row, text in enumerate(texts):
            if not text.title.isascii() and not self._embedder.understands(gist(text)[:400]):
                centred[row] = 0
        return centred
