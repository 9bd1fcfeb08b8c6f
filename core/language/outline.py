"""What to read of a report, and what to fold to a line. It groups the pieces of `split`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from textwrap import dedent
from typing import Literal

from triagedesk.core.language import pieces, word_lists

Kind = Literal["prose", "code", "quote", "environment", "checklist", "template", "comment"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("trace", "log", "block"), "code"),
    **dict.fromkeys(("footer", "empty"), "template"),
    "checkbox": "checklist",
    "quote": "quote",
    "comment": "comment",
}
_WANTED = pieces.USUAL - {"label", "table", "blank"}
_FORM: tuple[Kind, ...] = ("environment", "checklist", "template")
"""What a form put there, the most telling first. Neighbours of these kinds fold as one."""
_SHORT = 5
"""Code or a quotation of this many lines is quicker read than unfolded."""
_SENTENCE, _CHOICE = 10, 3
"""In words: the fewest of a sentence, and the most of an answer from a menu."""
_INDENTED = re.compile(r"\n*(?: {4}|\t)\s*+(?![-*+•] |\d+[.)] )")
_SETTING = re.compile(r"[ \t]*(?:[-*] |set |export )?[\w*][\w*./() -]{0,60}(?:=|:\*{0,2} ).*")
_VARIABLE = re.compile(r"(?m)^\s?(?:set |export )?[A-Z][A-Z\d_]+=")
_QUESTION = re.compile(r"[>\s]*(?:\d{1,2}[.)] *)?(\w[^\n]{5,120}\?)\s*")
_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}[.,?!]?(?!\S)")
TROUBLE = re.compile(
    r"(?:(?i:error)(?=[:\]])|\w(?:Error|Exception)\b(?![.(])|ERROR|FAIL|FATAL"
    r"|(?<![\w.\"])(?:panic:|(?i:fatal|failed)\b|cannot |undefined:))"
)
_LANGUAGE = re.compile(r"\s*(?:[`~]{3,} ?|\{code:(?:language=)?)([\w+#-]{1,20})[\n|}]")
_FENCE = re.compile(rf"\A\s*({pieces.FENCE.pattern})|(?:`{{3,}}|~{{3,}}|\{{\w+\}})\s*\Z")


@dataclass(frozen=True, slots=True)
class Portion:
    kind: Kind
    text: str
    language: str = ""
    """Set for code, whose text is without its fences."""
    is_heading: bool = False

    @property
    def size(self) -> int:
        return self.text.strip("\n").count("\n") + 1


@dataclass(frozen=True, slots=True)
class Collapsed:
    kind: Kind
    portions: Sequence[Portion]

    @property
    def size(self) -> int:
        return sum(each.size for each in self.portions)

    @property
    def gist(self) -> str:
        """The answers of a form, the line of a log that tells of trouble, or else the start."""
        own = (each for each in self.portions if each.kind == self.kind)
        answers = [each for each in own if not each.is_heading]
        lines = [
            line.strip(" \t>`").removeprefix("- ")
            for each in answers
            for line in each.text.split("\n")
        ]
        lines = [line[:200] for line in lines if line]
        if self.kind == "environment":
            return " · ".join(lines[:8])
        if self.kind == "checklist":
            ticked = sum("[x]" in line[:6].lower() for line in lines)
            return f"{ticked} of {len(lines)} ticked"
        trouble = filter(TROUBLE.search, lines) if self.kind == "code" else iter(())
        return next(trouble, " ".join(lines[:8]))


def in_order(text: str) -> list[Portion]:
    """All of it, as it was written."""
    return _joined(list(_with_code(_lines(text))))


def outline(text: str) -> list[Portion | Collapsed]:
    """A text with nothing else to read is not folded. A hidden comment is a fold of its own."""
    portions = list(_in_sections(_with_settings(_with_code(_lines(text)))))
    portions = _titled(list(_with_choices(portions)))
    found: list[Portion | Collapsed] = []
    for kind, group in groupby(portions, lambda each: "form" if each.kind in _FORM else each.kind):
        run = _joined(list(group))
        if kind == "form":
            found.append(Collapsed(next(k for k in _FORM if any(p.kind == k for p in run)), run))
        elif kind == "prose":
            found += run
        else:
            found += [
                Collapsed(p.kind, [p]) if kind == "comment" or p.size > _SHORT else p for p in run
            ]
    if any(isinstance(each, Portion) and not each.is_heading for each in found):
        return _setup_last(found)
    kept = ("comment", "template", "environment") if len(found) > 1 else ("comment",)
    return [
        part
        for each in found
        for part in (
            each.portions if isinstance(each, Collapsed) and each.kind not in kept else [each]
        )
    ]


def _setup_last(found: list[Portion | Collapsed]) -> list[Portion | Collapsed]:
    """A form asks for the setup first, but the report is what the reader came for."""
    start = next(n for n, each in enumerate(found) if each.kind not in (*_FORM, "comment"))
    last = {
        n: each
        for n, each in enumerate(found)
        if isinstance(each, Collapsed)
        and each.kind in _FORM
        and (n < start or each.kind != "checklist")
    }
    if not last:
        return found
    kind = min((each.kind for each in last.values()), key=_FORM.index)
    merged = Collapsed(kind, [portion for each in last.values() for portion in each.portions])
    return [*(each for n, each in enumerate(found) if n not in last), merged]


def _lines(text: str) -> Iterator[Portion]:
    """Each line of prose, and each other piece whole. Blank lines go with what follows them."""
    gap = ""
    for tag, piece in _pieces(text):
        kind = _KINDS.get(tag, "prose")
        if tag == "block":
            yield _code(piece)
        elif kind == "code":
            yield Portion(kind, piece.strip("\n"), "text")
        elif kind != "prose" and not _asks(piece):
            is_said = tag == "empty" and not _is_prompt(pieces.heading_of(piece))
            yield Portion(
                "prose" if is_said else kind, gap + piece, is_heading=_is_title(tag, piece)
            )
        else:
            for line in re.findall(r"\n?[^\n]+|\n", piece):
                if line.strip():
                    yield _line(gap + line, tag)
                gap = "" if line.strip() else "\n" if "\n" in line else gap
            continue
        gap = ""


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """A comment that is never closed, or that is quoted as code, hides nothing."""
    held = ""
    for tag, piece in pieces.split(text, _WANTED):
        quoted = held.rpartition("\n")[2].count("`") % 2
        if tag in ("text", "details") or (tag == "comment" and (quoted or piece[-3:] != "-->")):
            held += piece
            continue
        yield "text", held
        yield tag, piece
        held = ""
    yield "text", held


def _code(block: str) -> Portion:
    named = _LANGUAGE.match(block)
    code = _FENCE.sub("", block).strip("\n").rstrip()
    if (fence := _FENCE.match(block)) and fence[0].strip().count(" ") > 1:
        code = f"{fence[0].strip()}\n{code}"  # Jira's options hold a title, or any other words
    return Portion("code", code, named[1] if named else "text")


def _line(line: str, tag: str) -> Portion:
    if _worded("instruction").match(line.strip("\n #>*_")):
        return Portion("template", line)
    if tag == "source" or _INDENTED.match(line):
        return Portion("code", line)
    is_heading = tag in ("heading", "denied") or _asks(line) or _label(line)
    return Portion("prose", line, is_heading=is_heading)


def _is_title(tag: str, piece: str) -> bool:
    return tag == "empty" and bool(pieces.heading_of(piece) or _label(piece))


def _is_prompt(heading: str) -> bool:
    """With nothing under it, it is a form's. Some people write the report itself as a heading."""
    brief = 0 < len(heading.split()) <= _CHOICE
    return brief or bool(_worded("prompt").search(heading) or _worded("environment").match(heading))


def _asks(line: str) -> bool:
    """A form's question that has lost its markup."""
    asked = _QUESTION.fullmatch(line)
    return bool(asked and _worded("question").match(asked[1]))


def _label(line: str) -> bool:
    return line.rstrip().endswith(":") and len(line.split()) <= 3


def _with_code(portions: Iterator[Portion]) -> Iterator[Portion]:
    """One line that looks like code may be prose. Several in a row are code without fences."""
    for loose, group in groupby(portions, lambda each: each.kind == "code" and not each.language):
        run = list(group)
        if loose and len(run) > _SHORT:
            yield Portion("code", dedent("".join(each.text for each in run)).strip("\n"), "text")
        else:
            yield from (replace(each, kind="prose") for each in run) if loose else run


def _with_settings(portions: Iterator[Portion]) -> Iterator[Portion]:
    """A run of lines such as `OS: 14.2` or `HOME="/root"` describes the environment."""

    def is_setting(each: Portion) -> bool:
        if each.language:
            return 4 * len(_VARIABLE.findall(each.text)) > 3 * each.size > 3 * _SHORT
        line = each.text.strip("\n")
        plain = each.kind == "prose" and not each.is_heading and _SETTING.fullmatch(line)
        return (
            bool(plain)
            and len(_WORD.findall(line.partition(":")[2])) < 4
            and not TROUBLE.search(line)
            and not _worded("outcome").match(line.lstrip(" -*"))
        )

    for settings, group in groupby(portions, is_setting):
        run = list(group)
        many = settings and sum(p.size for p in run if re.search(r"\d|=", p.text)) > 3
        yield from (replace(each, kind="environment") for each in run) if many else run


def _in_sections(portions: Iterator[Portion]) -> Iterator[Portion]:
    """What follows a heading about the environment is that, until a heading or a sentence."""
    inside = answered = False
    for each in portions:
        if each.is_heading:
            title = pieces.heading_of(each.text) or each.text
            inside = bool(_worded("environment").match(title.strip("\n >#*_.)0123456789")))
            answered = False
        elif each.kind == "code":
            inside &= not (answered and TROUBLE.search(each.text[:2000]))
        elif each.kind == "prose":
            fresh = answered and each.text.startswith("\n\n")
            words = len(_WORD.findall(line := each.text[:2000]))
            inside &= words < _SENTENCE / (2 if fresh else 1)
            inside &= not (answered and words >= _CHOICE and _worded("complaint").search(line))
        answered |= not each.is_heading and each.kind != "comment"
        yield replace(each, kind="environment") if inside and each.kind != "comment" else each


def _with_choices(portions: list[Portion]) -> Iterator[Portion]:
    """Several headings in a row, each answered in a word or two, are a form's menus."""
    starts = [n for n, each in enumerate(portions) if each.is_heading or not n]
    sections = (portions[a:b] for a, b in pairwise([*starts, len(portions)]))

    def is_choice(section: list[Portion]) -> bool:
        title, *answer = section
        brief = sum(len(each.text[:200].split()) for each in answer) <= _CHOICE
        return title.is_heading and brief and not _worded("account").search(title.text)

    for chosen, group in groupby(sections, lambda s: is_choice(s) or s[0].kind == "environment"):
        run = list(group)
        is_form = chosen and len(run) > 2 and any(section[1:] for section in run)
        for section in run:
            folds = is_form and is_choice(section)
            yield from (
                replace(each, kind="environment") if folds and each.kind == "prose" else each
                for each in section
            )


def _titled(portions: list[Portion]) -> list[Portion]:
    """A heading with nothing under it but a form's lines is folded with them."""
    under: set[Kind] = set()
    for n, each in reversed(list(enumerate(portions))):
        if each.is_heading and under and under <= {*_FORM}:
            portions[n] = replace(each, kind=min(under, key=_FORM.index))
        elif each.is_heading and under and each.kind == "template":  # it only looked empty
            portions[n] = replace(each, kind="prose")
        # A line such as "Run:" is itself under the heading before it.
        is_label = _label(each.text) and not pieces.heading_of(each.text)
        ends = each.is_heading and not (is_label and under)
        under = set() if ends else under | {portions[n].kind} - {"comment"}
    return portions


def _joined(run: list[Portion]) -> list[Portion]:
    """Lines that follow one another become one portion, so that lists and tables stay whole."""

    def alike(each: Portion) -> object:
        return object() if each.is_heading or each.language else each.kind

    groups = (list(group) for _, group in groupby(run, alike))
    return [replace(group[0], text="".join(each.text for each in group)) for group in groups]


@cache
def _worded(name: str) -> re.Pattern[str]:
    return re.compile(word_lists.patterns("text")[name], re.IGNORECASE)
