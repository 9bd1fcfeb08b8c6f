"""What a profile alone says about an item: its cues, its examples and the item's kind."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Floats, Indexes, one_hot, softmax
from triagedesk.core.classify.cues import words
from triagedesk.core.classify.cues.caution import Caution
from triagedesk.core.classify.cues.centred_vectors import CentredVectors
from triagedesk.core.classify.cues.phrases import Phrasebook
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.cues.words import Words
from triagedesk.core.config.profile import ItemType
from triagedesk.core.memory.embedding import unit
from triagedesk.storage.texts import Text

WEIGHTS = {"weak_cues": 0.4, "cues": 1, "strong_cues": 2.5, "counter_cues": -1, "false_cues": 0}
"""If a type has one phrase in two of these lists, the later list wins."""
TITLE, PROSE, HEADINGS = 2.0, 1.0, 0.5
KIND = 7.0
EXAMPLES = 9.0
ENCODED = 0.5
"""The weight of closeness by the encoder, which is added to that by the static model."""
TOPIC = 2.0
"""A type's cues, taken together, count as this many examples."""
IDLE = frozenset([*words.LANGUAGE["common"], *words.LANGUAGE["idle"]])
FADE = 150
"""A cue this many words into the body counts half, since people give their main point first."""
_BUCKETS, _FINE_BUCKETS = 512, 1 << 15
"""Widths of bags of words: those that are stored, and those that are compared with examples."""


@dataclass(frozen=True, slots=True)
class FoundCues:
    """The cues of a batch, each once for an item, where it counts the most."""

    texts: tuple[Words, ...]
    rows: Indexes
    phrases: Indexes
    strengths: Floats
    zones: Indexes
    starts: Indexes
    lengths: Indexes

    def quote(self, index: int) -> str:
        return self.texts[int(self.zones[index])].quote(self.starts[index], self.lengths[index])


@dataclass(frozen=True, slots=True)
class CueScores:
    found: FoundCues
    matrix: sparse.csr_array
    """Items by phrases."""
    totals: Floats
    """Items by types: the weight of the cues found."""
    similarity: Floats
    """Items by types: how much closer the type's examples are than those of the others."""
    shares: Floats
    """Items by types: probabilities, from the cues, the examples and the kind together."""


class Cues:
    def __init__(
        self, types: Mapping[str, ItemType], centred: CentredVectors, encoded: Mapping[str, Floats]
    ) -> None:
        """`encoded` has the encoder's vectors of the types' examples, once it has read them."""
        self.types = list(types.values())
        self.caution = Caution(self.types, centred, encoded)
        listed = [
            (phrase, column, weight)
            for key, weight in WEIGHTS.items()
            for column, each in enumerate(self.types)
            for phrase in getattr(each, key)
        ]
        self._book = Phrasebook([phrase for phrase, _, _ in listed])
        self.weights = np.zeros((len(self._book.keys), len(types)), np.float32)
        self.phrases: dict[tuple[int, int], str] = {}
        for number, (phrase, column, weight) in zip(self._book.numbers, listed, strict=True):
            self.weights[number, column], self.phrases[number, column] = weight, phrase
        self.citable = self.weights >= 1
        """Phrases by types: whether naming the cue would explain anything."""
        for cell, phrase in self.phrases.items():
            self.citable[cell] |= not IDLE.issuperset(phrase.split())
        cued = int(self.weights.any(axis=0).sum())
        # Scaled by the number of types, so that a cue is as convincing among twelve as among four.
        emphases = np.array([each.emphasis for each in self.types], np.float32)
        self._scale = emphases * math.log(max(4, cued))
        self._bias = np.array([each.bias for each in self.types], np.float32)
        columns = np.repeat(np.arange(len(types)), [len(each.examples) for each in self.types])
        texts = [Text(example) for each in self.types for example in each.examples]
        examples = TextBatch(texts, centred.of(texts))
        # Each type's cues are embedded too, so that a synonym of one counts for a little.
        english = (filter(str.isascii, each.strong_cues + each.cues) for each in self.types)
        topics = centred.of([Text(", ".join(cues)) for cues in english])
        vectors = np.r_[examples.vectors, TOPIC * topics]
        self._by_embedding = _centres(vectors, np.r_[columns, 0 : len(types)], len(types))
        self._by_words = _centres(examples.bags(_FINE_BUCKETS), columns, len(types))
        read = [row for row, text in enumerate(texts) if text.title in encoded]
        encodings = np.array([encoded[texts[row].title] for row in read])
        self._by_encoding = _centres(encodings, columns[read], len(types)) if read else None

    def weigh(self, batch: TextBatch) -> CueScores:
        found = self._find(batch)
        cells = (found.rows.astype(np.int32), found.phrases.astype(np.int32))
        shape = (len(batch), len(self._book.keys))
        matrix = sparse.csr_array((found.strengths, cells), shape)
        # Each further cue adds less, so that a long text does not win by its length.
        sums = matrix @ self.weights
        totals = np.sign(sums) * (np.sqrt(1 + 2 * np.abs(sums)) - 1)
        similarity = self._similarity(batch)
        scores = self._scale * totals + EXAMPLES * similarity + self._bias
        kinds = np.array([text.kind for text in batch.texts])
        for column, each in enumerate(self.types):
            if each.kinds:
                scores[:, column] += KIND * np.isin(kinds, each.kinds)
        return CueScores(found, matrix, totals, similarity, softmax(scores))

    def weight(self, phrase: str, column: int) -> float:
        """The weight that the cues within a phrase already give to a type."""
        *_, cues = self._book.find(words.split([phrase]))
        return float(self.weights[cues, column].sum())

    def item_vectors(self, batch: TextBatch) -> Floats:
        """Unit rows for finding similar items. Cues count less, being shared by unlike items."""
        vectors = batch.vectors * (1 + batch.focus) / 2
        return unit(np.hstack([vectors, batch.bags(_BUCKETS, self._book.keys).toarray()]))

    def _similarity(self, batch: TextBatch) -> Floats:
        similarity: Floats = batch.vectors @ self._by_embedding.T * batch.focus
        if (unread := ~batch.vectors.any(axis=1)).any():
            similarity[unread] = batch.bags(_FINE_BUCKETS)[unread] @ self._by_words.T / 2
        if self._by_encoding is not None and batch.encodings.any():
            similarity += ENCODED * batch.encodings @ self._by_encoding.T * batch.focus
        return similarity

    def _find(self, batch: TextBatch) -> FoundCues:
        zones = (batch.title, batch.prose, batch.headings)
        parts = []
        for zone, (text, weight) in enumerate(zip(zones, (TITLE, PROSE, HEADINGS), strict=True)):
            starts, lengths, phrases = self._book.find(text)
            rows = text.rows[starts]
            depth = starts - np.searchsorted(text.rows, rows)
            strengths = (weight / (1 + depth / FADE)).astype(np.float32)
            parts.append((rows, phrases, strengths, np.full(len(rows), zone), starts, lengths))
        columns = [np.concatenate(each) for each in zip(*parts, strict=True)]
        _, first = np.unique(columns[0] * len(self._book.keys) + columns[1], return_index=True)
        return FoundCues(zones, *(column[first] for column in columns))


def _centres(examples: Floats, columns: Indexes, types: int) -> Floats:
    """For each type, how its examples differ from those of the other types."""
    centres = unit(one_hot(columns, types).T @ examples)
    if (present := centres.any(axis=1)).sum() > 1:
        centres[present] -= centres[present].mean(axis=0)
    return centres
