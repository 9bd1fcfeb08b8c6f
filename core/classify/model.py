"""Everything that the decisions so far have taught. It never changes once it is made."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from triagedesk.core.classify import calibration, linear
from triagedesk.core.classify.cues import softmax
from triagedesk.core.classify.fitting import Fitted
from triagedesk.core.classify.heads import USUAL, heeded
from triagedesk.core.classify.linear import Weights
from triagedesk.core.classify.precedents import Anchors, Precedents
from triagedesk.core.classify.settings import ClassifierSettings
from triagedesk.core.classify.sheet import Sheet
from triagedesk.core.classify.syllabus import UNKNOWN, Syllabus
from triagedesk.core.classify.taxonomy import Taxonomy
from triagedesk.core.classify.words import Floats, Indexes

MOST_WARY = 10.0
"""A very rare, risky type is suggested once it is a tenth as likely as the favourite."""
WARY_LESSONS = 30
SUSPICION = 0.1
"""Nothing is accepted alone while a type that needs approval is this likely."""
SUREST, SUREST_UNTRIED = 0.99, 0.89
FEWEST_TRIALS = 25
"""With fewer, nothing shows that nine in ten would be right."""


@dataclass(frozen=True, slots=True)
class Scores:
    types: Floats
    owners: Floats
    gists: Floats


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
        syllabus: Syllabus | None = None,
        recent: Sheet | None = None,
    ) -> None:
        self.taxonomy, self.fitted = taxonomy, fitted
        self._unsure_below = settings.unsure_below
        self._owners = syllabus.owners if syllabus else [""]
        self._recent_types: Weights | None = None
        self._recent_owners: Weights | None = None
        self.precedents = [fitted.precedents] if len(fitted.precedents.ids) else []
        self.counts = fitted.types.counts
        if syllabus and recent:
            self._learn_recent(syllabus, recent)
        self._recent = len(recent or ())
        self._type_anchors = self._owner_anchors = Anchors(Fitted.blank(1).precedents, [])
        if syllabus and syllabus.anchors:
            self._anchor(syllabus.anchors.owners)
        types = taxonomy.types.values()
        self._guarded = np.array([each.requires_approval for each in types])
        self.wariness = np.where(taxonomy.risky, _wariness(fitted.types.counts), 1)
        self._surest = _surest(fitted.trials, len(types))
        self.bars = np.full(len(types), np.inf, np.float32)
        if settings.auto_accept:
            self.bars = calibration.bars(fitted.trials, settings.auto_accept, ~self._guarded)

    @property
    def has_learned(self) -> bool:
        return bool(self.counts.any())

    @property
    def type_weights(self) -> list[Weights]:
        return [self.fitted.types.weights, *filter(None, [self._recent_types])]

    def settled_scores(self, sheet: Sheet) -> Scores:
        """The part of the scores that holds for as long as `fitted` is the same."""
        return Scores(self.fitted.types.scores(sheet), self.fitted.owners.moves(sheet), sheet.gists)

    def scores(self, sheet: Sheet, settled: Scores | None = None) -> Scores:
        settled = settled or self.settled_scores(sheet)
        types, owners = settled.types, self._padded(settled.owners)
        if self._recent_types:
            types = types + heeded(self._recent_types.scores(sheet), self._recent)
        if self._recent_owners:
            owners = owners + heeded(self._recent_owners.scores(sheet), self._recent)
        return Scores(self._type_anchors.pulled(types, sheet.gists), owners, sheet.gists)

    def cues_alone(self, shares: Floats) -> Scores:
        return Scores(shares, np.zeros((len(shares), 1), np.float32), shares[:, :0])

    def judge(self, scores: Scores) -> Verdicts:
        odds = softmax(scores.types * self.fitted.sharpness)
        labels = (odds * self.wariness).argmax(axis=1)
        chances = odds[np.arange(len(labels)), labels]
        confidences = chances.astype(float).clip(max=self._surest[labels]).round(2)
        unsure = (confidences < self._unsure_below) | (labels != odds.argmax(axis=1))
        suspect = odds[:, self._guarded].sum(axis=1) >= SUSPICION
        leanings = self._padded(self.fitted.owners.habits)[labels] + scores.owners
        columns = self._owner_anchors.pulled(leanings, scores.gists).argmax(axis=1)
        usual = [each.owner for each in self.taxonomy.types.values()]
        owners = [
            usual[label] if column == USUAL else self._owners[column]
            for label, column in zip(labels.tolist(), columns.tolist(), strict=True)
        ]
        acceptable = (chances >= self.bars[labels]) & ~unsure & ~suspect
        return Verdicts(
            odds, labels, owners, confidences.tolist(), unsure.tolist(), acceptable.tolist()
        )

    def _learn_recent(self, syllabus: Syllabus, sheet: Sheet) -> None:
        lessons, earlier = syllabus.recent, self.fitted.types.weights
        settled = self.settled_scores(sheet)
        self._recent_types = linear.fit_recent(earlier, sheet, lessons.labels, settled.types)
        self.counts = self.counts + np.bincount(lessons.labels, minlength=len(self.counts))
        self.precedents.append(Precedents(lessons.ids, lessons.labels, sheet.gists))
        owned = np.flatnonzero(lessons.owners != UNKNOWN)
        if len(self._owners) > 1 and len(owned):
            expected = self._padded(self.fitted.owners.habits[lessons.labels] + settled.owners)
            self._recent_owners = linear.fit_recent(
                earlier, sheet.take(owned), lessons.owners[owned], expected[owned]
            )

    def _anchor(self, owners: Indexes) -> None:
        *earlier, latest = self.precedents
        self._type_anchors = Anchors(latest, self.precedents)
        if len(self._owners) > 1:
            owned = replace(latest, labels=owners).take(np.flatnonzero(owners != UNKNOWN))
            rivals = (replace(each, labels=np.full_like(each.labels, UNKNOWN)) for each in earlier)
            self._owner_anchors = Anchors(owned, [owned, *rivals])

    def _padded(self, owners: Floats) -> Floats:
        return np.pad(owners, ((0, 0), (0, len(self._owners) - owners.shape[1])))


def _surest(trials: calibration.Trials, types: int) -> NDArray[np.float64]:
    """Trials of other types say nothing of how often a guess of this one is right."""
    tried = np.bincount(trials.guesses, minlength=types) >= calibration.TYPE_TRIALS
    return np.where(tried & (len(trials.labels) >= FEWEST_TRIALS), SUREST, SUREST_UNTRIED)


def _wariness(counts: Indexes) -> Floats:
    """Grows with a type's rarity, once it has lessons enough for its odds to mean something."""
    rarity = ((counts.max() + WARY_LESSONS) / (counts + WARY_LESSONS)).clip(max=MOST_WARY)
    wariness: Floats = rarity ** (counts / (counts + WARY_LESSONS / 3))
    return wariness
