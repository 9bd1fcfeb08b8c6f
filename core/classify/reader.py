"""Reads items by one taxonomy's cues, and remembers the sheets of those that are asked for again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from triagedesk.core.classify import rationale
from triagedesk.core.classify.cues import Cues, Evidence
from triagedesk.core.classify.fitting import Fitted, Progress
from triagedesk.core.classify.model import Model, Scores, Verdicts
from triagedesk.core.classify.reading import Reading
from triagedesk.core.classify.sheet import Sheet
from triagedesk.core.classify.suggestion import Suggestion
from triagedesk.core.classify.taxonomy import Taxonomy
from triagedesk.core.classify.words import Floats
from triagedesk.storage import texts as stored_texts
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

BATCH = 500
MOST_PAGES = 24


class Reader:
    def __init__(self, desk: Desk, taxonomy: Taxonomy) -> None:
        self._desk = desk
        self.taxonomy = taxonomy
        self.embedder_name = desk.embedder.name
        self.cues = Cues(taxonomy.types, desk.embedder)

    def read(self, texts: Sequence[Text], vectors: Floats | None = None) -> tuple[Reading, Evidence]:
        embedder = self._desk.embedder
        if not self.embedder_name:
            vectors = None
        elif vectors is None:
            vectors = embedder.embed(texts)
        reading = Reading(texts, vectors, embedder, self._desk.config.classifier.label_hints)
        return reading, self.cues.weigh(reading)

    def texts(self, ids: Sequence[int]) -> list[Text]:
        """In order. An item that was purged a moment ago reads as empty."""
        found = stored_texts.get_many(self._desk.store, ids)
        return [found.get(item_id) or Text("") for item_id in ids]

    def sheet(self, ids: Sequence[int], progress: Progress | None = None) -> Sheet:
        sheets = []
        for start in range(0, len(ids), BATCH):
            sheets.append(Sheet.of(*self.read(self.texts(ids[start : start + BATCH]))))
            if progress:
                progress(min(start + BATCH, len(ids)), len(ids))
        return Sheet.stacked(sheets)

    def judge(self, model: Model, reading: Reading, evidence: Evidence) -> Verdicts:
        if model.has_learned:
            return model.judge(model.scores(Sheet.of(reading, evidence)))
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


@dataclass(slots=True)
class Page:
    """Items that were read together."""

    keys: list[tuple[int, int]]
    """Each item's id and revision."""
    sheet: Sheet
    settled: tuple[Fitted, Scores] | None = None

    def scores(self, model: Model) -> Scores:
        if self.settled is None or self.settled[0] is not model.fitted:
            self.settled = model.fitted, model.settled_scores(self.sheet)
        return model.scores(self.sheet, self.settled[1])


class Binder:
    """Keeps the sheets of a set of items that changes little from one decision to the next."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._pages: list[Page] = []

    def pages(self, revisions: Mapping[int, int]) -> list[Page]:
        """Pages that hold each of these items once, among others that are no longer wanted."""
        wanted = set(revisions.items())
        useful = [p for p in self._pages if 2 * len(wanted.intersection(p.keys)) > len(p.keys)]
        pages = sorted(useful, key=lambda page: -len(page.keys))
        pages = pages if len(pages) <= MOST_PAGES else pages[: MOST_PAGES // 2]
        missing = sorted(wanted.difference(*(page.keys for page in pages)))
        if missing:
            pages.append(Page(missing, self._reader.sheet([item_id for item_id, _ in missing])))
        self._pages = pages
        return pages

    def sheet(self, ids: Sequence[int], revisions: Mapping[int, int]) -> Sheet:
        keys = [(item_id, revisions.get(item_id, 0)) for item_id in ids]
        pages = self.pages(dict(keys))
        rows = {key: row for row, key in enumerate(key for page in pages for key in page.keys)}
        return Sheet.stacked([page.sheet for page in pages]).take(np.array([rows[k] for k in keys]))
