"""Writes a brief by rules, with no language model."""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from triagedesk.core.base.text import visible
from triagedesk.core.brief.model import Ambiguity, Brief, Deliverable, Priority
from triagedesk.core.brief.quoting import LONGEST_ENTRY, MOST_ENTRIES, distinct, headline
from triagedesk.core.brief.rules import (
    ambiguities,
    bug_report,
    by_meaning,
    custom_deliverables,
    deliverables,
    facts,
    lexicon,
    reading,
    spec,
)
from triagedesk.core.brief.rules.clauses import Modality, idle_words
from triagedesk.core.brief.rules.deliverables import Mention
from triagedesk.core.brief.rules.reading import KnownType, ParsedRequest
from triagedesk.core.brief.senses import Senses
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.items import completeness
from triagedesk.core.language.phrases import Tokens
from triagedesk.storage import clock
from triagedesk.storage.texts import Kind, Text

if TYPE_CHECKING:
    from triagedesk.core.brief.resemblance import Resemblance


def write(
    text: Text,
    vocabulary: BriefVocabulary,
    known: KnownType | None = None,
    received_at: str = "",
    senses: Senses | None = None,
) -> Brief:
    started = time.perf_counter()
    asked = text.asked if text.asked.strip() else text.attached
    text = replace(text, title=visible(text.title), body=visible(asked))
    query = raw_query(text)
    title, body = _title_and_body(text, query)
    compiled = lexicon.of(vocabulary)
    request = reading.read(title, body, compiled, known)

    code = request.language.code

    @cache
    def resemblance() -> "Resemblance":
        # The usual models know only English, and give all other text much the same vector.
        return compiled.resemblance(code, senses.best if senses and code == "en" else None)

    mentioned = _mentions(request, vocabulary.borrowed, lambda text: resemblance().best(text))
    found = _in_its_form([each for each in mentioned if each.firm], request, text.kind)
    wanted, declined = _verdicts(found)
    stated = facts.stated(request)
    stated["topic"] = (
        stated_apart(text, "domain") or stated["topic"] or ([headline(request)] if title else [])
    )
    written = spec.write(request, wanted, declined)
    if written.bug and not written.bug.version and (version := _version_field(text)):
        written.bug = written.bug.model_copy(update={"version": version})
    unclear: dict[str, Ambiguity] = {}
    if completeness.substance(text) < completeness.CLEAR:
        unclear["subject"] = request.language.ask("subject")
    spared = completeness.needless(text) if written.bug else set()
    gaps = [
        e for e in ambiguities.gaps(request, wanted, stated, written.bug) if e.topic not in spared
    ]
    doubts = ambiguities.doubts(request, found, [each for each in mentioned if not each.firm])
    for each in (*ambiguities.contradictions(request, found, stated), *doubts, *gaps):
        unclear.setdefault(each.topic, each)
    required = stated_apart(text, "requirements")
    written.requirements += required
    written.constraints += stated_apart(text, "constraints")
    written.acceptance += [request.language.say("holds", subject=e) for e in distinct(required)]
    return Brief(
        raw_query=query,
        received_at=received_at or clock.now(),
        language=request.language.code,
        intent=request.intent,
        intent_confidence=request.confidence,
        topic=next(iter(stated["topic"]), None),
        target_audience=", ".join(stated["target_audience"]) or None,
        geography=", ".join(stated["geography"]) or None,
        monetization_model=", ".join(stated["monetization_model"]) or None,
        budget_constraints=next(reversed(stated["budget_constraints"]), None),
        timeline=next(reversed(stated["timeline"]), None),
        deliverables=[_deliverable(mention) for mention in wanted],
        inferred=[mention.name for mention in wanted if mention.inferred],
        ambiguities=list(unclear.values()),
        **vars(written),
        intake_duration_s=round(time.perf_counter() - started, 6),
    )


def raw_query(text: Text) -> str:
    """The request's own words. A title that was cut from the body is not repeated."""
    if text.body.lstrip().startswith(text.title.rstrip("…. ")):
        return text.body or text.title
    return f"{text.title}\n\n{text.body}" if text.body else text.title


def named_in(phrase: str, vocabulary: BriefVocabulary) -> list[str]:
    """The vocabulary's deliverables that a phrase mentions."""
    found = lexicon.of(vocabulary).deliverables.find(Tokens(phrase))
    return list(dict.fromkeys(match.label.removesuffix(lexicon.LOOSE) for match in found))


def _title_and_body(text: Text, query: str) -> tuple[str, str]:
    """A ticket's title sums it up. A request's is only its first words."""
    if text.kind != "request" and text.title and not text.file_name.startswith(text.title):
        return text.title, text.body.lstrip().removeprefix(f"{text.title}\n")
    return "", query


def _mentions(
    request: ParsedRequest, borrowed: Collection[str], best: by_meaning.Best
) -> list[Mention]:
    foreign = by_meaning.foreign(request, borrowed, best)
    found = by_meaning.find(request, deliverables.find(request.clauses), best, foreign)
    found = deliverables.without_background(found)
    if not any(each.firm and each.modality == "asked" for each in found):
        # With nothing else asked for, an instruction is the request itself.
        for each in found:
            each.firm |= not each.known and custom_deliverables.has_a_name(each.clause)
    return found


def _in_its_form(found: list[Mention], request: ParsedRequest, kind: Kind) -> list[Mention]:
    """What a request, a report or a question makes of its mentions, and what it implies."""
    if request.form == "request":
        found = _with_title(found, request, kind) if request.title else found
        clause = request.intent_clause
    else:
        # A report is full of imperatives that are not requests: "run this, then open that".
        found = [each for each in found if _is_outright(each, request)]
        clause = next(iter(request.clauses), None)
    found = [e for e in found if not (e.inferred and e.name in request.terms.implies)]
    # "Could we have a release?" asks for a release, and not for an answer.
    polite = request.form == "question" and any(m.known and m.modality == "asked" for m in found)
    names = [name for name in request.terms.implies if all(m.name != name for m in found)]
    done = request.form == "request" and clause and clause.modality == "existing"
    if not clause or done or polite or not names:
        return found
    phrase = clause.quote() if request.form == "request" else bug_report.subject(request)
    hedged = request.form == "request" and clause.modality == "optional"
    modality: Modality = "optional" if hedged else "asked"
    implied = [Mention(name, phrase, modality, clause, implied=True) for name in names]
    return implied + [each for each in found if each.known or each.clause is not clause]


def _is_outright(mention: Mention, request: ParsedRequest) -> bool:
    clause = mention.clause
    if not request.title:
        return clause.modality is not None or mention.known
    if mention.modality == "declined":
        return mention.known and clause.mark("decline", "no") is not None
    if clause.section in ("title", "expected") and not clause.says_please:
        return mention.known and clause.verb is not None and clause.link == "start"
    ordered = clause.verb is not None or clause.link == "and"
    return mention.known and clause.modality is not None and ordered


def _with_title(found: list[Mention], request: ParsedRequest, kind: Kind) -> list[Mention]:
    """A ticket's title names the deliverable, and its body adds only those it asks for outright.

    The subject of a mail or a document is no more than a label, so there the body comes first.
    """
    titled = [each for each in found if each.clause.sentence is request.title]
    rest = [each for each in found[len(titled) :] if not each.clause.is_reference]
    asked = [each for each in rest if each.modality == "asked"]
    if kind != "ticket" and asked:
        # A specification lists the parts of the thing that its title names.
        if kind == "document" and all(each.clause.section == "wanted" for each in asked):
            return (titled or _named_by_title(request)) + rest
        return [each for each in titled if each.known] + rest
    if len(titled) == 1:
        titled[0].phrase = headline(request)
    topic = {stem for each in titled for stem in Tokens(each.phrase).stems}
    rest = [each for each in rest if each.known or _adds_to(each, topic)]
    if titled or any(each.modality == "asked" for each in rest):
        return titled + rest
    return _named_by_title(request) + rest


def _named_by_title(request: ParsedRequest) -> list[Mention]:
    subject, idle = headline(request), idle_words()
    named = [form for form in Tokens(subject).forms if form[0].isalnum() and form not in idle]
    if not named or not request.clauses:
        return []
    name = custom_deliverables.snake_case(named)
    return [Mention(name, subject, "asked", request.clauses[0], known=False)]


def _adds_to(mention: Mention, topic: set[str]) -> bool:
    clause = mention.clause
    if mention.modality == "declined":
        return clause.mark("decline") is not None or clause.section == "declined"
    if not topic.isdisjoint(clause.words.stems[at] for at in clause.content):
        return False
    entry = clause.sentence.line.listed and clause.section in ("wanted", "optional")
    return entry or custom_deliverables.names_artefact(clause)


def _verdicts(found: list[Mention]) -> tuple[list[Mention], list[Mention]]:
    """One mention for each name, wanted or declined. A refusal holds unless it is taken back."""
    verdicts: dict[str, Mention] = {}
    for mention in found:
        earlier = verdicts.get(mention.name)
        if earlier is None or _overrules(mention, earlier):
            verdicts[mention.name] = mention
    wanted = [each for each in verdicts.values() if each.modality in ("asked", "optional")]
    declined = [each for each in verdicts.values() if each.modality == "declined"]
    return wanted[:MOST_ENTRIES], declined


def _overrules(later: Mention, earlier: Mention) -> bool:
    if later.modality == "existing":
        return later.clause.retracts and later.clause.mark("have") is not None
    if earlier.modality == "declined":
        return later.clause.retracts
    return earlier.modality == "existing" or later.modality in ("declined", "optional")


def _deliverable(mention: Mention) -> Deliverable:
    priority: Priority = "must_have" if mention.modality == "asked" else "nice_to_have"
    phrase = mention.phrase[:LONGEST_ENTRY]
    return Deliverable(name=mention.name, raw_phrase=phrase, priority=priority)


def stated_apart(text: Text, name: str) -> list[str]:
    """What `submit` received beside the text: its domain, constraints or requirements."""
    lines = text.fields.get(name, "").splitlines() if text.kind == "request" else []
    return [line.strip() for line in lines if line.strip()]


def _version_field(text: Text) -> str | None:
    """A tracker's own column, such as Jira's `Affects Version/s`."""
    for name, value in text.fields.items():
        if value and "version" in name.lower() and not name.lower().startswith(("fix", "target")):
            return value
    return None
