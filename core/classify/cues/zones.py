"""Tells an author's own words from the template, code, logs and quotes around them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from triagedesk.core.classify.cues import words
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
_KINDS = {"ticked": "declared", "code": "aside"}
_ASKS_FOR_TYPE = re.compile(r"\b(?:issue type|type of (?:issue|request)|or (?:report )?a \W?bug)")
_DENIALS = tuple(words.LANGUAGE["denials"])
_DENIED = re.compile(rf"(?:^|[?:])[\W_]{{0,4}}(?:{'|'.join(_DENIALS)})[._* ]*$")
_INLINE = re.compile(r"`[^`\n]{1,200}`|\{\{[^}\n]{1,200}\}\}|https?://\S+|</?[a-z][^<>\n]{0,200}>")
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
    body = (text.body or text.attached)[:BODY_LIMIT].lower()
    pieces = _BLOCKS.split(body) if "<!" in body or "``" in body or "{" in body else [body]
    raw = "\n".join(pieces[::2]).split("\n", LINE_LIMIT)[:LINE_LIMIT]
    lines = list(filter(None, map(str.strip, raw)))
    sorted_lines, blocks = _sorted(lines), pieces[1::2]
    titles = [text.title[:TITLE_LIMIT], *(text.labels if label_hints else ())]
    if text.file_name:
        titles.append(_NAME_BREAKS.sub(" ", PurePath(text.file_name).stem))
    titles += (f"{line}:" for line in sorted_lines["declared"])
    headings = sorted_lines["heading"] + (["stack trace"] if sorted_lines["trace"] else [])
    aside = blocks + sorted_lines["aside"] + sorted_lines["trace"]
    comments = [block[:60] for block in blocks if block.startswith("<!--")]
    return Zones(
        title=" . ".join(words.headline(_INLINE.sub(_in_title, each)) for each in titles[:6]),
        prose=_INLINE.sub(" _ ", "\n".join(sorted_lines["prose"])[:PROSE_LIMIT]),
        headings="\n".join(headings)[:ASIDE_LIMIT].replace("?", "."),
        aside="\n".join(each[:300] for each in aside)[:ASIDE_LIMIT],
        lines=comments + [line for line in lines if len(line) < 120],
    )


def _sorted(lines: list[str]) -> dict[str, list[str]]:
    """The lines of each kind. `declared` ones name the type that the author chose in a form."""
    kinds: dict[str, list[str]] = defaultdict(list)
    last, last_kind = "", ""
    for line in lines:
        match = _LINE.match(line)
        kind = _KINDS.get(str(match.lastgroup), str(match.lastgroup)) if match else "prose"
        if line.rstrip("._* ").endswith(_DENIALS) and (denied := _DENIED.search(line[-20:])):
            # "Security impact: none", on one line or two, is the form speaking.
            kind = "aside"
            if denied[0] == line and (last_kind == "heading" or last.endswith(("?", ":"))):
                kinds["aside"].append(kinds[last_kind].pop())
        elif kind == "prose" and line[-1] in "{};":
            kind = "aside"
        elif kind == "prose" and last_kind == "heading" and _ASKS_FOR_TYPE.search(last):
            kind = "declared" if len(line) < 40 else kind
        kinds[kind].append(line)
        last, last_kind = line, kind
    return kinds


def _in_title(match: re.Match[str]) -> str:
    """Code in a title is kept as one opaque word; markup and links go."""
    return _NAME_BREAKS.sub("_", match[0]) if match[0].startswith("`") else " "
