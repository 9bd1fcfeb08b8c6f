"""Reads a request's layout: its sections, lists and sentences, without code or template residue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain

from triagedesk.core.brief.rules.words import Phrases, Tokens
from triagedesk.core.items.completeness import COMMENT
from triagedesk.core.language import word_lists

MOST_PROSE = 40_000
"""Characters of prose that are read. Code, logs and comments do not count."""
MOST_TEXT = 400_000
LONGEST_SENTENCE = 4000

_FENCE = re.compile(r"```|~~~|\{code[^}]{0,80}\}|\{noformat\}")
_TAG = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)"
    r"|</?(?:img|details|summary|br|b|p|em|strong|sub|kbd|video|h\d)\b[^>\n]{0,500}>"
)
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\(https?://[^)\n]{1,500}\)")
_BULLET = re.compile(r"(?:[-*+•–—]|\d{1,2}[.)])\s+(\[[ xX]\]\s*)?")
_NUMBERED = re.compile(r"\s(?=\d\) )")
_HEADING = re.compile(
    r"(?:#{1,6}|h[1-6]\.)\s+(.+)|(?:\*\*|__)(.{2,400}?)(?:\*\*|__)[\s:?.]*$|\*([^*]{2,80})\*:?$"
)
_LABEL = re.compile(r"([^\W\d][^:`.!]{0,90}?)\s?(?:\?:|:|=>|\?(?= ))(?:\s+|$)(.*)")
SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!тыс\.)(?<!\b[тг]\.)\s+"
)
_NOT_PROSE = re.compile(
    r"at [\w.$<>]+ ?\(|File \"|Traceback \(|[$|>{}#]|//|\[?\d{4}-\d\d-\d\d|\[?(?:INFO|WARN|DEBUG)\b"
    r"|import [\w.]+(?: as \w+)?$|from [\w.]+ import |[\w.\[\], ]{1,60} = \S|[-=_* |]{3,}$"
    r"|(?:for|if|elif|while|def|class) [^:]*[(<>=][^:]*:$|(?:else|try):$"
    r"|.*(?:[{}]|\);)$|[\w.]+\(.*\)$"
)
_BLANK_ANSWER = re.compile(r"[\W_]*(?:no response|n/?a|none|нет|\d[.)])?[\W_]*", re.IGNORECASE)
# These say one thing on one line, so the line after them is not theirs.
_ONE_LINE = frozenset({"version", "aside", "kind", "topic", "target_audience", "geography"}) | {
    "monetization_model",
    "budget_constraints",
    "timeline",
}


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
    for line in _unwrapped(_Layout().lines(COMMENT.sub("", body[:MOST_TEXT]))):
        if not line.code and len(line.text) > room:
            outline.lines.append(OutlineLine(line.text[:room], line.section))
            outline.read = seen + room
            break
        outline.lines.append(line)
        seen += len(line.text)
        room -= 0 if line.code else len(line.text)
    for line in outline.lines:
        if not line.code and line.section not in ("aside", "version", "kind", "log"):
            outline.sentences += _sentences(line)
    return outline


def _sentences(line: OutlineLine) -> Iterator[Sentence]:
    pieces: list[str] = []
    for piece in [line.text] if line.section == "title" else SENTENCE_END.split(line.text):
        if pieces and len(pieces[-1]) < 300 and _is_open(pieces[-1]):
            pieces[-1] += f" {piece}"
        else:
            pieces.append(piece)
    for index, text in enumerate(pieces):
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
        fenced = False
        for written in chain.from_iterable(map(_entries, body.splitlines())):
            text = written.strip()
            if _FENCE.match(text):
                fenced ^= len(_FENCE.findall(text)) % 2 == 1
            elif fenced:
                if text:
                    self._filled = True
                    yield OutlineLine(written.rstrip(), *self._current, code=True)
            elif not text:
                if self._filled and not self._in_list:
                    self._current = self._headed
            elif line := self._line(text):
                yield line

    def _line(self, text: str) -> OutlineLine | None:
        if "<" in text or "](" in text:
            text = _LINK.sub(r"\1", _TAG.sub("", text)).strip()
        if heading := _HEADING.match(text):
            name = heading[1] or heading[2] or heading[3]
            section = _section(name[:200])
            if heading[1] or section or name.endswith(("?", ":")):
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
        code = not bullet and bool(_NOT_PROSE.match(text[:300]))
        return OutlineLine(
            text, *place, bool(bullet), code, bool(bullet and bullet[0][0].isdigit())
        )

    def _enter(self, section: str, name: str) -> tuple[str, str]:
        self._current = (section, name)
        self._filled = self._in_list = False
        return self._current


def _entries(line: str) -> list[str]:
    """Splits a list that was typed on one line: "1) this 2) that"."""
    return _NUMBERED.split(line) if "1) " in line and " 2) " in line else [line]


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
    """The kind of section that a heading opens. A strict reading wants little else in it."""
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


def _unwrapped(lines: Iterator[OutlineLine]) -> Iterator[OutlineLine]:
    """Joins the lines that a mail program or an editor wrapped."""
    held: OutlineLine | None = None
    for line in lines:
        if held and _continues(held, line):
            held.text += f" {line.text}"
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _continues(first: OutlineLine, second: OutlineLine) -> bool:
    return (
        not (first.code or second.code or second.listed)
        and first.heading == second.heading
        and 50 < len(first.text) < LONGEST_SENTENCE
        and first.text[-1] not in ".!?:"
        and second.text[0].islower()
    )
