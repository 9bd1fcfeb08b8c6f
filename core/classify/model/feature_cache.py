"""Remembers the features of items that are scored again after every decision."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.fitting import Fitted
from triagedesk.core.classify.model.model import Model, Scores

MOST_PAGES = 24


@dataclass(slots=True)
class CachedPage:
    """Items that were read together."""

    keys: list[tuple[int, int]]
    """Each item's id and version."""
    inputs: FeatureMatrix
    settled: tuple[Fitted, Scores] | None = None

    def settle(self, model: Model) -> Scores:
        if self.settled is None or self.settled[0] is not model.fitted:
            self.settled = model.fitted, model.settled_scores(self.inputs)
        return self.settled[1]

    def scores(self, model: Model) -> Scores:
        return model.scores(self.inputs, self.settle(model))


class FeatureCache:
    """Keeps the features of a set of items that changes little from one decision to the next."""

    def __init__(self, read: Callable[[Sequence[int]], FeatureMatrix]) -> None:
        self._read = read
        self._pages: list[CachedPage] = []

    def pages(self, versions: Mapping[int, int]) -> list[CachedPage]:
        """Pages that hold each of these items once, among others that are no longer wanted."""
        wanted = set(versions.items())
        useful = [p for p in self._pages if 2 * len(wanted.intersection(p.keys)) > len(p.keys)]
        pages = sorted(useful, key=lambda page: -len(page.keys))
        pages = pages if len(pages) <= MOST_PAGES else pages[: MOST_PAGES // 2]
        if missing := sorted(wanted.difference(*(page.keys for page in pages))):
            pages.append(CachedPage(missing, self._read([item_id for item_id, _ in missing])))
        self._pages = pages
        return pages

    def inputs(self, ids: Sequence[int], versions: Mapping[int, int]) -> FeatureMatrix:
        keys = [(item_id, versions.get(item_id, 0)) for item_id in ids]
        pages = self.pages(dict(keys))
        rows = {key: row for row, key in enumerate(key for page in pages for key in page.keys)}
        everything = FeatureMatrix.stacked([page.inputs for page in pages])
        return everything.take(np.array([rows[key] for key in keys]))
