"""Clusters on a desk that is too new to have usual rates.

Any twenty tickets of one product hold a few that are alike, so likeness alone proves nothing. They
must also be most of what came between the first of them and the last.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from triagedesk.core.base.times import HOUR
from triagedesk.core.base.toml import read_toml
from triagedesk.core.memory.embedding import unit
from triagedesk.core.trends.subjects import Topic
from triagedesk.core.trends.surprise import Period
from triagedesk.storage.trends import FiledReport

if TYPE_CHECKING:
    from triagedesk.core.memory.embedding import Embedder

_ORDINARY: list[str] = read_toml(Path(__file__).with_name("ordinary.toml"))["titles"]
_FEWEST = 5
_SHARE = 0.8
_ALIKE = 0.2
"""The mean closeness of their titles, apart from what all other titles share."""


def clusters(reports: Sequence[FiledReport], embedder: Embedder, period: Period) -> Iterator[Topic]:
    """By titles alone: it takes a history to tell what a desk's bodies always say."""
    places = np.array([place for place, each in enumerate(reports) if each.kind != "alert"])
    if not period.is_new_desk or len(places) < _FEWEST:
        return
    rows = embedder.encode([*(reports[place].title for place in places), *_ORDINARY])
    if rows is None:
        return
    centred, times = unit(rows - rows.mean(axis=0)), period.times[places]
    for centre in np.flatnonzero(times > period.start):
        near = np.flatnonzero((abs(times - times[centre]) <= HOUR) & (times > period.start))
        if len(near) < _FEWEST:
            continue
        core = near[np.argsort(-centred[near] @ centred[centre])[:_FEWEST]]
        apart = unit(rows - np.delete(rows, core, axis=0).mean(axis=0))
        if (apart[core] @ apart[core].T)[np.triu_indices(_FEWEST, 1)].mean() < _ALIKE:
            continue
        members = np.union1d(core, near[apart[near] @ apart[core].mean(axis=0) >= _ALIKE])
        meanwhile = (times >= times[members[0]]) & (times <= times[members[-1]])
        if len(members) >= _SHARE * meanwhile.sum():
            yield Topic("cluster", "", places[members].tolist(), evident=True)
