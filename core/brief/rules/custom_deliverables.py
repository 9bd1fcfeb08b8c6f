"""Recognises and names what a request asks for outside the profile's vocabulary."""

import re
from itertools import takewhile

from anyascii import anyascii

from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.language.phrases import stem_set
from triagedesk.core.language.word_lists import word_set

NAME_WORDS = 4
REACH = 4
"""For how many clauses a sentence may go on about a thing that it named."""


def is_wish(clauses: list[Clause], index: int, before: Clause | None) -> bool:
    """Whether a clause names a thing of its own. `before` is the last clause, if it was one."""
    clause = clauses[index]
    if clause.stance in ("told", "given") or not _names_something(clause):
        return False
    following = next(iter(clauses[index + 1 : index + 2]), None)
    if clause.stance is None:
        if following and following.terms and following.link == "and" and not before:
            return len(clause.content) == 1 and _is_further_entry(clause, following)
        return _is_further_entry(clause, before) if before else _is_bare_order(clause)
    if clause.stance == "declined":
        outright = clause.mark("decline", "no") or clause.sentence.line.section == "declined"
        return not clause.mark("without") and bool(outright or before or clause.opens_entry)
    if not _is_asked(clause, before) or _is_fragment(clause, following):
        return False
    return not elaborates(clauses, index)


def stands_out(clause: Clause) -> bool:
    """Whether it is a thing beside known ones, where most loose talk only leads up to those."""
    if clause.sentence.line.section == "objective":
        return False
    if clause.opens_entry or clause.sentence.line.section == "title":
        return True
    forms, head = clause.words.forms, _head(clause)
    if forms[head[0]] in word_set("vague") or forms[clause.start - 1] == "(":
        return False
    if clause.link == "comma" and forms[clause.start].endswith("ed"):
        return False
    if names_artefact(clause):
        # "A list with links" says only what form the answer should take.
        stem, after = clause.words.stems[head[0]], forms[head[0] + 1 : clause.end][:1]
        form = stem in stem_set("generic") and word_set("including").issuperset(after)
        return not form and stem not in stem_set("umbrella")
    if forms[clause.content[0] - 1] in ("a", "an"):
        return True
    if len(clause.content) < 2 or clause.has("anaphor") or clause.has("referring"):
        return False
    if clause.verb:
        leads = clause.verb in clause.marks and clause.verb.start < clause.content[0]
        return leads and clause.link in ("start", "turn")
    if clause.mark("want"):
        return not forms[head[0]].isascii() and not forms[head[0]].endswith(("ть", "ти", "ться"))
    return not clause.inquires and clause.link == "and"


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


def names_artefact(clause: Clause) -> bool:
    forms, head = clause.words.forms, _head(clause)
    unqualified = takewhile(
        lambda at: word_set("preposition").isdisjoint(forms[head[0] : at]), head
    )
    return any(clause.words.stems[place] in stem_set("artefact") for place in unqualified)


def _names_something(clause: Clause) -> bool:
    named = [clause.words.forms[at] for at in clause.content]
    if word_set("vague").issuperset(named) or not word_set("announcing").isdisjoint(named):
        return False
    if not word_set("reply").isdisjoint(named[:2]):
        return False
    if clause.sentence.text.endswith(":") and clause.end >= len(clause.words) - 1:
        # It leads up to a list, and is a thing itself only as in "write a report on:".
        return clause.verb is not None and names_artefact(clause)
    # "The export must include tax" is a thing in a list of requirements; "it must be quick" is not.
    demanded = clause.mark("must") and (clause.has_subject or not clause.opens_entry)
    return not demanded and not clause.mark("chat", "aim", "limit")


def _is_asked(clause: Clause, before: Clause | None) -> bool:
    lead = clause.words.forms[clause.start : clause.content[0]]
    if not (word_set("others") | word_set("condition")).isdisjoint(lead):
        return False
    if clause.link == "reason" and not clause.mark("want"):
        return False
    if clause.verb and clause.verb.start < clause.content[0]:
        # "Make it short" says how, not what, and "find out why" has no subject of its own.
        target = clause.words.forms[clause.verb.end]
        manner = clause.verb.label == "make" and target in word_set("anaphor") | word_set("manner")
        return not manner and not (clause.mark("wh") and len(clause.content) < 2)
    if clause.verb or clause.mark("want", "optional", "hope") or clause.opens_entry:
        return _starts_with_thing(clause)
    if clause.mark("is", "wh") or not _starts_with_thing(clause):
        return False
    return names_artefact(clause) or (before is not None and _continues_list(clause, before))


def _is_fragment(clause: Clause, following: Clause | None) -> bool:
    """Whether it leads up to a known thing, as in "a list of direct and indirect rivals"."""
    if following and following.link == "colon" and (following.terms or following.hint):
        return True
    if following and clause.words.forms[clause.end - 1] in word_set("antecedent"):
        return True
    if not following or following.link != "and" or not following.terms or following.verb:
        return False
    return (
        following.content[:1] == [following.start]
        and following.terms[0].start == following.start + 1
        and following.words.forms[following.start] not in word_set("number")
    )


def elaborates(clauses: list[Clause], index: int) -> bool:
    """Whether it goes on about a known thing, as in "draw the journey and mark its pains"."""
    clause, earlier = clauses[index], clauses[max(0, index - REACH) : index]
    if clause.link == "colon" and clause.verb and earlier and earlier[-1].terms:
        return earlier[-1].verb is not None
    if clause.link not in ("and", "comma") or not any(
        each.terms and each.sentence is clause.sentence and each.stance in (clause.stance, None)
        for each in earlier
    ):
        return False
    lead = clause.words.forms[clause.start : clause.content[0] + 1]
    if not word_set("referring").isdisjoint(lead):
        return True
    if names_artefact(clause) or _has_article(clause):
        return False
    ordered = clause.mark("make", "act", "want")
    trailing = clause.verb is not None or clause.sentence.line.listed
    return len(clause.content) < 2 or (trailing and not ordered)


def _has_article(clause: Clause) -> bool:
    return not word_set("article").isdisjoint(clause.words.forms[clause.start : clause.content[0]])


def _is_further_entry(clause: Clause, before: Clause) -> bool:
    """In a bare list such as "TAM, CJM and a hiring plan", the known things vouch for the rest."""
    together = clause.sentence is before.sentence or clause.sentence.line.listed
    return together and before.stance is None and not clause.mark("is") and names_artefact(clause)


def _is_bare_order(clause: Clause) -> bool:
    """As in "a SWOT for Lisbon, please" or "shortlist of carriers by Friday"."""
    if clause.link != "start" or clause.has_subject or clause.inquires or clause.mark("is"):
        return False
    forms = clause.words.forms
    pleaded = forms[-1] in word_set("plea") or forms[clause.content[0] + 1 :][:1] == ["of"]
    return pleaded and names_artefact(clause)


def _starts_with_thing(clause: Clause) -> bool:
    """Not so in "please, by Friday" or "need it for the board"."""
    spent = {place for mark in clause.marks for place in range(mark.start, mark.end)}
    lead = (
        clause.words.forms[at] for at in range(clause.start, clause.content[0]) if at not in spent
    )
    return word_set("preposition").isdisjoint(word for word in lead if word != "to")


def _continues_list(clause: Clause, before: Clause) -> bool:
    """In "add paging and sorting" the last word is a thing; in "for cats and dogs" it is not."""
    if clause.link not in ("and", "comma") or len(clause.content) > NAME_WORDS or before.mark("wh"):
        return False
    acted_on = before.verb is not None and before.verb.label == "act"
    if clause.words.forms[clause.start] in ("a", "an"):
        return not acted_on or bool(before.terms)
    tail = before.words.forms[before.content[0] : before.end] if before.content else []
    return not acted_on and word_set("preposition").isdisjoint(tail) and not clause.has_subject
