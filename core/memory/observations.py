"""Writes down observations, and brings them back for the items that they bear on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from triagedesk.core.base.arguments import several
from triagedesk.core.base.credentials import redact_together
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.text import one_line, storable
from triagedesk.core.language import terms
from triagedesk.core.memory import corpus
from triagedesk.core.memory.words import CLOSING, FILLER
from triagedesk.storage import clock, events, items, keys, observations
from triagedesk.storage.driver import Store
from triagedesk.storage.observations import CATEGORIES, Observation

if TYPE_CHECKING:
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.index import Index
    from triagedesk.core.memory.search import Memory

__all__ = ["CATEGORIES", "Observation", "Observations"]

LONGEST_SUMMARY = 200
RELEVANT = 0.28
"""The least score, as `related` gives it, at which an observation is worth showing."""
INHERITED = 0.34
"""The least score at which another item's observations apply, whatever their own words."""
NEIGHBOURS = 20
TELLING_WORDS = 2


@dataclass
class Observations:
    _store: Store
    _embedder: Embedder
    _index: Index
    _memory: Memory

    def add(
        self,
        summary: str,
        content: str = "",
        *,
        role: str = "operator",
        category: str = "insight",
        tags: Iterable[str] = (),
        confidence: float = 0.8,
        item_id: int | None = None,
        evidence_id: int | None = None,
    ) -> Observation:
        """Stores and indexes an observation. It may be called inside a transaction."""
        parts = [*map(storable, (summary, content, *several(tags)))]
        summary, content, *tags = redact_together(parts)[0]
        headline = one_line(summary)
        if not headline:
            raise UsageError("an observation needs a summary; say in a line what was learned")
        if category not in CATEGORIES:
            raise UsageError(f'"{category}" is no category; use one of {", ".join(CATEGORIES)}')
        if not 0 <= confidence <= 1:
            raise UsageError(f"a confidence of {confidence} is out of range; give one from 0 to 1")
        if len(headline) > LONGEST_SUMMARY:
            headline = headline[: LONGEST_SUMMARY - 1] + "…"
            content = content if summary in content else f"{summary}\n\n{content}"
        observation = Observation(
            id=0,
            role=one_line(role),
            category=category,
            summary=headline,
            content=content.strip(),
            tags=tuple(dict.fromkeys(filter(None, map(one_line, tags)))),
            confidence=confidence,
            item_id=item_id,
            evidence_id=evidence_id,
            actor=self._store.actor,
            created_at=clock.now(),
        )
        return self._keep(observation)

    def worth_keeping(self, note: str, title: str) -> bool:
        """Whether a closing note tells more than that the item with this title is over."""
        told = set(terms.phrase(note)).difference(FILLER, CLOSING, terms.phrase(title))
        return sum(not term.isdigit() for term in told) >= TELLING_WORDS

    def for_item(self, item_id: int, limit: int = 5) -> list[Observation]:
        """Its own observations, then those that resemble it or come from items that do."""
        if not self.latest(1):
            return []
        hits = self._memory.related(item_id, NEIGHBOURS, ["item"])
        alike = {hit.id: hit.score for hit in hits if hit.score >= INHERITED}
        alike[item_id] = float("inf")
        for original, score in list(alike.items()):
            for merged in items.merged_into(self._store, original):
                alike[merged.id] = max(score, alike.get(merged.id, 0))
        worded = self._memory.related(item_id, limit, ["observation"])
        scores = {hit.id: hit.score for hit in worded if hit.score >= RELEVANT}
        found = {*observations.of_items(self._store, alike)}
        found.update(observations.get_many(self._store, scores))

        def bearing(observation: Observation) -> tuple[float, int]:
            score = max(scores.get(observation.id, 0), alike.get(observation.item_id or 0, 0))
            return score * (1 + observation.confidence), observation.id

        return sorted(found, key=bearing, reverse=True)[: limit or None]

    def of_item(self, item_id: int) -> list[Observation]:
        """The observations that came from it, newest first."""
        return observations.of_items(self._store, [item_id])

    def get(self, observation_id: int) -> Observation:
        for found in observations.get_many(self._store, [observation_id]):
            return found
        raise UsageError(f"no observation {observation_id}; `triagedesk observations` lists them")

    def latest(
        self, limit: int = 50, category: str | None = None, tag: str | None = None
    ) -> list[Observation]:
        return observations.latest(self._store, category, tag and storable(tag), limit)

    def remove(self, observation_id: int) -> None:
        """Does nothing if it is gone already. It may be called inside a transaction."""
        with self._store.write():
            for observation in observations.get_many(self._store, [observation_id]):
                observations.remove(self._store, [observation.id])
                self._index.remove([keys.key("observation", observation.id)])
                self._log("observation_removed", observation)

    def forget(self, item_id: int) -> None:
        """Inside purge's transaction: an observation may quote the item that it came from."""
        if ids := [observation.id for observation in self.of_item(item_id)]:
            self._index.erase([keys.key("observation", each) for each in ids])
            observations.remove(self._store, ids)

    def _keep(self, observation: Observation) -> Observation:
        texts = [corpus.of_observation(observation)]
        # Loading the model takes too long to do while the caller holds the write lock.
        wait = self._store.in_transaction and not self._embedder.loaded
        prepared = self._index.prepare(texts, None if wait else self._embedder.embed(texts))
        with self._store.write():
            if observation.item_id is not None and not items.get(self._store, observation.item_id):
                raise UsageError(
                    f"no item {observation.item_id}; `triagedesk list is:any` shows them"
                )
            observation = replace(observation, id=observations.add(self._store, observation))
            self._index.put([keys.key("observation", observation.id)], prepared)
            self._log("observed", observation)
        return observation

    def _log(self, kind: str, observation: Observation) -> None:
        data = {"observation": observation.id, "category": observation.category}
        events.append(self._store, [(kind, observation.item_id, data)])
