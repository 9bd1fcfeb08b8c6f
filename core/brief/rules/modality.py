"""Decides what each clause does with the things that it names: asks, hedges or declines.

Few clauses say so themselves. In "no need for scripts, funnels or personas" the first speaks for
the rest, and in "scripts and funnels are optional" the last does.
"""

from itertools import groupby

from triagedesk.core.brief.rules import grammar, references
from triagedesk.core.brief.rules.clauses import Clause, Modality
from triagedesk.core.language.phrases import Match
from triagedesk.core.language.word_lists import word_set

_BY_MARK: dict[str, Modality] = {
    "decline": "declined",
    "neither": "declined",
    "without": "declined",
    "have": "existing",
    "using": "existing",
    "optional": "optional",
    "hope": "hoped",
    "want": "asked",
}
_BY_SECTION: dict[str, Modality] = {
    "wanted": "asked",
    "optional": "optional",
    "declined": "declined",
    "existing": "existing",
}
# What is said in these describes the problem. "Open the editor" there is not a request.
DESCRIPTIVE = frozenset({"steps", "actual", "alternatives", "acceptance", "constraints"})


def settle(clauses: list[Clause]) -> None:
    """Gives a modality to each clause that has one, its own or a neighbour's."""
    before: list[Clause] = []
    introduced: Modality | None = None
    for _, group in groupby(clauses, key=lambda clause: id(clause.sentence)):
        sentence = list(group)
        line = sentence[0].sentence.line
        if line.section in DESCRIPTIVE and not sentence[0].says_please:
            for clause in sentence:
                clause.modality = "described"
            continue
        if not line.listed:
            introduced = None
        opening = introduced or _BY_SECTION.get(line.section)
        _settle(sentence, opening, before)
        if sentence[0].sentence.text.endswith(":") and not line.listed:
            introduced = sentence[-1].modality
        before = sentence
    references.resolve(clauses)
    _firm_up(clauses)


def _settle(sentence: list[Clause], opening: Modality | None, before: list[Clause]) -> None:
    stated = [_own(clause) for clause in sentence]
    # `governing` passes to a clause joined by "and", and `resumed` to one after a comma.
    governing = resumed = opening
    for index, (clause, (own, mark)) in enumerate(zip(sentence, stated, strict=True)):
        if clause.link in ("turn", "reason"):
            governing = resumed = _after_turn(clause, governing, opening)
        elif clause.link != "and":
            governing = resumed
        if own is None or (mark is None and _outranks(governing, clause)):
            clause.modality = governing
            continue
        clause.modality = own
        bare = not clause.content and mark and mark.label != "using"
        if bare and own != "asked" and _looks_back(sentence, index):
            _restate(sentence[:index] or before, own)
        elif mark and clause.content and (mark.start > clause.content[-1] or _closes(clause, mark)):
            _reach_back(sentence[: index + 1], stated, own)
        elif mark and mark.label == "no" and clause.terms and clause.retracts and mark.start:
            # In "sorry, not a funnel, scripts", the refusal ends at the comma.
            governing, resumed = own, None
        elif mark and mark.label in ("without", "using"):
            governing = own
        else:
            governing = resumed = own


def _own(clause: Clause) -> tuple[Modality | None, Match | None]:
    """The modality that the clause states, with the words that state it. An order has none."""
    if clause.terms and _is_indispensable(clause):
        return "asked", None
    refusal = clause.mark("no")
    if refusal and _refuses(clause, refusal):
        return "declined", refusal
    if (dropped := clause.mark("drop")) and _drops(clause):
        return "declined", dropped
    doubt = clause.mark("maybe")
    if doubt and clause.link != "start" and (not clause.content or _leads(clause, doubt)):
        return "optional", doubt
    present = {mark.label: mark for mark in reversed(clause.marks)}
    for label, modality in _BY_MARK.items():
        if mark := present.get(label):
            # "Update the model that we already have" is still an order.
            ordered = clause.verb or present.get("want")
            if not (label == "have" and ordered and _leads(clause, ordered)):
                return modality, mark
    if not clause.verb and (predicate := _remark(clause)):
        return "existing", predicate
    return ("asked" if clause.verb else None), None


def _closes(clause: Clause, mark: Match) -> bool:
    """Whether the mark follows all of the clause's terms."""
    return bool(clause.terms) and all(term.end <= mark.start for term in clause.terms)


def _remark(clause: Clause) -> Match | None:
    """As in "the model was fine", but not "the goal is a model" or "who the rivals are"."""
    if not clause.terms or clause.inquires or not (predicate := grammar.predicate(clause)):
        return None
    equates = clause.forms[predicate.start] in ("is", "are") and "there" not in clause.forms
    names_goal = equates or clause.opens_entry or clause.has("goal")
    return None if names_goal and not _closes(clause, predicate) else predicate


def _drops(clause: Clause) -> bool:
    """Whether "skip" declines, as in "skip the funnel" but not in "skip empty rows"."""
    others = set(clause.content) - clause.named
    return bool(clause.verb) and clause.section != "title" and len(others) <= bool(clause.terms)


def _leads(clause: Clause, mark: Match) -> bool:
    return bool(clause.content) and mark.start <= clause.content[0]


def _refuses(clause: Clause, refusal: Match) -> bool:
    """A bare `no` or `don't` declines only when it opens the clause or stands before an order."""
    if _denies_term(clause, refusal) or (clause.terms and grammar.forbids(clause, refusal)):
        return True
    lead = clause.forms[clause.start : refusal.start]
    return word_set("filler").issuperset(lead) and bool(clause.terms or clause.verb)


def _denies_term(clause: Clause, refusal: Match) -> bool:
    """As in "нужен не обзор конкурентов, а TAM"."""
    gaps = (clause.forms[refusal.end : t.start] for t in clause.terms if t.start >= refusal.end)
    denies = clause.forms[refusal.start] in ("not", "не")
    return denies and any(map(word_set("article").issuperset, gaps))


def _is_indispensable(clause: Clause) -> bool:
    """As in "we can't start without a plan" or "без плана не начнём"."""
    forms, without = clause.forms, clause.mark("without")
    if not without or forms[without.start] not in ("without", "без") or clause.mark("decline"):
        return False
    before = forms[max(0, clause.start - 5) : clause.start] if clause.link == "aside" else []
    return clause.has("unable") or not word_set("unable").isdisjoint(set(before) - {"не"})


def _after_turn(
    clause: Clause, governing: Modality | None, opening: Modality | None
) -> Modality | None:
    """What carries over a "but" or a "because"."""
    if clause.link == "reason":
        return "described"
    asked = clause.mark("only") or (governing == "asked" and not clause.mark("is"))
    return opening or ("asked" if asked else None)


def _outranks(governing: Modality | None, clause: Clause) -> bool:
    """Whether an order falls under what came before it, as in "if there is time, write a post"."""
    if governing == "declined":
        return clause.section == "declined"
    if governing == "described":
        return clause.link in ("reason", "and")
    return governing in ("optional", "hoped")


def _looks_back(sentence: list[Clause], index: int) -> bool:
    """Whether a clause that only hedges or declines speaks of what came before it."""
    following = [clause for clause in sentence[index + 1 :] if clause.content]
    if not following:
        return not sentence[index].sentence.text.endswith(":")
    if not any(clause.content for clause in sentence[:index]):
        return False
    return sentence[index].link == "dash" or sentence[index + 1].link in ("and", "turn")


def _restate(earlier: list[Clause], modality: Modality) -> None:
    """Gives the modality to the last thing named, and to a bare list that ends with it."""
    named = [clause for clause in earlier if clause.content]
    for clause in reversed(named):
        bare = clause.modality is None
        if bare or clause is named[-1]:
            clause.modality = modality
        if not bare or clause.link != "and":
            return


def _reach_back(
    sentence: list[Clause], stated: list[tuple[Modality | None, Match | None]], modality: Modality
) -> None:
    """Spreads a closing "are not needed" over the list that it closes."""
    # After an earlier request, a comma may as well end that request's list.
    governed = any(own for own, _ in stated[: len(sentence) - 1])
    links = ("and",) if governed or sentence[-1].link != "and" else ("and", "comma")
    for index in range(len(sentence) - 1, 0, -1):
        if stated[index - 1][0] or sentence[index].link not in links:
            return
        sentence[index - 1].modality = modality


def _firm_up(clauses: list[Clause]) -> None:
    """A polite "it would be nice to have a plan" is the request, if nothing firmer is asked."""
    body = [clause for clause in clauses if clause.content and clause.section != "title"]
    firm = any(each.modality == "asked" or (each.terms and not each.modality) for each in body)
    for clause in clauses:
        if clause.modality == "hoped":
            clause.modality = "optional" if firm else "asked"
