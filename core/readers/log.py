"""A log. Its title is the first of its gravest lines, and its age that of its first entry."""

import re
from collections.abc import Iterator

from triagedesk.core.base.text import printable
from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

_GRAVEST_FIRST = (
    re.compile(r"\b(?:FATAL|CRITICAL|PANIC|EMERG|panic:|level\W{1,4}(?:fatal|crit))"),
    re.compile(r"\b(?:ERROR|SEVERE|level\W{1,4}error)\b|\[error\]|\berror:|(?:Error|Exception):"),
    re.compile(r"\bWARN(?:ING)?\b|\bwarning:"),
)
_STAMP = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?")
_HEADLINE = 150


def read(file: Input) -> Iterator[Record]:
    text = printable(file.whole_text()).replace("\xa0", " ")
    stamp = _STAMP.search(text, 0, 10_000)
    yield Record(
        f"{file.name}: {_headline(text)}".rstrip(": "),
        text,
        kind="log",
        created_at=Dates().parse(stamp[0]) if stamp else None,
    )


def has_error(text: str) -> bool:
    return any(level.search(text) for level in _GRAVEST_FIRST[:2])


def _headline(text: str) -> str:
    found = next((match for level in _GRAVEST_FIRST if (match := level.search(text))), None)
    start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 80) if found else 0
    line = text[start : start + 1000].lstrip().partition("\n")[0]
    return _STAMP.sub("", line, count=1).removeprefix("[]").strip()[:_HEADLINE]
