"""What an answer or an edit does to a brief."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.text import printable
from triagedesk.core.brief import sections, wording
from triagedesk.core.brief.model import FACTS, Answer, Brief, Bug, Deliverable
from triagedesk.core.brief.questions import Question
from triagedesk.core.brief.quoting import bare, distinct, tidy
from triagedesk.core.brief.rules import writer
from triagedesk.core.brief.rules.custom_deliverables import snake_case
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.language.phrases import Tokens
from triagedesk.core.language.word_lists import word_set
from triagedesk.storage.texts import Text

LONGEST_AMENDMENT = 10_000
RESTATING = ("subject", "detail", "deliverables")
"""Topics whose answer is itself a request."""
_NAMED = re.compile(r"([a-z][a-z0-9_]*): (.+)", re.DOTALL)
_NO_BUG = Bug(steps=[], expected=None, actual=None, version=None)


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces one entry of a field. With no `old` it adds one; with no `new` it removes one."""

    field: str
    old: str = ""
    new: str = ""


def answer_to(item_id: int, topic: str, words: str, asked: Mapping[str, Question]) -> Answer:
    if topic not in asked:
        advice = f"answer one of {', '.join(asked)}" if asked else "nothing is open"
        raise UsageError(f'item {item_id}: its brief has no question on "{topic}"; {advice}')
    question = asked[topic]
    if not words.strip() and not question.has_usable_default:
        raise UsageError(f'item {item_id}: "{topic}" has no default; give the answer in words')
    _check_length(item_id, words)
    return Answer(
        topic=topic, question=question.text, answer=printable(words).strip() or question.default
    )


def resolved(item_id: int, edit: Edit, brief: Brief) -> Edit:
    """The edit as checked, with the whole of the entry that it replaces."""
    if edit.field not in sections.EDITABLE:
        raise UsageError(
            f'a brief has no field "{edit.field}" to edit; use {", ".join(sections.EDITABLE)}'
        )
    _check_length(item_id, edit.new)
    edit = replace(edit, new=printable(edit.new))
    entries = sections.entries(brief)[edit.field]
    if not edit.old or edit.old in entries:
        return edit
    fitting = [entry for entry in entries if entry.lower().startswith(edit.old.lower())]
    if len(fitting) != 1:
        raise UsageError(
            f'item {item_id}: {len(fitting)} entries of {edit.field} start with "{edit.old}"; '
            "give the start of exactly one"
        )
    return Edit(edit.field, fitting[0], edit.new)


def _check_length(item_id: int, words: str) -> None:
    if len(words) > LONGEST_AMENDMENT:
        raise UsageError(
            f"item {item_id}: over {LONGEST_AMENDMENT:,} characters for one entry; shorten it"
        )


def edited(brief: Brief, edit: Edit, vocabulary: BriefVocabulary) -> Brief:
    if edit.field in sections.PRIORITIES:
        return _with_deliverable(brief, edit, vocabulary)
    value: list[str] | str | None = edit.new or None
    if edit.field in sections.LISTS:
        value = _replaced(sections.entries(brief)[edit.field], edit.old, edit.new)
    update: dict[str, Any] = {edit.field: value}
    if edit.field in sections.OF_BUG:
        update = {"bug": (brief.bug or _NO_BUG).model_copy(update=update)}
    if edit.field == "expected":
        old, new = (
            wording.load(brief.language).say("behaves", subject=tidy(each)) if each else ""
            for each in (brief.bug and brief.bug.expected, edit.new)
        )
        update["acceptance"] = _replaced(brief.acceptance, old, new)
    settled = edit.field if edit.new else None
    update["ambiguities"] = [each for each in brief.ambiguities if each.topic != settled]
    return brief.model_copy(update=update)


def answered(brief: Brief, answer: Answer, vocabulary: BriefVocabulary) -> Brief:
    topic = answer.topic
    assents = not word_set("assent").isdisjoint(Tokens(answer.answer).forms[:1])
    if topic in FACTS or topic in sections.OF_BUG:
        brief = edited(brief, Edit(topic, new=answer.answer), vocabulary)
    elif topic in RESTATING:
        brief = _with_request(brief, answer, vocabulary)
    elif assents and (phrase := _asked_about(brief, answer, vocabulary)):
        brief = edited(brief, Edit("must_have", new=f"{topic}: {phrase}"), vocabulary)
    return brief.model_copy(
        update={
            "ambiguities": [each for each in brief.ambiguities if each.topic != topic],
            "answers": [*(each for each in brief.answers if each.topic != topic), answer],
        }
    )


def _asked_about(brief: Brief, answer: Answer, vocabulary: BriefVocabulary) -> str | None:
    """The deliverable's phrase, if the question was whether one is wanted."""
    if answer.topic in vocabulary.deliverables:
        return answer.topic.replace("_", " ")
    before, _, after = wording.load(brief.language).questions["doubtful"][0].partition("{subject}")
    if answer.question.startswith(before) and answer.question.endswith(after):
        return answer.question.removeprefix(before).removesuffix(after)
    return None


def _replaced(entries: list[str], old: str, new: str) -> list[str]:
    changed = [new if entry == old else entry for entry in entries]
    return list(dict.fromkeys(filter(None, changed if old in entries else [*entries, new])))


def _with_deliverable(brief: Brief, edit: Edit, vocabulary: BriefVocabulary) -> Brief:
    """Scope and acceptance follow, so that they never ask for what was taken out."""
    added = [_deliverable(edit, vocabulary)] if edit.new else []
    names = {edit.old.partition(":")[0], *(each.name for each in added)}
    gone = [each for each in brief.deliverables if each.name in names]
    kept = [each for each in brief.deliverables if each not in gone]
    language = wording.load(brief.language)
    stale = {bare(each.raw_phrase) for each in gone} - {bare(each.raw_phrase) for each in kept}
    stale |= {
        language.say(form, subject=phrase) for phrase in stale for form in ("delivered", "optional")
    }
    fresh = [bare(each.raw_phrase) for each in added]
    required = fresh if edit.field == "must_have" else []
    more = {
        "in_scope": required or [language.say("optional", subject=each) for each in fresh],
        "requirements": required,
        "acceptance": [language.say("delivered", subject=each) for each in required],
    }
    update: dict[str, Any] = {
        field: [*(entry for entry in getattr(brief, field) if entry not in stale), *entries]
        for field, entries in more.items()
    }
    update["deliverables"] = [*kept, *added]
    update["inferred"] = [name for name in brief.inferred if name not in names]
    if now_wanted := [each.name for each in added]:
        update["out_of_scope"] = [
            each for each in brief.out_of_scope if writer.named_in(each, vocabulary) != now_wanted
        ]
    update["ambiguities"] = [
        each for each in brief.ambiguities if not (added and each.topic in ("deliverables", *names))
    ]
    return brief.model_copy(update=update)


def _deliverable(edit: Edit, vocabulary: BriefVocabulary) -> Deliverable:
    """From `name: phrase`, or from a phrase alone."""
    if named := _NAMED.fullmatch(edit.new):
        name, phrase = named.groups()
    else:
        phrase = edit.new
        name = next(iter(writer.named_in(phrase, vocabulary)), None) or snake_case(phrase.split())
    return Deliverable.model_validate({"name": name, "raw_phrase": phrase, "priority": edit.field})


def _with_request(brief: Brief, answer: Answer, vocabulary: BriefVocabulary) -> Brief:
    extra = writer.write(Text("", answer.answer, kind="request"), vocabulary)
    known = {each.name for each in brief.deliverables}
    edits = [
        Edit(each.priority, new=sections.line(each))
        for each in extra.deliverables
        if each.name not in known
    ]
    if answer.topic == "deliverables" and not extra.deliverables:
        edits.append(Edit("must_have", new=tidy(answer.answer)))
    if answer.topic == "subject":
        edits.append(Edit("objective", new=extra.objective or tidy(answer.answer)))
    stated = ((fact, getattr(extra, fact)) for fact in FACTS if not getattr(brief, fact))
    edits += [Edit(fact, new=value) for fact, value in stated if value]
    for edit in edits:
        brief = edited(brief, edit, vocabulary)
    return brief.model_copy(update={"requirements": distinct([*brief.requirements, answer.answer])})
