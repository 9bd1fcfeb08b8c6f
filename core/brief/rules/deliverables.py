"""Finds each thing that a request asks for or declines."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from triagedesk.core.brief.rules import custom_deliverables
from triagedesk.core.brief.rules.clauses import Clause, Modality
from triagedesk.core.brief.rules.lexicon import LOOSE
from triagedesk.core.language.phrases import Match, covered
from triagedesk.core.language.word_lists import word_set


@dataclass(slots=True)
class Mention:
    """A deliverable at one place in a request."""

    name: str
    phrase: str
    modality: Modality
    clause: Clause
    known: bool = True
    """Whether the profile's vocabulary has it."""
    implied: bool = False
    inferred: bool = False
    """It was matched by meaning."""
    firm: bool = True
    """If not, it is worth a question and no more."""


def find(clauses: list[Clause]) -> list[Mention]:
    mentions: list[Mention] = []
    for index, clause in enumerate(clauses):
        last = mentions[-1] if mentions and mentions[-1].clause is clauses[index - 1] else None
        modality = clause.modality or "asked"
        if clause.illustrates:
            continue
        known = [
            Mention(term.label.removesuffix(LOOSE), clause.quote(), modality, clause)
            for term in clause.terms
            if counts(term, clause)
        ]
        if known:
            mentions += known
        elif clause.bracketed:
            continue
        elif custom_deliverables.is_deliverable(clauses, index, last.clause if last else None):
            name = custom_deliverables.name_of(clause)
            firm = custom_deliverables.is_a_thing(clause, opens=index == 0)
            mentions.append(Mention(name, clause.quote(), modality, clause, False, firm=firm))
        elif last and clause.link == "and" and clause.modality == last.modality and not clause.verb:
            # "Compare Postgres and MySQL" is one deliverable.
            last.phrase = clause.quote(last.clause.start)
    return mentions


def without_background(mentions: list[Mention]) -> list[Mention]:
    """If a known deliverable is clearly asked for, drops the things mentioned in passing."""
    firm: list[Mention] = []
    for _, group in groupby(mentions, key=lambda mention: id(mention.clause)):
        first, *rest = group
        stands_out = _is_prominent if first.known else custom_deliverables.stands_out
        if (
            first.inferred
            or (first.firm and stands_out(first.clause))
            or first.modality == "declined"
        ):
            firm += [first, *rest]
    return (
        firm
        if any(each.known and each.firm and each.modality == "asked" for each in firm)
        else mentions
    )


def _is_prominent(clause: Clause) -> bool:
    """Not so if a deliverable is named only in passing, as in "sales owns the scripts"."""
    if clause.verb or clause.inquires or clause.opens_entry:
        return True
    if not clause.terms or any(map(clause.has, ("goal", "inquiring", "including"))):
        return True
    start = min(term.start for term in clause.terms)
    lead = clause.forms[min(clause.content[0], start) : start] if clause.content else []
    if clause.modality:
        return clause.link != "comma" or word_set("manner").isdisjoint(lead[-1:])
    return (word_set("preposition") | word_set("article")).isdisjoint(lead)


def counts(term: Match, clause: Clause) -> bool:
    """Whether a phrase of the vocabulary is asked for, declined or said to exist."""
    asks = bool(clause.modality) or clause.inquires
    if clause.modality == "described" or _is_source(term, clause) or _is_occasion(term, clause):
        return False
    if not (asks or clause.opens_entry) and _is_described(term, clause):
        return False
    if clause.forms[term.start] == "should" and clause.mark("wh"):
        return False  # unlike "should we launch", "how should we launch" asks for no verdict
    if not term.label.endswith(LOOSE):
        return True
    if clause.bracketed or _is_setting(term, clause):
        return False
    if asks or clause.has_subject or clause.mark("is"):
        return asks
    others = set(clause.content) - covered([term])
    return len(others) <= 1 or clause.opens_entry


def _is_described(term: Match, clause: Clause) -> bool:
    """As in "our funnel leaks" or "LTV about 300"."""
    lead = clause.forms[max(clause.start, term.start - 2) : term.start]
    word, figure, *_ = *clause.forms[term.end : clause.end], " ", " "
    measured = word in word_set("amounting") and figure[0].isdigit()
    return measured or not word_set("possessive").isdisjoint(lead)


def _is_setting(term: Match, clause: Clause) -> bool:
    """Whether a topic only says what another thing is about, as in "who sells to law firms"."""
    earlier = any(each.end <= term.start and each.label != term.label for each in clause.terms)
    if earlier and term.end in set(clause.content) - clause.named:
        return True
    lead = clause.forms[clause.content[0] + 1 : term.start] if clause.content else []
    return (earlier or not clause.inquires) and not word_set("purpose").isdisjoint(lead)


def _is_source(term: Match, clause: Clause) -> bool:
    """Whether it only serves another thing, as in "the risks of changing our stack"."""
    earlier = [each for each in clause.terms if each.end < term.start and each.label != term.label]
    if not earlier:
        return False
    between = clause.forms[earlier[-1].end : term.start]
    owned = not (word_set("possessive") | word_set("number")).isdisjoint(between[-3:])
    return between[0] in word_set("relative") or (owned and not clause.has("including"))


def _is_occasion(term: Match, clause: Clause) -> bool:
    """As in "the market sizing call" or "встреча по финмодели"."""
    forms, occasions = clause.forms, word_set("occasion")
    if term.end < clause.end and forms[term.end] in occasions:
        return term.end not in clause.named
    lead = forms[max(clause.start, term.start - 2) : term.start]
    return len(lead) == 2 and lead[0] in occasions and lead[1] in word_set("about")


def contradictions(mentions: list[Mention]) -> Iterator[tuple[Mention, Mention]]:
    """Pairs that ask for and decline one thing, where the later does not take the earlier back."""
    last: dict[str, Mention] = {}
    for mention in mentions:
        earlier = last.get(mention.name)
        modalities = {mention.modality, earlier.modality} if earlier else set()
        if earlier and modalities == {"asked", "declined"} and not mention.clause.retracts:
            yield earlier, mention
        last[mention.name] = mention
