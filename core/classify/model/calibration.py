"""Turns scores into probabilities that hold on examples which the model has not seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.classify.arrays import Flags, Floats, Indexes, softmax

CUE_ODDS = 7
"""The best odds that cues alone can give, since they are untested on this team's items."""
TEMPERATURE_PENALTY = 8.0
"""Keeps the temperature near its initial value while examples are few."""
Z = 1.645
"""Precision is claimed at its one-sided 95% lower bound."""
FEWEST_HELD_OUT_A_TYPE = 5


@dataclass(frozen=True, slots=True)
class HeldOut:
    """Examples, each predicted by a model that was fitted without it."""

    labels: Indexes
    guesses: Indexes
    confidences: Floats

    def accuracy(self) -> float:
        return float(np.mean(self.labels == self.guesses))

    def macro_f1(self) -> float:
        width = max(self.labels.max(), self.guesses.max()) + 1
        hits = np.bincount(self.labels[self.labels == self.guesses], minlength=width)
        actual = np.bincount(self.labels, minlength=width)
        guessed = np.bincount(self.guesses, minlength=width)
        return float((2 * hits[actual > 0] / (actual + guessed)[actual > 0]).mean())


def initial_inverse_temperature(types: int) -> float:
    return float(np.log(CUE_ODDS * max(1, types - 1)))


def inverse_temperature(scores: Floats, labels: Indexes) -> float:
    """Temperature scaling: the factor on held-out scores with the least log loss."""
    steps = np.linspace(-1, 2, 61)
    factors = initial_inverse_temperature(scores.shape[1]) * np.exp(steps)
    rows = np.arange(len(labels))
    losses = [
        -np.log(softmax(scores * float(factor))[rows, labels].clip(1e-4)).sum()
        for factor in factors
    ]
    return float(factors[np.argmin(losses + TEMPERATURE_PENALTY * steps**2)])


def thresholds(held_out: HeldOut, precision: float, allowed: Flags) -> Floats:
    """For each type, the confidence from which it may be auto-accepted; infinite for never.

    It is the lowest confidence above which the held-out predictions reach this precision. A type
    gets it only if its own predictions above it reach that precision too.
    """
    order = np.argsort(-held_out.confidences, kind="stable")
    order = order[allowed[held_out.guesses[order]]]
    confidences, guesses = held_out.confidences[order], held_out.guesses[order]
    right = guesses == held_out.labels[order]
    floors = _lower_bound(np.cumsum(right), np.arange(1, len(order) + 1))
    last_of_its_value = np.diff(confidences, append=-1) < 0
    passing = np.flatnonzero((floors >= precision) & last_of_its_value)
    if not len(passing):
        return np.full(len(allowed), np.inf, np.float32)
    above = slice(passing[-1] + 1)
    tried = np.bincount(guesses[above], minlength=len(allowed))
    hits = np.bincount(guesses[above], right[above], len(allowed))
    proven = (tried >= FEWEST_HELD_OUT_A_TYPE) & (hits >= precision * tried)
    return np.where(proven, confidences[passing[-1]], np.inf).astype(np.float32)


def _lower_bound(hits: Indexes, tries: Indexes) -> NDArray[np.float64]:
    """Wilson's score interval."""
    spread = Z * np.sqrt(hits * (tries - hits) / tries + Z**2 / 4)
    bound: NDArray[np.float64] = (hits + Z**2 / 2 - spread) / (tries + Z**2)
    return bound
