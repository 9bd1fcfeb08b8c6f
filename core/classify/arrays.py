"""The array types of the classifier, and the functions that all of it uses."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Keys = NDArray[np.uint64]
Indexes = NDArray[np.intp]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def hashed(first: Keys, second: Keys | int = 0) -> Keys:
    """A well-mixed number for each key, or for each pair of keys."""
    mixed = first * np.uint64(0x9E3779B97F4A7C15)
    keys: Keys = (mixed ^ (mixed >> np.uint64(29))) + second
    return keys


def normalised(matrix: sparse.csr_array, padding: float = 1e-12) -> sparse.csr_array:
    """Divides each row, in place, by its length. `padding` is added to the squared length."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2) + padding)[rows]
    return matrix


def one_hot(labels: Indexes, width: int) -> Floats:
    return np.equal.outer(labels, np.arange(width)).astype(np.float32)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities
