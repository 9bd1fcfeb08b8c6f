"""Logistic regression on a few features, which starts from weights that are already believed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

STEPS = 200


def fit(
    rows: NDArray[np.floating],
    outcomes: NDArray[np.bool_],
    believed: Sequence[float],
    doubt: Sequence[float],
) -> list[float]:
    """The likeliest weights. `doubt` is the standard deviation of each belief."""
    weights, precision = np.array(believed, float), np.array(doubt) ** -2
    # The loss curves no more than this anywhere, so steps by it never overshoot.
    inverse = np.linalg.inv(rows.T @ rows / 4 + np.diag(precision))
    for _ in range(STEPS):
        errors = outcomes - 1 / (1 + np.exp(-rows @ weights))
        weights += (step := inverse @ (rows.T @ errors - precision * (weights - believed)))
        if np.abs(step).max() < 1e-4:
            break
    return [round(float(weight), 3) for weight in weights]
