"""Picks out the facts that a request states: subject, audience, place, money and time."""

import re
from collections.abc import Iterator
from functools import cache

from triagedesk.core.brief.model import FACTS
from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.brief.rules.outline import Sentence
from triagedesk.core.brief.rules.reading import ParsedRequest
from triagedesk.core.language import word_lists
from triagedesk.core.language.phrases import Match, Phrases, Tokens, covered
from triagedesk.core.language.tokens import SENTENCE_END
from triagedesk.core.language.word_lists import word_set

_PLACE, _MODEL = "place:", "model:"
_LONGEST = 8
_MOST_CUES = 20


def stated(request: ParsedRequest) -> dict[str, list[str]]:
    """Each fact's values in the order given. A labelled line, such as `Budget: 5k`, comes first."""
    found: dict[str, list[str]] = {fact: [] for fact in FACTS}
    for line in request.outline.lines:
        if line.section in found:
            found[line.section].append(SENTENCE_END.split(line.text)[0].rstrip("."))
    if request.form == "request":
        sentence, cues = None, []
        for clause in request.clauses:
            if clause.sentence is not sentence:
                sentence = clause.sentence
                cues = _cues().find(sentence.words)
            if cues and sentence.line.section not in FACTS[1:] and clause.modality != "declined":
                for fact, value in _facts(clause, cues):
                    if value and fact != sentence.line.section:
                        found[fact].append(value)
        found["topic"] = found["topic"] or list(_purposes(request))
    return {fact: _distinct(values) for fact, values in found.items()}


def _distinct(values: list[str]) -> list[str]:
    kept: list[str] = []
    for value in filter(None, values[:50]):
        if not any(value.lower() in other.lower() for other in kept):
            kept.append(value)
    return kept


def _facts(clause: Clause, cues: list[Match]) -> Iterator[tuple[str, str]]:
    words = clause.words
    for cue in [each for each in cues if clause.start <= each.start < clause.end][:_MOST_CUES]:
        if cue.label.startswith(_PLACE):
            if words.written[cue.start][0].isupper() or words.forms[cue.start - 1] in ("in", "в"):
                yield "geography", cue.label.removeprefix(_PLACE)
        elif cue.label.startswith(_MODEL):
            yield "monetization_model", cue.label.removeprefix(_MODEL)
        elif cue.label == "audience":
            yield "target_audience", _following(words, cue.end, cues)
        elif cue.label == "people":
            yield "target_audience", _people(words, cue, cues)
        elif cue.label == "subject":
            yield "topic", _following(words, cue.end, cues, tight=True)
        elif cue.label == "market":
            yield "topic", _preceding(clause, cue, cues)
        elif cue.label == "budget":
            yield "budget_constraints", _budget(clause.sentence, cue)
        elif cue.label == "time" and (due := _pattern("deadline").match(words.rest(cue.start))):
            bare = not any(at < cue.start for at in clause.content)
            named = clause.terms and not clause.modality
            if bare or named or clause.modality in ("asked", "optional"):
                yield "timeline", due[0]
        elif cue.label == "deadline":
            due = _pattern("moment").search(words.rest(cue.end)[:60])
            yield "timeline", due[0] if due else ""


def _following(words: Tokens, start: int, cues: list[Match], *, tight: bool = False) -> str:
    """The noun phrase that starts here. It stops short of a place, a price model or a date."""
    skipped = (word_set("article") | word_set("filler") | {"—", ":"}) - word_set("barrier")
    while start < len(words) and words.forms[start] in skipped:
        start += 1
    stops = {cue.start for cue in cues if cue.label.startswith((_PLACE, _MODEL))} - {start}
    enders = _enders() if tight else _enders() - word_set("preposition") - {"and", "и"}
    end = start
    limit = min(len(words), start + _LONGEST)
    while end < limit and end not in stops and words.forms[end] not in enders:
        end += 1
    while end > start and words.forms[end - 1] in word_set("preposition") | skipped:
        end -= 1
    return words.quote(start, end)


def _preceding(clause: Clause, cue: Match, cues: list[Match]) -> str:
    """The "pet food" of "the pet food market"."""
    places = covered(each for each in cues if each.label.startswith(_PLACE))
    start = cue.start
    while start > cue.start - _LONGEST and start - 1 not in places and start - 1 in clause.content:
        start -= 1
    after_article = start > 0 and clause.forms[start - 1] in word_set("article")
    return clause.words.quote(start, cue.start) if after_article or start - 1 in places else ""


def _people(words: Tokens, cue: Match, cues: list[Match]) -> str:
    """A group of people is the audience when something is for them."""
    for at in range(cue.start - 1, max(cue.start - 5, -1), -1):
        if words.forms[at] in ("for", "для"):
            end = cue.end
            if words.forms[end : end + 1] in (["and"], ["и"]):  # "for students and teachers"
                end = next((c.end for c in cues if c.label == "people" and c.start == end + 1), end)
            age = _pattern("age").match(words.rest(end))
            return " ".join(filter(None, [words.quote(at + 1, end), age and age[0]]))
        if words.forms[at] in _enders():
            break
    return ""


def _budget(sentence: Sentence, cue: Match) -> str:
    after = sentence.words.rest(cue.end)[:80]
    amount = _pattern("amount").search(after)
    if amount and amount.start() < 40:
        return amount[0].strip()
    before = sentence.words.quote(max(0, cue.start - 4), cue.end)
    amount = _pattern("amount").search(before) or _pattern("thrift").search(f"{before} {after}")
    return amount[0].strip() if amount else ""


def _purposes(request: ParsedRequest) -> Iterator[str]:
    """With no subject named outright, it is what a deliverable is for: "a P&L for the bakery"."""
    for clause in request.clauses:
        if clause.terms and clause.modality in (None, "asked"):
            at = clause.terms[-1].end
            if at < clause.end and clause.forms[at] in word_set("about"):
                cues = _cues().find(clause.words)
                subject = _following(clause.words, at + 1, cues, tight=True)
                other = any(cue.label != "subject" and cue.start == at + 1 for cue in cues)
                if subject and not other and not _pattern("moment").search(subject):
                    yield subject


@cache
def _enders() -> frozenset[str]:
    return word_set("barrier") | word_set("ender") | frozenset(",;:()—")


@cache
def _cues() -> Phrases:
    labelled = dict(word_lists.lists("facts", "cues"))
    for prefix, table in ((_PLACE, "places"), (_MODEL, "monetization")):
        labelled |= {prefix + name: each for name, each in word_lists.lists("facts", table).items()}
    for place in word_lists.lists("facts", "names")["places"]:
        labelled.setdefault(_PLACE + place, []).append(place)
    return Phrases(labelled)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    parts = word_lists.patterns("facts")
    return re.compile(re.sub(r"<(\w+)>", lambda part: parts[part[1]], parts[name]), re.IGNORECASE)
