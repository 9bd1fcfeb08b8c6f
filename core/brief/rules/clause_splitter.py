"""Cuts a sentence into clauses, and gives each its marks and its terms."""

from collections.abc import Iterator
from itertools import islice, pairwise, takewhile

from triagedesk.core.brief.rules import grammar
from triagedesk.core.brief.rules.clauses import Clause, Link, marks
from triagedesk.core.brief.rules.grammar import VERBS
from triagedesk.core.brief.rules.lexicon import LOOSE, Lexicon
from triagedesk.core.brief.rules.outline import Sentence
from triagedesk.core.language.phrases import Match, covered
from triagedesk.core.language.word_lists import word_set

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
_KEPT_IN_TERMS = (*VERBS, "want", "wh")
_OPENERS = ("want", "decline", "optional", "hope", "have")


def split(sentence: Sentence, lexicon: Lexicon) -> list[Clause]:
    words = sentence.words
    marked = marks().find(words)
    # A term inside a hedge does not count: "time permitting" is not about permits.
    hedged = covered(mark for mark in marked if mark.label == "optional")
    terms = [term for term in lexicon.deliverables.find(words) if not covered([term]) <= hedged]
    halves = lexicon.halves.find(words)
    named = covered(terms)
    found = [mark for mark in marked if mark.label in _KEPT_IN_TERMS or covered([mark]) - named]
    found = _with_provisos(found, words.forms, named)
    clauses = list(_cut(sentence, found, terms, named))
    for clause in clauses:
        start, end = clause.start, clause.end
        clause.marks = [mark for mark in found if start <= mark.start < end]
        clause.terms = [term for term in terms if start <= term.start < end]
        if own := [half for half in halves if start <= half.start < end]:
            clause.terms += _unclaimed(lexicon.paired(own), clause)
        # The "already" of "who is already there" does not say that the work has been done.
        inside = clause.named
        clause.marks = [m for m in clause.marks if m.label != "have" or m.start not in inside]
        grammar.read(clause, named)
    _mark_examples(clauses, words.forms)
    return clauses


def _mark_examples(clauses: list[Clause], forms: list[str]) -> None:
    illustrating = False
    for clause in clauses:
        before = forms[: clause.start]
        clause.bracketed = before.count("(") > before.count(")") and ")" in forms[clause.start :]
        illustrating = clause.bracketed and (illustrating or clause.mark("example") is not None)
        clause.illustrates = illustrating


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
    taken = covered(t for t in clause.terms if not t.label.endswith(LOOSE) or t.end > t.start + 2)
    return [pair for pair in pairs if taken.isdisjoint((pair.start, pair.end - 1))]


def _cut(
    sentence: Sentence, marks: list[Match], terms: list[Match], named: set[int]
) -> Iterator[Clause]:
    forms = sentence.words.forms
    cuts: list[tuple[int, int, Link]] = [
        (place, place + 1, _PUNCTUATION[form])
        for place, form in enumerate(forms)
        if form in _PUNCTUATION and place not in named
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
    # A Russian imperative cannot be mistaken for a noun, so it opens a request wherever it stands.
    russian = {mark for mark in marks if mark.label in VERBS and not forms[mark.start].isascii()}
    openers = [mark for mark in marks if mark.label in _OPENERS or mark in russian]
    start = 0
    link: Link = "start"
    for end, resume, following in cuts:
        if end <= start:
            # Of two links in a row, such as a comma and then "but", the stronger holds.
            link = link if link == "start" or following in ("comma", "and") else following
        else:
            for place in _run_ons(start, end, openers, terms):
                yield Clause(sentence, start, place, link)
                start, link = place, "turn"
            yield Clause(sentence, start, end, link)
            link = following
        start = max(start, resume)


def _run_ons(start: int, end: int, openers: list[Match], terms: list[Match]) -> Iterator[int]:
    """Where dictated text starts a new request without punctuation, between two deliverables."""
    inside = [term for term in terms if start <= term.start < end]
    for term, following in pairwise(inside):
        led = any(start <= mark.start < term.start for mark in openers)
        between = [m for m in openers if term.end <= m.start and m.end <= following.start]
        # In "funnels not needed I want scripts", the first mark belongs to the thing before it.
        for mark in between if led or len(between) == 1 else between[1:]:
            yield mark.start
            start = mark.start
