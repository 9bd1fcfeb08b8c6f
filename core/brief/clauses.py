"""Cuts sentences into clauses and notes, in each, the words that ask, decline or hedge."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, pairwise, takewhile
from typing import Literal

from triagedesk.core.brief import language
from triagedesk.core.brief.lexicon import LOOSE, Lexicon
from triagedesk.core.brief.outline import Sentence
from triagedesk.core.brief.words import Match, Phrases, Words, word_set

Link = Literal["start", "comma", "and", "dash", "colon", "turn", "aside", "reason"]
Stance = Literal["asked", "optional", "hoped", "declined", "given", "told"]
"""`hoped` is a polite wish, optional only beside a firm one; `given` is said to exist already."""

_PUNCTUATION: dict[str, Link] = {
    ",": "comma",
    ")": "comma",
    "+": "and",
    ";": "turn",
    ":": "colon",
    "—": "dash",
    "(": "dash",
}
_LINKS: dict[str, Link] = {"join": "and", "turn": "turn", "reason": "reason"}
_LONGEST_PROVISO = 7
_ASIDES = ("without", "using")
_OPENERS = ("want", "decline", "optional", "hope", "have")
_VERBS = ("make", "act")
_RUSSIAN_VERB = re.compile(r"[а-я]{3,}(?:[йьи]те|[уая]й|[аеияу]ть)")
_RUSSIAN_NOUN = re.compile(
    r"[а-я]*(?:ость|часть|память|печать|случай|китай|дубай|алтай|трамвай|урожай|сайте|кредите|защите|лимите)"
)


@dataclass(slots=True)
class Clause:
    sentence: Sentence
    start: int
    end: int
    link: Link
    """How it is joined to the clause before."""
    marks: list[Match] = field(default_factory=list)
    terms: list[Match] = field(default_factory=list)
    """Phrases of the profile's vocabulary."""
    content: list[int] = field(default_factory=list)
    """The places of the words that name something."""
    verb: Match | None = None
    """The verb that gives an order, if it opens with one."""
    stance: Stance | None = None

    @property
    def words(self) -> Words:
        return self.sentence.words

    @property
    def is_reference(self) -> bool:
        """As in "fix #12", which only links to another ticket."""
        last = self.words.forms[self.end - 1]
        return self.end - self.start == 2 and (last.isdigit() or last.startswith("http"))

    @property
    def opens_entry(self) -> bool:
        """Whether it starts an entry of a list, or a line under a heading that asks."""
        line = self.sentence.line
        entry = line.listed or line.section in ("wanted", "optional")
        return entry and self.link == "start" and self.sentence.opens_line

    @property
    def pleads(self) -> bool:
        """Whether its sentence opens with "please", anywhere but in the steps of a report."""
        return self.words.forms[0] in word_set("plea") and self.sentence.line.section != "steps"

    @property
    def has_subject(self) -> bool:
        lead = self.words.forms[self.start : self.content[0] if self.content else self.end]
        return not word_set("subject").isdisjoint(lead)

    def mark(self, *labels: str) -> Match | None:
        for mark in self.marks:
            if mark.label in labels:
                return mark
        return None

    def quote(self, start: int | None = None) -> str:
        """Its words as written, without the filler at either end."""
        forms, filler = self.words.forms, word_set("filler")
        start, end = self.start if start is None else start, self.end
        while start < end - 1 and forms[start] in filler:
            start += 1
        while end > start + 1 and forms[end - 1] in filler:
            end -= 1
        return self.words.quote(start, end)


def asserts(clause: Clause, label: str) -> bool:
    """Whether it says that something should be so, rather than asking or supposing."""
    mark = clause.mark(label)
    if mark is None or clause.sentence.text.endswith("?") or clause.mark("showing", "chat"):
        return False
    doubt = clause.mark("wh")
    supposed = clause.words.forms[clause.start] in word_set("condition")
    return not supposed and not (doubt and doubt.start < mark.start)


def split(sentence: Sentence, lexicon: Lexicon) -> list[Clause]:
    marked = marks().find(sentence.words)
    # In "time permitting" nobody asks about permits.
    hedged = {at for mark in marked if mark.label == "optional" for at in range(*mark[:2])}
    terms = [
        term
        for term in lexicon.deliverables.find(sentence.words)
        if not hedged.issuperset(range(term.start, term.end))
    ]
    halves = lexicon.halves.find(sentence.words)
    named = {place for term in terms for place in range(term.start, term.end)}
    found = [
        mark
        for mark in marked
        if mark.label in (*_VERBS, "want", "wh")
        or not named.issuperset(range(mark.start, mark.end))
    ]
    found = _with_provisos(found, sentence.words.forms, named)
    clauses = list(_cut(sentence, found, terms, named))
    for clause in clauses:
        start, end = clause.start, clause.end
        clause.marks = [mark for mark in found if start <= mark.start < end]
        clause.terms = [term for term in terms if start <= term.start < end]
        if halves:
            clause.terms += _unclaimed(
                lexicon.paired([h for h in halves if start <= h.start < end]), clause
            )
        # The "already" of "who is already there" does not say that the work has been done.
        clause.marks = [
            mark
            for mark in clause.marks
            if mark.label != "have"
            or not any(term.start <= mark.start < term.end for term in clause.terms)
        ]
        _read(clause, named)
    return clauses


def _with_provisos(found: list[Match], forms: list[str], named: set[int]) -> list[Match]:
    """Any short condition about time or effort, such as "if you have a spare hour", is a hedge."""
    for start in (at for at, form in enumerate(forms) if form in word_set("proviso")):
        rest = takewhile(lambda at: forms[at] not in _PUNCTUATION, range(start, len(forms)))
        span = list(islice(rest, _LONGEST_PROVISO + 1))
        effort = not word_set("effort").isdisjoint(forms[at] for at in span)
        if effort and len(span) <= _LONGEST_PROVISO and named.isdisjoint(span):
            others = [mark for mark in found if mark.start not in span]
            found = sorted([*others, Match(start, span[-1] + 1, "optional")])
    return found


def _unclaimed(pairs: list[Match], clause: Clause) -> list[Match]:
    """A pair is a guess, so it may not borrow a word from a phrase that was matched outright."""
    firm = [
        term for term in clause.terms if not term.label.endswith(LOOSE) or term.end > term.start + 2
    ]
    taken = {at for term in firm for at in range(term.start, term.end)}
    return [pair for pair in pairs if taken.isdisjoint((pair.start, pair.end - 1))]


def _cut(
    sentence: Sentence, marks: list[Match], terms: list[Match], named: set[int]
) -> Iterator[Clause]:
    forms = sentence.words.forms
    marked = {place for mark in marks for place in range(mark.start, mark.end)}
    cuts: list[tuple[int, int, Link]] = [
        (place, place + 1, _PUNCTUATION[form])
        for place, form in enumerate(forms)
        if form in _PUNCTUATION and place not in named and place not in marked
    ]
    for mark in marks:
        if mark.label in _LINKS:
            cuts.append((mark.start, mark.end, _LINKS[mark.label]))
        elif mark.label == "only" and forms[mark.start - 1] in (",", "—"):
            cuts.append((mark.start, mark.start, "turn"))
        elif mark.label == "neither":
            cuts.append((mark.start, mark.start, "and"))
        elif mark.label in _ASIDES:
            cuts.append((mark.start, mark.start, "aside"))
    cuts.sort()
    cuts.append((len(forms), len(forms), "start"))
    # A Russian imperative cannot be mistaken for a noun, so it opens a wish wherever it stands.
    openers = [
        mark
        for mark in marks
        if mark.label in _OPENERS or (mark.label in _VERBS and not forms[mark.start].isascii())
    ]
    start = 0
    link: Link = "start"
    for end, resume, following in cuts:
        if end <= start:
            link = _stronger(link, following)
        else:
            for place in _run_ons(start, end, openers, terms):
                yield Clause(sentence, start, place, link)
                start, link = place, "turn"
            yield Clause(sentence, start, end, link)
            link = following
        start = max(start, resume)


def _stronger(first: Link, second: Link) -> Link:
    """The link made by two in a row, such as a comma and then `but`."""
    return first if first == "start" or second in ("comma", "and") else second


def _run_ons(start: int, end: int, openers: list[Match], terms: list[Match]) -> Iterator[int]:
    """Where dictation starts a new wish with no punctuation: between two things that it names."""
    inside = [term for term in terms if start <= term.start < end]
    for term, following in pairwise(inside):
        led = any(start <= mark.start < term.start for mark in openers)
        between = [
            mark for mark in openers if term.end <= mark.start and mark.end <= following.start
        ]
        # In "funnels not needed I want scripts", the first mark belongs to the thing before it.
        for mark in between if led or len(between) == 1 else between[1:]:
            yield mark.start
            start = mark.start


def _read(clause: Clause, named: set[int]) -> None:
    forms, idle = clause.words.forms, idle_words()
    spent = {
        place
        for mark in clause.marks
        if mark.label not in (*_VERBS, "drop")
        for place in range(mark.start, mark.end)
    }
    places = [
        place
        for place in range(clause.start, clause.end)
        if place in named or not (place in spent or forms[place] in idle)
    ]
    # In "the board wants a plan", what comes before the wish is who has it.
    if (wish := clause.mark("want")) and places and places[0] < wish.start < places[-1]:
        ordered = clause.mark(*_VERBS)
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
    verb = clause.mark(*_VERBS)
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


_BEFORE_VERB = ("to", "you", "dont", "do", "not", "never")


def _is_subject(clause: Clause, verb: Match) -> bool:
    """Whether the word is a noun after all, as in `Export is slow` or `Build step fails`."""
    copula = clause.mark("is")
    assert copula
    between = clause.words.forms[verb.end : copula.start]
    return (
        copula.start <= verb.end + 1 and idle_words().isdisjoint(between) and not clause.mark("wh")
    )


@cache
def idle_words() -> frozenset[str]:
    return word_set("filler") | word_set("article") | word_set("pronoun") | word_set("preposition")


@cache
def marks() -> Phrases:
    return Phrases(language.lists("reading", "marks"), inflected=False)
