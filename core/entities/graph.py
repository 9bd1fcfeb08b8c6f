"""Weighted edges between entities. They are worked out when asked for, so they are never stale."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from math import sqrt
from typing import Literal

from triagedesk.core.entities.window import Window
from triagedesk.storage import entities, entities_mentions, index
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import Entity

SAMPLE = 1000
"""An entity's edges come from this many of its latest entries, however many it has."""

_PASSING = 0.3
"""What an entry counts for when it names both entities but is about neither."""
_UNSEEN_ENTRIES = 10
"""Added to the size of the workspace, so that in a tiny one not everything looks like chance."""
_OUTER_SAMPLE = 300
_CROSS_LINKS = 4
_CANDIDATES = 1000
_ANECDOTE = 10
"""Among this many entries or more, a single shared entry makes no edge."""
_WEAKEST = 0.01


@dataclass(frozen=True, slots=True)
class Edge:
    source: Entity
    target: Entity
    weight: float
    """From 0, together no more often than chance has it, towards 1, never apart."""
    shared: int
    """Entries that name both. An estimate when the source has more than `SAMPLE`."""

    @property
    def strength(self) -> Literal["strong", "fair", "weak"]:
        return "strong" if self.weight >= 0.2 else "fair" if self.weight >= 0.07 else "weak"


@dataclass(slots=True)
class Graph:
    nodes: dict[int, Entity] = field(default_factory=dict)
    edges: dict[frozenset[int], Edge] = field(default_factory=dict)
    """By the ids of their ends."""
    branches: dict[int, list[Edge]] = field(default_factory=dict)
    """In a graph around one entity: the edges by which each node brought in others."""

    def join(self, edge: Edge) -> None:
        self.nodes.setdefault(edge.target.id, edge.target)
        self.edges.setdefault(frozenset((edge.source.id, edge.target.id)), edge)


def keys_of(store: Store, entity: Entity) -> list[str]:
    aliases = entities.aliases_of(store, [entity.id]).get(entity.id, [])
    return [alias.key for alias in aliases] or [entities.key_of(entity.name)]


def weight(together: float, first: int, second: int, entries: int) -> float:
    """How often two entities appear together beyond chance, relative to how often each appears.

    Subtracting chance keeps a name that is found everywhere from being linked to everything.
    """
    chance = first * second / (entries + _UNSEEN_ENTRIES)
    return max(0.0, min(1.0, (together - chance) / sqrt(first * second)))


def neighbours(
    store: Store, entity: Entity, limit: int, sample: int = SAMPLE, window: Window | None = None
) -> list[Edge]:
    """The strongest edges first."""
    own = keys_of(store, entity)
    rows = entities_mentions.latest(
        store, entities_mentions.naming(own), sample, window.since if window else ""
    )
    entries = [(subject.split(), body.split()) for subject, body in rows]
    fewest = 2 if len(entries) >= _ANECDOTE else 1
    seen = Counter(chain.from_iterable(chain.from_iterable(entries))).most_common(_CANDIDATES)
    aliases = entities.aliases(store, [*own, *(key for key, count in seen if count >= fewest)])
    owner = {key: alias.entity_id for key, alias in aliases.items()}.get

    shared: Counter[int] = Counter()
    about: Counter[int] = Counter()
    for subject, body in entries:
        subjects = set(filter(None, map(owner, subject)))
        named = subjects.union(filter(None, map(owner, body)))
        shared.update(named)
        about.update(named if entity.id in subjects else subjects)

    entity = window.counted(entity) if window else entity
    mentions = max(entity.mentions, len(entries))
    scale = mentions / len(entries) if len(entries) == sample else 1
    size = window.size if window else index.size(store)
    edges = []
    others = entities.get_many(store, shared.keys() - {entity.id}).values()
    for other in map(window.counted, others) if window else others:
        count = shared[other.id]
        together = min(count * scale, other.mentions)
        if other.hidden or not together:
            continue
        focus = _PASSING + (1 - _PASSING) * about[other.id] / count
        support = count / (count + 2)
        strength = weight(together, mentions, other.mentions, size) * focus * support
        if strength >= _WEAKEST:
            edges.append(Edge(entity, other, round(strength, 3), round(together)))
    edges.sort(key=lambda edge: (-edge.weight, edge.target.name))
    return edges[: limit or None]


def around(
    store: Store, centres: list[Entity], widths: Iterable[int], window: Window | None = None
) -> Graph:
    """Rings around entities: each node of a ring brings in up to the next width of new ones."""
    graph = Graph({centre.id: centre for centre in centres})
    ring, sample = centres, SAMPLE if len(centres) == 1 else _OUTER_SAMPLE
    found = []
    for width in widths:
        for node in ring:
            found.append(edges := neighbours(store, node, 0, sample, window))
            fresh = [edge for edge in edges if edge.target.id not in graph.nodes]
            graph.branches[node.id] = fresh[:width]
            for edge in fresh[:width]:
                graph.join(edge)
        ring = [edge.target for node in ring for edge in graph.branches[node.id]]
        sample = _OUTER_SAMPLE
    return _cross_linked(graph, found)


def among(store: Store, nodes: list[Entity], window: Window | None = None) -> Graph:
    found = [neighbours(store, node, 0, _OUTER_SAMPLE, window) for node in nodes]
    return _cross_linked(Graph({node.id: node for node in nodes}), found)


def _cross_linked(graph: Graph, found: list[list[Edge]]) -> Graph:
    """Adds each node's strongest few edges to the others. All of them would be a hairball."""
    for edges in found:
        for edge in [each for each in edges if each.target.id in graph.nodes][:_CROSS_LINKS]:
            graph.join(edge)
    return graph
