"""The sets of reports whose rate is worth testing: by entity, by area, by word and by meaning."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Literal

import numpy as np

from triagedesk.core.base.times import DAY, HOUR
from triagedesk.core.items import parser
from triagedesk.core.language import terms
from triagedesk.core.memory.embedding import unit
from triagedesk.core.memory.words import FILLER, INTERCHANGEABLE, NEGATIONS
from triagedesk.core.trends.surprise import FEWEST
from triagedesk.storage import entities, entities_mentions, items, trends
from triagedesk.storage.driver import Store
from triagedesk.storage.trends import FiledReport

if TYPE_CHECKING:
    from triagedesk.core.memory.embedding import Embedder, Vectors
    from triagedesk.core.memory.index import Index

AREAS = ("area", "component", "components", "component_s", "team", "category", "queue", "product")
CLOSENESS = {0.6: inf, 0.45: inf, 0.35: inf, 0.25: DAY, 0.18: HOUR}
"""A cluster is all that lies this close in meaning to one report, and came within this long.

Reports that are only loosely alike are one story only if they are also close in time.
"""
_NAMED_IN_PASSING = ("host", "service", "customer", "cve", "error")
"""An entity of another type counts only in a title or a field: stack traces are full of names."""
_UNSEEN = 50
_CENTRES, _TILE = 2000, 250
_UNTELLING = FILLER | INTERCHANGEABLE | NEGATIONS


@dataclass(frozen=True, slots=True)
class Topic:
    kind: Literal["entity", "area", "cluster"]
    name: str
    members: Sequence[int]
    """Places in the list of reports, rising."""
    query: str = ""
    """What finds them, if anything but their ids does."""
    closeness: float | None = None
    """For one that is all within this much of some report."""
    evident: bool = False
    """It is worth telling whatever its rate."""


def by_entity(store: Store, reports: Sequence[FiledReport]) -> Iterator[Topic]:
    mentions = entities_mentions.of_entries(store, (each.id for each in reports))
    seen = Counter(key for each in mentions.values() for key in each.keys)
    names = entities.aliases(store, [key for key, count in seen.items() if count > 1])
    known = entities.get_many(store, {alias.entity_id for alias in names.values()})
    places: dict[int, dict[int, None]] = defaultdict(dict)
    for place, report in enumerate(reports):
        if said := mentions.get(report.id):
            about = said.subject.split()
            for key in names.keys() & said.keys:
                entity = known[names[key].entity_id]
                if key in about or entity.type in _NAMED_IN_PASSING:
                    places[entity.id][place] = None
    for number, members in places.items():
        if not (entity := known[number]).hidden and entity.type != "person":
            yield Topic("entity", entity.name, list(members), parser.term("entity", entity.name))


def by_area(store: Store, reports: Sequence[FiledReport]) -> Iterator[Topic]:
    place_of = {each.id: place for place, each in enumerate(reports)}
    places: dict[tuple[str, str], set[int]] = defaultdict(set)
    for item_id, name, cell in trends.cells(store, place_of, AREAS):
        for value in re.split(r", |\n", cell):
            places[name, value].add(place_of[item_id])
    for place, report in enumerate(reports):
        for label in items.decoded(report.labels):
            places["label", label].add(place)
    for (name, value), members in places.items():
        yield Topic("area", f"{name} {value}", sorted(members), parser.term(name, value))


def by_word(reports: Sequence[FiledReport]) -> Iterator[Topic]:
    """A title's words catch a new name that the embedding has never heard of."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, report in enumerate(reports):
        for term in set(terms.phrase(report.title)) - _UNTELLING:
            places[term].append(place)
    for term, members in places.items():
        if len(term) > 2 and len(members) >= FEWEST:
            yield Topic("cluster", term, members)


def by_meaning(
    reports: Sequence[FiledReport], index: Index, embedder: Embedder, window_from: int
) -> Iterator[Topic]:
    """Titles count apart from bodies, of which any two with a log pasted in are alike.

    Alerts are left out: they all sound alike, and those that are one problem have their group.
    """
    stored = index.vectors.of(each.id for each in reports if each.kind != "alert")
    places = np.array([place for place, each in enumerate(reports) if each.id in stored], int)
    if (recent := int((places >= window_from).sum())) < FEWEST:
        return
    rows = _centred(np.stack([stored[reports[place].id] for place in places]))
    titles = embedder.encode([reports[place].title for place in places])
    if titles is not None and titles.shape == rows.shape:
        rows = unit(rows + _centred(titles))
    for first in range(len(rows) - min(recent, _CENTRES), len(rows), _TILE):
        cosines = rows[first : first + _TILE] @ rows.T
        for least in CLOSENESS:
            close = cosines >= least
            for row in np.flatnonzero(close[:, -recent:].sum(axis=1) >= FEWEST):
                members = places[close[row]].tolist()
                yield Topic("cluster", "", members, closeness=least)


def _centred(rows: Vectors) -> Vectors:
    """Without what this desk's reports have in common, as far as there are enough to tell."""
    return unit(rows - rows.sum(axis=0) / (len(rows) + _UNSEEN))


def typical(titles: Sequence[str]) -> str:
    """The one whose words the others share most."""
    words = [set(terms.phrase(title)) - _UNTELLING for title in titles]
    seen = Counter(word for each in words for word in each)
    shared = [sum(seen[word] - 1 for word in each) / (len(each) + 2) for each in words]
    return titles[shared.index(max(shared))]
