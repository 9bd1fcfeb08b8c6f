"""The numbers that the learner sees for an item. They depend on no other item."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Floats, Indexes, Keys, hashed, normalised
from triagedesk.core.classify.cues import words
from triagedesk.core.classify.cues.scoring import CueScores
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.cues.words import Words
from triagedesk.core.classify.model import topics


@dataclass(frozen=True, slots=True)
class Block:
    """One kind of feature, hashed into a range of columns of its own."""

    bits: int
    weight: float
    topical: float
    """Its weight where the labels are topics, and not the kinds that cues describe."""
    broad: bool = False
    """Unrelated items often share it, so it is scaled down while examples are few."""
    counted: bool = True
    """Its features are present or absent, rather than measured for every item."""
    rare: bool = False
    """Its features are weighed by how few examples have them."""


# Widest first, so that each block starts at a multiple of its own width.
BLOCKS = {
    "pairs": Block(19, 0.9, 0),
    "letters": Block(18, 0.9, 1.2),
    "terms": Block(18, 0.5, 2, rare=True),
    "title": Block(17, 0.9, 0),
    "words": Block(17, 0.9, 0),
    "paths": Block(17, 0.1, 0.8, rare=True),
    "headings": Block(14, 0.9, 0, broad=True),
    "cues": Block(14, 0.9, 0, broad=True),
    "embedding": Block(14, 1.0, 1.0, counted=False),
    "totals": Block(12, 0.25, 0, broad=True, counted=False),
    "shares": Block(12, 0.3, 0, broad=True, counted=False),
}
ENDS = np.cumsum([1 << block.bits for block in BLOCKS.values()])
WIDTH = int(ENDS[-1])
_STARTS = dict(zip(BLOCKS, [0, *map(int, ENDS)], strict=False))
GRAIN = 1 << min(block.bits for block in BLOCKS.values())
BLOCK_OF = np.searchsorted(ENDS, np.arange(0, WIDTH, GRAIN), side="right")
"""The block of each run of GRAIN columns."""

SOFTNESS = 4.0
"""Added to a block's squared length, so that two words do not weigh as much as twenty."""
COMMON_WEIGHT = 0.6

Entries = tuple[Indexes, Keys]


@dataclass(frozen=True, slots=True)
class FeatureMatrix:
    """Items as the model sees them, a row each."""

    features: sparse.csr_array
    shares: Floats
    """Each type's probability by the profile alone."""
    item_vectors: Floats
    sources: Indexes
    encodings: Floats
    """Zeros for an item that has not been encoded."""

    @classmethod
    def of(cls, batch: TextBatch, cue_scores: CueScores, item_vectors: Floats) -> Self:
        sources = [zlib.crc32(text.source.encode(errors="replace")) for text in batch.texts]
        features = _matrix(batch, cue_scores)
        return cls(
            features, cue_scores.shares, item_vectors, np.array(sources, np.intp), batch.encodings
        )

    @classmethod
    def stacked(cls, matrices: Sequence[Self]) -> Self:
        return cls(
            sparse.vstack([each.features for each in matrices], format="csr"),
            np.concatenate([each.shares for each in matrices]),
            np.concatenate([each.item_vectors for each in matrices]),
            np.concatenate([each.sources for each in matrices]),
            np.concatenate([each.encodings for each in matrices]),
        )

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: Indexes) -> Self:
        return type(self)(
            self.features[rows],
            self.shares[rows],
            self.item_vectors[rows],
            self.sources[rows],
            self.encodings[rows],
        )


def _matrix(batch: TextBatch, cue_scores: CueScores) -> sparse.csr_array:
    singles, pairs = _ngrams(batch.prose)
    counted = {
        "title": _both(*_ngrams(batch.title)),
        "letters": _letters([each.title for each in batch.zones]),
        "words": singles,
        "pairs": pairs,
        "headings": _both(*_ngrams(batch.headings)),
        **topics.read(batch.texts),
    }
    parts = {name: _counts(name, *entries, len(batch)) for name, entries in counted.items()}
    parts["cues"] = normalised(cue_scores.matrix.copy(), SOFTNESS)
    parts["totals"] = sparse.csr_array(cue_scores.totals)
    parts["shares"] = sparse.csr_array(cue_scores.shares)
    parts["embedding"] = sparse.csr_array(batch.vectors)
    for name, block in BLOCKS.items():
        parts[name].resize(len(batch), 1 << block.bits)
        parts[name].data *= block.weight**0.5
    return sparse.hstack([parts[name] for name in BLOCKS], format="csr", dtype=np.float32)


def columns(block: str, keys: Keys) -> Indexes:
    """Where these features of a block are in the matrix."""
    return _STARTS[block] + _buckets(block, keys)


def _buckets(block: str, keys: Keys) -> Indexes:
    return (hashed(keys) >> np.uint64(64 - BLOCKS[block].bits)).astype(np.intp)


def _counts(block: str, rows: Indexes, keys: Keys, height: int) -> sparse.csr_array:
    bits = BLOCKS[block].bits
    cells, counts = np.unique(rows << bits | _buckets(block, keys), return_counts=True)
    indexes = (cells & ((1 << bits) - 1)).astype(np.int32)
    values = 1 + np.log(counts, dtype=np.float32)
    if block in ("title", "words"):
        values[np.isin(indexes, _buckets(block, words.COMMON), kind="table")] *= COMMON_WEIGHT
    starts = np.searchsorted(cells, np.arange(height + 1) << bits).astype(np.int32)
    return normalised(sparse.csr_array((values, indexes, starts), (height, 1 << bits)), SOFTNESS)


def _both(*entries: Entries) -> Entries:
    return np.concatenate([e[0] for e in entries]), np.concatenate([e[1] for e in entries])


def _ngrams(text: Words) -> tuple[Entries, Entries]:
    """Words and pairs, without each text's final full stop, or empty texts would all be alike."""
    inner = np.flatnonzero(text.rows[:-1] == text.rows[1:])
    rows, stems = text.rows[inner], text.stems[inner]
    return (rows, stems), (rows, hashed(stems, text.stems[inner + 1]))


def _letters(titles: Sequence[str]) -> Entries:
    """Runs of three to five characters, which survive typos and need no spaces between words."""
    padded = [f" {title.lower().lstrip(' ^')} " for title in titles]
    encoded = "".join(padded).encode("utf-32-le", errors="replace")
    letters = np.frombuffer(encoded, np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(titles)), [len(title) for title in padded])
    runs, keys = [], hashed(letters[:-1], letters[1:])
    for length in (3, 4, 5):
        keys = hashed(keys[:-1], letters[length - 1 :])
        inner = rows[: len(keys)] == rows[length - 1 :]
        runs.append((rows[: len(keys)][inner], keys[inner]))
    return _both(*runs)
