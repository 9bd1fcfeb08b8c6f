"""Gathers the few entries worth scoring, at a cost that hardly depends on the size of the index."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from triagedesk.core.memory import vectors as packing
from triagedesk.core.memory.embedding import Vectors
from triagedesk.core.memory.encodings import Encodings
from triagedesk.core.memory.query import EXACT, QueryWord
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.subjects import Subject
from triagedesk.core.memory.words import FILLER
from triagedesk.storage import index, keys, vectors
from triagedesk.storage.driver import Store
from triagedesk.storage.keys import Kind

POOLS: dict[Kind, int] = {"item": 50, "knowledge": 20, "observation": 20}
RANKED = 2000
"""How many matching entries BM25 may rank for one look-up."""
COUNTED = 50_000
"""BM25 first counts every match of every term. Past this many, the newest matches are taken."""
CONTEMPORARY, COUNTED_AMONG_THEM = 3000, 20_000
"""Items this near in the order of arrival are also ranked by a title's commoner terms."""
MOST_TERMS = 32
REQUIRED_TERMS = 4
FUSION = 60


@dataclass(frozen=True, slots=True)
class Lookup:
    query: str
    matches: int
    """The entries that hold each of its terms, summed."""


@dataclass(frozen=True, slots=True)
class Probe:
    lookups: Sequence[Lookup]
    narrower: Sequence[str]
    """Stricter queries, worth their cost only if the first look-up finds more than it can keep."""
    subject: Subject
    contemporary: str = ""
    """A query that is too wide for the whole index, but not for the items around the subject."""


def like(subject: Subject, rarity: Rarity) -> Probe:
    """A whole text as a query would match nearly everything, so only its rarest terms are used."""
    counts = rarity.counts(dict.fromkeys(t for t in subject.terms() if t not in FILLER))
    rarest_first = sorted(counts, key=counts.__getitem__)
    wanted = [QueryWord(term, {term: EXACT}, counts[term]) for term in rarest_first]
    in_title = set(subject.entry.title.split())
    title = [each for each in wanted if each.typed in in_title]
    # Terms seen once can only match what arrived since the census; they must not crowd out others.
    fresh = sum(each.matches == 1 for each in wanted)
    lookups = some_of(title) + some_of(wanted[max(0, fresh - MOST_TERMS // 3) :])[:1]
    same_title = [index.in_title(every(title).query)] if title else []
    counted = bisect(list(accumulate(each.matches for each in title)), COUNTED_AMONG_THEM)
    wide = [each.typed for each in title[:counted][:MOST_TERMS]]
    return Probe(lookups, same_title, subject, index.any_of(wide) if wide else "")


def every(rarest_first: Sequence[QueryWord]) -> Lookup:
    """Entries that hold all of the rarest few."""
    required = rarest_first[:REQUIRED_TERMS]
    return Lookup(index.all_of(s.variants for s in required), sum(s.matches for s in required))


def some_of(rarest_first: Sequence[QueryWord]) -> list[Lookup]:
    """Entries with any of as many rare terms as can be ranked, and entries with all of the rest."""
    totals = list(accumulate(each.matches for each in rarest_first[:MOST_TERMS]))
    if not totals:
        return []
    cut = max(1, bisect(totals, RANKED))
    rare, common = rarest_first[:cut], rarest_first[cut:]
    any_rare = Lookup(index.any_of(r for each in rare for r in each.variants), totals[cut - 1])
    return [any_rare, every(common)] if common else [any_rare]


def gather(
    store: Store, encodings: Encodings, probe: Probe, kinds: Iterable[Kind], limit: int
) -> dict[int, float]:
    """Keys, each with its fused rank as a score up to 1."""
    found: dict[int, float] = {}
    for kind in index.held(store, kinds):
        pool = max(POOLS[kind], limit + limit // 2)
        around = probe.subject.item_id if kind == "item" else None
        contemporary = _contemporary(store, probe.contemporary, pool, around)
        by_meaning = _by_meaning(store, encodings, probe.subject, kind, pool, around)
        fused = fuse([*_by_words(store, probe, kind, pool), *contemporary, *by_meaning])
        # The best of these often share no rare word, and so are in no other ranking.
        kept = {key for ranking in contemporary for key in ranking[: pool // 10]}
        if by_meaning and kind == "item":
            kept.update(by_meaning[0][: pool // 2])
        found.update(fused[:pool] + [each for each in fused if each[0] in kept])
    return found


def fuse(rankings: Sequence[Sequence[int]]) -> list[tuple[int, float]]:
    """Reciprocal rank fusion, best first. First place in every ranking scores 1."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, key in enumerate(ranking):
            scores[key] += FUSION / (FUSION + place) / len(rankings)
    return sorted(scores.items(), key=lambda pair: (-pair[1], -pair[0]))


def _by_words(store: Store, probe: Probe, kind: Kind, pool: int) -> list[list[int]]:
    rankings = [
        index.ranked(store, each.query, keys.span(kind), pool, RANKED + pool)
        if each.matches <= COUNTED
        else index.newest(store, each.query, kind, pool)
        for each in probe.lookups
    ]
    if rankings and len(rankings[0]) == pool:
        rankings += [index.newest(store, query, kind, pool) for query in probe.narrower]
    return rankings


def _contemporary(store: Store, query: str, pool: int, around: int | None) -> list[list[int]]:
    if not (query and around):
        return []
    span = max(1, around - CONTEMPORARY), around + CONTEMPORARY
    return [index.ranked(store, query, span, pool, 2 * CONTEMPORARY)]


def _by_meaning(
    store: Store, encodings: Encodings, subject: Subject, kind: Kind, pool: int, around: int | None
) -> list[list[int]]:
    """The encoder's ranking, and then the static model's unless the encoder has read most."""
    rankings = []
    if subject.encoding is not None and kind == "item":
        rankings.append(encodings.nearest(subject.encoding, pool, around))
    if subject.vector is not None and not (any(rankings) and encodings.cover_most()):
        rankings.append(_nearest(store, subject.vector, kind, pool, around))
    return rankings


def _nearest(
    store: Store, vector: Vectors, kind: Kind, limit: int, around: int | None
) -> list[int]:
    if not vector.any():
        return []
    rough = vectors.nearest(store, packing.pack(vector[None])[0].signs, kind, limit)
    found, rows = packing.unpack(vectors.get_many(store, [*rough, *packing.near(around)]))
    if rows.shape[1] != len(vector):
        return []
    return packing.closest(found, rows @ vector, limit, around)
