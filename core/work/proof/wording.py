"""The words by which a role's answer is read, from wording.toml."""

import re
from functools import cache
from pathlib import Path

from triagedesk.core.base.toml import read_toml

LONGEST_LINE = 2000

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_EMPHASIS = re.compile(r"[*`]+|(?<!\w)_+|(?<!_)_+(?!\w)")
_BULLET = re.compile(r"^(?:[^\w\"'<>+?❌✗✘]+|\d{1,2}[.)] )+")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+")


@cache
def either(*lists: str) -> str:
    """A pattern for any entry of these lists, each named as `table.key`."""
    tables = _tables()
    entries = (tables[table][key] for table, key in (name.split(".") for name in lists))
    return f"(?:{'|'.join(each for listed in entries for each in listed)})"


def says(name: str, text: str) -> bool:
    return bool(_compiled(name).search(text))


def uncoloured(text: str) -> str:
    return _ESCAPES.sub("", text)


def bare(line: str) -> str:
    """Without emphasis, and without the marks of a heading or a list."""
    line = _EMPHASIS.sub("", line[:LONGEST_LINE]).replace("’", "'")
    return _BULLET.sub("", line).strip()


def sentences(line: str) -> list[str]:
    return _SENTENCE_END.split(line)


@cache
def _compiled(name: str) -> re.Pattern[str]:
    whole = r"(?!\w)" if name.startswith("prose.") else ""
    return re.compile(rf"(?<!\w){either(name)}{whole}", re.IGNORECASE)


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return read_toml(Path(__file__).with_suffix(".toml"))
