"""Gathers the few entries worth scoring, at a cost that hardly depends on the size of the index."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from triagedesk.core.memory import vectors as packing
from triagedesk.core.memory.embedding import Vectors
from triagedesk.core.memory.likeness import Subject
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import index, vectors
from triagedesk.storage.driver import Store
from triagedesk.storage.keys import Kind

POOLS: dict[Kind, int] = {"item": 80, "knowledge": 20, "observation": 20}
MATCHES = 4000
"""How many matching entries BM25 may rank for one query."""
MOST_TERMS = 32
TITLE_TERMS = 4
FUSION = 60


@dataclass(frozen=True, slots=True)
class Probe:
    """What to look for: FTS queries to rank by BM25, others to take as they come, and a vector."""

    ranked: Sequence[str]
    unranked: Sequence[str]
    vector: Vectors | None


def like(subject: Subject, rarity: Rarity) -> Probe:
    """A whole text as a query would match nearly everything, so only its rarest terms are used."""
    counts = rarity.counts(set(subject.terms()) - FILLER)
    title = sorted(counts.keys() & subject.entry.title.split(), key=lambda t: (counts[t], t))
    # Terms seen once can only match what arrived since the census; they must not crowd out others.
    fresh = [term for term in dict.fromkeys(subject.terms()) if counts.get(term) == 1]
    seen = sorted((t for t in counts if counts[t] > 1), key=lambda t: (counts[t], t))
    groups = [affordable(title, counts), affordable(seen, counts) + fresh[: MOST_TERMS // 2]]
    same_title = [index.in_title(index.all_of(zip(title[:TITLE_TERMS])))] if title else []
    return Probe([index.any_of(group) for group in groups if group], same_title, subject.vector)


def affordable(rarest_first: Sequence[str], counts: dict[str, int]) -> list[str]:
    """As many of the terms as match few enough entries between them, and at least one."""
    chosen, matches = [], 0
    for term in rarest_first[:MOST_TERMS]:
        matches += counts[term]
        if chosen and matches > MATCHES:
            break
        chosen.append(term)
    return chosen


def gather(store: Store, probe: Probe, kinds: Iterable[Kind], limit: int) -> dict[int, float]:
    """Keys, each with its fused rank as a score up to 1."""
    found: dict[int, float] = {}
    for kind in kinds:
        pool = max(POOLS[kind], limit + limit // 2)
        rankings = [
            index.ranked(store, query, kind, pool, MATCHES + pool) for query in probe.ranked
        ]
        rankings += [index.newest(store, query, kind, pool // 2) for query in probe.unranked]
        if probe.vector is not None:
            rankings.append(_nearest(store, probe.vector, kind, pool))
        found.update(fuse(rankings)[:pool])
    return found


def fuse(rankings: Sequence[Sequence[int]]) -> list[tuple[int, float]]:
    """Reciprocal rank fusion, best first. First place in every ranking scores 1."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, key in enumerate(ranking):
            scores[key] += FUSION / (FUSION + place) / len(rankings)
    return sorted(scores.items(), key=lambda pair: (-pair[1], -pair[0]))


def _nearest(store: Store, vector: Vectors, kind: Kind, limit: int) -> list[int]:
    if not vector.any():
        return []
    rough = vectors.nearest(store, packing.pack(vector[None])[0].signs, kind, limit)
    found, rows = packing.unpack(vectors.get_many(store, rough))
    if rows.shape[1] != len(vector):
        return []
    return [found[at] for at in (rows @ -vector).argsort(kind="stable")]
