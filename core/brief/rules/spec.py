"""Turns a parsed request into a spec: objective, requirements, scope and acceptance."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from triagedesk.core.brief.model import Bug
from triagedesk.core.brief.quoting import MOST_ENTRIES, bare, distinct, headline, tidy
from triagedesk.core.brief.rules import bug_report
from triagedesk.core.brief.rules.clauses import Clause, asserts
from triagedesk.core.brief.rules.deliverables import Mention
from triagedesk.core.brief.rules.modality import DESCRIPTIVE
from triagedesk.core.brief.rules.reading import ParsedRequest

_NARROWINGS = {"open": "narrow_open_list", "either": "narrow_either", "unmeasured": "narrow_vague"}


@dataclass
class Spec:
    objective: str | None
    requirements: list[str]
    constraints: list[str]
    in_scope: list[str]
    out_of_scope: list[str]
    acceptance: list[str]
    bug: Bug | None = None


def write(request: ParsedRequest, wanted: list[Mention], declined: list[Mention]) -> Spec:
    say = request.language.say
    done = (clause.sentence.text for clause in request.marked("done"))
    spec = Spec(
        objective=_objective(request, wanted),
        requirements=[],
        constraints=_constraints(request),
        in_scope=[bare(each.phrase) for each in wanted],
        out_of_scope=[*_under(request, "declined"), *(each.phrase for each in declined)],
        acceptance=[*_under(request, "acceptance"), *done],
    )
    for at, each in enumerate(wanted):
        if each.modality == "optional":
            spec.in_scope[at] = say("optional", subject=spec.in_scope[at])
    extras = [each for each in wanted if each.modality == "asked"]
    if request.form == "fault":
        _for_fault(spec, request, [each for each in extras if not each.implied])
    elif request.form == "question":
        _for_question(spec, request)
    else:
        _for_request(spec, request, extras)
    spec.out_of_scope += _narrowings(request)
    for entries in vars(spec).values():
        if isinstance(entries, list):
            entries[:] = distinct(entries)
    return spec


def _for_request(spec: Spec, request: ParsedRequest, must: list[Mention]) -> None:
    say = request.language.say
    demands = _with_lists(request, [c for c in _running_text(request) if asserts(c, "must")])
    headed = [*_main_points(request, "wanted"), *_main_points(request, "expected")]
    stated = distinct([*headed, *demands])
    # In a ticket, what the body asks for spells out the title.
    asking = [clause for clause in _running_text(request) if request.title and _asks(clause)]
    spec.requirements = [*stated, *_with_lists(request, asking)]
    if not request.title or not spec.requirements:
        said = " ".join(stated).lower()
        things = (bare(each.phrase) for each in must)
        spec.requirements[:0] = [each for each in things if each.lower() not in said]
    if not spec.acceptance:
        spec.acceptance = [
            *(say("delivered", subject=bare(each.phrase)) for each in must),
            *(say("holds", subject=each) for each in distinct(demands)),
            *(say("respected", subject=tidy(each)) for each in spec.constraints),
        ]


def _for_fault(spec: Spec, request: ParsedRequest, extras: list[Mention]) -> None:
    say = request.language.say
    spec.bug = bug = bug_report.report(request)
    subject = bug_report.subject(request)
    asked = [bare(each.phrase) for each in extras]
    stated = filter(None, [bug.expected, *_main_points(request, "wanted"), *asked])
    spec.requirements = list(stated) or [say("no_fault", subject=subject)]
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


def _for_question(spec: Spec, request: ParsedRequest) -> None:
    say = request.language.say
    questions = [each.text for each in request.outline.sentences if each.text.endswith("?")]
    questions = [each for each in questions if each.count(" ") > 2] or [headline(request)]
    spec.requirements = [say("answer", subject=each) for each in distinct(questions)]
    spec.acceptance = spec.acceptance or [say("answered")]
    spec.out_of_scope.append(say("narrow_question"))


def _objective(request: ParsedRequest, wanted: list[Mention]) -> str | None:
    if stated := _under(request, "objective"):
        return tidy(stated[0])
    say, form = request.language.say, request.form
    ordered = not request.title and wanted and not wanted[0].implied and wanted[0].clause.verb
    if form == "fault" and not ordered:
        return say("fix", subject=bug_report.subject(request))
    if form == "question":
        return say("answer", subject=headline(request))
    if request.title or not wanted:
        return headline(request) or None
    first = wanted[0].clause.sentence
    if len(first.words) > 30 or first.line.listed:
        # Dictation and lists have no one sentence that says it all.
        asked = (bare(each.phrase) for each in wanted if each.modality == "asked")
        return tidy("; ".join(distinct(asked)))
    return tidy(first.text) or None


def _constraints(request: ParsedRequest) -> list[str]:
    limits = [
        clause.quote()
        for clause in _running_text(request)
        if clause.mark("limit") and (clause.link != "reason" and not clause.mark("is"))
        if request.form == "request" and clause.modality != "described"
    ]
    return [*_under(request, "constraints"), *limits]


def _narrowings(request: ParsedRequest) -> Iterable[str]:
    """Wherever the request can be read two ways, says which way was taken."""
    if request.form != "request":
        return
    for label, sentence in _NARROWINGS.items():
        for clause in request.marked(label):
            measured = label == "unmeasured" and has_figure(clause)
            if is_request(clause) and len(clause.words) > 3 and not measured:
                quoted = clause.quote() if label == "unmeasured" else clause.sentence.text
                yield request.language.say(sentence, subject=tidy(quoted, 100))
                break


def is_request(clause: Clause) -> bool:
    titled = clause.section in ("title", "expected")
    return titled or clause.modality == "asked" or bool(clause.mark("must"))


def has_figure(clause: Clause) -> bool:
    return any(character.isdigit() for character in clause.sentence.text)


def _asks(clause: Clause) -> bool:
    if clause.mark("chat", "wh") or clause.is_reference or not clause.content:
        return False
    # Only near the start of a clause do "want" and "lower priority" make a request.
    mark = clause.mark("want", "hope", "optional")
    wanting = mark is not None and mark.start <= clause.start + 2
    ordered = clause.link == "start" and clause.verb is not None
    return clause.modality in ("asked", "optional") and (wanting or ordered)


def _with_lists(request: ParsedRequest, clauses: list[Clause]) -> list[str]:
    """Their sentences. One that ends in a colon is joined to the list after it, or dropped."""
    lines = request.outline.lines
    places = {id(line): place for place, line in enumerate(lines)}
    said = []
    for clause in clauses[: 3 * MOST_ENTRIES]:
        text = clause.sentence.text
        after = places[id(clause.sentence.line)] + 1
        listed = takewhile(lambda line: line.listed, lines[after : after + 12])
        entries = [line.text for line in listed]
        if not text.endswith(":"):
            said.append(text)
        elif entries and all(len(entry) < 40 for entry in entries):
            said.append(f"{text} {'; '.join(entries)}")
        elif entries:
            said += entries
    return said


def _running_text(request: ParsedRequest) -> list[Clause]:
    """The clauses of running text, outside the sections that are read by their heading."""
    filed = DESCRIPTIVE | {"title", "declined", "optional"}
    return [clause for clause in request.clauses if clause.section not in filed]


def _main_points(request: ParsedRequest, section: str) -> list[str]:
    """A section's list or else its first lines, since the rest is mostly discussion."""
    listed = [line.text for line in request.outline.under(section) if line.listed]
    return listed or _under(request, section)[:3]


def _under(request: ParsedRequest, *sections: str) -> list[str]:
    """A section's lines, without those that only lead up to something, thank or sign off."""
    chatty = {id(each.sentence.line) for each in request.marked("chat") if each.link == "start"}
    lines = [line for line in request.outline.under(*sections) if not line.code]
    return [
        line.text
        for line in lines
        if len(lines) == 1
        or line.listed
        or (line.text.count(" ") > 1 and not line.text.endswith(":") and id(line) not in chatty)
    ]
