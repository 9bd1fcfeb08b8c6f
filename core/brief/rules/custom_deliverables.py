"""Recognises and names what a request asks for outside the profile's vocabulary."""

import re

from anyascii import anyascii

from triagedesk.core.brief.rules.clauses import Clause
from triagedesk.core.language.phrases import covered, stem_set
from triagedesk.core.language.word_lists import word_set

NAME_WORDS = 4
REACH = 4
"""For how many clauses a sentence may go on about a thing that it named."""


def is_deliverable(clauses: list[Clause], index: int, before: Clause | None) -> bool:
    """Whether a clause names a thing of its own. `before` is the last clause, if it did."""
    clause = clauses[index]
    if clause.modality in ("described", "existing") or not _names_something(clause):
        return False
    following = clauses[index + 1 : index + 2]
    if clause.modality is None:
        # With nothing that asks, it has to be in a list, as in "TAM, CJM and a hiring plan",
        # or read like "a SWOT for Lisbon, please" or "shortlist of carriers by Friday".
        neighbours = [before] if before else [c for c in following if c.terms and c.link == "and"]
        listed = any(each.modality is None for each in neighbours)
        terse = (
            clause.forms[-1] in word_set("plea") or "of" in clause.forms[clause.content[0] :][:2]
        )
        ordered = terse and clause.link == "start" and not (clause.has_subject or clause.inquires)
        return (listed or ordered) and not clause.mark("is") and names_artefact(clause)
    if clause.modality == "declined":
        outright = clause.mark("decline", "no") or clause.section == "declined"
        return not clause.mark("without") and bool(outright or before or clause.opens_entry)
    fragment = any(map(_leads_up_to, following))
    return _is_asked(clause, before) and not fragment and not elaborates(clauses, index)


def stands_out(clause: Clause) -> bool:
    """Whether it is clearly a deliverable of its own, in a request that has known ones too."""
    if clause.opens_entry or clause.section in ("title", "objective"):
        return clause.section != "objective"
    forms, head = clause.forms, _head(clause)
    # "A list with links" says only what form the answer should take.
    stem, after = clause.words.stems[head[0]], forms[head[0] + 1 : clause.end][:1]
    form = stem in stem_set("generic") and word_set("including").issuperset(after)
    return not form and stem not in stem_set("umbrella") and forms[head[0]] not in word_set("vague")


def is_a_thing(clause: Clause, opens: bool) -> bool:
    """Whether it plainly names something to produce, and is no mere instruction."""
    listed = clause.opens_entry or clause.section == "title" or (opens and bool(clause.verb))
    return has_a_name(clause) and (listed or _is_introduced(clause) or names_artefact(clause))


def is_plain(clause: Clause) -> bool:
    """Whether it names its thing directly, as in "add a search bar", and so means no other."""
    short = _is_introduced(clause) and len(clause.content) <= NAME_WORDS - 1
    return short or names_artefact(clause)


def _is_introduced(clause: Clause) -> bool:
    """Russian has no article, but "нужна" agrees with a thing, where "нужно" may lead to a verb."""
    return clause.forms[clause.content[0] - 1] in word_set("introducing")


def has_a_name(clause: Clause) -> bool:
    """Not so in "back it out" or "get it onto 5.x", whose object is named somewhere else."""
    first = clause.content[0]
    lead = clause.forms[clause.start : first + 1]
    refers = not word_set("anaphor").isdisjoint(lead[:-1]) and lead[-2] not in word_set("article")
    return not refers and lead[-1] not in word_set("particle") and lead[-1][0].isalpha()


def name_of(clause: Clause) -> str:
    """From the head of the phrase: `swot_analysis`, or with a specific verb, `compare_plans`."""
    forms = clause.forms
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
    forms, numbers = clause.forms, word_set("number")
    content = [at for at in clause.content if forms[at] not in numbers and not forms[at].isdigit()]
    head: list[int] = []
    for place in content or clause.content:
        if len(head) > 1 and not word_set("preposition").isdisjoint(forms[head[-1] : place]):
            break
        head.append(place)
    return head


def names_artefact(clause: Clause) -> bool:
    """Whether its head is something that can be produced, such as a plan or a report."""
    forms, head = clause.forms, _head(clause)
    unqualified = (at for at in head if word_set("preposition").isdisjoint(forms[head[0] : at]))
    return any(clause.words.stems[place] in stem_set("artefact") for place in unqualified)


def _names_something(clause: Clause) -> bool:
    named = [clause.forms[at] for at in clause.content]
    if word_set("vague").issuperset(named):
        return False
    if clause.sentence.text.endswith(":") and clause.end >= len(clause.words) - 1:
        # It leads up to a list, and is a thing itself only as in "write a report on:".
        return clause.verb is not None and names_artefact(clause)
    return not clause.mark("chat", "aim", "limit")


def _is_asked(clause: Clause, before: Clause | None) -> bool:
    if clause.verb and clause.verb.start < clause.content[0]:
        # "Make it short" says how, not what.
        target = clause.forms[clause.verb.end]
        return clause.verb.label != "make" or target not in word_set("anaphor") | word_set("manner")
    if clause.verb or clause.mark("want", "optional", "hope") or clause.opens_entry:
        return _starts_with_thing(clause)
    return names_artefact(clause) or (before is not None and _continues_list(clause, before))


def _leads_up_to(following: Clause) -> bool:
    """Whether the clause before is only its start, as in "a list of direct and indirect rivals"."""
    if following.link == "colon":
        return bool(following.terms)
    if following.link != "and" or not following.terms or following.verb:
        return False
    return following.content[:1] == [following.start] == [following.terms[0].start - 1]


def elaborates(clauses: list[Clause], index: int) -> bool:
    """Whether it goes on about a known thing, as in "draw the journey and mark its pains"."""
    clause, earlier = clauses[index], clauses[max(0, index - REACH) : index]
    if clause.link == "colon" and clause.verb and earlier and earlier[-1].terms:
        return earlier[-1].verb is not None
    if clause.link not in ("and", "comma") or not any(
        each.terms and each.sentence is clause.sentence and each.modality in (clause.modality, None)
        for each in earlier
    ):
        return False
    lead = clause.forms[clause.start : clause.content[0] + 1]
    return not word_set("referring").isdisjoint(lead)


def _starts_with_thing(clause: Clause) -> bool:
    """Not so in "please, by Friday" or "need it for the board"."""
    lead = set(range(clause.start, clause.content[0])) - covered(clause.marks)
    return word_set("preposition").isdisjoint({clause.forms[at] for at in lead} - {"to"})


def _continues_list(clause: Clause, before: Clause) -> bool:
    """In "add paging and sorting" the last word is a thing; in "for cats and dogs" it is not."""
    if clause.link not in ("and", "comma") or len(clause.content) > NAME_WORDS or before.mark("wh"):
        return False
    acted_on = before.verb is not None and before.verb.label == "act"
    tail = before.forms[before.content[0] : before.end] if before.content else []
    return not acted_on and word_set("preposition").isdisjoint(tail) and not clause.has_subject
