"""What the decisions say about the classifier, and the cue changes that follow from it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from triagedesk.core.classify import accuracy
from triagedesk.core.classify.accuracy import Confusion, Rate, Stretch, TypeRate
from triagedesk.core.classify.suggestion import Advice
from triagedesk.core.errors import Refused
from triagedesk.storage import decisions, events, items, learning
from triagedesk.storage.learning import CueChange

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


@dataclass(frozen=True, slots=True)
class Entry:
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
class Report:
    overall: Rate
    by_type: dict[str, TypeRate]
    by_confidence: dict[str, Rate]
    trend: list[Stretch]
    matrix: list[Confusion]
    confusions: list[Confusion]
    suggestions: list[Advice]
    auto_accept: AutoAccept | None


@dataclass(frozen=True, slots=True)
class Move:
    """An item in the inbox whose type a cue change would change."""

    item: int
    title: str
    before: str
    after: str


class Feedback:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def history(self, limit: int = 0) -> list[Entry]:
        """Newest first, without those that were undone."""
        made = decisions.taught(self._desk.store, limit)
        titles = self._titles([each.item_id for each in made])
        return [
            Entry(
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

    def accuracy(self) -> Report:
        reviews = learning.reviews(self._desk.store)
        matrix = accuracy.matrix(reviews)
        suggestions = []
        if confusions := accuracy.repeated(matrix):
            from triagedesk.core.classify.advice import advise

            suggestions = advise(self._desk.classifier.learner().suggester, reviews, confusions)
        return Report(
            Rate.of(reviews),
            accuracy.by_type(reviews),
            accuracy.by_confidence(reviews),
            accuracy.trend(reviews),
            matrix,
            confusions,
            suggestions,
            self._auto_accept(),
        )

    def preview(self, change: CueChange) -> list[Move]:
        """Changes nothing: a model of its own is fitted with the change made."""
        from triagedesk.core.classify.learner import Learner

        desk = self._desk
        learner = Learner(desk, desk.classifier.taxonomy(change), trial=True)
        shown = learning.undecided(desk.store)
        types = learner.suggester.types_of(learner.model(), [each.item_id for each in shown])
        moved = [(old, new) for old, new in zip(shown, types, strict=True) if old.type != new]
        titles = self._titles([old.item_id for old, _ in moved])
        return [Move(old.item_id, titles.get(old.item_id, ""), old.type, new) for old, new in moved]

    def apply(self, change: CueChange) -> int:
        """Makes the change for everyone, and counts the suggestions that it changed."""
        store = self._desk.store
        with store.write():
            learning.put_cue_change(store, change)
            events.append(store, self._desk.actor, [("cue", None, asdict(change))])
        return self._desk.classifier.refresh(thorough=True)

    def applied(self) -> list[CueChange]:
        return learning.cue_changes(self._desk.store)

    def revert(self, type: str, phrase: str) -> int:
        store = self._desk.store
        with store.write():
            if not learning.remove_cue_change(store, type, phrase):
                raise Refused(
                    f'no change to "{phrase}" was applied for {type}; '
                    "`triagedesk feedback cues` lists those that were"
                )
            reverted = {"type": type, "phrase": phrase, "list": None}
            events.append(store, self._desk.actor, [("cue", None, reverted)])
        return self._desk.classifier.refresh(thorough=True)

    def _titles(self, ids: list[int]) -> dict[int, str]:
        return {item.id: item.title for item in items.get_many(self._desk.store, set(ids))}

    def _auto_accept(self) -> AutoAccept | None:
        if (precision := self._desk.config.classifier.auto_accept) is None:
            return None
        model = self._desk.classifier.learner().model()
        bars = zip(model.taxonomy.names, model.bars.tolist(), strict=True)
        return AutoAccept(precision, {name: round(bar, 2) for name, bar in bars if bar <= 1})
