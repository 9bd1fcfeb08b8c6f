"""Decides what each clause does with the things that it names: asks, hedges, declines or tells.

Few clauses say so themselves. In "no need for scripts, funnels or personas" the first speaks for
the rest, and in "scripts and funnels are optional" the last does.
"""

from itertools import groupby

from triagedesk.core.brief.rules import grammar, references
from triagedesk.core.brief.rules.clauses import Clause, Stance
from triagedesk.core.language.phrases import Match
from triagedesk.core.language.word_lists import word_set

_BY_MARK: dict[str, Stance] = {
    "decline": "declined",
    "neither": "declined",
    "without": "declined",
    "have": "given",
    "using": "given",
    "optional": "optional",
    "hope": "hoped",
    "want": "asked",
}
_BY_SECTION: dict[str, Stance] = {
    "wanted": "asked",
    "optional": "optional",
    "declined": "declined",
    "given": "given",
}
# What is said in these describes the problem. "Open the editor" there is not a request.
DESCRIPTIVE = frozenset({"steps", "actual", "alternatives", "acceptance", "constraints"})


def settle(clauses: list[Clause]) -> None:
    """Gives a stance to each clause that has one, its own or a neighbour's."""
    before: list[Clause] = []
    introduced: Stance | None = None
    for _, group in groupby(clauses, key=lambda clause: id(clause.sentence)):
        sentence = list(group)
        line = sentence[0].sentence.line
        if line.section in DESCRIPTIVE and not sentence[0].pleads:
            for clause in sentence:
                clause.stance = "told"
            continue
        if not line.listed:
            introduced = None
        opening = introduced or _BY_SECTION.get(line.section)
        _settle(sentence, opening, before)
        if sentence[0].sentence.text.endswith(":") and not line.listed:
            introduced = sentence[-1].stance
        before = sentence
    references.resolve(clauses)
    _firm_up(clauses)


def _settle(sentence: list[Clause], opening: Stance | None, before: list[Clause]) -> None:
    spoken = [_own(clause) for clause in sentence]
    governing = resumed = opening
    for index, (clause, (own, mark)) in enumerate(zip(sentence, spoken, strict=True)):
        if clause.link in ("turn", "reason"):
            # In "хочу, чтобы…" the purpose is the wish itself.
            wished = index and sentence[index - 1].mark("want") and not sentence[index - 1].content
            governing = resumed = "asked" if wished else _after_turn(clause, governing, opening)
        elif clause.link != "and":
            governing = resumed
        if own is None or (mark is None and _outranks(governing, clause, opening)):
            clause.stance = governing
            continue
        clause.stance = own
        bare = not clause.content and mark and mark.label != "using"
        if bare and own != "asked" and _looks_back(sentence, index):
            _restate(sentence[:index] or before, own)
        elif mark and mark.label == "is" and not _closes(clause, mark):
            governing, resumed = own, opening
        elif mark and clause.content and (mark.start > clause.content[-1] or _closes(clause, mark)):
            _reach_back(sentence[: index + 1], spoken, own)
            if own == "asked":
                governing = resumed = own
        elif mark and mark.label == "no" and clause.terms and clause.retracts and mark.start:
            # "Sorry, not a funnel, scripts."
            governing, resumed = own, None
        elif mark and mark.label in ("without", "using"):
            governing = own
        else:
            governing = resumed = own


def _own(clause: Clause) -> tuple[Stance | None, Match | None]:
    """The stance that the clause states, with the words that state it. An order has none."""
    if clause.terms and _is_indispensable(clause):
        return "asked", None
    refusal = clause.mark("no")
    if refusal and _refuses(clause, refusal):
        return "declined", refusal
    if (dropped := clause.mark("drop")) and _drops(clause, dropped):
        return "declined", dropped
    doubt = clause.mark("maybe")
    if doubt and clause.link != "start" and (not clause.content or _leads(clause, doubt)):
        return "optional", doubt
    present = {mark.label: mark for mark in reversed(clause.marks)}
    for label, stance in _BY_MARK.items():
        if mark := present.get(label):
            # "Update the model that we already have" is still an order.
            ordered = clause.verb or present.get("want")
            if (
                label == "have"
                and ordered
                and ordered.start < mark.start
                and _leads(clause, ordered)
            ):
                continue
            return stance, mark
    if not clause.verb and (predicate := _remark(clause)):
        return "given", predicate
    return ("asked" if clause.verb else None), None


def _closes(clause: Clause, mark: Match) -> bool:
    return bool(clause.terms) and all(term.end <= mark.start for term in clause.terms)


def _remark(clause: Clause) -> Match | None:
    """As in "the model was fine", but not "the goal is a model" or "who the rivals are"."""
    if not clause.terms or clause.inquires or not (predicate := grammar.predicate(clause)):
        return None
    if _closes(clause, predicate):
        return predicate
    forms = clause.words.forms
    equates = forms[predicate.start] in ("is", "are") and forms[predicate.start - 1] != "there"
    bare = equates or clause.opens_entry or clause.has("goal") or predicate.start in clause.named
    return None if bare else predicate


def _drops(clause: Clause, dropped: Match) -> bool:
    ordered = clause.verb is not None and clause.verb.start == dropped.start
    named = clause.named
    return (
        ordered
        and clause.sentence.line.section != "title"
        and len(set(clause.content) - named) <= bool(named)
    )


def _leads(clause: Clause, mark: Match) -> bool:
    return bool(clause.content) and mark.start <= clause.content[0]


def _refuses(clause: Clause, refusal: Match) -> bool:
    """A bare `no` or `don't` declines only when it opens the clause or stands before an order."""
    ordered = any(m.start == refusal.end and m.label in ("make", "act") for m in clause.marks)
    guessed = clause.verb is not None and clause.verb.start == refusal.end
    if (ordered or guessed) and not clause.words.forms[refusal.start].isascii():
        return True
    if _denies_term(clause, refusal) or (clause.terms and grammar.forbids(clause, refusal)):
        return True
    lead = clause.words.forms[clause.start : refusal.start]
    return word_set("filler").issuperset(lead) and bool(clause.terms or clause.verb)


def _denies_term(clause: Clause, refusal: Match) -> bool:
    """As in "нужен не обзор конкурентов, а TAM"."""
    forms = clause.words.forms
    return forms[refusal.start] in ("not", "не") and any(
        term.start >= refusal.end
        and word_set("article").issuperset(forms[refusal.end : term.start])
        for term in clause.terms
    )


def _is_indispensable(clause: Clause) -> bool:
    """As in "we can't start without a plan" or "без плана не начнём"."""
    forms, without = clause.words.forms, clause.mark("without")
    if not without or forms[without.start] not in ("without", "без") or clause.mark("decline"):
        return False
    before = forms[max(0, clause.start - 5) : clause.start] if clause.link == "aside" else []
    return clause.has("unable") or not word_set("unable").isdisjoint(
        each for each in before if each != "не"
    )


def _after_turn(clause: Clause, governing: Stance | None, opening: Stance | None) -> Stance | None:
    if clause.link == "reason":
        return "told"
    if not clause.content and governing in ("optional", "hoped"):
        return governing
    if clause.mark("only"):
        return opening or "asked"
    return opening or ("asked" if governing == "asked" and not clause.mark("is") else None)


def _outranks(governing: Stance | None, clause: Clause, opening: Stance | None) -> bool:
    """Whether an order falls under what came before it, as in "if there is time, write a post"."""
    if governing == "declined":
        return opening == "declined" or clause.words.forms[clause.start - 1] in ("or", "или")
    if governing == "told" and clause.verb:
        infinitive = clause.words.forms[clause.verb.start].endswith("ть")
        return clause.link == "reason" or (clause.link == "and" and infinitive)
    return governing in ("optional", "hoped")


def _looks_back(sentence: list[Clause], index: int) -> bool:
    """Whether a clause that only hedges or declines speaks of what came before it."""
    following = [clause for clause in sentence[index + 1 :] if clause.content]
    if not following:
        return not sentence[index].sentence.text.endswith(":")
    if (
        not any(clause.content for clause in sentence[:index])
        or sentence[index + 1].link == "colon"
    ):
        return False
    return sentence[index].link == "dash" or sentence[index + 1].link in ("and", "turn")


def _restate(earlier: list[Clause], stance: Stance) -> None:
    """Gives the stance to the last thing named, and to a bare list that ends with it."""
    named = [clause for clause in earlier if clause.content]
    for clause in reversed(named):
        bare = clause.stance is None
        if bare or clause is named[-1]:
            clause.stance = stance
        if not bare or clause.link != "and":
            return


def _reach_back(
    sentence: list[Clause], spoken: list[tuple[Stance | None, Match | None]], stance: Stance
) -> None:
    """Spreads a closing "are not needed" over the list that it closes."""
    governed = any(own for own, _ in spoken[: len(sentence) - 1])
    listing = False
    for index in range(len(sentence) - 1, 0, -1):
        link = sentence[index].link
        listing = listing or link == "and"
        if spoken[index - 1][0] or not (
            link == "and" or (link == "comma" and listing and not governed)
        ):
            return
        sentence[index - 1].stance = stance


def _firm_up(clauses: list[Clause]) -> None:
    """A polite "it would be nice to have a plan" is the request, if nothing firmer is asked."""
    firm = any(
        clause.content and (clause.stance == "asked" or (clause.terms and clause.stance is None))
        for clause in clauses
        if clause.sentence.line.section != "title"
    )
    for clause in clauses:
        if clause.stance == "hoped":
            clause.stance = "optional" if firm else "asked"
