"""Finds each thing that a request asks for or declines."""

from collections.abc import Iterator
from dataclasses import dataclass

from triagedesk.core.brief import unlisted
from triagedesk.core.brief.clauses import Clause, Stance
from triagedesk.core.brief.lexicon import LOOSE
from triagedesk.core.brief.words import Match, word_set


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
        elif unlisted.is_wish(clauses, index, last.clause if last else None):
            wishes.append(
                Wish(unlisted.name_of(clause), clause.quote(), stance, clause, listed=False)
            )
        elif last and clause.link == "and" and clause.stance == last.stance and not clause.verb:
            # "Compare Postgres and MySQL" is one wish.
            last.phrase = clause.quote(last.clause.start)
    if any(wish.listed and wish.stance == "asked" for wish in wishes):
        return [
            w for w in wishes if w.listed or w.stance == "declined" or unlisted.stands_out(w.clause)
        ]
    return wishes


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
    inquired = words.text.endswith("?") or clause.mark("wh") is not None
    if clause.stance is None and not inquired and _is_described(term, clause):
        return False
    if _is_source(term, clause):
        return False
    if not term.label.endswith(LOOSE):
        return True
    if _is_setting(term, clause):
        return False
    lead = [place for place in clause.content if place < term.start]
    if (
        lead
        and not clause.mark("wh")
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
        or unlisted.names_artefact(clause)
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
    lead = between[-3:]
    known = not word_set("possessive").isdisjoint(lead) or not word_set("number").isdisjoint(lead)
    return (
        known
        and not word_set("preposition").isdisjoint(between)
        and word_set("including").isdisjoint(between)
    )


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
