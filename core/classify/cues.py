"""What a profile alone says about an item: its cues, its examples and the item's kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from triagedesk.core.classify import words
from triagedesk.core.classify.phrases import Phrasebook
from triagedesk.core.classify.reading import Reading, unit
from triagedesk.core.classify.words import Floats, Indexes, Words
from triagedesk.core.memory.embedding import Embedder
from triagedesk.core.profile import ItemType
from triagedesk.storage.texts import Text

WEIGHTS = {"weak_cues": 0.4, "cues": 1, "strong_cues": 2, "counter_cues": -1, "false_cues": 0}
"""Where a type lists the same stems twice, the later of these lists holds."""
TITLE, PROSE, HEADINGS = 2.0, 1.0, 0.5
KIND = 4.0
EXAMPLES = 6.0
FADE = 150
"""This many words into the body, a cue counts half: people state their business first."""
SHARPNESS = 1.6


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
        return self.texts[self.zones[index]].quote(self.starts[index], self.lengths[index])


@dataclass(frozen=True, slots=True)
class Evidence:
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
    def __init__(self, types: Mapping[str, ItemType], embedder: Embedder) -> None:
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
        self._bias = np.array([each.bias for each in self.types], np.float32)
        self._examples = _centres(self.types, embedder)

    def weigh(self, reading: Reading) -> Evidence:
        found = self._find(reading)
        cells = (found.rows.astype(np.int32), found.phrases.astype(np.int32))
        shape = (len(reading), len(self._book))
        matrix = sparse.csr_array((found.strengths, cells), shape)
        # Each further cue adds less, so that a long text does not win by its length.
        sums = matrix @ self.weights
        totals = np.sign(sums) * (np.sqrt(1 + 2 * np.abs(sums)) - 1)
        likeness = reading.gists @ self._examples.T
        scores = SHARPNESS * totals + EXAMPLES * likeness + self._bias
        kinds = np.array([text.kind for text in reading.texts])
        for column, each in enumerate(self.types):
            if each.kinds:
                scores[:, column] += KIND * np.isin(kinds, each.kinds)
        return Evidence(found, matrix, totals, likeness, softmax(scores))

    def weight(self, phrase: str, column: int) -> float:
        """What the cues within a phrase already say for a type."""
        return float(self.weights[self._book.find(words.split([phrase])).phrases, column].sum())

    def _find(self, reading: Reading) -> Found:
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


def _centres(types: Sequence[ItemType], embedder: Embedder) -> Floats:
    """For each type, how the gist of its examples differs from that of the other types'."""
    columns = np.repeat(np.arange(len(types)), [len(each.examples) for each in types])
    texts = [Text(example) for each in types for example in each.examples]
    reading = Reading(texts, embedder.embed(texts), embedder)
    members = np.eye(len(types), dtype=np.float32)[columns].T
    centres = np.hstack([unit(members @ reading.vectors), unit(members @ reading.bags)])
    if len(given := np.unique(columns)) > 1:
        centres[given] -= centres[given].mean(axis=0)
    return centres


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares
