"""A profile's [brief] table: what people ask for in its field, and the words they use.

Phrases match in any inflection. `(a|b)` is a choice, `...` stands for up to three words, and a
word in capitals, such as `TAM`, matches only in capitals.
"""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from triagedesk.core.config.choices import expand
from triagedesk.core.config.tables import Settings

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
Fact = Literal[
    "topic", "target_audience", "geography", "monetization_model", "budget_constraints", "timeline"
]
Need = Literal["steps", "expected", "version", "impact", "since", "timeline", "target_audience"]

STRICTNESS = {"low": 0.5, "medium": 1.0, "high": 1.5, "critical": 2.0}


def _well_formed(phrase: str) -> str:
    expand(phrase)
    return phrase


Phrase = Annotated[str, AfterValidator(_well_formed)]


class DeliverableTerms(Settings):
    """[brief.deliverables.NAME]: one thing that people ask for."""

    phrases: tuple[Phrase, ...] = ()
    """Names of the thing itself. One counts unless it is declined or said to exist already."""
    topics: tuple[Phrase, ...] = ()
    """Looser words, which count only as the object of a request or in a question."""
    pairs: tuple[tuple[Phrase, Phrase], ...] = ()
    """Two phrases that make a topic when they share a clause, in either order."""
    hints: tuple[Phrase, ...] = ()
    """The loosest words. They never count by themselves, and make a clause more like this."""
    examples: tuple[str, ...] = ()
    """Sentences that ask for it without naming it. A clause that is like them counts too."""
    signs: tuple[Phrase, ...] = ()
    """Further words that show it in a result. With none, it is judged by the request's words."""
    by_change: bool = False
    """Whether any diff in a result addresses it, as with a fix, which no words can show."""


class IntentTerms(Settings):
    """[brief.intents.NAME]: one reason for writing."""

    phrases: tuple[Phrase, ...] = ()
    """Wording that shows this intent."""
    hints: tuple[Phrase, ...] = ()
    """Weaker wording, worth a third as much."""
    types: tuple[str, ...] = ()
    """Item types that point to this intent, and settle it once a person has chosen one."""
    deliverables: tuple[Name, ...] = ()
    """Deliverables that hint at this intent."""
    implies: tuple[Name, ...] = ()
    """Deliverables that its phrases ask for without naming them."""
    expects: tuple[Fact | Literal["steps", "expected", "version"], ...] = ()
    """Facts that the work depends on. Each one left unstated becomes a question."""
    form: Literal["request", "fault", "question"] = "request"
    """A fault gets steps, expected and actual behaviour and a version."""


class Template(Settings):
    """[brief.templates.NAME]: a starting text for a new request."""

    description: str = ""
    """What the template is for."""
    text: str
    """The text. Its first line becomes the title."""


class BriefVocabulary(Settings):
    """[brief] in a profile."""

    intents: dict[Name, IntentTerms] = Field(default_factory=dict)
    """Reasons for writing. A request that shows none of them has the intent `other`."""
    deliverables: dict[Name, DeliverableTerms] = Field(default_factory=dict)
    """Things that people ask for. Anything else is named after the words that asked for it."""
    borrowed: tuple[Name, ...] = ()
    """Deliverables of another field, whose loose words mean something else in this one."""
    needs: dict[str, tuple[Need, ...]] = Field(default_factory=dict)
    """By item type, what a complete report states. Each one missing lowers readiness."""
    strictness: dict[
        Literal["low", "medium", "high", "critical"], Annotated[float, Field(ge=0.5, le=2)]
    ] = Field(default_factory=dict)
    """The exponent I of readiness, by risk. The defaults are 0.5, 1, 1.5 and 2."""
    templates: dict[str, Template] = Field(default_factory=dict)
    """Starting texts for a new request."""

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for name, intent in self.intents.items():
            for deliverable in (*intent.implies, *intent.deliverables):
                if deliverable not in self.deliverables:
                    raise ValueError(
                        f"intent {name} names the deliverable {deliverable}; "
                        f"add [brief.deliverables.{deliverable}]"
                    )
        return self

    def strictness_for(self, risk: str) -> float:
        return {**STRICTNESS, **{str(k): v for k, v in self.strictness.items()}}[risk]
