"""Reads a request's layout: its sections, lists and sentences, without code or template residue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import groupby

from triagedesk.core.brief.model import FACTS
from triagedesk.core.language import pieces, word_lists
from triagedesk.core.language.phrases import Phrases, Tokens
from triagedesk.core.language.tokens import SENTENCE_END

MOST_PROSE = 40_000
"""Characters of prose that are read. Code, logs and comments do not count."""
MOST_TEXT = 400_000
LONGEST_SENTENCE = 4000

_TAG = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)"
    r"|</?(?:img|details|summary|br|b|p|em|strong|sub|kbd|video|h\d)\b[^>\n]{0,500}>"
)
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\(https?://[^)\n]{1,500}\)")
_BULLET = re.compile(r"(?:[-*+•–—]|\d{1,2}[.)])\s+(\[[ xX]\]\s*)?")
_NUMBERED = re.compile(r"\s(?=\d\) )")
_LABEL = re.compile(r"([^\W\d][^:`.!]{0,90}?)\s?(?:\?:|:|=>|\?(?= ))(?:\s+|$)(.*)")
_FIELD = re.compile(
    r"(?:^\s*(?:[-*•]\s|\d{1,2}[.)]\s)?|(?<=[.;,!?|]\s))\s*"
    r"\**([^\W\d_][\w -]{1,30}?)\**(?::\**|\s[—–-])\s+"
)
_VALUE_END = re.compile(r"\.\s+(?=[A-ZА-ЯЁ*])|[;,]\s+|\s\|\s")
_BLANK_ANSWER = re.compile(r"[\W_]*(?:no response|n/?a|none|нет|\d[.)])?[\W_]*", re.IGNORECASE)
_ROLES = dict.fromkeys(("trace", "log", "source", "table", "quote"), "code") | {"block": "block"}
# A label of these sections covers only its own line.
_ONE_LINE = frozenset({"version", "aside", "kind", *FACTS})


@dataclass(slots=True)
class OutlineLine:
    text: str
    section: str
    """A key of [sections] in the language files, or empty."""
    heading: str = ""
    listed: bool = False
    code: bool = False
    numbered: bool = False


@dataclass(slots=True)
class Sentence:
    words: Tokens
    line: OutlineLine
    opens_line: bool

    @property
    def text(self) -> str:
        return self.words.text


@dataclass(slots=True)
class Outline:
    lines: list[OutlineLine] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    read: int | None = None
    """How many characters were read, if not all of them."""

    def under(self, *sections: str) -> list[OutlineLine]:
        return [line for line in self.lines if line.section in sections]


def read(title: str, body: str) -> Outline:
    outline = Outline(read=MOST_TEXT if len(body) > MOST_TEXT else None)
    if title:
        outline.lines.append(OutlineLine(title[:LONGEST_SENTENCE].strip(), "title"))
    room, seen = MOST_PROSE, 0
    for line in _Layout().lines(body[:MOST_TEXT]):
        if not line.code and len(line.text) > room:
            outline.lines.append(OutlineLine(line.text[:room], line.section))
            outline.read = seen + room
            break
        if seen and _continues(outline.lines[-1], line):
            outline.lines[-1].text += f" {line.text}"
        else:
            outline.lines.append(line)
        seen += len(line.text)
        room -= 0 if line.code else len(line.text)
    for line in outline.lines:
        if not line.code and line.section not in ("aside", "version", "kind", "log"):
            outline.sentences += _sentences(line)
    return outline


def _sentences(line: OutlineLine) -> Iterator[Sentence]:
    parts: list[str] = []
    for part in [line.text] if line.section == "title" else SENTENCE_END.split(line.text):
        if parts and len(parts[-1]) < 300 and _is_open(parts[-1]):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    for index, text in enumerate(parts):
        for start in range(0, len(text), LONGEST_SENTENCE):
            if words := Tokens(text[start : start + LONGEST_SENTENCE]):
                yield Sentence(words, line, index == 0)


def _is_open(text: str) -> bool:
    """Whether a full stop here is inside a quotation or brackets."""
    return bool(text.count('"') % 2 or text.count("`") % 2) or text.count("(") > text.count(")")


class _Layout:
    """Follows which section each line is in.

    A heading holds until the next one. A label such as `Expected:` holds for a paragraph or list.
    """

    def __init__(self) -> None:
        self._headed = self._current = ("", "")
        self._filled = self._in_list = False

    def lines(self, body: str) -> Iterator[OutlineLine]:
        for tag, written in _lines(body):
            text = written.strip()
            if text and tag == "block":
                self._filled = True
                yield OutlineLine(written.rstrip(), *self._current, code=True)
            elif text and (line := self._line(text, code=tag == "code")):
                yield line
            elif not text and tag != "block" and self._filled and not self._in_list:
                self._current = self._headed

    def _line(self, text: str, *, code: bool) -> OutlineLine | None:
        if "<" in text or "](" in text:
            text = _LINK.sub(r"\1", _TAG.sub("", text)).strip()
        if not code and (name := pieces.heading_of(text)):
            section = _section(name[:200])
            if text[0] in "#h" or section or name.endswith(("?", ":")):
                self._headed = self._enter(section, name)
                # A long heading of no known kind is a sentence that someone wanted in large type.
                said = not section and name.count(" ") > 3 and not name.endswith("?")
                return OutlineLine(name.strip("*# "), "") if said else None
        bullet = _BULLET.match(text)
        text = text[bullet.end() if bullet else 0 :].replace("**", "")
        if self._in_list and not bullet:
            self._current = self._headed
        self._in_list = bool(bullet)
        place = self._current
        if not (bullet and place[0] == "steps") and (label := _label(text)):
            section, name, text = label
            place = (section, name)
            if not (text and (bullet or section in _ONE_LINE)):
                self._enter(section, name)
        if len(text) < 20 and _BLANK_ANSWER.fullmatch(text):
            return None
        if bullet and bullet[1] and _section(text[:200]) == "aside":
            return None
        self._filled = True
        numbered = bool(bullet and bullet[0][0].isdigit())
        return OutlineLine(text, *place, bool(bullet), code, numbered)

    def _enter(self, section: str, name: str) -> tuple[str, str]:
        self._current = (section, name)
        self._filled = self._in_list = False
        return self._current


def _lines(body: str) -> Iterator[tuple[str, str]]:
    """Each line, as part of a `block`, as other `code` or as `text`. Comments are left out."""
    shown = (piece for piece in pieces.split(body, frozenset(_ROLES)) if piece[0] != "comment")
    for role, run in groupby(shown, lambda piece: _ROLES.get(piece[0], "text")):
        text = "".join(piece for _, piece in run)
        text = pieces.FENCE.sub("", text) if role == "block" else text.removeprefix("\n")
        for line in text.split("\n"):
            # A list may be typed on one line: "1) this 2) that".
            listed = role == "text" and "1) " in line and " 2) " in line
            for each in _NUMBERED.split(line) if listed else [line]:
                yield from ((role, part) for part in (_fields(each) if role == "text" else [each]))


def _fields(line: str) -> list[str]:
    """Sets each labelled fact apart, as in "A gym. Budget: 5k; deadline: May. I need a P&L"."""
    if len(line) > LONGEST_SENTENCE or not _FIELD.search(line):
        return [line]
    parts, start = [], 0
    for found in _FIELD.finditer(line):
        if found.start() >= start and _section(found[1].strip(), strict=True) in FACTS[1:]:
            parts.append(line[start : found.start()])
            stops = _VALUE_END.finditer(line, found.end())
            stop = next((e for e in stops if e[0][0] != "," or _opens_field(line, e.end())), None)
            start = stop.end() if stop else len(line)
            parts.append(f"{found[1]}: {line[found.end() : stop.start() if stop else None]}")
    return [each for each in (*parts, line[start:]) if each.strip(" -*•")] or [line]


def _opens_field(line: str, at: int) -> bool:
    found = _FIELD.match(line, at)
    return bool(found and _section(found[1].strip(), strict=True))


def _label(text: str) -> tuple[str, str, str] | None:
    """The section, label and remaining text of a line such as `Version: 2.1`."""
    match = _LABEL.match(text)
    name, rest = (match[1], match[2]) if match else (text, "")
    if len(name) > (90 if match else 30):
        return None
    section = _section(name, strict=True)
    return (section, name, rest) if section else None


@lru_cache(maxsize=2000)
def _section(heading: str, *, strict: bool = False) -> str:
    """The kind of section that a heading opens. If `strict`, few other words may be in it."""
    words = Tokens(heading)
    matches = _headings().find(words)
    if not matches:
        return ""
    order = list(word_lists.lists("reading", "sections"))
    best = min(matches, key=lambda match: order.index(match.label))
    spare = len(words) - sum(end - start for start, end in {match[:2] for match in matches})
    allowed = 3 if best.label == "version" else 1 if best.label in ("steps", "aside") else 0
    return "" if strict and spare > allowed else best.label


@cache
def _headings() -> Phrases:
    return Phrases(word_lists.lists("reading", "sections"), inflected=False)


def _continues(first: OutlineLine, second: OutlineLine) -> bool:
    """Whether the two are one line, which a mail program or an editor wrapped."""
    return (
        not (first.code or second.code or second.listed)
        and first.heading == second.heading
        and 50 < len(first.text) < LONGEST_SENTENCE
        and first.text[-1] not in ".!?:"
        and second.text[0].islower()
    )
