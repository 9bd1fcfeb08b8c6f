"""Reads a bug report: its steps, what was expected, what happened, and the version."""

import re

from triagedesk.core.brief.model import Bug
from triagedesk.core.brief.quoting import MOST_ENTRIES, clipped, headline, tidy, untagged
from triagedesk.core.brief.rules.clauses import Clause, asserts
from triagedesk.core.brief.rules.outline import OutlineLine
from triagedesk.core.brief.rules.reading import ParsedRequest
from triagedesk.core.language.phrases import Tokens
from triagedesk.core.language.word_lists import word_set

CODE_LINES = 12
_NUMBER = r"v?\d{1,4}\.(?:\d{1,4}|x)\b(?:[-.+]?\w{1,20}){0,4}"
_VERSION = re.compile(rf"(?<![\w./-]){_NUMBER}")
_VERSION_IN_PROSE = re.compile(
    rf"(?:\b(?:version|release|upgrad\w+ to|updat\w+ to|верси\w+|обновлени\w+ до)"
    rf"\W{{1,3}}({_NUMBER}|\d+\b)"
    r"|(?<![\w./-])(v\d+\.\d[\w.-]{0,20}\b|\d{1,3}\.\d{1,3}\.\d{1,4}(?:-\w{1,20})?(?![./]?\d)))",
    re.IGNORECASE,
)
_ERROR_LINE = re.compile(
    r"\b\w*(?:Error|Exception)\b: \S|\b(?:error|fatal|panic)\]?: \S", re.IGNORECASE
)


def report(reading: ParsedRequest) -> Bug:
    return Bug(
        steps=_steps(reading),
        expected=_passage(reading.outline.under("expected")) or _said(reading, "expects"),
        actual=_actual(reading),
        version=_version(reading),
    )


def subject(reading: ParsedRequest) -> str:
    if not reading.title and reading.intent_clause:
        return untagged(reading.intent_clause.sentence.text)
    return headline(reading)


def _steps(reading: ParsedRequest) -> list[str]:
    lines = reading.outline.under("steps")
    if not lines:
        lines = [line for line in reading.outline.under("", "description") if line.numbered]
    listed = any(line.listed for line in lines)
    steps: list[str] = []
    code: list[str] = []
    for line in lines:
        if line.code:
            code.append(line.text)
        elif line.listed or not listed:
            steps += [*_block(code), clipped(line.text)]
            code = []
    steps += _block(code)
    if not steps:
        steps = _on_subject(reading, "trigger")[:1]
    return steps[:MOST_ENTRIES]


def _block(code: list[str]) -> list[str]:
    shown = [line[:200] for line in code[:CODE_LINES]] + (["…"] if len(code) > CODE_LINES else [])
    return ["\n".join(shown)] if shown else []


def _actual(reading: ParsedRequest) -> str | None:
    if stated := _passage(reading.outline.under("actual")):
        return stated
    errors = (
        line.text
        for line in reading.outline.lines
        if line.code and _ERROR_LINE.search(line.text[:300])
    )
    return (
        next(iter(_on_subject(reading, "symptom")), "")
        or clipped(next(errors, ""))
        or subject(reading)
        or None
    )


def _on_subject(reading: ParsedRequest, label: str) -> list[str]:
    """Whole sentences with this mark. Under a title, only those that take up its words."""
    titled = {
        c.words.stems[at]
        for c in reading.clauses
        if c.sentence is reading.title
        for at in c.content
    }
    return [
        tidy(clause.sentence.text)
        for clause in _prose(reading)
        if clause.mark(label) and len(clause.words) > 3 and not clause.sentence.text.endswith(":")
        if len(titled.intersection(clause.words.stems)) >= min(2, len(titled))
    ]


def _version(reading: ParsedRequest) -> str | None:
    for line in reading.outline.under("version"):
        numbers = _own_numbers(_VERSION, line.text[:300])
        labelled = any(word in line.heading.lower() for word in ("version", "верси"))
        if labelled and len(line.text) <= 40 and (numbers or " " not in line.text):
            return line.text.strip("`. ")
        if numbers:
            return numbers[0]
    for sentence in reading.outline.sentences:
        if "." in sentence.text[:-1] and (
            numbers := _own_numbers(_VERSION_IN_PROSE, sentence.text)
        ):
            return numbers[0]
    return None


def _own_numbers(pattern: re.Pattern[str], text: str) -> list[str]:
    """Version numbers, without those of the system that the product runs on."""
    return [
        found[found.lastindex or 0]
        for found in pattern.finditer(text)
        if word_set("platform").isdisjoint(
            Tokens(text[max(0, found.start() - 24) : found.start()]).forms[-2:]
        )
    ]


def _passage(lines: list[OutlineLine]) -> str | None:
    """The first few lines of a section, preferring its prose to its code."""
    prose = [line.text for line in lines if not line.code]
    if prose and prose[0].endswith(":") and len(lines) > 1:
        prose = [line.text for line in lines]
    parts = (prose or [line.text for line in lines])[:3]
    return (
        tidy(" ".join(part if part.rstrip('`"')[-1:] in ".:!?," else f"{part}." for part in parts))
        or None
    )


def _said(reading: ParsedRequest, label: str) -> str | None:
    for clause in _prose(reading, "title", "actual"):
        if asserts(clause, label) and not clause.sentence.text.endswith(":"):
            return tidy(clause.sentence.text)
    return None


def _prose(reading: ParsedRequest, *also: str) -> list[Clause]:
    sections = ("", "description", *also)
    return [clause for clause in reading.clauses if clause.sentence.line.section in sections]
