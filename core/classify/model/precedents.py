"""Decided items, kept so that an item very like one of them can follow it and name it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triagedesk.core.classify.arrays import Floats, Indexes, one_hot

ALIKE = 0.42
"""The least similarity at which two items are called alike."""
CROWDING = 0.05
"""Among many precedents some are close by chance, so each must be closer to count."""
CLEARANCE = 0.08
SPAN = 0.2
"""The range of similarity over which a pull grows from nothing to full."""
UNLIKE = 0.3
"""How much closer an item must be if it is not taken for what the precedent was."""
ANY = -1
PULL = 0.7
"""The score that a precedent alone gives its label."""


@dataclass(frozen=True, slots=True)
class Precedents:
    ids: Indexes
    labels: Indexes
    item_vectors: Floats
    expected: Indexes
    """What each had been taken for, or ANY. To confirm one item moves no other."""

    @classmethod
    def blank(cls) -> Self:
        none = np.zeros(0, np.intp)
        return cls(none, none, np.zeros((0, 0), np.float32), none)


class Anchors:
    """A nearest-neighbour rule: an item very like a precedent is pulled towards its label.

    From one correction, linear weights move similar items too little or all others too much. To
    be pulled, an item must be closer to the precedent than any differently decided item is.
    """

    def __init__(self, anchors: Precedents, others: Sequence[Precedents]) -> None:
        self._anchors = anchors
        count = len(anchors.ids)
        self._thresholds = np.full(count, ALIKE + CROWDING * np.log(max(1, count)), np.float32)
        for each in others:
            rivals = (anchors.item_vectors @ each.item_vectors.T) * (
                anchors.labels[:, None] != each.labels
            )
            self._thresholds = np.maximum(
                self._thresholds, rivals.max(axis=1, initial=0) + CLEARANCE
            )

    def pulled(self, scores: Floats, item_vectors: Floats) -> Floats:
        if not len(self._thresholds):
            return scores
        similarity = item_vectors @ self._anchors.item_vectors.T
        nearest = similarity.argmax(axis=1)
        labels, expected = self._anchors.labels[nearest], self._anchors.expected[nearest]
        guesses = scores.argmax(axis=1)
        least = self._thresholds[nearest] + np.float32(UNLIKE) * (
            (expected != guesses) & (expected != ANY)
        )
        pulls = ((similarity.max(axis=1) - least) / SPAN).clip(0, 1)
        pulls = (pulls * ((labels != guesses) & (labels != expected)))[:, None]
        pulled: Floats = (1 - pulls) * scores + pulls * PULL * one_hot(labels, scores.shape[1])
        return pulled
