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
from triagedesk.core.brief.rules.clauses import Stance, idle_words
from triagedesk.core.brief.rules.deliverables import Wish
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
    read = reading.read(title, body, lexicon.of(vocabulary), known)
    found = _wishes(read, text.kind)
    wanted, declined = _verdicts(found)
    stated = facts.stated(read)
    stated["topic"] = (
        stated_apart(text, "domain") or stated["topic"] or ([headline(read)] if title else [])
    )
    written = spec.write(read, wanted, declined)
    if written.bug and not written.bug.version and (version := _version_field(text)):
        written.bug = written.bug.model_copy(update={"version": version})
    unclear = [
        *ambiguities.contradictions(read, found, stated),
        *ambiguities.gaps(read, wanted, stated, written.bug),
    ]
    if completeness.substance(text) < completeness.CLEAR:
        unclear = [read.speech.ask("subject"), *unclear]
    required = stated_apart(text, "requirements")
    return Brief(
        raw_query=query,
        received_at=received_at or clock.now(),
        language=read.speech.code,
        intent=read.intent,
        intent_confidence=read.confidence,
        topic=next(iter(stated["topic"]), None),
        target_audience=", ".join(stated["target_audience"]) or None,
        geography=", ".join(stated["geography"]) or None,
        monetization_model=", ".join(stated["monetization_model"]) or None,
        budget_constraints=next(reversed(stated["budget_constraints"]), None),
        timeline=next(reversed(stated["timeline"]), None),
        deliverables=[_deliverable(wish) for wish in wanted],
        ambiguities=_one_per_topic(unclear),
        objective=written.objective,
        requirements=[*written.requirements, *required],
        constraints=[*written.constraints, *stated_apart(text, "constraints")],
        in_scope=written.in_scope,
        out_of_scope=written.out_of_scope,
        acceptance=[
            *written.acceptance,
            *(read.speech.say("holds", subject=each) for each in distinct(required)),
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


def _wishes(read: ParsedRequest, kind: Kind) -> list[Wish]:
    found = deliverables.find(read.clauses)
    if read.terms.form != "request":
        # A report is full of orders that are not requests: "run this, then open that".
        found = [wish for wish in found if _is_outright(wish, read)]
    elif read.title:
        found = _with_title(found, read, kind)
    clause = read.intent_clause if read.terms.form == "request" else next(iter(read.clauses), None)
    named = {wish.name for wish in found}
    # "Could we have a release?" is only dressed as a question.
    dressed = read.terms.form == "question" and any(w.listed and w.stance == "asked" for w in found)
    if clause and clause.stance != "given" and not dressed:
        phrase = clause.quote() if read.terms.form == "request" else _reported(read)
        stance: Stance = (
            "optional" if clause.stance == "optional" and read.terms.form == "request" else "asked"
        )
        implied = [
            Wish(name, phrase, stance, clause, implied=True)
            for name in read.terms.implies
            if name not in named
        ]
        if implied:
            found = implied + [wish for wish in found if wish.listed or wish.clause is not clause]
    return found


def _reported(read: ParsedRequest) -> str:
    clause = read.intent_clause or read.clauses[0]
    return headline(read) if read.title else untagged(clause.sentence.text)


def _is_outright(wish: Wish, read: ParsedRequest) -> bool:
    clause = wish.clause
    if not read.title:
        return clause.stance is not None or wish.listed
    if wish.stance == "declined":
        return wish.listed and clause.mark("decline", "no") is not None
    if clause.sentence.line.section in ("title", "expected") and not clause.pleads:
        return wish.listed and clause.verb is not None and clause.link == "start"
    return wish.listed and clause.stance is not None and (bool(clause.verb) or clause.link == "and")


def _with_title(found: list[Wish], read: ParsedRequest, kind: Kind) -> list[Wish]:
    """A ticket's title names the thing, and its body adds things only in so many words.

    The subject of a mail or a document is no more than a label, so there the body comes first.
    """
    titled = [wish for wish in found if wish.clause.sentence is read.title]
    rest = [wish for wish in found[len(titled) :] if not wish.clause.is_reference]
    asked = [wish for wish in rest if wish.stance == "asked"]
    if kind != "ticket" and asked:
        # A specification lists the parts of the thing that its title names.
        parts = kind == "document" and all(
            w.clause.sentence.line.section == "wanted" for w in asked
        )
        return (
            titled or _named_by_title(read) if parts else [w for w in titled if w.listed]
        ) + rest
    if len(titled) == 1:
        titled[0].phrase = headline(read)
    topic = {stem for wish in titled for stem in Tokens(wish.phrase).stems}
    rest = [wish for wish in rest if wish.listed or _adds_to(wish, topic)]
    if titled or any(wish.stance == "asked" for wish in rest):
        return titled + rest
    return _named_by_title(read) + rest


def _named_by_title(read: ParsedRequest) -> list[Wish]:
    subject = headline(read)
    named = [
        each for each in Tokens(subject).forms if each[0].isalnum() and each not in idle_words()
    ]
    if not named or not read.clauses:
        return []
    return [
        Wish(custom_deliverables.snake_case(named), subject, "asked", read.clauses[0], listed=False)
    ]


def _adds_to(wish: Wish, topic: set[str]) -> bool:
    clause = wish.clause
    if wish.stance == "declined":
        return clause.mark("decline") is not None or clause.sentence.line.section == "declined"
    if not topic.isdisjoint(clause.words.stems[at] for at in clause.content):
        return False
    line = clause.sentence.line
    return (
        line.listed and line.section in ("wanted", "optional")
    ) or custom_deliverables.names_artefact(clause)


def _verdicts(found: list[Wish]) -> tuple[list[Wish], list[Wish]]:
    """One wish for each name, wanted or declined. A refusal holds unless it is taken back."""
    verdicts: dict[str, Wish] = {}
    for wish in found:
        earlier = verdicts.get(wish.name)
        if earlier is None or _overrules(wish, earlier):
            verdicts[wish.name] = wish
    kept = list(verdicts.values())
    wanted = [wish for wish in kept if wish.stance in ("asked", "optional")]
    return wanted[:MOST_ENTRIES], [wish for wish in kept if wish.stance == "declined"]


def _overrules(later: Wish, earlier: Wish) -> bool:
    if later.stance == "given":
        return later.clause.retracts and later.clause.mark("have") is not None
    if earlier.stance == "declined":
        return later.clause.retracts
    return earlier.stance == "given" or later.stance in ("declined", "optional")


def _deliverable(wish: Wish) -> Deliverable:
    return Deliverable(
        name=wish.name,
        raw_phrase=wish.phrase[:LONGEST_ENTRY],
        priority="must_have" if wish.stance == "asked" else "nice_to_have",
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
