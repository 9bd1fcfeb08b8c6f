"""The array types of the classifier, and two functions that all of it uses."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Indexes = NDArray[np.intp]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def one_hot(labels: Indexes, width: int) -> Floats:
    return np.equal.outer(labels, np.arange(width)).astype(np.float32)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares
