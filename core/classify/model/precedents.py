"""Decided items, kept so that an item very like one of them can follow it and name it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triagedesk.core.classify.arrays import Floats, Indexes, one_hot

ALIKE = 0.42
"""The least closeness at which two items are called alike."""
CROWDING = 0.025
"""Among many precedents some are close by chance, so each must be closer to count."""
CLEARANCE = 0.08
SPAN = 0.2
"""This much closer than where its pull begins, a precedent decides alone."""
PULL = 0.7
"""The score that a precedent alone gives its label."""


@dataclass(frozen=True, slots=True)
class Precedents:
    ids: Indexes
    labels: Indexes
    gists: Floats

    def take(self, rows: Indexes) -> Self:
        return type(self)(self.ids[rows], self.labels[rows], self.gists[rows])


class Anchors:
    """Precedents that draw their twins to their own label.

    Weights learn from one correction either too little for its twins or too much for everything
    else. A twin is an item that is closer to the precedent than any differently decided item is.
    """

    def __init__(self, anchors: Precedents, others: Sequence[Precedents]) -> None:
        self._anchors = anchors
        count = len(anchors.ids)
        self._from = np.full(count, ALIKE + CROWDING * np.log(max(1, count)), np.float32)
        for each in others:
            rivals = (anchors.gists @ each.gists.T) * (anchors.labels[:, None] != each.labels)
            self._from = np.maximum(self._from, rivals.max(axis=1, initial=0) + CLEARANCE)

    def pulled(self, scores: Floats, gists: Floats) -> Floats:
        if not len(self._from):
            return scores
        closeness = gists @ self._anchors.gists.T
        nearest = closeness.argmax(axis=1)
        labels = self._anchors.labels[nearest]
        pulls = ((closeness.max(axis=1) - self._from[nearest]) / SPAN).clip(0, 1)
        pulls = (pulls * (scores.argmax(axis=1) != labels))[:, None]
        pulled: Floats = (1 - pulls) * scores + pulls * PULL * one_hot(labels, scores.shape[1])
        return pulled
