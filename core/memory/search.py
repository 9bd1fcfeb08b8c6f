"""Answers "have we seen this, and what did we learn?", for a query or for an item."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import counted
from triagedesk.core.memory import candidates, corpus, hits, query, relevance, similarity
from triagedesk.core.memory.hits import Hit, Scored
from triagedesk.core.memory.index import Index
from triagedesk.core.memory.knowledge import Knowledge
from triagedesk.core.memory.similarity import Similarity
from triagedesk.core.memory.subjects import Subject
from triagedesk.core.memory.words import FILLER, NEGATIONS
from triagedesk.storage import items, keys
from triagedesk.storage.driver import Store
from triagedesk.storage.keys import KINDS, Kind
from triagedesk.storage.texts import Text

MOST = 5000
"""Results for a limit of 0, and the most for any limit."""
ALIKE_IN_MEANING = 0.6
"""With no word in common, an entry is related only from this closeness of meaning."""
MOST_OF_THE_TITLES = 0.7
RELATED, NEAR = 0.21, 0.33
"""The least scores of an item that is listed on request, and of one that is shown unasked."""
OF_THE_BEST = 0.7
"""Beside a close item, one with less than this share of its score is not shown unasked."""
UNLIKE_KINDS = 0.55
"""A runbook is never worded as its alert is, so other kinds need only this share of a score."""
_UNTELLING = FILLER | NEGATIONS


@dataclass
class Memory:
    _store: Store
    _index: Index
    _knowledge: Knowledge

    def __post_init__(self) -> None:
        self._rarity, self._vectors = self._index.rarity, self._index.vectors
        self._subjects = self._index.subjects
        self._gather = partial(candidates.gather, self._store, self._index.encodings)

    def refresh(self, progress: Progress | None = None) -> None:
        """Makes a search see what is on disk now, when no console or watcher is running."""
        self._knowledge.sync()
        self._vectors.catch_up(progress)

    def search(self, text: str, limit: int = 10, kinds: Sequence[Kind] = KINDS) -> list[Hit]:
        """The best matches for any text, typed or pasted."""
        limit = min(limit or MOST, MOST)
        asked = query.read(text, self._store, self._rarity)
        if not asked.words:
            return []
        subject = self._subjects.of_query(asked.text)
        probe = relevance.probe(asked, subject, self._rarity)
        fused = self._gather(probe, kinds, limit)
        others = self._subjects.of(fused, compared=asked.pasted)
        scored = relevance.score(asked, subject, others, fused, self._rarity)
        found = {each.key: each for each in (*scored, *self._named(asked.text, kinds))}
        return hits.describe(self._store, _best_first(found.values()), limit)

    def related(
        self,
        item_id: int,
        limit: int = 10,
        kinds: Sequence[Kind] = KINDS,
        *,
        least: float = RELATED,
    ) -> list[Hit]:
        """The closest others, best first. None may be close enough."""
        limit = min(limit or MOST, MOST)
        subject = self._item(item_id)
        probe = candidates.like(subject, self._rarity)
        found = self._gather(probe, kinds, limit + 1).keys() - {item_id}
        others = self._subjects.of(found)
        alike = similarity.compare(subject, others, self._rarity)
        scored = (_scored(key, each) for key, each in alike.items())
        kept = _best_first(
            s for s in scored if s.terms or (alike[s.key].meaning or 0) >= ALIKE_IN_MEANING
        )
        ranking = self._originals(_worth_reading(kept, least), item_id)
        return hits.describe(self._store, ranking, limit)

    def around(self, item_id: int, limit: int) -> set[int]:
        """The items among which `related` would look, unranked and so much cheaper."""
        probe = candidates.like(self._item(item_id), self._rarity)
        return self._gather(probe, ["item"], limit).keys() - {item_id}

    def text(self, kind: Kind, row_id: int) -> Text | None:
        """What a hit stands for, unless it has gone since."""
        key = keys.key(kind, row_id)
        return corpus.read(self._store, [key]).get(key)

    def similarity_of(self, item_id: int, other_id: int) -> Similarity:
        others = {other_id: self._item(other_id)}
        return similarity.compare(self._item(item_id), others, self._rarity)[other_id]

    def _item(self, item_id: int) -> Subject:
        subject = self._subjects.of([item_id]).get(item_id)
        if subject is None:
            raise UsageError(f"item {item_id} is not in the search index; run `triagedesk doctor`")
        return subject

    def _originals(self, ranking: list[Scored], asked: int) -> list[Scored]:
        """Puts each merged item's original in its place, unless that is the one `asked` about."""
        listed = items.get_many(self._store, corpus.ids((each.key for each in ranking), "item"))
        originals = {item.id: items.original_of(self._store, item).id for item in listed}
        found: dict[int, Scored] = {}
        for each in ranking:
            if (original := originals.get(each.key, each.key)) in (each.key, asked):
                found.setdefault(each.key, each)
            else:
                reasons = [*each.reasons, f"through its duplicate #{each.key}"]
                found.setdefault(original, replace(each, key=original, reasons=reasons))
        return list(found.values())

    def _named(self, text: str, kinds: Sequence[Kind]) -> Iterator[Scored]:
        """The items whose id in their own tracker is the whole query."""
        if "item" in kinds:
            for item in items.with_external_ids(self._store, [text.strip().removeprefix("#")]):
                yield Scored(item.id, 1.0, [], ["its id"])


def explain(alike: Similarity) -> list[str]:
    """The reasons beside shared words, for those that hold."""
    reasons = []
    if alike.title >= MOST_OF_THE_TITLES:
        reasons.append("same title" if alike.same_title else "title words shared")
    if alike.meaning is not None and alike.meaning >= ALIKE_IN_MEANING:
        reasons.append(f"meaning {alike.meaning:.2f}")
    if alike.days_apart is not None and alike.days_apart < similarity.HALF_FADED_DAYS:
        days = int(alike.days_apart)
        reasons.append(f"{counted(days, 'day')} apart" if days else "within a day")
    return reasons


def _scored(key: int, alike: Similarity) -> Scored:
    telling = [term for term in alike.shared if len(term) > 1 and term not in _UNTELLING]
    return Scored(key, alike.score, telling, explain(alike))


def _worth_reading(ranking: list[Scored], least: float) -> list[Scored]:
    best = max((each.score for each in ranking if keys.kind_of(each.key) == "item"), default=0)
    least_item = max(least, OF_THE_BEST * min(best, 2 * NEAR)) if least >= NEAR else least
    return [
        each
        for each in ranking
        if each.score >= (least_item if keys.kind_of(each.key) == "item" else least * UNLIKE_KINDS)
    ]


def _best_first(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda each: (-each.score, -each.key))
