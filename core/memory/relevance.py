"""Finds and scores the entries that answer a query."""

from collections.abc import Iterator, Mapping

from triagedesk.core.memory import candidates, similarity
from triagedesk.core.memory.candidates import Probe
from triagedesk.core.memory.hits import Scored
from triagedesk.core.memory.query import CORRECTED, QueryWord, SearchQuery
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.subjects import Subject
from triagedesk.storage import index

COVERED, IN_TITLE, IN_ORDER, MEANING, RANK = 0.4, 0.2, 0.1, 0.2, 0.1
PASTE = 2 / 3
"""For a pasted text, the share of the score that is how alike it is to the entry as a whole."""
LEAST_COVERED = 0.2
LEAST_MEANING = 0.35


def probe(asked: SearchQuery, subject: Subject, rarity: Rarity) -> Probe:
    every = candidates.every(asked.words)
    if asked.pasted:
        alike = candidates.like(subject, rarity)
        return Probe([*alike.lookups, every], alike.narrower, subject)
    lookups = [every, *candidates.some_of(asked.words)] if len(asked.words) > 1 else [every]
    narrower = [index.in_title(every.query)]
    if asked.compounds:
        narrower.append(index.all_of(word.variants for word in asked.compounds))
    if asked.phrase:
        narrower.append(index.any_of([asked.phrase]))
    return Probe(lookups, list(dict.fromkeys(narrower)), subject)


def score(
    asked: SearchQuery,
    subject: Subject,
    others: Mapping[int, Subject],
    fused: Mapping[int, float],
    rarity: Rarity,
) -> Iterator[Scored]:
    sought = [*asked.words, *asked.compounds]
    alike = similarity.compare(subject, others, rarity) if asked.pasted else {}
    for key, other in others.items():
        title = f" {other.entry.title}"
        whole = f"{title}| {other.entry.body}| {other.entry.rest}"
        met = [(word, variant) for word in sought if (variant := word.met_by(whole))]
        titled = [(word, variant) for word, _ in met if (variant := word.met_by(title))]
        covered, meaning = _share(met, sought), similarity.cosine(subject.encoding, other.encoding)
        if meaning is None:
            meaning = similarity.cosine(subject.vector, other.vector)
        close = meaning is not None and meaning >= LEAST_MEANING
        if not (covered >= LEAST_COVERED or close or (asked.pasted and met)):
            continue
        in_order = bool(asked.phrase) and f" {asked.phrase} " in whole
        total = (
            COVERED * covered
            + IN_TITLE * _share(titled, sought)
            + IN_ORDER * (in_order if asked.phrase else covered)
            + MEANING * (meaning or 0)
            + RANK * fused[key]
        )
        if asked.pasted:
            quoted = in_order and covered > 0.9
            total = max(PASTE * alike[key].score + (1 - PASTE) * total, total if quoted else 0)
        reasons = [
            f"{w.typed} read as a typo" for w, found in met if w.variants[found] == CORRECTED
        ]
        reasons += (["in the title"] if titled else []) + (["as a phrase"] if in_order else [])
        if close:
            reasons.append(f"meaning {meaning:.2f}")
        found = dict.fromkeys(term for _, variant in met for term in variant.split())
        yield Scored(key, total, list(found), reasons)


def _share(met: list[tuple[QueryWord, str]], sought: list[QueryWord]) -> float:
    earned = sum(word.weight * word.variants[variant] for word, variant in met)
    return earned / sum(word.weight for word in sought)
