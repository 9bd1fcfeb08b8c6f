"""Finds the deliverables that a request asks for in words that the vocabulary does not list."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from triagedesk.core.brief.rules import custom_deliverables, grammar
from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.brief.rules.deliverables import Mention
from triagedesk.core.brief.rules.lexicon import LOOSE
from triagedesk.core.brief.rules.reading import ParsedRequest
from triagedesk.core.language import tokens
from triagedesk.core.language.word_lists import word_set

Best = Callable[[str], tuple[str, float]]

SURE, DOUBTFUL = 0.2, 0.14
"""The scores from which a match is a deliverable, and from which it is worth a question."""
ONE_WORD, UNASKED, BESIDE_NAMED = 0.15, 0.07, 0.12
OTHER_THING, IN_A_TICKET, IN_A_LONG_TEXT = 0.1, 0.08, 0.1
"""What is taken off a score for each thing that makes a resemblance likelier to be chance."""
FEW_SENTENCES = 6
MOST_JOINED = 3
MOST_PASSAGES = 60


@dataclass(frozen=True, slots=True)
class _Candidate:
    clauses: Sequence[Clause]
    asking: Clause
    setting: str = ""
    """The sentence before, to which an "it" in the passage may refer."""

    @property
    def text(self) -> str:
        return self.clauses[-1].quote(self.clauses[0].start)

    @property
    def size(self) -> int:
        named = (each.forms[at] for each in self.clauses for at in each.content)
        return sum(word not in word_set("vague") for word in named)


def foreign(request: ParsedRequest, borrowed: Collection[str], best: Best) -> Collection[str]:
    """Takes away another field's loose terms, unless the request is of that field.

    It is if it names one of them outright. Gives those that must not be guessed at either.
    """
    if any(term.label in borrowed for clause in request.clauses for term in clause.terms):
        return ()
    for clause in request.clauses:
        loose = [term for term in clause.terms if term.label.removesuffix(LOOSE) in borrowed]
        if loose and (request.title or not _agrees(best(clause.quote()), borrowed)):
            clause.terms = [term for term in clause.terms if term not in loose]
    return borrowed if request.title else ()


def _agrees(match: tuple[str, float], names: Collection[str]) -> bool:
    return match[0] in names and match[1] >= DOUBTFUL


def find(
    request: ParsedRequest, found: list[Mention], best: Best, barred: Collection[str]
) -> list[Mention]:
    """The mentions, with a match in place of any that only had a name made from its words."""
    clauses = request.clauses
    named = [each for each in found if each.known]
    beside_named = any(each.modality == "asked" for each in named)
    things = {id(e.clause) for e in found if not e.known and custom_deliverables.is_plain(e.clause)}
    scored = []
    passages = _passages(clauses, {id(each.clause) for each in named})
    for passage in islice((e for e in passages if _is_read(e, request)), MOST_PASSAGES):
        name, score = best(f"{passage.setting} {passage.text}".strip())
        score -= ONE_WORD * (passage.size < 2 and not passage.setting)
        score -= UNASKED * (not _asks(passage.asking)) + BESIDE_NAMED * beside_named
        score -= OTHER_THING * any(id(each) in things for each in passage.clauses)
        score -= IN_A_TICKET * bool(request.title) + IN_A_LONG_TEXT * _is_long(request)
        if name not in barred:
            scored.append((score, name, passage))
    taken: set[int] = set()
    replaced: set[int] = set()
    added = []
    for score, name, passage in sorted(scored, key=lambda each: -each[0]):
        places, asking = set(map(id, passage.clauses)), passage.asking
        if score >= DOUBTFUL and not places & taken:
            taken |= places
            replaced |= places if score >= SURE else set()
            mention = Mention(name, passage.text, asking.modality or "asked", asking, inferred=True)
            added.append(replace(mention, firm=score >= SURE))
    kept = [each for each in found if each.known or id(each.clause) not in replaced]
    kept += (each for each in added if all(each.name != other.name for other in named))
    order = {id(clause): at for at, clause in enumerate(clauses)}
    return sorted(kept, key=lambda each: order[id(each.clause)])


def _is_long(request: ParsedRequest) -> bool:
    return len(request.outline.sentences) > FEW_SENTENCES


def _is_read(passage: _Candidate, request: ParsedRequest) -> bool:
    """A tracker's ticket is mostly description and discussion, which resemble everything."""
    clause = passage.asking
    if tokens.INLINE.search(passage.text):
        return False
    if not request.title:
        return True
    plea = clause.has("plea") or (clause.mark("want") is not None and clause.start == 0)
    if request.form == "fault" or _is_long(request):
        return (plea and request.form != "question") and not passage.setting and _asks(clause)
    return _asks(clause) or clause.section == "title"


def _passages(clauses: list[Clause], named: set[int]) -> Iterator[_Candidate]:
    """Each run of a few clauses that asks for something which has no name yet."""
    setting = ""
    for _, group in groupby(clauses, key=lambda clause: id(clause.sentence)):
        sentence = list(group)
        for start in range(len(sentence)):
            for end in range(start + 1, min(start + MOST_JOINED, len(sentence)) + 1):
                run = sentence[start:end]
                if id(run[-1]) in named or _is_settled(run[-1], first=len(run) == 1):
                    break
                asking = next(filter(_asks, run), None)
                if not asking and _may_ask(sentence[0]) and _may_ask(run[0]):
                    asking = run[0]
                if asking and (passage := _Candidate(run, asking)).size:
                    yield passage
                if asking and setting and start <= 1 and (asking.verb or _asks(asking)):
                    yield _Candidate(run, asking, setting)
        told = not any(id(e) in named or e.modality not in (None, "described") for e in sentence)
        setting = sentence[0].sentence.text if told else ""


def _is_settled(clause: Clause, first: bool) -> bool:
    """Whether the rules have found that it asks for nothing. A reason may still follow an order."""
    unasked = clause.modality in ("declined", "existing") or (
        first and clause.modality == "described"
    )
    mentions = bool(clause.terms) and clause.modality is None
    detail = first and clause.link == "and" and clause.forms[clause.start] in word_set("referring")
    return (
        unasked or mentions or detail or clause.bracketed or clause.mark("aim", "limit") is not None
    )


def _asks(clause: Clause) -> bool:
    wanted = clause.modality in ("asked", "optional")
    return wanted or (clause.modality is None and bool(clause.inquires or clause.mark("must")))


def _may_ask(clause: Clause) -> bool:
    """An order whose verb is not known, or a bare name."""
    states = clause.has_subject or clause.mark("chat") or grammar.predicate(clause)
    past = any(clause.forms[at].endswith("ed") for at in clause.content[1:3])
    return clause.modality is None and not (states or past)
