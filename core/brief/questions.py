"""What is still to ask the requester, and the message that asks it."""

from dataclasses import dataclass

from triagedesk.core.brief import wording
from triagedesk.core.brief.model import FAILED, Brief
from triagedesk.core.brief.score import Score

_FOR_THE_OPERATOR = (FAILED, "unread")


@dataclass(frozen=True, slots=True)
class Question:
    topic: str
    text: str
    default: str
    gain: float
    """How much an answer would add to readiness."""

    @property
    def has_usable_default(self) -> bool:
        """Nobody but the requester can say what a request is about."""
        return self.topic not in ("subject", "detail")


def open_questions(brief: Brief, score: Score | None = None) -> list[Question]:
    """The brief's ambiguities and whatever else holds readiness down, the most useful first."""
    gains = {gap.topic: gap.gain for gap in score.gaps} if score else {}
    unclear = {each.topic: each for each in brief.ambiguities}
    if score and not score.informed:
        language = wording.load(brief.language)
        unclear |= {topic: language.ask(topic) for topic in gains if topic not in unclear}
    questions = [
        Question(topic, each.what_is_unclear, each.suggested_default, gains.get(topic, 0.0))
        for topic, each in unclear.items()
    ]
    return sorted(questions, key=lambda question: -question.gain)


def unasked(brief: Brief) -> list[Question]:
    """What may be answered though it is not open: a report's details, and earlier questions."""
    details = ("steps", "expected", "version") if brief.bug else ()
    spared = map(wording.load(brief.language).ask, details)
    return [
        *(Question(each.topic, each.what_is_unclear, each.suggested_default, 0) for each in spared),
        *(Question(each.topic, each.question, each.answer, 0) for each in brief.answers),
    ]


def reply(brief: Brief, questions: list[Question]) -> str:
    """A message to the requester in their language, or nothing if there is nothing to ask."""
    say = wording.load(brief.language).say
    asked = [each for each in questions if each.topic not in _FOR_THE_OPERATOR]
    lines = []
    for number, question in enumerate(asked, 1):
        lines.append(f"{number}. {question.text}")
        if question.has_usable_default:
            lines.append(f"   {say('reply_default', subject=question.default)}")
    return "\n".join([say("reply_opening"), "", *lines, "", say("reply_closing")]) if asked else ""
