"""Tells an order from a statement, by word order and endings."""

import re

from triagedesk.core.brief.rules.clauses import Clause, idle_words
from triagedesk.core.language.phrases import Match, covered, stem_set
from triagedesk.core.language.word_lists import word_set

VERBS = ("make", "act")
_BEFORE_VERB = ("to", "you", "dont", "do", "not", "never")
_RUSSIAN_VERB = re.compile(r"[а-я]{3,}(?:[йьи]те|[уая]й|[аеияу]ть)")
_IMPERATIVE = ("йте", "ите", "ьте", "ай", "яй", "уй", "ать", "ять", "ить")
_NOT_IMPERATIVE = ("s", "ed", "ing", "ly")
_CLOSING = re.compile(r"есть|[а-я]{4,}[еая]н[аоы]")
_FINITE = re.compile(
    r"[а-я]{2,}(?:(?:[аияе]л[аио]?|[аяуе]е[тм]|[аяуе]ют|ит|ят)(?:ся|сь)?|[еуюия]тся)"
)


def forbids(clause: Clause, refusal: Match) -> bool:
    """Whether it ends in a negative imperative, as in "риски не затрагивайте"."""
    return refusal.end == clause.end - 1 and clause.forms[refusal.end].endswith(_IMPERATIVE)


def predicate(clause: Clause) -> Match | None:
    """The verb that makes a statement of it, as in "the plan is fine" or "риски оценит юрист"."""
    if copula := clause.mark("is"):
        return copula
    named = clause.named
    for at in clause.content:
        form = clause.forms[at]
        if at in named or clause.forms[max(clause.start, at - 1)] in word_set("preposition"):
            continue
        if at == clause.end - 1 and at - 1 in named and _CLOSING.fullmatch(form):
            return Match(at, at + 1, "is")
        if _FINITE.fullmatch(form) and clause.words.stems[at] not in stem_set("artefact"):
            return Match(at, at + 1, "is")
    return None


def read(clause: Clause, named: set[int]) -> None:
    """Sets the clause's imperative verb, if it has one, and its content words."""
    forms, idle = clause.forms, idle_words()
    marked = covered(mark for mark in clause.marks if mark.label not in (*VERBS, "drop"))
    span = range(clause.start, clause.end)
    places = [at for at in span if at in named or not (at in marked or forms[at] in idle)]
    clause.verb = _verb(clause, places[0]) if places else None
    verb = covered([clause.verb] if clause.verb else []) - named
    clause.content = [at for at in places if at not in verb]


def _verb(clause: Clause, first: int) -> Match | None:
    """Most English verbs are nouns too, so one gives an order only before any other content."""
    forms = clause.forms
    verb = clause.mark(*VERBS)
    if verb and verb.start > first and forms[verb.start].isascii():
        verb = None
    at = verb.start if verb else first
    if forms[at].isascii():
        if clause.words.is_hyphenated(at):
            return None
        asking = clause.mark("want", "hope", "decline", "optional")
        lead = forms[asking.end if asking and asking.end <= at else clause.start : at]
        if not word_set("filler").issuperset(word for word in lead if word not in _BEFORE_VERB):
            return None
    if verb:
        # In "Export is slow" and "Build step fails", the word is a noun after all.
        copula = clause.mark("is")
        near = copula and copula.start <= verb.end + 1 and not clause.mark("wh")
        between = forms[verb.end : copula.start] if copula else []
        return None if near and idle_words().isdisjoint(between) else verb
    following = forms[first + 1] if first + 1 < clause.end else ""
    if forms[first].isascii():
        objects = word_set("article") | word_set("anaphor") | {"us", "me"}
        orders = following in objects and not forms[first].endswith(_NOT_IMPERATIVE)
        orders = orders and clause.link == "start" and not clause.mark("is", "wh", "aim")
    else:
        orders = bool(_RUSSIAN_VERB.fullmatch(forms[first]))
        orders = orders and not clause.mark("aim")
        orders = orders and forms[first - 1] not in word_set("preposition")
    return Match(first, first + 1, "act") if orders else None
