"""Reads items by one taxonomy's cues, and puts them to its model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.classify import labels
from triagedesk.core.classify.arrays import Floats
from triagedesk.core.classify.cues.caution import PLAUSIBLE, POSSIBLE
from triagedesk.core.classify.cues.centred_vectors import CentredVectors
from triagedesk.core.classify.cues.scoring import Cues, CueScores
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.model import rationale
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.heads import LabelNames
from triagedesk.core.classify.model.model import Model, Verdicts
from triagedesk.core.config.classifier import ClassifierSettings
from triagedesk.core.items.suggestion import WARNED_RISK, Suggestion, warning_of
from triagedesk.core.items.taxonomy import Taxonomy
from triagedesk.core.memory.embedding import Embedder
from triagedesk.core.memory.encodings import Encodings
from triagedesk.storage import learning
from triagedesk.storage import texts as stored_texts
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text

Reading = tuple[TextBatch, CueScores]

BATCH = 500
LABEL = 0.7
"""The part of the odds that a label takes. Cues that are all for another type keep the rest."""

_latest_cues: dict[object, Cues] = {}
"""Compiling cues takes longer than classifying a page of items, and desks often share them."""


def models_of(embedder: Embedder, encodings: Encodings) -> str:
    """Equal for two suggesters only when they read items alike."""
    return f"{embedder.name} {encodings.basis}"


class Suggester:
    def __init__(
        self,
        store: Store,
        settings: ClassifierSettings,
        embedder: Embedder,
        encodings: Encodings,
        taxonomy: Taxonomy,
    ) -> None:
        self._store, self.settings, self.taxonomy = store, settings, taxonomy
        self.models, self._encodings = models_of(embedder, encodings), encodings
        self.static_model = embedder.name
        self._phrases = encodings.of_phrases(taxonomy.phrases)
        self._named: dict[tuple[str, ...], list[int]] = {}
        guarded = [each.requires_approval for each in taxonomy.types.values()]
        self._yielding = np.where(guarded, 0, LABEL).astype(np.float32)
        self._centred = CentredVectors(embedder)
        key = (taxonomy.digest, self.models, len(self._phrases))
        self.cues = _latest_cues.get(key) or Cues(taxonomy.types, self._centred, self._phrases)
        _latest_cues.clear()
        _latest_cues[key] = self.cues

    def read(
        self, texts: Sequence[Text], vectors: Floats | None = None, encodings: Floats | None = None
    ) -> Reading:
        vectors = self._centred.of(texts, vectors)
        if encodings is None:
            encodings = self._rows([None] * len(texts))
        reading = TextBatch(texts, vectors, self.settings.label_hints, encodings)
        cue_scores = self.cues.weigh(reading)
        for text, shares in zip(texts, cue_scores.shares, strict=True):
            if text.labels:
                self._heed(text.labels, shares)
        return reading, cue_scores

    def read_items(self, ids: Sequence[int], *, labelled: bool = True) -> Reading:
        """In order. An item that was purged a moment ago reads as empty."""
        found, encoded = stored_texts.get_many(self._store, ids), self._encodings.of(ids)
        texts = [found.get(item_id) or Text("") for item_id in ids]
        texts = texts if labelled else [replace(text, labels=()) for text in texts]
        return self.read(texts, encodings=self._rows(list(map(encoded.get, ids))))

    def encoded(self, ids: Sequence[int]) -> set[int]:
        return self._encodings.among(ids)

    def versions(self, ids: Sequence[int]) -> dict[int, int]:
        """For each item, a number that changes when what is read of it does."""
        encoded, revisions = self.encoded(ids), learning.revisions(self._store, ids)
        return {n: 2 * revision + (n in encoded) for n, revision in revisions.items()}

    def label_names(self, names: Mapping[int, str]) -> LabelNames:
        spelled = list(names.values()) or [""]
        encodings = self._rows(list(map(self._phrases.get, spelled)))
        inputs = self._inputs(*self.read(list(map(Text, spelled)), encodings=encodings))
        return LabelNames(np.array(list(names), np.intp), inputs)

    def _rows(self, encodings: Sequence[Floats | None]) -> Floats:
        """Zeros for each that is missing, or is of an encoder that has taken over meanwhile."""
        width = len(next(iter(self._phrases.values()), ()))
        rows = np.zeros((len(encodings), width), np.float32)
        for row, encoding in zip(rows, encodings, strict=True):
            if encoding is not None and len(encoding) == width:
                row[:] = encoding
        return rows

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

    def inputs(self, ids: Sequence[int]) -> FeatureMatrix:
        return FeatureMatrix.stacked([self._inputs(*each) for each in self._readings(ids)])

    def training_inputs(
        self, ids: Sequence[int], progress: Progress | None = None
    ) -> FeatureMatrix:
        """Read without their trackers' labels, which may be the very answer that is taught."""
        bare = (self.read_items(each, labelled=False) for each in batches(ids, BATCH, progress))
        return FeatureMatrix.stacked([self._inputs(*each) for each in bare])

    def types_of(self, model: Model, ids: Sequence[int]) -> list[str]:
        verdicts = (self.judge(model, *each) for each in self._readings(ids))
        return [self.taxonomy.names[label] for each in verdicts for label in each.labels]

    def _inputs(self, reading: TextBatch, cue_scores: CueScores) -> FeatureMatrix:
        return FeatureMatrix.of(reading, cue_scores, self.cues.item_vectors(reading))

    def _readings(self, ids: Sequence[int]) -> Iterator[Reading]:
        return map(self.read_items, batches(ids, BATCH))

    def judge(self, model: Model, reading: TextBatch, cue_scores: CueScores) -> Verdicts:
        if model.has_learned:
            return model.judge(model.scores(self._inputs(reading, cue_scores)))
        return model.judge(model.cues_alone(cue_scores.shares))

    def suggest(self, model: Model, reading: TextBatch, cue_scores: CueScores) -> list[Suggestion]:
        verdicts = self.judge(model, reading, cue_scores)
        concerns = self.cues.caution.concerns(reading, cue_scores.totals)
        reasons = rationale.explain(model, self.cues, reading, cue_scores, verdicts)
        names, suggestions = self.taxonomy.names, []
        columns = (
            verdicts.owners,
            verdicts.confidences,
            verdicts.unsure,
            reasons,
            verdicts.acceptable,
        )
        for row, (label, *said) in enumerate(zip(verdicts.labels.tolist(), *columns, strict=True)):
            suggestion = Suggestion(names[label], *said)
            if (concern := concerns.get(row)) and (concern.label != label or suggestion.unsure):
                suggestion = _cautioned(suggestion, concern.strength, names[concern.label])
            suggestions.append(suggestion)
        return suggestions


def _cautioned(suggestion: Suggestion, concern: float, matter: str) -> Suggestion:
    """Doubt or a faint sign is too common to warn of, and only keeps an item from coming last."""
    if concern >= PLAUSIBLE:
        rationale = f"{suggestion.rationale} {warning_of(matter)}"
        return replace(suggestion, auto_accept=False, least_risk=WARNED_RISK, rationale=rationale)
    if concern >= POSSIBLE or suggestion.unsure:
        return replace(suggestion, auto_accept=False, least_risk="medium")
    return suggestion
