"""Finds what a requester still has to settle: contradictions first, then gaps."""

from collections.abc import Iterator

from triagedesk.core.brief.model import Ambiguity, Bug
from triagedesk.core.brief.quoting import tidy
from triagedesk.core.brief.rules import deliverables, spec
from triagedesk.core.brief.rules.deliverables import Wish
from triagedesk.core.brief.rules.reading import ParsedRequest

_OPPOSITES = (("timeline", "hurry", "leisure"), ("length", "short", "long"))


def contradictions(
    reading: ParsedRequest, found: list[Wish], facts: dict[str, list[str]]
) -> Iterator[Ambiguity]:
    ask = reading.speech.ask
    for first, second in deliverables.contradictions(found):
        yield ask("wanted_and_declined", first.name, first=first.phrase, second=second.phrase)
    revised = any(clause.retracts for clause in reading.clauses[:200])
    for fact in ("budget_constraints", "timeline"):
        values = facts[fact]
        # Two deliverables may each have a date of their own.
        if len(values) > 1 and not revised and (fact != "timeline" or _one_date(found, values)):
            yield ask("two_values", fact, first=values[0], second=values[-1])
    for topic, one, other in _OPPOSITES:
        if (ones := reading.marked(one)) and (others := reading.marked(other)):
            yield ask("two_values", topic, first=ones[0].quote(), second=others[0].quote())


def _one_date(found: list[Wish], dates: list[str]) -> bool:
    return not all(any(date in wish.phrase for wish in found) for date in dates)


def gaps(
    reading: ParsedRequest, wanted: list[Wish], facts: dict[str, list[str]], bug: Bug | None
) -> Iterator[Ambiguity]:
    ask = reading.speech.ask
    if reading.outline.read is not None:
        yield ask("unread", subject=f"{reading.outline.read:,}")
    if not wanted:
        yield ask("deliverables")
    if bug:
        for topic, stated in (
            ("steps", bug.steps),
            ("expected", bug.expected),
            ("version", bug.version),
        ):
            if not stated and topic in reading.terms.expects:
                yield ask(topic)
    for fact in reading.terms.expects:
        if fact in facts and not facts[fact]:
            yield ask(fact)
    for clause in reading.marked("unmeasured"):
        if spec.is_request(clause) and not spec.has_figure(clause) and not bug:
            yield ask("no_measure", "target", subject=tidy(clause.quote(), 100))
    for clause in reading.marked("undecided"):
        yield ask("undecided", "open_decision", subject=tidy(clause.sentence.text, 100))
