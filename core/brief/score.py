"""An item's readiness in full, with the questions whose answers would raise it."""

from dataclasses import dataclass

from triagedesk.core.brief import wording
from triagedesk.core.items import completeness
from triagedesk.core.items.readiness import Readiness
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text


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
    """Whether it is approved, or needs no approval."""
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


def of(item: Item, text: Text, readiness: Readiness) -> Score:
    strictness = readiness.strictness(item.risk)
    substance, unmet = readiness.measure(text, item.type, item.id)
    degree = completeness.degree(substance, len(unmet))
    raised = {need: completeness.degree(substance, len(unmet) - 1) for need in unmet}
    if "expected" in completeness.needless(text):
        raised.pop("expected", None)  # to ask it of a crash would only annoy
    if substance < 1:
        topic = "subject" if substance < completeness.CLEAR else "detail"
        raised = {topic: completeness.degree(1, len(unmet)), **raised}
    ask = wording.of(f"{text.title} {text.body[:1000]}").ask
    gaps = tuple(
        Gap(topic, ask(topic).what_is_unclear, round(to**strictness - degree**strictness, 2))
        for topic, to in raised.items()
    )
    approved = not item.awaits_approval
    value = round(degree**strictness, 3) if approved else 0.0
    return Score(value, degree, strictness, approved, readiness.threshold, gaps)
