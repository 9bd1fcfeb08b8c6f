"""The brief: an item restated as work that can be checked off. What is not stated is None."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from triagedesk.core.config.vocabulary import Name

Priority = Literal["must_have", "nice_to_have"]
FACTS = (
    "topic",
    "target_audience",
    "geography",
    "monetization_model",
    "budget_constraints",
    "timeline",
)
FAILED = "intake_failed"
RULES = "rules"
"""The `intake_model` of a brief that no language model wrote."""


class BriefPart(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Deliverable(BriefPart):
    name: Name
    raw_phrase: str
    priority: Priority


class Ambiguity(BriefPart):
    topic: str
    what_is_unclear: str
    suggested_default: str


class Answer(BriefPart):
    topic: str
    question: str
    answer: str


class Bug(BriefPart):
    steps: list[str]
    expected: str | None
    actual: str | None
    version: str | None


class Content(BriefPart):
    """What a writer, whether rules or a model, makes of a request."""

    intent: Name
    intent_confidence: float = Field(ge=0, le=1)
    topic: str | None
    target_audience: str | None
    geography: str | None
    monetization_model: str | None
    budget_constraints: str | None
    timeline: str | None
    deliverables: list[Deliverable]
    ambiguities: list[Ambiguity]
    objective: str | None
    requirements: list[str]
    constraints: list[str]
    in_scope: list[str]
    out_of_scope: list[str]
    acceptance: list[str]
    bug: Bug | None


class Brief(Content):
    """`ambiguities` holds the open questions; an answered one moves to `answers`."""

    raw_query: str
    received_at: str
    language: str = "en"
    version: int = 1
    inferred: list[str] = Field(default_factory=list)
    """The deliverables that were matched by meaning, and not by a phrase that names them."""
    answers: list[Answer] = Field(default_factory=list)
    intake_model: str = RULES
    intake_cost_usd: float | None = 0.0
    intake_duration_s: float = 0.0

    @property
    def failure(self) -> str | None:
        """Why the model did not write this brief, if it was asked to."""
        failures = (each.what_is_unclear for each in self.ambiguities if each.topic == FAILED)
        return next(failures, None)

    @property
    def must_haves(self) -> list[Deliverable]:
        return [each for each in self.deliverables if each.priority == "must_have"]
