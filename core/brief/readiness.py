"""The readiness gate, F = D^I x A: completeness, the profile's strictness, and approval."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.brief import completeness, language
from triagedesk.core.brief.model import Brief
from triagedesk.storage import briefs, texts
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.storage.items import Item

_DESCRIBING = ("subject", "detail", "objective", "requirements", "must_have")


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

    def describe(self) -> str:
        verdict = (
            "ready" if self.ready else "awaits approval" if self.informed else "needs information"
        )
        terms = f"{self.completeness:.2f}^{self.strictness:g} x {self.approved:d}"
        return f"{self.value:.2f} = {terms}, {verdict} (threshold {self.threshold:.2f})"


class Readiness:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def completeness(self, text: Text, type: str, item_id: int | None = None) -> float:
        """D. Given an item, the answers in its brief count too."""
        substance, unmet = self._measure(text, type, item_id)
        return completeness.degree(substance, len(unmet))

    def enough(self, completeness: float, risk: str) -> bool:
        strictness = self._desk.profile.brief.strictness_for(risk)
        return bool(completeness**strictness >= self._desk.config.brief.threshold)

    def of(self, item: Item) -> Score:
        text = texts.get_many(self._desk.store, [item.id])[item.id]
        strictness = self._desk.profile.brief.strictness_for(item.risk)
        substance, unmet = self._measure(text, item.type, item.id)
        degree = completeness.degree(substance, len(unmet))
        raised = {need: completeness.degree(substance, len(unmet) - 1) for need in unmet}
        if substance < 1:
            topic = "subject" if substance < completeness.CLEAR else "detail"
            raised = {topic: completeness.degree(1, len(unmet)), **raised}
        ask = language.of(f"{text.title} {text.body[:1000]}").ask
        gaps = tuple(
            Gap(topic, ask(topic).what_is_unclear, round(to**strictness - degree**strictness, 2))
            for topic, to in raised.items()
        )
        approved = not item.awaits_approval
        value = round(degree**strictness * approved, 3)
        return Score(value, degree, strictness, approved, self._desk.config.brief.threshold, gaps)

    def _measure(self, text: Text, type: str, item_id: int | None) -> tuple[float, list[str]]:
        needs = self._desk.profile.brief.needs.get(type, ())
        last = briefs.latest(self._desk.store, item_id) if item_id else None
        if last is None:
            return completeness.substance(text), completeness.unmet(text, needs)
        answers = Brief.model_validate_json(last.brief).answers
        told = {each.topic: each.answer for each in answers}
        told |= {field: new for field, _, new in json.loads(last.edits) if new}
        # Only these say what the work is. A default for the version, say, names nothing.
        described = " ".join(told.get(topic, "") for topic in _DESCRIBING)
        unmet = completeness.unmet(text, [need for need in needs if need not in told])
        return completeness.substance(text, described), unmet
