"""Which examples the model is fitted on, and which it only takes as recent corrections.

The split depends on nothing but the examples, so the same decisions always give the same model.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triagedesk.core.classify.arrays import Indexes
from triagedesk.core.classify.model.heads import USUAL
from triagedesk.core.items.taxonomy import Taxonomy
from triagedesk.storage.learning import Example

REFIT_ALWAYS = 400
"""Up to this many examples, fitting afresh after each decision is quick enough."""
SOLID_HISTORY = 100
RECENT_LEAST, REFIT_EVERY = 16, 64
MOST_EXAMPLES = 20_000
MOST_OWNERS = 100
UNKNOWN = -1


@dataclass(frozen=True, slots=True)
class Examples:
    ids: Indexes
    labels: Indexes
    owners: Indexes
    """Indexes into `TrainingSet.owners`, or UNKNOWN."""

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indexes) -> Self:
        return type(self)(self.ids[rows], self.labels[rows], self.owners[rows])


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
    )
    examples.owners[:cut][examples.owners[:cut] > MOST_OWNERS] = UNKNOWN
    settled = latest_of_each(examples.labels[:cut], MOST_EXAMPLES)
    parts = (examples.take(rows) for rows in (settled, np.arange(cut, len(known))))
    first, second = (part.take(np.argsort(part.ids)) for part in parts)
    return TrainingSet(first, second, second if split else first, names)


def latest_of_each(labels: Indexes, most: int) -> Indexes:
    """At most this many rows. The oldest of the commonest labels go first, so rare ones stay."""
    ages = np.zeros(len(labels), np.intp)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        ages[rows] = np.arange(len(rows))[::-1]
    return np.sort(np.argsort(ages, kind="stable")[:most])
