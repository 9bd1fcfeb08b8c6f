"""Turns scores into probabilities that hold on later examples than the model has seen."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.classify.arrays import Flags, Floats, Indexes, one_hot, softmax
from triagedesk.core.memory import logistic

CUE_ODDS = 7
"""The best odds that cues alone can give, since they are untested on this team's items."""
TEMPERATURE_PENALTY = 8.0
"""Keeps the temperature near its initial value while examples are few."""
PLATT_DOUBT = [0.2, 0.2]
STEADY = 0.8
"""Below this accuracy the types are many or overlap, and which words mean which soon drifts."""
STEADY_EXAMPLES = 5
"""The types are taken to be steady, as if this many held-out examples had been right."""
Z = 1.645
"""Precision is claimed at its one-sided 95% lower bound."""
FEWEST_HELD_OUT_A_TYPE = 5


@dataclass(frozen=True, slots=True)
class HeldOut:
    """Examples, each predicted by a model that was fitted only to earlier ones."""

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


@dataclass(frozen=True, slots=True)
class Calibration:
    """Temperature scaling on held-out scores, and then Platt scaling of the favourite's chance.

    Among many types no temperature fits both ends: the sure guesses are less sure than they look.
    They also age worst, which examples held out just after the fit cannot show, so the lower the
    accuracy, the more that odds above even are tempered.
    """

    inverse_temperature: float
    slope: float
    offset: float
    held_out: HeldOut
    loss: float
    tempering: float = 1.0

    @classmethod
    def blank(cls, types: int) -> Self:
        none = np.zeros(0, np.intp)
        initial = float(np.log(CUE_ODDS * max(1, types - 1)))
        return cls(initial, 1.0, 0.0, HeldOut(none, none, np.zeros(0, np.float32)), 0.0)

    @classmethod
    def fit(cls, scores: Floats, labels: Indexes, weight: float = 1) -> Self:
        """`weight` is what each example counts for, against the initial temperature."""
        blank, guesses = cls.blank(scores.shape[1]), scores.argmax(axis=1)

        def odds(step: float) -> Floats:
            return softmax(scores * (blank.inverse_temperature * math.exp(step)))

        @cache
        def loss(step: float) -> float:
            misses = -np.log(odds(step)[np.arange(len(labels)), labels].clip(1e-4)).sum()
            return weight * float(misses) + TEMPERATURE_PENALTY * step**2

        best = 0.0
        for stride in (0.8, 0.8, 0.4, 0.2, 0.1, 0.05):
            best = min((best, best - stride, best + stride), key=loss)
        logits = _logit(odds(best).max(axis=1))
        rows = np.c_[logits, np.ones_like(logits)]
        slope, offset = logistic.fit(rows, guesses == labels, [1, 0], PLATT_DOUBT)
        factor = blank.inverse_temperature * math.exp(best)
        accuracy = (np.sum(guesses == labels) + STEADY_EXAMPLES) / (len(labels) + STEADY_EXAMPLES)
        tempering = min(1.0, float(accuracy) / STEADY)
        fitted = cls(factor, max(0.1, slope), offset, blank.held_out, loss(best), tempering)
        return replace(fitted, held_out=HeldOut(labels, guesses, fitted.odds(scores).max(axis=1)))

    def odds(self, scores: Floats) -> Floats:
        """What the favourite loses is spread evenly, and what it gains is taken in proportion."""
        odds, even = softmax(scores * self.inverse_temperature), 1 / scores.shape[1]
        best = odds.max(axis=1, keepdims=True)
        logits = self.slope * _logit(best) + self.offset
        wanted = 1 / (1 + np.exp(-np.minimum(logits, self.tempering * logits)))
        towards = np.where(wanted > best, one_hot(odds.argmax(axis=1), odds.shape[1]), even)
        room = np.where(wanted > best, 1 - best, best - even).clip(1e-6)
        calibrated: Floats = odds + (np.abs(wanted - best) / room).clip(max=0.9) * (towards - odds)
        return calibrated


def _logit(chances: Floats) -> Floats:
    chances = chances.clip(1e-3, 1 - 1e-3)
    return np.asarray(np.log(chances / (1 - chances)))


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
