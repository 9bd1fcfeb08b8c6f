"""Finds each thing that a request asks for or declines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from anyascii import anyascii

from triagedesk.core.brief.clauses import Clause, Stance
from triagedesk.core.brief.lexicon import LOOSE
from triagedesk.core.brief.words import Match, stem_set, word_set

NAME_WORDS = 4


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
        elif _asks_for_something(clause, last):
            wishes.append(Wish(name_of(clause), clause.quote(), stance, clause, listed=False))
        elif last and clause.link == "and" and clause.stance == last.stance and not clause.verb:
            # "Compare Postgres and MySQL" is one wish.
            last.phrase = clause.quote(last.clause.start)
    return wishes


def _is_in_list(clauses: list[Clause], index: int) -> bool:
    """Whether a neighbouring clause names a deliverable too, as in "TAM, the rules and the stack"."""
    clause = clauses[index]
    neighbours = (*clauses[max(0, index - 1) : index], *clauses[index + 1 : index + 2])
    return any(
        other.sentence is clause.sentence
        and other.terms
        and other.stance is None
        and not other.mark("is")
        for other in neighbours
    )


def name_of(clause: Clause) -> str:
    """From the head of the phrase: `swot_analysis`, or with a telling verb, `compare_plans`."""
    forms = clause.words.forms
    head = _head(clause)
    if clause.verb and clause.verb.label == "act":
        head = [clause.verb.start, *(place for place in head if place != clause.verb.start)]
    return snake_case([forms[place] for place in head if not forms[place].startswith("http")])


def snake_case(words: list[str]) -> str:
    latin = anyascii(" ".join(words[:NAME_WORDS])).lower().replace("'", "")
    name = "_".join(re.findall(r"[a-z0-9]+", latin)[: NAME_WORDS + 1])
    return (name if name[:1].isalpha() else f"request_{name}")[:60].strip("_")


def _head(clause: Clause) -> list[int]:
    """The words that name the thing, up to the preposition that starts to qualify it."""
    words = clause.words
    content = [
        place
        for place in clause.content
        if words.forms[place] not in word_set("number") and not words.forms[place].isdigit()
    ] or clause.content
    head = content[:1]
    for place in content[1:]:
        qualified = any(
            words.forms[at] in word_set("preposition") and not words.is_hyphenated(at)
            for at in range(head[-1], place)
        )
        if qualified and len(head) > 1:
            break
        head.append(place)
    return head


def counts(term: Match, clause: Clause, *, listed: bool = False) -> bool:
    """Whether a phrase of the vocabulary is asked for, declined or given, not merely mentioned."""
    if clause.stance == "told":
        return False
    words = clause.words
    inquired = words.text.endswith("?") or clause.mark("wh") is not None
    if clause.stance is None and not inquired and _is_described(term, clause):
        return False
    if not term.label.endswith(LOOSE):
        return True
    lead = [place for place in clause.content if place < term.start]
    if (
        lead
        and not clause.mark("wh")
        and not word_set("purpose").isdisjoint(words.forms[lead[0] + 1 : term.start])
    ):
        return False
    if clause.stance is not None or inquired:
        return True
    if _has_subject(clause) or clause.mark("is"):
        return False
    if term.end - term.start > 2 and not lead:
        return True
    others = sum(not term.start <= place < term.end for place in clause.content)
    return others <= 1 or (listed and others <= 4) or _opens_entry(clause) or names_artefact(clause)


def _has_subject(clause: Clause) -> bool:
    lead = clause.words.forms[clause.start : clause.content[0] if clause.content else clause.end]
    return not word_set("subject").isdisjoint(lead)


def _is_described(term: Match, clause: Clause) -> bool:
    """As in "our funnel leaks"."""
    lead = clause.words.forms[max(clause.start, term.start - 2) : term.start]
    return not word_set("possessive").isdisjoint(lead)


def _asks_for_something(clause: Clause, last: Wish | None) -> bool:
    """Whether a clause with nothing from the vocabulary names a thing of its own."""
    stance = clause.stance or ("asked" if last and _is_further_entry(clause, last) else None)
    if stance in (None, "told", "given") or clause.mark("chat", "aim", "limit", "must"):
        return False
    named = [clause.words.forms[at] for at in clause.content]
    if (
        clause.sentence.text.endswith(":")
        and clause.end >= len(clause.words) - 1
        and len(named) < 2
    ):
        return False
    if word_set("vague").issuperset(named) or not word_set("announcing").isdisjoint(named):
        return False
    if clause.stance == "declined":
        return not clause.mark("without") and bool(
            clause.mark("decline", "no")
            or last
            or clause.sentence.line.section == "declined"
            or _opens_entry(clause)
        )
    if not word_set("others").isdisjoint(clause.words.forms[clause.start : clause.content[0]]):
        return False
    if clause.mark("wh") and len(clause.content) < 2:
        return False
    if clause.verb:
        return not _acts_on_pronoun(clause)
    if clause.mark("want", "optional", "hope") or _opens_entry(clause):
        return _starts_with_thing(clause)
    if clause.mark("is", "wh") or not _starts_with_thing(clause):
        return False
    if names_artefact(clause):
        return True
    return _continues_list(clause, last)


def _is_further_entry(clause: Clause, last: Wish) -> bool:
    """In a bare list such as "TAM, CJM and a hiring plan", the known things vouch for the rest."""
    together = clause.sentence is last.clause.sentence or clause.sentence.line.listed
    return (
        together and last.clause.stance is None and bool(clause.content) and names_artefact(clause)
    )


def _opens_entry(clause: Clause) -> bool:
    sentence = clause.sentence
    entry = sentence.line.listed or sentence.line.section in ("wanted", "optional")
    return clause.link == "start" and sentence.opens_line and entry


def _starts_with_thing(clause: Clause) -> bool:
    """Not so in "please, by Friday" or "need it for the board"."""
    spent = {place for mark in clause.marks for place in range(mark.start, mark.end)}
    lead = (
        clause.words.forms[at] for at in range(clause.start, clause.content[0]) if at not in spent
    )
    return word_set("preposition").isdisjoint(word for word in lead if word != "to")


def _acts_on_pronoun(clause: Clause) -> bool:
    """An order such as "make it short" says how, not what."""
    assert clause.verb
    following = clause.words.forms[clause.verb.end : clause.verb.end + 1]
    return clause.verb.label == "make" and not word_set("anaphor").isdisjoint(following)


def _continues_list(clause: Clause, last: Wish | None) -> bool:
    """In "add paging and sorting" the last word is a thing; in "for cats and dogs" it is not."""
    if last is None or clause.link not in ("and", "comma") or len(clause.content) > NAME_WORDS:
        return False
    before = last.clause
    if clause.words.forms[clause.start] in ("a", "an"):
        return not (before.verb and before.verb.label == "act" and not last.listed)
    if before.verb and before.verb.label == "act":
        return False
    tail = before.words.forms[before.content[0] : before.end] if before.content else []
    return word_set("preposition").isdisjoint(tail) and not _has_subject(clause)


def names_artefact(clause: Clause) -> bool:
    forms, head = clause.words.forms, _head(clause)
    unqualified = takewhile(
        lambda at: word_set("preposition").isdisjoint(forms[head[0] : at]), head
    )
    return any(clause.words.stems[place] in stem_set("artefact") for place in unqualified)


def contradictions(wishes: list[Wish]) -> Iterator[tuple[Wish, Wish]]:
    """Pairs that ask for and decline one thing, where the later does not take the earlier back."""
    last: dict[str, Wish] = {}
    for wish in wishes:
        earlier = last.get(wish.name)
        stances = {wish.stance, earlier.stance} if earlier else set()
        if earlier and stances == {"asked", "declined"} and not retracts(wish.clause):
            yield earlier, wish
        last[wish.name] = wish


def retracts(clause: Clause) -> bool:
    return not word_set("retraction").isdisjoint(clause.words.forms[: clause.end])
