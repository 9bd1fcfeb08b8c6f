"""Tells an author's own words from the template, code, logs and quotes around them."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from triagedesk.core.classify import words
from triagedesk.storage.texts import Text

TITLE_LIMIT = 300
BODY_LIMIT = 12_000
LINE_LIMIT = 150
PROSE_LIMIT = 2_000
ASIDE_LIMIT = 1_000

_BLOCKS = re.compile(
    r"(<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|\{code\b.*?(?:\{code\}|\Z)"
    r"|\{noformat\}.*?(?:\{noformat\}|\Z))",
    re.DOTALL,
)
_LINE = re.compile(
    r"(?P<ticked>[-*] ?\[x\] (?!i\b).{1,30}$)"
    rf"|(?P<aside>>|[-*] ?\[[ x]?\]|\||\W{{0,4}}(?:{'|'.join(words.LANGUAGE['boilerplate'])}))"
    r"|(?P<declared>\W{0,4}(?:(?:issue |ticket )?type|kind|category|тип)\W{0,2}:.{2,40}$)"
    r"|(?P<heading>#{1,6} |h[1-6]\. |\*\*[^*].{0,150}\*\*:?$)"
    r"|(?P<trace>at [\w$.<>/]+ ?\(|file \".{1,300}\", line |traceback \(most|caused by: \w+\.)"
    r"|(?P<code>\W?\d{2,4}[-/:]\d\d[-/:]\d\d|\$ |//|#include"
    r"|(?:import|from) [\w.]+(?:$| import| as )"
    r"|(?:def|class) \w+[(:]|[\w.\[\]]{1,60} [+:]?= \S)"
)
_ASKS_FOR_TYPE = re.compile(r"\b(?:issue type|type of (?:issue|request)|or (?:report )?a \W?bug)")
_INLINE = re.compile(r"`[^`\n]{1,200}`|https?://\S+|</?[a-z][^<>\n]{0,200}>")
_NAME_BREAKS = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Zones:
    title: str
    """With the file's name, and the type that the author chose in a form."""
    prose: str
    headings: str
    aside: str
    """Code, logs, quotes, comments and boilerplate: never a cue, though decisions may weigh it."""
    lines: list[str]
    """Short lines whole, by which a template is recognised."""


def of(text: Text, label_hints: bool = False) -> Zones:
    titles = [text.title[:TITLE_LIMIT], *(text.labels if label_hints else ())]
    if text.file_name:
        titles.append(_NAME_BREAKS.sub(" ", PurePath(text.file_name).stem))
    prose: list[str] = []
    headings: list[str] = []
    lines: list[str] = []
    body = (text.body or text.attached)[:BODY_LIMIT].lower()
    pieces = _BLOCKS.split(body) if "<!" in body or "``" in body or "{" in body else [body]
    aside = pieces[1::2]
    lines += (block[:60] for block in aside if block.startswith("<!--"))
    asked = False
    for raw in "\n".join(pieces[::2]).split("\n", LINE_LIMIT)[:LINE_LIMIT]:
        if not (line := raw.strip()):
            continue
        if len(line) < 120:
            lines.append(line)
        match = _LINE.match(line)
        kind = match.lastgroup if match else "code" if line[-1] in "{};" else None
        if kind == "heading":
            headings.append(line)
        elif kind in ("ticked", "declared") or (kind is None and asked and len(line) < 40):
            titles.append(f"{line}:")
        elif kind is None:
            prose.append(line)
        else:
            aside.append(line)
            if kind == "trace" and "stack trace" not in headings:
                headings.append("stack trace")
        asked = kind == "heading" and bool(_ASKS_FOR_TYPE.search(line))
    return Zones(
        title=" . ".join(words.headline(_INLINE.sub(_in_title, each)) for each in titles[:6]),
        prose=_INLINE.sub(" _ ", "\n".join(prose)[:PROSE_LIMIT]),
        headings="\n".join(headings)[:ASIDE_LIMIT].replace("?", "."),
        aside="\n".join(each[:300] for each in aside)[:ASIDE_LIMIT],
        lines=lines,
    )


def _in_title(match: re.Match[str]) -> str:
    """Code in a title is kept as one opaque word; markup and links go."""
    return _NAME_BREAKS.sub("_", match[0]) if match[0].startswith("`") else " "
