"""Finds each thing that a request asks for or declines."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from triagedesk.core.brief.rules import custom_deliverables
from triagedesk.core.brief.rules.clauses import Clause, Stance
from triagedesk.core.brief.rules.lexicon import LOOSE
from triagedesk.core.language.phrases import Match, stem_set
from triagedesk.core.language.word_lists import word_set


@dataclass(slots=True)
class Wish:
    name: str
    phrase: str
    stance: Stance
    clause: Clause
    listed: bool = True
    """Whether the profile's vocabulary has it."""
    implied: bool = False


def find(clauses: list[Clause]) -> list[Wish]:
    wishes: list[Wish] = []
    for index, clause in enumerate(clauses):
        last = wishes[-1] if wishes and wishes[-1].clause is clauses[index - 1] else None
        stance = clause.stance or "asked"
        known = [
            Wish(term.label.removesuffix(LOOSE), clause.quote(), stance, clause)
            for term in clause.terms
            if counts(term, clause, listed=_is_in_list(clauses, index))
        ]
        if known:
            wishes += known
        elif clause.hint and _is_hinted(clause.hint, clauses, index):
            wishes.append(Wish(clause.hint.label, clause.quote(), stance, clause))
        elif custom_deliverables.is_wish(clauses, index, last.clause if last else None):
            wishes.append(
                Wish(
                    custom_deliverables.name_of(clause),
                    clause.quote(),
                    stance,
                    clause,
                    listed=False,
                )
            )
        elif last and clause.link == "and" and clause.stance == last.stance and not clause.verb:
            # "Compare Postgres and MySQL" is one wish.
            last.phrase = clause.quote(last.clause.start)
    return _without_background(wishes)


def _without_background(wishes: list[Wish]) -> list[Wish]:
    """Once a request asks for a known thing outright, its looser talk is background."""
    firm: list[Wish] = []
    for _, group in groupby(wishes, key=lambda wish: id(wish.clause)):
        first, *rest = group
        holds = (
            not _is_incidental(first.clause)
            if first.listed
            else custom_deliverables.stands_out(first.clause)
        )
        if holds or first.stance == "declined":
            firm += [first, *rest]
    return firm if any(wish.listed and wish.stance == "asked" for wish in firm) else wishes


def _is_incidental(clause: Clause) -> bool:
    """Whether nothing asks, and the thing is not its head, as in "sales owns the scripts"."""
    if clause.verb or (clause.marks and clause.stance) or clause.inquires or clause.opens_entry:
        return False
    if not clause.terms:
        return False
    if clause.has("goal") or clause.has("inquiring") or clause.has("including"):
        return False
    if clause.link in ("and", "colon") or custom_deliverables.names_artefact(clause):
        return False
    start = min(term.start for term in clause.terms)
    lead = clause.words.forms[min(clause.content[0], start) : start] if clause.content else []
    if clause.stance:
        return clause.link == "comma" and bool(lead) and lead[-1] in word_set("manner")
    return not (word_set("preposition") | word_set("article")).isdisjoint(lead)


def _is_hinted(hint: Match, clauses: list[Clause], index: int) -> bool:
    clause = clauses[index]
    if clause.stance in ("told", "given", "declined") or clause.mark("aim", "limit", "chat"):
        return False
    if not clause.content or clause.words.is_hyphenated(hint.start):
        return False
    if (
        clause.content == [hint.start]
        and clause.start == hint.start
        and _is_in_list(clauses, index)
    ):
        return True
    if custom_deliverables.elaborates(clauses, index):
        return False
    lead = [clause.words.stems[at] for at in clause.content if at < hint.start]
    if custom_deliverables.names_artefact(clause) and hint.end - hint.start == 1:
        return bool(lead) and stem_set("generic").issuperset(lead)
    if clause.inquires:
        return len(lead) <= 3 or hint.end - hint.start > 1
    asks = clause.verb or clause.mark("want", "optional", "hope") or clause.opens_entry
    follows = clause.stance and clause.words.forms[clause.start] not in word_set("preposition")
    return bool(asks or follows) and not clause.mark("is") and len(lead) <= 1


def _is_in_list(clauses: list[Clause], index: int) -> bool:
    """Whether a neighbour names a deliverable too, as in "TAM, the rules and the stack"."""
    clause = clauses[index]
    neighbours = (*clauses[max(0, index - 1) : index], *clauses[index + 1 : index + 2])
    return any(
        other.sentence is clause.sentence
        and other.terms
        and other.stance is None
        and not other.mark("is")
        for other in neighbours
    )


def counts(term: Match, clause: Clause, *, listed: bool = False) -> bool:
    """Whether a phrase of the vocabulary is asked for, declined or given, not merely mentioned."""
    if clause.stance == "told":
        return False
    words = clause.words
    inquired = clause.inquires
    if not (clause.stance or inquired or clause.opens_entry) and _is_described(term, clause):
        return False
    if _is_source(term, clause) or _is_occasion(term, clause):
        return False
    if _is_open_question(term, clause):
        return False
    if not term.label.endswith(LOOSE):
        return True
    if _is_setting(term, clause):
        return False
    lead = [place for place in clause.content if place < term.start]
    if (
        lead
        and not (clause.mark("wh") or clause.has("inquiring"))
        and not word_set("purpose").isdisjoint(words.forms[lead[0] + 1 : term.start])
    ):
        return False
    if clause.stance is not None or inquired:
        return True
    if clause.has_subject or clause.mark("is"):
        return False
    if term.end - term.start > 2 and not lead:
        return True
    others = sum(not term.start <= place < term.end for place in clause.content)
    return (
        others <= 1
        or (listed and others <= 4)
        or clause.opens_entry
        or custom_deliverables.names_artefact(clause)
    )


def _is_setting(term: Match, clause: Clause) -> bool:
    """Whether a topic only says what another thing is about, as in "who sells to law firms"."""
    earlier = [each for each in clause.terms if each.end <= term.start and each.label != term.label]
    if not earlier:
        return False
    between = clause.words.forms[earlier[-1].end : term.start]
    qualifies = term.end - term.start == 1 and term.end in set(clause.content) - clause.named
    return qualifies or not word_set("purpose").isdisjoint(between)


def _is_source(term: Match, clause: Clause) -> bool:
    """Whether it only serves another thing, as in "the risks of changing our stack"."""
    earlier = [each for each in clause.terms if each.end < term.start and each.label != term.label]
    if not earlier:
        return False
    between = clause.words.forms[earlier[-1].end : term.start]
    if between[0] in word_set("relative"):
        return True
    lead = between[-3:]
    known = not word_set("possessive").isdisjoint(lead) or not word_set("number").isdisjoint(lead)
    return (
        known
        and not word_set("preposition").isdisjoint(between)
        and word_set("including").isdisjoint(between)
    )


def _is_open_question(term: Match, clause: Clause) -> bool:
    """Unlike "should we launch", "how should we launch" asks for no verdict."""
    forms, wh = clause.words.forms, clause.mark("wh")
    return forms[term.start] == "should" and wh is not None and wh.start < term.start


def _is_occasion(term: Match, clause: Clause) -> bool:
    """As in "the market sizing call" or "встреча по финмодели"."""
    forms, occasions = clause.words.forms, word_set("occasion")
    if term.end < clause.end and forms[term.end].isascii() and forms[term.end] in occasions:
        return term.end not in clause.named
    lead = forms[max(clause.start, term.start - 2) : term.start]
    return len(lead) == 2 and lead[0] in occasions and lead[1] in word_set("about")


def _is_described(term: Match, clause: Clause) -> bool:
    """As in "our funnel leaks" or "LTV about 300"."""
    following = clause.words.forms[term.end : clause.end][:2]
    if following and following[0] in word_set("amounting") and following[-1][0].isdigit():
        return True
    lead = clause.words.forms[max(clause.start, term.start - 2) : term.start]
    return not word_set("possessive").isdisjoint(lead)


def contradictions(wishes: list[Wish]) -> Iterator[tuple[Wish, Wish]]:
    """Pairs that ask for and decline one thing, where the later does not take the earlier back."""
    last: dict[str, Wish] = {}
    for wish in wishes:
        earlier = last.get(wish.name)
        stances = {wish.stance, earlier.stance} if earlier else set()
        if earlier and stances == {"asked", "declined"} and not wish.clause.retracts:
            yield earlier, wish
        last[wish.name] = wish
