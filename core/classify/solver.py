"""Minimises the sparsemax loss with a squared penalty.

With a few types this behaves like ridge regression, which is hard to beat on noisy labels. With
many, only the types that compete for an item are pushed apart, which ridge regression cannot do.
"""

import numpy as np
from scipy import sparse

from triagedesk.core.classify.words import Floats, Indexes

TOLERANCE = 0.01
STEPS = 60
PROBES = 12


def one_hot(labels: Indexes, width: int) -> Floats:
    return (labels[:, None] == np.arange(width)).astype(np.float32)


def sparsemax(scores: Floats) -> Floats:
    """The nearest rows that are shares of one. Low scores get exactly nothing."""
    sums = np.cumsum(-np.sort(-scores, axis=1), axis=1)
    cuts = (sums - 1) / np.arange(1, scores.shape[1] + 1, dtype=np.float32)
    shares: Floats = (scores - cuts.max(axis=1, keepdims=True)).clip(0)
    return shares


class _Kernel:
    """Multiplies by the lessons' similarities to each other, without ever forming them."""

    def __init__(self, matrix: sparse.csr_array, scales: Floats) -> None:
        # Columns that many items have multiply far faster as a dense block.
        crowded = np.bincount(matrix.indices, minlength=len(scales)) > matrix.shape[0] / 6
        self._dense = matrix[:, np.flatnonzero(crowded)].toarray() * scales[crowded]
        self._thin = matrix.copy()
        self._thin.data *= np.where(crowded, 0, scales)[matrix.indices]
        self._thin.eliminate_zeros()
        self._thin = self._thin.tocsc()

    def __matmul__(self, duals: Floats) -> Floats:
        image: Floats = self._thin @ (self._thin.T @ duals) + self._dense @ (self._dense.T @ duals)
        return image


def solve(
    matrix: sparse.csr_array, scales: Floats, labels: Indexes, prior: Floats, penalty: float
) -> Floats:
    """Weights that, added to the prior scores, predict the labels. A larger scale frees a feature.

    Nonlinear conjugate gradients over one coefficient for each lesson and output.
    """
    kernel, wanted = _Kernel(matrix, scales), one_hot(labels, prior.shape[1])
    scores = prior.astype(np.float32)
    duals, direction, moves, last_gradient = (np.zeros_like(wanted) for _ in range(4))
    last_size = np.inf
    for _ in range(STEPS):
        shares = sparsemax(scores)
        gradient = shares - wanted + penalty * duals
        if np.vdot(gradient, gradient) < TOLERANCE**2 * len(labels):
            break
        image = kernel @ gradient
        if (size := float(np.vdot(gradient, image))) <= 0:
            break
        momentum = max(0.0, (size - float(np.vdot(last_gradient, image))) / last_size)
        last_gradient, last_size = gradient, size
        direction, moves = momentum * direction - gradient, momentum * moves - image
        step = _step(scores, shares, wanted - penalty * duals, moves, penalty * direction)
        duals += step * direction
        scores += step * moves
    weights: Floats = (matrix.T @ duals) * (scales**2)[:, None]
    return weights


def _step(scores: Floats, shares: Floats, wanted: Floats, moves: Floats, drag: Floats) -> float:
    """How far to go: Newton's method, kept inside a bracket because the curvature jumps."""
    pull, stiffness = float(np.vdot(wanted, moves)), float(np.vdot(drag, moves))
    first = slope = float(np.vdot(shares, moves)) - pull
    step, short, long = 0.0, 0.0, np.inf
    for _ in range(PROBES if first < 0 else 0):
        step -= slope / max(_curvature(shares, moves) + stiffness, 1e-12)
        if not short < step < long:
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
