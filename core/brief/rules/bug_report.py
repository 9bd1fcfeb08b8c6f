"""Reads a bug report: its steps, what was expected, what happened, and the version."""

import re
from itertools import chain, groupby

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


def report(request: ParsedRequest) -> Bug:
    return Bug(
        steps=_steps(request),
        expected=_passage(request.outline.under("expected")) or _expectation(request),
        actual=_actual(request),
        version=_version(request),
    )


def subject(request: ParsedRequest) -> str:
    if not request.title and request.intent_clause:
        return untagged(request.intent_clause.sentence.text)
    return headline(request)


def _steps(request: ParsedRequest) -> list[str]:
    lines = request.outline.under("steps")
    if not lines:
        lines = [line for line in request.outline.under("", "description") if line.numbered]
    listed = any(line.listed for line in lines)
    kept = (line for line in lines if line.code or line.listed or not listed)
    steps: list[str] = []
    for code, run in groupby(kept, lambda line: line.code):
        texts = [line.text for line in run]
        steps += [_block(texts)] if code else map(clipped, texts)
    return steps[:MOST_ENTRIES] or _on_subject(request, "trigger")[:1]


def _block(code: list[str]) -> str:
    shown = "\n".join(line[:200] for line in code[:CODE_LINES])
    return f"{shown}\n…" if len(code) > CODE_LINES else shown


def _actual(request: ParsedRequest) -> str | None:
    if stated := _passage(request.outline.under("actual")):
        return stated
    code = (line.text for line in request.outline.lines if line.code)
    errors = (clipped(text) for text in code if _ERROR_LINE.search(text[:300]))
    return next(chain(_on_subject(request, "symptom"), errors), "") or subject(request) or None


def _on_subject(request: ParsedRequest, label: str) -> list[str]:
    """Whole sentences with this mark. Under a title, only those that share words with it."""
    title = [clause for clause in request.clauses if clause.section == "title"]
    titled = {clause.words.stems[at] for clause in title for at in clause.content}
    return [
        tidy(clause.sentence.text)
        for clause in _prose(request)
        if clause.mark(label) and len(clause.words) > 3 and not clause.sentence.text.endswith(":")
        if len(titled.intersection(clause.words.stems)) >= min(2, len(titled))
    ]


def _version(request: ParsedRequest) -> str | None:
    for line in request.outline.under("version"):
        numbers = _own_numbers(_VERSION, line.text[:300])
        labelled = any(word in line.heading.lower() for word in ("version", "верси"))
        if labelled and len(line.text) <= 40 and (numbers or " " not in line.text):
            return line.text.strip("`. ")
        if numbers:
            return numbers[0]
    for sentence in request.outline.sentences:
        if "." in sentence.text and (numbers := _own_numbers(_VERSION_IN_PROSE, sentence.text)):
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
    ended = (part if part.rstrip('`"')[-1:] in ".:!?," else f"{part}." for part in parts)
    return tidy(" ".join(ended)) or None


def _expectation(request: ParsedRequest) -> str | None:
    said = (c.sentence.text for c in _prose(request, "title", "actual") if asserts(c, "expects"))
    return next((tidy(text) for text in said if not text.endswith(":")), None)


def _prose(request: ParsedRequest, *also: str) -> list[Clause]:
    sections = ("", "description", *also)
    return [clause for clause in request.clauses if clause.section in sections]
