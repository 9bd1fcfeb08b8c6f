"""Reads items by one taxonomy's cues, and puts them to its model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from triagedesk.core.classify import rationale
from triagedesk.core.classify.cues import Cues, Evidence
from triagedesk.core.classify.meanings import Meanings
from triagedesk.core.classify.model import Model, Verdicts
from triagedesk.core.classify.reading import Reading
from triagedesk.core.classify.sheet import Sheet
from triagedesk.core.classify.suggestion import Suggestion
from triagedesk.core.classify.taxonomy import Taxonomy
from triagedesk.core.classify.words import Floats
from triagedesk.core.progress import Progress, batches
from triagedesk.storage import texts as stored_texts
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

BATCH = 500

_latest_cues: dict[tuple[str, str | None], Cues] = {}
"""Compiling cues takes longer than classifying a page of items, and desks often share them."""


class Suggester:
    def __init__(self, desk: Desk, taxonomy: Taxonomy) -> None:
        self._desk = desk
        self.taxonomy = taxonomy
        self.embedder_name = desk.embedder.name
        self._meanings = Meanings(desk.embedder)
        key = (taxonomy.digest, self.embedder_name)
        self.cues = _latest_cues.get(key) or Cues(taxonomy.types, self._meanings)
        _latest_cues.clear()
        _latest_cues[key] = self.cues

    def read(
        self, texts: Sequence[Text], vectors: Floats | None = None
    ) -> tuple[Reading, Evidence]:
        vectors = self._meanings.of(texts, vectors)
        reading = Reading(texts, vectors, self._desk.config.classifier.label_hints)
        return reading, self.cues.weigh(reading)

    def texts(self, ids: Sequence[int]) -> list[Text]:
        """In order. An item that was purged a moment ago reads as empty."""
        found = stored_texts.get_many(self._desk.store, ids)
        return [found.get(item_id) or Text("") for item_id in ids]

    def sheet(self, ids: Sequence[int]) -> Sheet:
        return Sheet.stacked([self._sheet(*self.read(texts)) for texts in self._batches(ids)])

    def lesson_sheet(self, ids: Sequence[int], progress: Progress | None = None) -> Sheet:
        """Read without their trackers' labels, which may be the very answer that is taught."""
        labelled = self._batches(ids, progress)
        bare = ([replace(text, labels=()) for text in texts] for texts in labelled)
        return Sheet.stacked([self._sheet(*self.read(texts)) for texts in bare])

    def types_of(self, model: Model, ids: Sequence[int]) -> list[str]:
        verdicts = (self.judge(model, *self.read(texts)) for texts in self._batches(ids))
        return [self.taxonomy.names[label] for each in verdicts for label in each.labels]

    def _sheet(self, reading: Reading, evidence: Evidence) -> Sheet:
        return Sheet.of(reading, evidence, self.cues.gists(reading))

    def _batches(
        self, ids: Sequence[int], progress: Progress | None = None
    ) -> Iterator[list[Text]]:
        return map(self.texts, batches(ids, BATCH, progress))

    def judge(self, model: Model, reading: Reading, evidence: Evidence) -> Verdicts:
        if model.has_learned:
            return model.judge(model.scores(self._sheet(reading, evidence)))
        return model.judge(model.cues_alone(evidence.shares))

    def suggest(
        self, model: Model, texts: Sequence[Text], vectors: Floats | None = None
    ) -> list[Suggestion]:
        reading, evidence = self.read(texts, vectors)
        verdicts = self.judge(model, reading, evidence)
        return list(
            map(
                Suggestion,
                [self.taxonomy.names[label] for label in verdicts.labels.tolist()],
                verdicts.owners,
                verdicts.confidences,
                verdicts.unsure,
                rationale.explain(model, self.cues, reading, evidence, verdicts),
                verdicts.acceptable,
            )
        )
