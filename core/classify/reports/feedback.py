"""What the decisions say about the classifier, and the cue changes that follow from it."""

from dataclasses import asdict, dataclass

from triagedesk.core.base.errors import Refused
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.classify.reports import accuracy
from triagedesk.core.classify.reports.accuracy import Advice, Confusion, Rate, Stretch, TypeRate
from triagedesk.core.config.schema import Config
from triagedesk.core.items.taxonomy import Types
from triagedesk.storage import decisions, events, items, learning
from triagedesk.storage.driver import Store
from triagedesk.storage.learning import CueChange


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """A decision that taught. For an accept, `original` and `corrected` are the same."""

    item: int
    title: str
    original: str
    corrected: str
    original_owner: str
    corrected_owner: str
    reason: str | None
    actor: str
    at: str


@dataclass(frozen=True, slots=True)
class AutoAccept:
    precision: float
    from_confidence: dict[str, float]
    """The types that the decisions so far allow, each with the confidence that it needs."""

    def __str__(self) -> str:
        start = f"Auto-accept at {self.precision:.0%} precision"
        if not self.from_confidence:
            return f"{start}: waiting, as the decisions so far do not show that precision."
        lowest = min(self.from_confidence.values())
        return f"{start}: {', '.join(self.from_confidence)}, from confidence {lowest:.2f}."


@dataclass(frozen=True, slots=True)
class Forecast:
    """People review the top of the inbox first, so their agreement says little of the rest."""

    undecided: int
    accuracy: float | None
    """The mean of their confidences."""
    tested: int
    """How many later examples those confidences were calibrated on."""

    def __str__(self) -> str:
        if self.accuracy is None:
            return "No item in the inbox is undecided."
        basis = f"tested on {self.tested:,} later examples" if self.tested else "a rough guess"
        return f"Likely right: {self.accuracy:.0%} of {self.undecided:,} undecided ({basis})."


@dataclass(frozen=True, slots=True)
class AccuracyReport:
    overall: Rate
    by_type: dict[str, TypeRate]
    by_confidence: dict[str, Rate]
    trend: list[Stretch]
    matrix: list[Confusion]
    confusions: list[Confusion]
    suggestions: list[Advice]
    auto_accept: AutoAccept | None
    inbox: Forecast


@dataclass(frozen=True, slots=True)
class Move:
    """An item in the inbox whose type a cue change would change."""

    item: int
    title: str
    before: str
    after: str


@dataclass
class Feedback:
    _store: Store
    _config: Config
    _types: Types
    _classifier: Classifier

    def history(self, limit: int = 0) -> list[HistoryEntry]:
        """Newest first, without those that were undone."""
        made = decisions.taught(self._store, limit)
        titles = self._titles([each.item_id for each in made])
        return [
            HistoryEntry(
                each.item_id,
                titles.get(each.item_id, ""),
                each.original,
                each.corrected,
                each.original_owner,
                each.corrected_owner,
                each.reason,
                each.actor,
                each.at,
            )
            for each in made
        ]

    def accuracy(self) -> AccuracyReport:
        reviews = learning.reviews(self._store)
        matrix = accuracy.matrix(reviews)
        suggestions = []
        if confusions := accuracy.repeated(matrix):
            from triagedesk.core.classify.reports.advice import advise

            suggestions = advise(self._classifier.learner().suggester, reviews, confusions)
        return AccuracyReport(
            Rate.of(reviews),
            accuracy.by_type(reviews),
            accuracy.by_confidence(reviews),
            accuracy.trend(reviews),
            matrix,
            confusions,
            suggestions,
            self._auto_accept(),
            self._forecast(),
        )

    def preview(self, change: CueChange) -> list[Move]:
        """Changes nothing: a model of its own is fitted with the change made."""
        learner = self._classifier.new_learner(self._types.taxonomy(change), trial=True)
        shown = learning.undecided(self._store)
        types = learner.suggester.types_of(learner.model(), [each.item_id for each in shown])
        moved = [(old, new) for old, new in zip(shown, types, strict=True) if old.type != new]
        titles = self._titles([old.item_id for old, _ in moved])
        return [Move(old.item_id, titles.get(old.item_id, ""), old.type, new) for old, new in moved]

    def apply(self, change: CueChange) -> int:
        """Makes the change for everyone, and counts the suggestions that it changed."""
        store = self._store
        with store.write():
            learning.put_cue_change(store, change)
            events.append(store, [("cue", None, asdict(change))])
        return self._classifier.refresh(thorough=True)

    def applied(self) -> list[CueChange]:
        return learning.cue_changes(self._store)

    def revert(self, type: str, phrase: str) -> int:
        store = self._store
        with store.write():
            if not learning.remove_cue_change(store, type, phrase):
                raise Refused(
                    f'no change to "{phrase}" was applied for {type}; '
                    "`triagedesk feedback cues` lists those that were"
                )
            reverted = {"type": type, "phrase": phrase, "list": None}
            events.append(store, [("cue", None, reverted)])
        return self._classifier.refresh(thorough=True)

    def _titles(self, ids: list[int]) -> dict[int, str]:
        return {item.id: item.title for item in items.get_many(self._store, set(ids))}

    def _forecast(self) -> Forecast:
        undecided, confidence = learning.expected_accuracy(self._store)
        if confidence is None or not learning.edition(self._store):
            return Forecast(undecided, confidence and round(confidence, 4), 0)
        held_out = self._classifier.learner().model().fitted.plain.held_out
        return Forecast(undecided, round(confidence, 4), len(held_out.labels))

    def _auto_accept(self) -> AutoAccept | None:
        if (precision := self._config.classifier.auto_accept) is None:
            return None
        model = self._classifier.learner().model()
        thresholds = zip(model.taxonomy.names, model.thresholds.tolist(), strict=True)
        return AutoAccept(
            precision,
            {name: round(threshold, 2) for name, threshold in thresholds if threshold <= 1},
        )
