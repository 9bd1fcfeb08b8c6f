"""Tells an order from a statement, by word order and endings."""

import re

from triagedesk.core.brief.rules.clauses import Clause, idle_words
from triagedesk.core.language.phrases import Match, stem_set
from triagedesk.core.language.word_lists import word_set

VERBS = ("make", "act")
_BEFORE_VERB = ("to", "you", "dont", "do", "not", "never")
_RUSSIAN_VERB = re.compile(r"[а-я]{3,}(?:[йьи]те|[уая]й|[аеияу]ть)")
_RUSSIAN_NOUN = re.compile(
    r"[а-я]*(?:ость|часть|память|печать|случай|китай|дубай|алтай|трамвай|урожай|сайте|кредите|защите|лимите)"
)
_IMPERATIVE = ("йте", "ите", "ьте", "ай", "яй", "уй", "ать", "ять", "ить")
_CLOSING = re.compile(r"есть|[а-я]{4,}[еая]н[аоы]")
_FINITE = re.compile(
    r"[a-z]{3,}[^e]ed"
    r"|[а-я]{2,}(?:(?:[аияе]л[аио]?|[аяуе]е[тм]|[аяуе]ют|ит|ят)(?:ся|сь)?|[еуюия]тся)"
)


def forbids(clause: Clause, refusal: Match) -> bool:
    """Whether it ends in a negative imperative, as in "риски не затрагивайте"."""
    return refusal.end == clause.end - 1 and clause.words.forms[refusal.end].endswith(_IMPERATIVE)


def predicate(clause: Clause) -> Match | None:
    """The verb that makes a statement of it, as in "our rivals doubled" or "риски оценит юрист"."""
    if copula := clause.mark("is"):
        return copula
    words, named = clause.words, clause.named
    for at in clause.content:
        form, before = words.forms[at], words.forms[max(clause.start, at - 1)]
        if at == clause.end - 1 and at - 1 in named and _CLOSING.fullmatch(form):
            return None if at in named else Match(at, at + 1, "is")
        if at in named or not _FINITE.fullmatch(form):
            continue
        if before in word_set("preposition") or words.stems[at] in stem_set("noun"):
            continue
        if words.stems[at] in stem_set("artefact") or (at and words.written[at].istitle()):
            continue
        # An English participle is no predicate: "a detailed model", "the market split by city".
        following = words.forms[at + 1] if at + 1 < clause.end else ""
        led = before in word_set("subject") - word_set("possessive")
        if (
            not form.isascii()
            or led
            or (at - 1 in named and following not in word_set("preposition"))
        ):
            return Match(at, at + 1, "is")
    return None


def read(clause: Clause, named: set[int]) -> None:
    """Finds its order, if it gives one, and the words that name something."""
    forms, idle = clause.words.forms, idle_words()
    spent = {
        place
        for mark in clause.marks
        if mark.label not in (*VERBS, "drop")
        for place in range(mark.start, mark.end)
    }
    places = [
        place
        for place in range(clause.start, clause.end)
        if place in named or not (place in spent or forms[place] in idle)
    ]
    # In "the board wants a plan", what comes before the wish is who has it.
    if (wish := clause.mark("want")) and places and places[0] < wish.start < places[-1]:
        ordered = clause.mark(*VERBS)
        if not (ordered and ordered.start == places[0]) and not clause.mark("wh"):
            places = [place for place in places if place > wish.start or place in named]
    clause.verb = _verb(clause, places[0]) if places else None
    clause.content = [
        place
        for place in places
        if place in named or not (clause.verb and clause.verb.start <= place < clause.verb.end)
    ]


def _verb(clause: Clause, first: int) -> Match | None:
    """Most English verbs are nouns too, so one gives an order only before any other content."""
    forms = clause.words.forms
    verb = clause.mark(*VERBS)
    if verb and verb.start > first and forms[verb.start].isascii():
        verb = None
    at = verb.start if verb else first
    if forms[at].isascii():
        if clause.words.is_hyphenated(at):
            return None
        wish = clause.mark("want", "hope", "decline", "optional")
        lead = forms[wish.end if wish and wish.end <= at else clause.start : at]
        if not word_set("filler").issuperset(word for word in lead if word not in _BEFORE_VERB):
            return None
    if verb:
        return None if clause.mark("is") and _is_subject(clause, verb) else verb
    if forms[first] in word_set("condition"):
        return None
    following = forms[first + 1] if first + 1 < clause.end else ""
    if forms[first].isascii():
        orders = following in word_set("article") and not forms[first].endswith(
            ("s", "ed", "ing", "ly")
        )
        orders = orders and clause.link == "start" and not clause.mark("is", "wh", "aim")
    else:
        orders = bool(_RUSSIAN_VERB.fullmatch(forms[first]))
        orders = orders and not _RUSSIAN_NOUN.fullmatch(forms[first]) and not clause.mark("aim")
        orders = orders and forms[first - 1] not in word_set("preposition")
    return Match(first, first + 1, "act") if orders else None


def _is_subject(clause: Clause, verb: Match) -> bool:
    """Whether the word is a noun after all, as in `Export is slow` or `Build step fails`."""
    copula = clause.mark("is")
    assert copula
    between = clause.words.forms[verb.end : copula.start]
    return (
        copula.start <= verb.end + 1 and idle_words().isdisjoint(between) and not clause.mark("wh")
    )
