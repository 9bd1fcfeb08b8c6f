"""What a profile alone says about an item: its cues, its examples and the item's kind."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Floats, Indexes, one_hot, softmax
from triagedesk.core.classify.cues import words
from triagedesk.core.classify.cues.centred_vectors import CentredVectors
from triagedesk.core.classify.cues.phrases import Phrasebook
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.cues.words import Words
from triagedesk.core.config.profile import ItemType
from triagedesk.core.memory.embedding import unit
from triagedesk.storage.texts import Text

WEIGHTS = {"weak_cues": 0.4, "cues": 1, "strong_cues": 2.5, "counter_cues": -1, "false_cues": 0}
"""Where a type lists the same stems twice, the later of these lists holds."""
TITLE, PROSE, HEADINGS = 2.0, 1.0, 0.5
KIND = 7.0
EXAMPLES = 9.0
TOPIC = 2.0
"""A type's cues, taken together, count as this many examples."""
IDLE = frozenset([*words.LANGUAGE["common"], *words.LANGUAGE["idle"]])
FADE = 150
"""This many words into the body, a cue counts half: people state their business first."""


@dataclass(frozen=True, slots=True)
class Found:
    """The cues of a batch, each once for an item, where it counts the most."""

    rows: Indexes
    phrases: Indexes
    strengths: Floats
    zones: Indexes
    starts: Indexes
    lengths: Indexes
    texts: tuple[Words, ...]

    def quote(self, index: int) -> str:
        return self.texts[int(self.zones[index])].quote(self.starts[index], self.lengths[index])


@dataclass(frozen=True, slots=True)
class CueScores:
    found: Found
    matrix: sparse.csr_array
    """Items by phrases."""
    totals: Floats
    """Items by types: the weight of the cues found."""
    likeness: Floats
    """Items by types: how much closer the type's examples are than those of the others."""
    shares: Floats
    """Items by types: all of the evidence, as shares of one."""


class Cues:
    def __init__(self, types: Mapping[str, ItemType], centred: CentredVectors) -> None:
        self.types = list(types.values())
        listed = [
            (phrase, column, weight)
            for key, weight in WEIGHTS.items()
            for column, each in enumerate(self.types)
            for phrase in getattr(each, key)
        ]
        self._book = Phrasebook([phrase for phrase, _, _ in listed])
        self.weights = np.zeros((len(self._book), len(types)), np.float32)
        self.phrases: dict[tuple[int, int], str] = {}
        for number, (phrase, column, weight) in zip(
            self._book.numbers.tolist(), listed, strict=True
        ):
            self.weights[number, column], self.phrases[number, column] = weight, phrase
        self.citable = self.weights >= 1
        """Phrases by types: whether naming the cue would explain anything."""
        for cell, phrase in self.phrases.items():
            self.citable[cell] |= not IDLE.issuperset(phrase.split())
        cued = int(self.weights.any(axis=0).sum())
        # So that a cue is as convincing among twelve types as among four.
        emphases = np.array([each.emphasis for each in self.types], np.float32)
        self._scale = emphases * math.log(max(4, cued))
        self._bias = np.array([each.bias for each in self.types], np.float32)
        columns = np.repeat(np.arange(len(types)), [len(each.examples) for each in self.types])
        texts = [Text(example) for each in self.types for example in each.examples]
        examples = TextBatch(texts, centred.of(texts))
        # The cues lend their meaning too, so that a word near one of them counts for a little.
        lists = [
            ", ".join(filter(str.isascii, each.strong_cues + each.cues)) for each in self.types
        ]
        topics = centred.of([Text(each) for each in lists])
        self._by_meaning = _centres(
            np.r_[examples.vectors, TOPIC * topics], np.r_[columns, 0 : len(types)], len(types)
        )
        self._by_words = _centres(examples.bags(), columns, len(types))

    def weigh(self, reading: TextBatch) -> CueScores:
        found = self._find(reading)
        cells = (found.rows.astype(np.int32), found.phrases.astype(np.int32))
        shape = (len(reading), len(self._book))
        matrix = sparse.csr_array((found.strengths, cells), shape)
        # Each further cue adds less, so that a long text does not win by its length.
        sums = matrix @ self.weights
        totals = np.sign(sums) * (np.sqrt(1 + 2 * np.abs(sums)) - 1)
        likeness = self._likeness(reading)
        scores = self._scale * totals + EXAMPLES * likeness + self._bias
        kinds = np.array([text.kind for text in reading.texts])
        for column, each in enumerate(self.types):
            if each.kinds:
                scores[:, column] += KIND * np.isin(kinds, each.kinds)
        return CueScores(found, matrix, totals, likeness, softmax(scores))

    def weight(self, phrase: str, column: int) -> float:
        """What the cues within a phrase already say for a type."""
        return float(self.weights[self._book.find(words.split([phrase])).phrases, column].sum())

    def gists(self, reading: TextBatch) -> Floats:
        """What each item is about, as a unit row. Sharing a cue does not make two items alike."""
        vectors = reading.vectors * (1 + reading.focus) / 2
        return unit(np.hstack([vectors, reading.bags(faint=self._book.keys)]))

    def _likeness(self, reading: TextBatch) -> Floats:
        likeness: Floats = reading.vectors @ self._by_meaning.T * reading.focus
        if (unread := ~reading.vectors.any(axis=1)).any():
            likeness[unread] = reading.bags()[unread] @ self._by_words.T / 2
        return likeness

    def _find(self, reading: TextBatch) -> Found:
        zones = (reading.title, reading.prose, reading.headings)
        columns = []
        for zone, (text, weight) in enumerate(zip(zones, (TITLE, PROSE, HEADINGS), strict=True)):
            matches = self._book.find(text)
            rows = text.rows[matches.starts]
            depth = matches.starts - np.searchsorted(text.rows, rows)
            strengths = (weight / (1 + depth / FADE)).astype(np.float32)
            places = np.full(len(rows), zone)
            columns.append(
                (rows, matches.phrases, strengths, places, matches.starts, matches.lengths)
            )
        rows, phrases, strengths, places, starts, lengths = (
            np.concatenate(each) for each in zip(*columns, strict=True)
        )
        _, kept = np.unique(rows * len(self._book) + phrases, return_index=True)
        return Found(
            rows[kept],
            phrases[kept],
            strengths[kept],
            places[kept],
            starts[kept],
            lengths[kept],
            zones,
        )


def _centres(examples: Floats, columns: Indexes, types: int) -> Floats:
    """For each type, how its examples differ from those of the other types."""
    centres = unit(one_hot(columns, types).T @ examples)
    if (given := centres.any(axis=1)).sum() > 1:
        centres[given] -= centres[given].mean(axis=0)
    return centres
