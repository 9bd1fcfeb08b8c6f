"""Writes a brief by rules, with no language model."""

import time
from dataclasses import replace

from triagedesk.core.brief.model import Ambiguity, Brief, Deliverable
from triagedesk.core.brief.quoting import LONGEST_ENTRY, MOST_ENTRIES, distinct, headline, untagged
from triagedesk.core.brief.rules import (
    ambiguities,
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
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.items import completeness
from triagedesk.core.language.phrases import Tokens
from triagedesk.storage import clock
from triagedesk.storage.texts import Kind, Text


def write(
    text: Text, vocabulary: BriefVocabulary, known: KnownType | None = None, received_at: str = ""
) -> Brief:
    started = time.perf_counter()
    text = text if text.body.strip() else replace(text, body=text.attached)
    query = raw_query(text)
    title, body = _title_and_body(text, query)
    request = reading.read(title, body, lexicon.of(vocabulary), known)
    found = _mentions(request, text.kind)
    wanted, declined = _verdicts(found)
    stated = facts.stated(request)
    stated["topic"] = (
        stated_apart(text, "domain") or stated["topic"] or ([headline(request)] if title else [])
    )
    written = spec.write(request, wanted, declined)
    if written.bug and not written.bug.version and (version := _version_field(text)):
        written.bug = written.bug.model_copy(update={"version": version})
    unclear = [
        *ambiguities.contradictions(request, found, stated),
        *ambiguities.gaps(request, wanted, stated, written.bug),
    ]
    if completeness.substance(text) < completeness.CLEAR:
        unclear = [request.language.ask("subject"), *unclear]
    required = stated_apart(text, "requirements")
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
        ambiguities=_one_per_topic(unclear),
        objective=written.objective,
        requirements=[*written.requirements, *required],
        constraints=[*written.constraints, *stated_apart(text, "constraints")],
        in_scope=written.in_scope,
        out_of_scope=written.out_of_scope,
        acceptance=[
            *written.acceptance,
            *(request.language.say("holds", subject=each) for each in distinct(required)),
        ],
        bug=written.bug,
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


def _mentions(request: ParsedRequest, kind: Kind) -> list[Mention]:
    found = deliverables.find(request.clauses)
    if request.terms.form != "request":
        # A report is full of orders that are not requests: "run this, then open that".
        found = [mention for mention in found if _is_outright(mention, request)]
    elif request.title:
        found = _with_title(found, request, kind)
    clause = (
        request.intent_clause
        if request.terms.form == "request"
        else next(iter(request.clauses), None)
    )
    named = {mention.name for mention in found}
    # "Could we have a release?" is only dressed as a question.
    dressed = request.terms.form == "question" and any(
        w.known and w.modality == "asked" for w in found
    )
    if clause and clause.modality != "existing" and not dressed:
        phrase = clause.quote() if request.terms.form == "request" else _reported(request)
        modality: Modality = (
            "optional"
            if clause.modality == "optional" and request.terms.form == "request"
            else "asked"
        )
        implied = [
            Mention(name, phrase, modality, clause, implied=True)
            for name in request.terms.implies
            if name not in named
        ]
        if implied:
            found = implied + [
                mention for mention in found if mention.known or mention.clause is not clause
            ]
    return found


def _reported(request: ParsedRequest) -> str:
    clause = request.intent_clause or request.clauses[0]
    return headline(request) if request.title else untagged(clause.sentence.text)


def _is_outright(mention: Mention, request: ParsedRequest) -> bool:
    clause = mention.clause
    if not request.title:
        return clause.modality is not None or mention.known
    if mention.modality == "declined":
        return mention.known and clause.mark("decline", "no") is not None
    if clause.section in ("title", "expected") and not clause.says_please:
        return mention.known and clause.verb is not None and clause.link == "start"
    return (
        mention.known
        and clause.modality is not None
        and (bool(clause.verb) or clause.link == "and")
    )


def _with_title(found: list[Mention], request: ParsedRequest, kind: Kind) -> list[Mention]:
    """A ticket's title names the thing, and its body adds things only in so many words.

    The subject of a mail or a document is no more than a label, so there the body comes first.
    """
    titled = [mention for mention in found if mention.clause.sentence is request.title]
    rest = [mention for mention in found[len(titled) :] if not mention.clause.is_reference]
    asked = [mention for mention in rest if mention.modality == "asked"]
    if kind != "ticket" and asked:
        # A specification lists the parts of the thing that its title names.
        parts = kind == "document" and all(w.clause.section == "wanted" for w in asked)
        return (
            titled or _named_by_title(request) if parts else [w for w in titled if w.known]
        ) + rest
    if len(titled) == 1:
        titled[0].phrase = headline(request)
    topic = {stem for mention in titled for stem in Tokens(mention.phrase).stems}
    rest = [mention for mention in rest if mention.known or _adds_to(mention, topic)]
    if titled or any(mention.modality == "asked" for mention in rest):
        return titled + rest
    return _named_by_title(request) + rest


def _named_by_title(request: ParsedRequest) -> list[Mention]:
    subject = headline(request)
    named = [
        each for each in Tokens(subject).forms if each[0].isalnum() and each not in idle_words()
    ]
    if not named or not request.clauses:
        return []
    return [
        Mention(
            custom_deliverables.snake_case(named), subject, "asked", request.clauses[0], known=False
        )
    ]


def _adds_to(mention: Mention, topic: set[str]) -> bool:
    clause = mention.clause
    if mention.modality == "declined":
        return clause.mark("decline") is not None or clause.section == "declined"
    if not topic.isdisjoint(clause.words.stems[at] for at in clause.content):
        return False
    line = clause.sentence.line
    return (
        line.listed and line.section in ("wanted", "optional")
    ) or custom_deliverables.names_artefact(clause)


def _verdicts(found: list[Mention]) -> tuple[list[Mention], list[Mention]]:
    """One mention for each name, wanted or declined. A refusal holds unless it is taken back."""
    verdicts: dict[str, Mention] = {}
    for mention in found:
        earlier = verdicts.get(mention.name)
        if earlier is None or _overrules(mention, earlier):
            verdicts[mention.name] = mention
    kept = list(verdicts.values())
    wanted = [mention for mention in kept if mention.modality in ("asked", "optional")]
    return wanted[:MOST_ENTRIES], [mention for mention in kept if mention.modality == "declined"]


def _overrules(later: Mention, earlier: Mention) -> bool:
    if later.modality == "existing":
        return later.clause.retracts and later.clause.mark("have") is not None
    if earlier.modality == "declined":
        return later.clause.retracts
    return earlier.modality == "existing" or later.modality in ("declined", "optional")


def _deliverable(mention: Mention) -> Deliverable:
    return Deliverable(
        name=mention.name,
        raw_phrase=mention.phrase[:LONGEST_ENTRY],
        priority="must_have" if mention.modality == "asked" else "nice_to_have",
    )


def _one_per_topic(unclear: list[Ambiguity]) -> list[Ambiguity]:
    first: dict[str, Ambiguity] = {}
    for each in unclear:
        first.setdefault(each.topic, each)
    return list(first.values())


def stated_apart(text: Text, name: str) -> list[str]:
    """What `submit` was given beside the text: its domain, constraints or requirements."""
    lines = text.fields.get(name, "").splitlines() if text.kind == "request" else []
    return [line.strip() for line in lines if line.strip()]


def _version_field(text: Text) -> str | None:
    """A tracker's own column, such as Jira's `Affects Version/s`."""
    for name, value in text.fields.items():
        if value and "version" in name.lower() and not name.lower().startswith(("fix", "target")):
            return value
    return None
