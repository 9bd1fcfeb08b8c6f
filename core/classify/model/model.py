"""Everything that the decisions so far have taught. It never changes once it is made."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.classify.arrays import Flags, Floats, Indexes
from triagedesk.core.classify.model import calibration, linear
from triagedesk.core.classify.model.balance import Backlog, Balance
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.fitting import Fitted
from triagedesk.core.classify.model.heads import USUAL, soft_threshold
from triagedesk.core.classify.model.linear import Weights
from triagedesk.core.classify.model.precedents import ANY, Anchors, Precedents
from triagedesk.core.classify.model.solver import sparsemax
from triagedesk.core.classify.model.training_set import UNKNOWN, TrainingSet
from triagedesk.core.config.classifier import ClassifierSettings
from triagedesk.core.items.taxonomy import Taxonomy

MOST_RISK_WEIGHT = 10.0
"""A very rare, risky type is suggested once it is a tenth as likely as the favourite."""
RISK_WEIGHT_EXAMPLES = 30
GUARDED_LIMIT = 0.1
"""Nothing is auto-accepted while a type that needs approval is this likely."""
CONFIDENCE_CAP, UNTESTED_CAP = 0.99, 0.89
FEWEST_HELD_OUT = 25
"""Fewer held-out examples cannot support a confidence of 0.9."""


@dataclass(frozen=True, slots=True)
class Scores:
    types: Floats
    owners: Floats
    item_vectors: Floats
    encoded: Flags
    """Whether the encoder had a part in them."""


@dataclass(frozen=True, slots=True)
class Verdicts:
    odds: Floats
    """Items by types: calibrated probabilities."""
    labels: Indexes
    owners: list[str]
    confidences: list[float]
    unsure: list[bool]
    acceptable: list[bool]


class Model:
    def __init__(
        self,
        taxonomy: Taxonomy,
        settings: ClassifierSettings,
        fitted: Fitted,
        training: TrainingSet | None = None,
        recent: FeatureMatrix | None = None,
        backlog: Backlog | None = None,
    ) -> None:
        self.taxonomy, self.fitted = taxonomy, fitted
        self._unsure_below = settings.unsure_below
        self._owners = training.owners if training else [""]
        self._recent_types: Weights | None = None
        self._recent_owners: Weights | None = None
        self.precedents = [fitted.precedents] if len(fitted.precedents.ids) else []
        self.counts = fitted.types.counts
        self._recent, self._recent_balance = len(recent or ()), Balance.blank()
        if training and recent:
            self._learn_recent(training, recent, backlog)
        self._type_anchors = self._owner_anchors = Anchors(Precedents.blank(), [])
        if training and training.anchors:
            self._anchor(training.anchors.owners)
        types = taxonomy.types.values()
        self._guarded = np.array([each.requires_approval for each in types])
        self.risk_weights = np.where(taxonomy.risky, _risk_weights(fitted.types.counts), 1)
        self._confidence_caps = _confidence_caps(fitted.plain.held_out, len(types))
        precision = settings.auto_accept or np.inf
        self.thresholds = calibration.thresholds(fitted.plain.held_out, precision, ~self._guarded)

    @property
    def has_learned(self) -> bool:
        return bool(self.counts.any())

    @property
    def type_weights(self) -> list[Weights]:
        return [self.fitted.types.head.words, *filter(None, [self._recent_types])]

    def settled_scores(self, inputs: FeatureMatrix) -> Scores:
        """The part of the scores that holds for as long as `fitted` is the same."""
        fitted = self.fitted
        encoded = fitted.types.head.meaning.applies(inputs.encodings)
        types, owners = fitted.type_scores(inputs), fitted.owners.moves(inputs)
        return Scores(types, owners, inputs.item_vectors, encoded)

    def scores(self, inputs: FeatureMatrix, settled: Scores | None = None) -> Scores:
        settled = settled or self.settled_scores(inputs)
        types, owners = settled.types, self._padded(settled.owners)
        if self._recent_types:
            moves = soft_threshold(self._recent_types.scores(inputs), self._recent)
            types = types + self._recent_balance.applied(moves, inputs)
        if self._recent_owners:
            owners = owners + soft_threshold(self._recent_owners.scores(inputs), self._recent)
        types = self._type_anchors.pulled(types, inputs.item_vectors)
        return replace(settled, types=types, owners=owners)

    def cues_alone(self, shares: Floats) -> Scores:
        owners = np.zeros((len(shares), 1), np.float32)
        return Scores(shares, owners, shares[:, :0], np.zeros(len(shares), bool))

    def judge(self, scores: Scores) -> Verdicts:
        odds = self.fitted.plain.odds(scores.types)
        odds[scores.encoded] = self.fitted.encoded.odds(scores.types[scores.encoded])
        labels = (odds * self.risk_weights).argmax(axis=1)
        chances = odds[np.arange(len(labels)), labels]
        confidences = chances.astype(float).clip(max=self._confidence_caps[labels]).round(2)
        unsure = (confidences < self._unsure_below) | (labels != odds.argmax(axis=1))
        suspect = odds[:, self._guarded].sum(axis=1) >= GUARDED_LIMIT
        owner_scores = self._padded(self.fitted.owners.priors)[labels] + scores.owners
        columns = self._owner_anchors.pulled(owner_scores, scores.item_vectors).argmax(axis=1)
        usual = [each.owner for each in self.taxonomy.types.values()]
        owners = [
            usual[label] if column == USUAL else self._owners[column]
            for label, column in zip(labels.tolist(), columns.tolist(), strict=True)
        ]
        acceptable = (chances >= self.thresholds[labels]) & ~unsure & ~suspect
        return Verdicts(
            odds, labels, owners, confidences.tolist(), unsure.tolist(), acceptable.tolist()
        )

    def _learn_recent(
        self, training: TrainingSet, inputs: FeatureMatrix, backlog: Backlog | None
    ) -> None:
        examples, earlier = training.recent, self.fitted.types.head.words
        settled = self.settled_scores(inputs)
        self._recent_types = linear.fit_recent(earlier, inputs, examples.labels, settled.types)
        if backlog:
            moves = soft_threshold(self._recent_types.scores(backlog.inputs), self._recent)
            before, decided = map(
                sparsemax, (self.fitted.type_scores(backlog.inputs), settled.types)
            )
            self._recent_balance = Balance.fit(
                backlog, before, moves, decided, examples.labels, recent=True
            )
        self.counts = self.counts + np.bincount(examples.labels, minlength=len(self.counts))
        expected = settled.types.argmax(axis=1)
        self.precedents.append(
            Precedents(examples.ids, examples.labels, inputs.item_vectors, expected)
        )
        owned = np.flatnonzero(examples.owners != UNKNOWN)
        if len(self._owners) > 1 and len(owned):
            prior = self._padded(self.fitted.owners.priors[examples.labels] + settled.owners)
            self._recent_owners = linear.fit_recent(
                earlier, inputs.take(owned), examples.owners[owned], prior[owned]
            )

    def _anchor(self, owners: Indexes) -> None:
        *earlier, latest = self.precedents
        self._type_anchors = Anchors(latest, self.precedents)
        if len(self._owners) > 1:
            known = owners != UNKNOWN
            owned = Precedents(
                latest.ids[known],
                owners[known],
                latest.item_vectors[known],
                np.full(known.sum(), ANY),
            )
            rivals = (replace(each, labels=np.full_like(each.labels, UNKNOWN)) for each in earlier)
            self._owner_anchors = Anchors(owned, [owned, *rivals])

    def _padded(self, owners: Floats) -> Floats:
        return np.pad(owners, ((0, 0), (0, len(self._owners) - owners.shape[1])))


def _confidence_caps(held_out: calibration.HeldOut, types: int) -> NDArray[np.float64]:
    """A type gets the higher cap only once enough held-out examples were predicted as it."""
    tried = np.bincount(held_out.guesses, minlength=types) >= calibration.FEWEST_HELD_OUT_A_TYPE
    return np.where(tried & (len(held_out.labels) >= FEWEST_HELD_OUT), CONFIDENCE_CAP, UNTESTED_CAP)


def _risk_weights(counts: Indexes) -> Floats:
    """Grows with a type's rarity, once it has enough examples to be predicted reliably."""
    padded = counts + RISK_WEIGHT_EXAMPLES
    rarity = (padded.max() / padded).clip(max=MOST_RISK_WEIGHT)
    risk_weights: Floats = rarity ** (counts / (counts + RISK_WEIGHT_EXAMPLES / 3))
    return risk_weights
