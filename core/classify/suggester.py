"""Reads items by one taxonomy's cues, and puts them to its model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.classify import labels
from triagedesk.core.classify.arrays import Floats
from triagedesk.core.classify.cues.centred_vectors import CentredVectors
from triagedesk.core.classify.cues.scoring import Cues, CueScores
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.model import rationale
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.model import Model, Verdicts
from triagedesk.core.config.classifier import ClassifierSettings
from triagedesk.core.items.suggestion import Suggestion
from triagedesk.core.items.taxonomy import Taxonomy
from triagedesk.core.memory.embedding import Embedder
from triagedesk.storage import texts as stored_texts
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text

BATCH = 500
LABEL = 0.7
"""The part of the odds that a label takes. Cues that are all for another type keep the rest."""

_latest_cues: dict[tuple[str, str | None], Cues] = {}
"""Compiling cues takes longer than classifying a page of items, and desks often share them."""


class Suggester:
    def __init__(
        self, store: Store, settings: ClassifierSettings, embedder: Embedder, taxonomy: Taxonomy
    ) -> None:
        self._store, self.settings, self.taxonomy = store, settings, taxonomy
        self.embedder_name = embedder.name
        self._named: dict[tuple[str, ...], list[int]] = {}
        guarded = [each.requires_approval for each in taxonomy.types.values()]
        self._yielding = np.where(guarded, 0, LABEL).astype(np.float32)
        self._centred = CentredVectors(embedder)
        key = (taxonomy.digest, self.embedder_name)
        self.cues = _latest_cues.get(key) or Cues(taxonomy.types, self._centred)
        _latest_cues.clear()
        _latest_cues[key] = self.cues

    def read(
        self, texts: Sequence[Text], vectors: Floats | None = None
    ) -> tuple[TextBatch, CueScores]:
        vectors = self._centred.of(texts, vectors)
        reading = TextBatch(texts, vectors, self.settings.label_hints)
        cue_scores = self.cues.weigh(reading)
        for text, shares in zip(texts, cue_scores.shares, strict=True):
            if text.labels:
                self._heed(text.labels, shares)
        return reading, cue_scores

    def _heed(self, given: tuple[str, ...], shares: Floats) -> None:
        """Moves most of the odds to the types that a tracker's labels name.

        A reporter can choose a label, so none takes odds from a type that needs approval.
        """
        if (named := self._named.get(given)) is None:
            found = labels.named_by(given, self.taxonomy)
            named = self._named[given] = [self.taxonomy.names.index(name) for name in found]
        if named:
            moved = shares * self._yielding
            shares -= moved
            shares[named] += moved.sum() / len(named)

    def texts(self, ids: Sequence[int]) -> list[Text]:
        """In order. An item that was purged a moment ago reads as empty."""
        found = stored_texts.get_many(self._store, ids)
        return [found.get(item_id) or Text("") for item_id in ids]

    def inputs(self, ids: Sequence[int]) -> FeatureMatrix:
        return FeatureMatrix.stacked(
            [self._inputs(*self.read(texts)) for texts in self._batches(ids)]
        )

    def training_inputs(
        self, ids: Sequence[int], progress: Progress | None = None
    ) -> FeatureMatrix:
        """Read without their trackers' labels, which may be the very answer that is taught."""
        labelled = self._batches(ids, progress)
        bare = ([replace(text, labels=()) for text in texts] for texts in labelled)
        return FeatureMatrix.stacked([self._inputs(*self.read(texts)) for texts in bare])

    def types_of(self, model: Model, ids: Sequence[int]) -> list[str]:
        verdicts = (self.judge(model, *self.read(texts)) for texts in self._batches(ids))
        return [self.taxonomy.names[label] for each in verdicts for label in each.labels]

    def _inputs(self, reading: TextBatch, cue_scores: CueScores) -> FeatureMatrix:
        return FeatureMatrix.of(reading, cue_scores, self.cues.item_vectors(reading))

    def _batches(
        self, ids: Sequence[int], progress: Progress | None = None
    ) -> Iterator[list[Text]]:
        return map(self.texts, batches(ids, BATCH, progress))

    def judge(self, model: Model, reading: TextBatch, cue_scores: CueScores) -> Verdicts:
        if model.has_learned:
            return model.judge(model.scores(self._inputs(reading, cue_scores)))
        return model.judge(model.cues_alone(cue_scores.shares))

    def suggest(
        self, model: Model, texts: Sequence[Text], vectors: Floats | None = None
    ) -> list[Suggestion]:
        reading, cue_scores = self.read(texts, vectors)
        verdicts = self.judge(model, reading, cue_scores)
        return list(
            map(
                Suggestion,
                [self.taxonomy.names[label] for label in verdicts.labels.tolist()],
                verdicts.owners,
                verdicts.confidences,
                verdicts.unsure,
                rationale.explain(model, self.cues, reading, cue_scores, verdicts),
                verdicts.acceptable,
            )
        )
