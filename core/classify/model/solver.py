"""Minimises the sparsemax loss with a squared penalty.

With a few types this behaves like ridge regression, which is hard to beat on noisy labels. With
many, only the types that compete for an item are pushed apart, which ridge regression cannot do.
"""

import numpy as np
from scipy import sparse

from triagedesk.core.classify.arrays import Floats, Indexes, hashed, one_hot

TOLERANCE = 0.01
GROUP, ALONE = 500, 1500
"""Up to `ALONE` examples, one group is quicker than the rounds that several need."""
ROUNDS = 8
STEPS = 45
PROBES = 12


def sparsemax(scores: Floats) -> Floats:
    """Projects each row onto the probability simplex, so that low scores get exactly 0."""
    sums = np.cumsum(-np.sort(-scores, axis=1), axis=1)
    cuts = (sums - 1) / np.arange(1, scores.shape[1] + 1, dtype=np.float32)
    shares: Floats = (scores - cuts.max(axis=1, keepdims=True)).clip(0)
    return shares


class _Group:
    """Examples few enough to be solved together exactly, while the other groups are held fixed."""

    def __init__(self, matrix: sparse.csr_array, scales: Floats, rows: Indexes) -> None:
        self.rows = rows
        part = matrix[rows]
        counts = np.bincount(part.indices, minlength=len(scales)) * (scales > 0)
        # Columns that many items have multiply far faster as a dense block.
        crowded = counts > len(rows) / 8
        self._dense_columns = np.flatnonzero(crowded)
        self._thin_columns = np.flatnonzero((counts > 0) & ~crowded)
        part.data *= scales[part.indices]
        self._dense = part[:, self._dense_columns].toarray()
        self._thin = part[:, self._thin_columns].tocsc()
        self.similarities = self._dense @ self._dense.T + (self._thin @ self._thin.T).toarray()

    def scores(self, weights: Floats) -> Floats:
        thin = self._thin @ weights.take(self._thin_columns, axis=0)
        scores: Floats = thin + self._dense @ weights.take(self._dense_columns, axis=0)
        return scores

    def add_to(self, weights: Floats, duals: Floats) -> None:
        weights[self._thin_columns] += self._thin.T @ duals
        weights[self._dense_columns] += self._dense.T @ duals


def solve(
    matrix: sparse.csr_array, scales: Floats, labels: Indexes, prior: Floats, penalty: float
) -> Floats:
    """Weights that, added to the prior scores, predict the labels. Larger scales penalise less.

    Block coordinate descent on the dual, which has one coefficient for each example and output.
    """
    # History is often sorted by label, and each group should be a fair sample.
    shuffled = np.argsort(hashed(np.arange(len(labels), dtype=np.uint64)))
    parts = np.array_split(shuffled, 1 if len(labels) <= ALONE else -(-len(labels) // GROUP))
    groups = [_Group(matrix, scales, rows) for rows in parts]
    wanted = one_hot(labels, prior.shape[1])
    duals, weights = np.zeros_like(wanted), np.zeros((len(scales), prior.shape[1]), np.float32)
    rounds, steps = (ROUNDS, STEPS // 3) if len(groups) > 1 else (1, STEPS)
    for group in groups * rounds:
        rows = group.rows
        scores = (prior[rows] + group.scores(weights)).astype(np.float32)
        better = _descend(group.similarities, wanted[rows], scores, duals[rows], penalty, steps)
        group.add_to(weights, better - duals[rows])
        duals[rows] = better
    return weights * scales[:, None]


def _descend(
    similarities: Floats, wanted: Floats, scores: Floats, duals: Floats, penalty: float, steps: int
) -> Floats:
    """Nonlinear conjugate gradients from these duals, whose part in the scores is already there."""
    direction, moves, last_gradient = (np.zeros_like(wanted) for _ in range(3))
    last_size = np.inf
    for _ in range(steps):
        shares = sparsemax(scores)
        gradient = shares - wanted + penalty * duals
        image = similarities @ gradient
        size = float(np.vdot(gradient, image))
        if size <= 0 or np.vdot(gradient, gradient) < TOLERANCE**2 * len(wanted):
            break
        momentum = max(0.0, (size - float(np.vdot(last_gradient, image))) / last_size)
        last_gradient, last_size = gradient, size
        direction, moves = momentum * direction - gradient, momentum * moves - image
        step = _step(scores, shares, wanted - penalty * duals, moves, penalty * direction)
        duals, scores = duals + step * direction, scores + step * moves
    return duals


def _step(scores: Floats, shares: Floats, wanted: Floats, moves: Floats, drag: Floats) -> float:
    """How far to go: Newton's method, kept inside a bracket because the curvature jumps."""
    pull, stiffness = float(np.vdot(wanted, moves)), float(np.vdot(drag, moves))
    first = slope = float(np.vdot(shares, moves)) - pull
    step, short, long = 0.0, 0.0, np.inf
    for _ in range(PROBES if first < 0 else 0):
        step -= slope / max(_curvature(shares, moves) + stiffness, 1e-12)
        # Where the curvature is zero, Newton's method leads right back to the bracket's start.
        if not short + (0 if long == np.inf else (long - short) / 100) < step < long:
            step = (short + min(long, 4 * short)) / 2 if short else long / 4
        shares = sparsemax(scores + step * moves)
        slope = float(np.vdot(shares, moves)) - pull + step * stiffness
        if abs(slope) <= -0.1 * first:
            return step
        short, long = (step, long) if slope < 0 else (short, step)
    return short


def _curvature(shares: Floats, moves: Floats) -> float:
    """The loss's second derivative along these moves of the scores."""
    competing = shares > 0
    felt = moves * competing
    return float(np.vdot(felt, felt) - (felt.sum(axis=1) ** 2 / competing.sum(axis=1)).sum())
