"""Draws a brief, for the brief screen and for the preview of a new request."""

from collections.abc import Iterable

from triagedesk.core.brief import sections
from triagedesk.core.brief.model import Brief
from triagedesk.core.brief.questions import Question
from triagedesk.core.brief.score import Score
from triagedesk.tui.frame.labels import readiness
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.text import Block, Part, fields, section, text

_SPEC = ("requirements", "constraints", "in_scope", "out_of_scope", "acceptance")
_ECHOES = ("requirements", "in_scope")
"""Left out when they only repeat what stands above them."""


def blocks(brief: Brief, questions: list[Question], score: Score | None = None) -> list[Block]:
    """What was asked and what is open come first, since a narrow screen shows little else."""
    entries = sections.entries(brief)
    entries["intent"] = [f"{brief.intent} ({brief.intent_confidence:.0%})"]
    if entries["topic"] and entries["topic"][0] in (brief.objective or ""):
        entries["topic"] = []
    facts: list[tuple[Part, Part]] = [
        (sections.LABELS[name], (values[0], "bold" if name == "objective" else ""))
        for name, values in entries.items()
        if values and name not in sections.LISTS
    ]
    if score:
        facts.insert(1, ("Readiness", readiness(score)))
    answers = (("✓", text((a.question, "$muted"), " ", a.answer)) for a in brief.answers)
    asked = [fields(facts), *_section("Deliverables", _deliverables(brief))]
    asked += _section("Questions", _questions(questions)) + _section("Answers", answers)
    spec = _section("Steps", ((f"{n}.", step) for n, step in enumerate(entries["steps"], 1)))
    said = "\n".join(_gist(each.raw_phrase) for each in brief.deliverables)
    for name in _SPEC:
        if name in _ECHOES and all(_gist(entry) in said for entry in entries[name]):
            continue
        said += "".join(f"\n{_gist(entry)}" for entry in entries[name])
        bullet = "☐" if name == "acceptance" else "•"
        spec += _section(sections.LABELS[name], ((bullet, entry) for entry in entries[name]))
    return [beside(asked, spec[1:], narrowest=56)] if spec else asked


def _gist(phrase: str) -> str:
    return phrase.casefold().rstrip(".")


def _section(title: str, rows: Iterable[tuple[Part, Part]]) -> list[Block]:
    listed = list(rows)
    return section(title, [fields(listed)] if listed else [])


def _deliverables(brief: Brief) -> Iterable[tuple[Part, Part]]:
    for each in sorted(brief.deliverables, key=lambda each: each.priority):
        label = ("must", "bold") if each.priority == "must_have" else ("nice", "$muted")
        yield label, text((each.name, "$secondary"), "  ", (each.raw_phrase, "$muted"))


def _questions(questions: list[Question]) -> Iterable[tuple[Part, Part]]:
    for each in questions:
        gain = f"  readiness +{each.gain:.0%}" if each.gain else ""
        default = f"\nDefault: {each.default}" if each.has_usable_default else ""
        yield ("?", "bold $warning"), text(each.text, (gain, "$success"), (default, "$muted"))
