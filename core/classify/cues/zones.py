"""Sorts the pieces of an item's text by how much a cue in them should count."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from triagedesk.core.classify.cues import words
from triagedesk.core.language import pieces, tokens
from triagedesk.storage.texts import Text

TITLE_LIMIT = 300
BODY_LIMIT = 12_000
PROSE_LIMIT = 2_000
HEADINGS_LIMIT = 1_000

_WANTED = pieces.USUAL - {"label"}
_CHOSEN_TYPE = re.compile(
    r"\n(?:[-*] ?\[x\] (?!i\b).{1,30}|\W{0,4}+(?:(?:issue |ticket )?type|kind|category|тип)"
    r"\W{0,2}:.{2,40})(?=\n|\Z)",
    re.IGNORECASE,
)
_ASKS_FOR_TYPE = re.compile(r"\b(?:issue type|type of (?:issue|request)|or (?:report )?a \W?bug)")
_NAME_BREAKS = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Zones:
    title: str
    """With the file's name, and the type that the author chose in a form."""
    prose: str
    headings: str


def of(text: Text, label_hints: bool = False) -> Zones:
    prose, headings, chosen = [], [], []
    traced = asked = False
    for tag, piece in pieces.split((text.body or text.attached)[:BODY_LIMIT], _WANTED):
        if tag in ("text", "checkbox"):
            chosen += _CHOSEN_TYPE.findall(f"\n{piece[:PROSE_LIMIT]}")
        if tag in ("heading", "empty"):
            headings.append(piece.strip())
            asked = _ASKS_FOR_TYPE.search(piece.lower()) is not None
        elif tag != "text":
            traced |= tag == "trace"
        elif piece := piece.strip():
            if asked and len(answer := piece.partition("\n")[0]) < 40:
                chosen.append(answer)
            prose.append(piece)
            asked = False
    titles = [text.title[:TITLE_LIMIT], *(text.labels if label_hints else ())]
    if text.file_name:
        titles.append(_NAME_BREAKS.sub(" ", PurePath(text.file_name).stem))
    titles += (f"{line}:" for line in chosen)
    if traced:
        headings.append("stack trace")
    plain = (words.START + tokens.INLINE.sub(_in_title, each) for each in titles[:6])
    return Zones(
        title=" . ".join(map(words.tags_marked, plain)),
        prose="\n".join(prose).replace("\n\n", "\n")[:PROSE_LIMIT],
        headings="\n".join(headings)[:HEADINGS_LIMIT].replace("?", "."),
    )


def _in_title(match: re.Match[str]) -> str:
    """Code in a title is kept as one word, while markup and links are dropped."""
    return _NAME_BREAKS.sub("_", match[0]) if match[0].startswith("`") else " "
