"""The readiness gate, F = D^I x A: completeness, the profile's strictness, and approval."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.brief import completeness, language
from triagedesk.storage import texts
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.storage.items import Item


@dataclass(frozen=True, slots=True)
class Gap:
    """A question whose answer would raise readiness, and by how much."""

    topic: str
    question: str
    gain: float


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    """F, which is 0 while approval is awaited."""
    completeness: float
    strictness: float
    approved: bool
    """Whether approval is given or not needed."""
    threshold: float
    gaps: tuple[Gap, ...]

    @property
    def informed(self) -> bool:
        """Whether it says enough, whatever its approval."""
        return bool(self.completeness**self.strictness >= self.threshold)

    @property
    def ready(self) -> bool:
        return self.informed and self.approved

    @property
    def questions(self) -> list[str]:
        return [gap.question for gap in self.gaps]


class Readiness:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def completeness(self, text: Text, type: str) -> float:
        unmet = completeness.unmet(text, self._desk.profile.brief.needs.get(type, ()))
        return completeness.degree(completeness.substance(text), len(unmet))

    def enough(self, completeness: float, risk: str) -> bool:
        strictness = self._desk.profile.brief.strictness_for(risk)
        return bool(completeness**strictness >= self._desk.config.brief.threshold)

    def of(self, item: Item) -> Score:
        text = texts.get_many(self._desk.store, [item.id])[item.id]
        vocabulary = self._desk.profile.brief
        strictness = vocabulary.strictness_for(item.risk)
        substance = completeness.substance(text)
        unmet = completeness.unmet(text, vocabulary.needs.get(item.type, ()))
        degree = completeness.degree(substance, len(unmet))
        raised = {need: completeness.degree(substance, len(unmet) - 1) for need in unmet}
        if substance < 1:
            topic = "subject" if substance < 0.5 else "detail"
            raised = {topic: completeness.degree(1, len(unmet)), **raised}
        speech = language.of(f"{text.title} {text.body}")
        gaps = tuple(
            Gap(
                topic,
                speech.ask(topic).what_is_unclear,
                round(to**strictness - degree**strictness, 2),
            )
            for topic, to in raised.items()
        )
        approved = not item.requires_approval or item.approved_by is not None
        value = round(degree**strictness * approved, 3)
        return Score(value, degree, strictness, approved, self._desk.config.brief.threshold, gaps)
