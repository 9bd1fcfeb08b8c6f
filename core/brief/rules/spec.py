"""Turns a reading into a spec: objective, requirements, scope and acceptance."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from triagedesk.core.brief.model import Bug
from triagedesk.core.brief.quoting import MOST_ENTRIES, bare, distinct, headline, tidy
from triagedesk.core.brief.rules import bug_report
from triagedesk.core.brief.rules.clauses import Clause, asserts
from triagedesk.core.brief.rules.deliverables import Wish
from triagedesk.core.brief.rules.modality import DESCRIPTIVE
from triagedesk.core.brief.rules.reading import ParsedRequest


@dataclass(slots=True)
class Spec:
    objective: str | None
    requirements: list[str]
    constraints: list[str]
    in_scope: list[str]
    out_of_scope: list[str]
    acceptance: list[str]
    bug: Bug | None = None


def write(reading: ParsedRequest, wanted: list[Wish], declined: list[Wish]) -> Spec:
    say = reading.speech.say
    spec = Spec(
        objective=_objective(reading, wanted),
        requirements=[],
        constraints=_constraints(reading),
        in_scope=[
            say("optional", subject=bare(wish.phrase))
            if wish.stance == "optional"
            else bare(wish.phrase)
            for wish in wanted
        ],
        out_of_scope=[*_under(reading, "declined"), *(wish.phrase for wish in declined)],
        acceptance=[*_under(reading, "acceptance"), *_sentences(reading.marked("done"))],
    )
    extras = [wish for wish in wanted if wish.stance == "asked"]
    if reading.terms.form == "fault":
        _for_fault(spec, reading, [wish for wish in extras if not wish.implied])
    elif reading.terms.form == "question":
        _for_question(spec, reading)
    else:
        _for_request(spec, reading, extras)
    spec.out_of_scope += _narrowings(reading)
    for entries in (
        spec.requirements,
        spec.constraints,
        spec.in_scope,
        spec.out_of_scope,
        spec.acceptance,
    ):
        entries[:] = distinct(entries)
    return spec


def _for_request(spec: Spec, reading: ParsedRequest, must: list[Wish]) -> None:
    say = reading.speech.say
    stated = distinct([*_gist(reading, "wanted"), *_gist(reading, "expected"), *_demands(reading)])
    # In a ticket, what the body asks for spells out the title.
    asking = [clause for clause in _open(reading) if reading.title and _asks(clause)]
    spec.requirements = [*stated, *_with_lists(reading, asking)]
    if not reading.title or not spec.requirements:
        said = " ".join(stated).lower()
        things = (bare(wish.phrase) for wish in must)
        spec.requirements = [
            *(each for each in things if each.lower() not in said),
            *spec.requirements,
        ]
    if not spec.acceptance:
        spec.acceptance = [
            *(say("delivered", subject=bare(wish.phrase)) for wish in must),
            *(say("holds", subject=each) for each in distinct(_demands(reading))),
            *(say("respected", subject=tidy(each)) for each in spec.constraints),
        ]


def _for_fault(spec: Spec, reading: ParsedRequest, extras: list[Wish]) -> None:
    say = reading.speech.say
    spec.bug = bug = bug_report.report(reading)
    subject = bug_report.subject(reading)
    asked = [bare(wish.phrase) for wish in extras]
    spec.requirements = [
        *([bug.expected] if bug.expected else []),
        *_gist(reading, "wanted"),
        *asked,
    ] or [say("no_fault", subject=subject)]
    spec.in_scope = [
        say("fix", subject=subject) if each == bare(subject) else each for each in spec.in_scope
    ]
    if not spec.acceptance:
        spec.acceptance = [
            say("steps_pass") if bug.steps else say("fault_gone", subject=subject),
            *([say("behaves", subject=bug.expected)] if bug.expected else []),
            *(say("delivered", subject=phrase) for phrase in asked),
        ]
    spec.out_of_scope.append(say("narrow_fault"))


def _for_question(spec: Spec, reading: ParsedRequest) -> None:
    say = reading.speech.say
    questions = [each.text for each in reading.outline.sentences if each.text.endswith("?")]
    spec.requirements = [
        say("answer", subject=question)
        for question in distinct(
            [each for each in questions if each.count(" ") > 2] or [headline(reading)]
        )
    ]
    spec.acceptance = spec.acceptance or [say("answered")]
    spec.out_of_scope.append(say("narrow_question"))


def _objective(reading: ParsedRequest, wanted: list[Wish]) -> str | None:
    if stated := _under(reading, "objective"):
        return tidy(stated[0])
    say, form = reading.speech.say, reading.terms.form
    if form == "fault":
        subject = bug_report.subject(reading)
        ordered = not reading.title and any(
            not wish.implied and wish.clause.verb for wish in wanted[:1]
        )
        if not ordered:
            return say("fix", subject=subject)
    if form == "question":
        return say("answer", subject=headline(reading))
    if reading.title or not wanted:
        return headline(reading) or None
    first = wanted[0].clause.sentence
    if len(first.words) > 30 or first.line.listed:
        # Dictation and lists have no one sentence that says it all.
        return tidy(
            "; ".join(distinct(bare(wish.phrase) for wish in wanted if wish.stance == "asked"))
        )
    return tidy(first.text) or None


def _constraints(reading: ParsedRequest) -> list[str]:
    limits = [
        clause.quote()
        for clause in _open(reading)
        if clause.mark("limit") and (clause.link != "reason" and not clause.mark("is"))
        if reading.terms.form == "request" and clause.stance != "told"
    ]
    return [*_under(reading, "constraints"), *limits]


def _narrowings(reading: ParsedRequest) -> Iterable[str]:
    """Wherever the request can be read two ways, says which way was taken."""
    if reading.terms.form != "request":
        return
    for label, sentence in (
        ("open", "narrow_open_list"),
        ("either", "narrow_either"),
        ("unmeasured", "narrow_vague"),
    ):
        for clause in reading.marked(label):
            measured = label == "unmeasured" and has_figure(clause)
            if is_request(clause) and len(clause.words) > 3 and not measured:
                quoted = clause.quote() if label == "unmeasured" else clause.sentence.text
                yield reading.speech.say(sentence, subject=tidy(quoted, 100))
                break


def is_request(clause: Clause) -> bool:
    titled = clause.sentence.line.section in ("title", "expected")
    return titled or clause.stance == "asked" or bool(clause.mark("must"))


def has_figure(clause: Clause) -> bool:
    return any(character.isdigit() for character in clause.sentence.text)


def _demands(reading: ParsedRequest) -> list[str]:
    demanding = [clause for clause in _open(reading) if asserts(clause, "must")]
    return _with_lists(reading, demanding)


def _asks(clause: Clause) -> bool:
    if (
        clause.stance not in ("asked", "optional")
        or clause.mark("chat", "wh")
        or clause.is_reference
    ):
        return False
    # Deep in a clause, "want" and "lower priority" belong to an argument.
    wish = clause.mark("want", "hope", "optional")
    wished = wish is not None and wish.start <= clause.start + 2
    ordered = clause.link == "start" and clause.verb is not None
    return bool(clause.content) and (wished or ordered)


def _with_lists(reading: ParsedRequest, clauses: list[Clause]) -> list[str]:
    """Their sentences. One that leads to a list takes it along; one that leads to code goes."""
    lines = reading.outline.lines
    places = {id(line): place for place, line in enumerate(lines)}
    said = []
    for clause in clauses[: 3 * MOST_ENTRIES]:
        text = clause.sentence.text
        after = places[id(clause.sentence.line)] + 1
        entries = [
            line.text for line in takewhile(lambda line: line.listed, lines[after : after + 12])
        ]
        if not text.endswith(":"):
            said.append(text)
        elif entries and all(len(entry) < 40 for entry in entries):
            said.append(f"{text} {'; '.join(entries)}")
        elif entries:
            said += entries
    return said


def _open(reading: ParsedRequest) -> list[Clause]:
    """The clauses of running text, which no heading has already filed."""
    filed = DESCRIPTIVE | {"title", "declined", "optional"}
    return [clause for clause in reading.clauses if clause.sentence.line.section not in filed]


def _gist(reading: ParsedRequest, section: str) -> list[str]:
    """A section's list or, where it has none, its opening. Long prose drifts into argument."""
    listed = [line.text for line in reading.outline.under(section) if line.listed]
    return listed or _under(reading, section)[:3]


def _under(reading: ParsedRequest, *sections: str) -> list[str]:
    """A section's lines, without those that only lead up to something, thank or sign off."""
    chatty = {
        id(clause.sentence.line) for clause in reading.marked("chat") if clause.link == "start"
    }
    lines = [line for line in reading.outline.under(*sections) if not line.code]
    return [
        line.text
        for line in lines
        if len(lines) == 1
        or line.listed
        or (line.text.count(" ") > 1 and not line.text.endswith(":") and id(line) not in chatty)
    ]


def _sentences(clauses: Iterable[Clause]) -> list[str]:
    return [clause.sentence.text for clause in clauses]
