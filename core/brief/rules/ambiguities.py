"""Finds what a requester still has to settle: contradictions first, then gaps."""

from collections.abc import Iterator

from triagedesk.core.brief.model import Ambiguity, Bug
from triagedesk.core.brief.quoting import tidy
from triagedesk.core.brief.rules import deliverables, spec
from triagedesk.core.brief.rules.deliverables import Mention
from triagedesk.core.brief.rules.reading import ParsedRequest

MOST_DOUBTS = 2
_OPPOSITES = (("timeline", "hurry", "leisure"), ("length", "short", "long"))


def contradictions(
    request: ParsedRequest, found: list[Mention], facts: dict[str, list[str]]
) -> Iterator[Ambiguity]:
    ask = request.language.ask
    for first, second in deliverables.contradictions(found):
        yield ask("wanted_and_declined", first.name, first=first.phrase, second=second.phrase)
    revised = any(clause.retracts for clause in request.clauses[:200])
    for fact in ("budget_constraints", "timeline"):
        values = facts[fact]
        # Two deliverables may each have a date of their own.
        apart = fact == "timeline" and all(any(v in m.phrase for m in found) for v in values)
        if len(values) > 1 and not revised and not apart:
            yield ask("two_values", fact, first=values[0], second=values[-1])
    for topic, one, other in _OPPOSITES:
        if (ones := request.marked(one)) and (others := request.marked(other)):
            yield ask("two_values", topic, first=ones[0].quote(), second=others[0].quote())


def doubts(request: ParsedRequest, firm: list[Mention], rest: list[Mention]) -> Iterator[Ambiguity]:
    """What may have been asked for. A yes makes it a deliverable."""
    settled, spoken = {each.name for each in firm}, {id(each.clause) for each in firm}
    asked = (each for each in rest if each.modality == "asked" and each.name not in settled)
    # A ticket's instructions spell out its title, and are listed among its requirements.
    asked = (each for each in asked if each.known or not request.title)
    asked = (each for each in asked if all(each.phrase != other.phrase for other in firm))
    # Of two guesses at one clause, the one by meaning comes last and is the better.
    unsure = list({id(e.clause): e for e in asked if id(e.clause) not in spoken}.values())
    for each in unsure[:MOST_DOUBTS] if request.form == "request" else ():
        words = {"subject": tidy(each.phrase, 100), "name": each.name.replace("_", " ")}
        yield request.language.ask("likely" if each.known else "doubtful", each.name, **words)


def gaps(
    request: ParsedRequest, wanted: list[Mention], facts: dict[str, list[str]], bug: Bug | None
) -> Iterator[Ambiguity]:
    ask = request.language.ask
    if request.outline.read is not None:
        yield ask("unread", subject=f"{request.outline.read:,}")
    if not wanted:
        yield ask("deliverables")
    for topic in ("steps", "expected", "version"):
        if bug and not getattr(bug, topic) and topic in request.terms.expects:
            yield ask(topic)
    for fact in request.terms.expects:
        if fact in facts and not facts[fact]:
            yield ask(fact)
    for clause in request.marked("unmeasured"):
        if spec.is_request(clause) and not spec.has_figure(clause) and not bug:
            yield ask("no_measure", "target", subject=tidy(clause.quote(), 100))
    for clause in request.marked("undecided"):
        yield ask("undecided", "open_decision", subject=tidy(clause.sentence.text, 100))
