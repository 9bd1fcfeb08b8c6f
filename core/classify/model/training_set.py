"""Which examples the model is fitted on, and which it only takes as recent corrections.

The split depends on nothing but the examples, so the same decisions always give the same model.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.classify.arrays import Flags, Indexes, hashed
from triagedesk.core.classify.model.heads import USUAL
from triagedesk.core.items.taxonomy import Taxonomy
from triagedesk.storage.learning import Example

REFIT_ALWAYS = 400
"""Up to this many examples, fitting afresh after each decision is quick enough."""
SOLID_HISTORY = 100
RECENT_LEAST, REFIT_EVERY = 16, 64
MOST_EXAMPLES = 20_000
MOST_OWNERS = 500
CLUMPED = 0.5
"""Labels that change less than this often, next to a shuffle of them, have been sorted."""
UNKNOWN = -1


@dataclass(frozen=True, slots=True)
class Examples:
    """Oldest first."""

    ids: Indexes
    labels: Indexes
    owners: Indexes
    """Indexes into `TrainingSet.owners`, or UNKNOWN."""
    from_history: Flags

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indexes) -> Self:
        return type(self)(
            self.ids[rows], self.labels[rows], self.owners[rows], self.from_history[rows]
        )


@dataclass(frozen=True, slots=True)
class TrainingSet:
    settled: Examples
    recent: Examples
    anchors: Examples
    """The examples for the nearest-neighbour rule: the recent ones, or all while they are few."""
    owners: list[str]
    """The names of the owner columns. Those that only recent examples have come last."""


def plan(
    stored: Sequence[Example], taxonomy: Taxonomy, usual: Mapping[str, list[str]]
) -> TrainingSet:
    """`usual` has each type's default owners, past and present. Accepting one teaches nothing."""
    meant = {name: taxonomy.meant_by(name) for name in {each.type for each in stored}}
    column = {old: taxonomy.names.index(new) for old, new in meant.items() if new}
    known = [each for each in stored if each.type in column]
    history = sum(each.from_history for each in known)
    cut = len(known)
    if split := cut > REFIT_ALWAYS or history >= SOLID_HISTORY:
        cut = history + max(0, cut - history - RECENT_LEAST) // REFIT_EVERY * REFIT_EVERY
    chosen = ["" if each.owner in usual.get(each.type, ()) else each.owner for each in known]
    frequent = Counter(filter(None, chosen[:cut]))
    names = sorted(frequent, key=lambda name: (-frequent[name], name))[:MOST_OWNERS]
    names = ["", *names, *sorted(set(filter(None, chosen[cut:])).difference(names))]
    owners: dict[str | None, int] = {name: number for number, name in enumerate(names, USUAL)}
    examples = Examples(
        np.array([each.item_id for each in known], np.intp),
        np.array([column[each.type] for each in known], np.intp),
        np.array([owners.get(name, UNKNOWN) for name in chosen], np.intp),
        np.array([each.from_history for each in known], bool),
    )
    examples.owners[:cut][examples.owners[:cut] > MOST_OWNERS] = UNKNOWN
    settled = latest_of_each(examples.labels[:cut], MOST_EXAMPLES)
    dates = np.array([each.dated for each in known])
    first, second = (
        _oldest_first(examples.take(rows), dates[rows])
        for rows in (settled, np.arange(cut, len(known)))
    )
    return TrainingSet(first, second, second if split else first, names)


def _oldest_first(examples: Examples, dates: NDArray[np.str_]) -> Examples:
    """Undated ones keep their order of arrival, unless that was an export sorted by label."""
    ties = examples.ids
    undated = examples.labels[np.argsort(ties)][dates[np.argsort(ties)] == ""]
    if len(undated):
        shares = np.bincount(undated) / len(undated)
        if np.count_nonzero(np.diff(undated)) < CLUMPED * len(undated) * (1 - shares @ shares):
            ties = (hashed(ties.astype(np.uint64)) >> np.uint64(8)).astype(np.intp)
    return examples.take(np.lexsort((ties, dates)))


def latest_of_each(labels: Indexes, most: int) -> Indexes:
    """At most this many rows. The oldest of the commonest labels go first, so rare ones stay."""
    ages = np.zeros(len(labels), np.intp)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        ages[rows] = np.arange(len(rows))[::-1]
    return np.sort(np.argsort(ages, kind="stable")[:most])
