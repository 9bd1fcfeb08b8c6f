"""Linear weights on items' features, fitted to make up for what the cues get wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from triagedesk.core.classify.arrays import Flags, Floats, Indexes, one_hot
from triagedesk.core.classify.model import features, solver
from triagedesk.core.classify.model.features import BLOCKS, ENDS, WIDTH, FeatureMatrix

PENALTY = 2.0
RECENT_PENALTY = 2.0
BROAD_AFTER = 20
"""With this many examples, the broad features count half."""
SOURCE_EXAMPLES = 30
"""A source with this many examples gets weights of its own, on top of the shared ones."""
NAIVE_BAYES_EXAMPLES = 5
FEW_TYPES = 10
MOST_AGREEMENT = 4
UNSETTLED = 0.97
"""A feature with more `freedom` than this was hardly seen in earlier examples."""
UNCUED_TOPICAL = 0.7
"""A few labels that no cue describes may be topics, or kinds under other names."""
MOST_WEIGHTS = 6_000_000
MOST_IN_A_MEAN = 5000

_BROAD = np.array([block.broad for block in BLOCKS.values()])
_RARE = np.array([block.rare for block in BLOCKS.values()])
_TOPICAL = np.array([block.topical / block.weight for block in BLOCKS.values()], np.float32)
_COUNTED = np.array([block.counted for block in BLOCKS.values()])


@dataclass(frozen=True)
class Weights:
    columns: Indexes
    """The features that have weights, in order. Those past WIDTH belong to one source."""
    matrix: Floats
    """Features by outputs, with a last row of zeros for every other feature."""
    freedom: Floats
    """For each feature, how far later examples may move its weight: 1 if it was never seen."""
    sources: Indexes

    def scores(self, inputs: FeatureMatrix) -> Floats:
        if not len(self.columns):
            return np.zeros((len(inputs), self.matrix.shape[1]), np.float32)
        scores: Floats = _among(_widened(inputs, self.sources), self.lookup) @ self.matrix
        return scores

    @cached_property
    def lookup(self) -> NDArray[np.int32]:
        return _lookup(self.columns)


def blank(outputs: int) -> Weights:
    none = np.zeros(0, np.intp)
    return Weights(none, np.zeros((1, outputs), np.float32), np.ones(1, np.float32), none)


def fit(inputs: FeatureMatrix, labels: Indexes, prior: Floats, uncued: float) -> Weights:
    """`uncued` is the share of the examples whose label no cue describes."""
    effective_types = float(1 / ((np.bincount(labels) / len(labels)) ** 2).sum())
    # With many types each has few examples. Naive Bayes scaling is then unreliable, the penalty
    # has to be weaker, and the types are topics, which rare words tell better than phrasing does.
    crowding = max(0.0, 1 - FEW_TYPES / effective_types)
    topical = min(1.0, max(2 * crowding, UNCUED_TOPICAL * uncued))
    penalty = PENALTY * min(1, (3 / effective_types) ** 0.5) / (1 + topical)
    emphases = np.sqrt(1 + topical * (_TOPICAL - 1))
    sources = _major_sources(inputs.sources, labels)
    wide = _widened(inputs, sources)
    columns = _commonest(wide, MOST_WEIGHTS // prior.shape[1], emphases > 0)
    narrow = _among(wide, _lookup(columns))
    scales = _naive_bayes_scales(narrow, labels, columns) ** (1 - crowding)
    scales *= _breadth(columns, len(inputs))
    scales[:-1] *= emphases[_blocks(columns)] * _rarity(narrow, columns)
    if len(sources):
        scales *= 0.8
    mass = np.bincount(narrow.indices, narrow.data**2, len(scales))
    freedom = 1 / (1 + mass * scales**2 / PENALTY)
    freedom[-1] = 1
    matrix = solver.solve(narrow, scales, labels, prior, penalty)
    return Weights(columns, as_stored(matrix), as_stored(freedom), sources)


def mean_of(inputs: FeatureMatrix) -> Weights:
    """Weights that score an item by its likeness to the mean of these, which itself scores 1."""
    columns = _commonest(inputs.features, MOST_IN_A_MEAN)
    mean = _among(inputs.features, _lookup(columns)).mean(axis=0)
    mean[-1] = 0
    matrix = as_stored(mean[:, None] / max(1e-6, mean @ mean))
    return Weights(columns, matrix, np.ones(1, np.float32), np.zeros(0, np.intp))


def fit_recent(earlier: Weights, inputs: FeatureMatrix, labels: Indexes, prior: Floats) -> Weights:
    """Weights to add to the earlier ones, mostly on features that those hardly saw."""
    columns = _commonest(inputs.features, WIDTH)
    narrow = _among(inputs.features, _lookup(columns))
    freedom = earlier.freedom[earlier.lookup[np.r_[columns, 0]]]
    # A new word on which several decisions agree is most likely the reason for them.
    counts = _present(narrow).T @ one_hot(labels, prior.shape[1])
    agreement = (2 * counts.max(axis=1) - counts.sum(axis=1)).clip(1, MOST_AGREEMENT)
    novelty = np.r_[_COUNTED[_blocks(columns)], False] * (freedom > UNSETTLED)
    scales = (np.sqrt(freedom) * agreement**novelty).astype(np.float32)
    scales *= _breadth(columns, len(inputs))
    matrix = solver.solve(narrow, scales, labels, prior, RECENT_PENALTY)
    return Weights(columns, matrix, np.ones_like(scales), np.zeros(0, np.intp))


def as_stored(values: NDArray[np.floating]) -> Floats:
    """Rounded now as it will be in the file, so that every process has the very same model.

    What is too small for a normal float16 becomes 0, since converting it is many times slower.
    """
    kept = values * (np.abs(values) >= np.finfo(np.float16).smallest_normal)
    rounded: Floats = kept.astype(np.float16).astype(np.float32)
    return rounded


def _major_sources(sources: Indexes, labels: Indexes) -> Indexes:
    """Those with enough examples and more than one label, or the source would be the answer."""
    names, counts = np.unique(sources, return_counts=True)
    large = names[(counts >= SOURCE_EXAMPLES) & (counts <= len(sources) - SOURCE_EXAMPLES)]
    return np.array([name for name in large if np.ptp(labels[sources == name])], np.intp)


def _widened(inputs: FeatureMatrix, sources: Indexes) -> sparse.csr_array:
    """The features, and for items of these sources a copy that only their source shares."""
    shared = inputs.features
    known = np.isin(inputs.sources, sources)
    if not known.any():
        return shared
    lengths = np.diff(shared.indptr)
    blocks = features.BLOCK_OF[shared.indices // features.GRAIN]
    sizes = np.diff(ENDS, prepend=0).astype(np.int32)[blocks]
    salts = np.repeat((inputs.sources % WIDTH).astype(np.int32), lengths)
    moved = (shared.indices ^ (salts & (sizes - 1))) + WIDTH
    indexes = np.where(np.repeat(known, lengths), moved, 2 * WIDTH)
    return sparse.csr_array(
        (np.repeat(shared.data, 2), np.c_[shared.indices, indexes].ravel(), 2 * shared.indptr),
        (len(inputs), 2 * WIDTH + 1),
    )


def _commonest(matrix: sparse.csr_array, most: int, blocks: Flags | None = None) -> Indexes:
    counts = np.bincount(matrix.indices)[: 2 * WIDTH]
    used = np.flatnonzero(counts)
    used = used if blocks is None else used[blocks[_blocks(used)]]
    if len(used) <= most:
        return used
    return np.sort(used[np.argsort(-counts[used], kind="stable")[:most]])


def _rarity(matrix: sparse.csr_array, columns: Indexes) -> Floats:
    """Inverse document frequency for the blocks that want it. Each keeps its overall weight."""
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])[:-1]
    mass = np.bincount(matrix.indices, matrix.data**2, matrix.shape[1])[:-1]
    blocks = _blocks(columns)
    rarity = np.where(_RARE[blocks], 1 + np.log((matrix.shape[0] + 1) / (counts + 1)), 1)
    before, after = (np.bincount(blocks, each)[blocks] for each in (mass, mass * rarity**2))
    scales: Floats = (rarity * np.sqrt(before / after.clip(1e-12))).astype(np.float32)
    return scales


def _lookup(columns: Indexes) -> NDArray[np.int32]:
    """For every feature, its place among the columns, or the place after the last."""
    table = np.full(2 * WIDTH + 1, len(columns), np.int32)
    table[columns] = np.arange(len(columns))
    return table


def _among(matrix: sparse.csr_array, lookup: NDArray[np.int32]) -> sparse.csr_array:
    """The matrix with only the looked-up columns, and all others summed in a last one."""
    shape = (matrix.shape[0], lookup[-1] + 1)
    return sparse.csr_array((matrix.data, lookup.take(matrix.indices), matrix.indptr), shape)


def _present(matrix: sparse.csr_array) -> sparse.csr_array:
    ones = np.ones_like(matrix.data)
    return sparse.csr_array((ones, matrix.indices, matrix.indptr), matrix.shape)


def _blocks(columns: Indexes) -> Indexes:
    return features.BLOCK_OF[columns % WIDTH // features.GRAIN]


def _breadth(columns: Indexes, examples: int) -> Floats:
    share = (examples / (examples + BROAD_AFTER)) ** 0.5
    return np.append(np.where(_BROAD[_blocks(columns)], share, 1), 0).astype(np.float32)


def _naive_bayes_scales(matrix: sparse.csr_array, labels: Indexes, columns: Indexes) -> Floats:
    """Favours features that occur mostly under one label, as naive Bayes would.

    Counts are relative to each label's frequency, so the words of a rare one stand out.
    """
    frequent = np.flatnonzero(np.bincount(labels) >= NAIVE_BAYES_EXAMPLES)
    if len(frequent) < 2:
        return np.ones(matrix.shape[1], np.float32)
    members = (labels[:, None] == frequent).astype(np.float32)
    usual = ((members.sum(axis=0) + 1) / (len(labels) + members.shape[1] + 1)).astype(np.float32)
    counts = _present(matrix).T @ members
    seen = counts.sum(axis=1, keepdims=True)
    odds = (counts + 3 * usual) / (seen - counts + 3 * (1 - usual)) * (1 - usual) / usual
    scales = 0.5 + np.log(np.maximum(odds.max(axis=1), 1 / odds.min(axis=1)))
    counted = np.r_[_COUNTED[_blocks(columns)], False]
    mean_square = np.average(scales[counted] ** 2, weights=seen[counted, 0])
    return np.where(counted, scales / mean_square**0.5, 1).astype(np.float32)
