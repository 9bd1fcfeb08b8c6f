"""The one place where other people's text is made safe for a terminal."""

import re

_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
_CONTROLS = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_UNSAFE = re.compile(f"{_ESCAPES}|{_CONTROLS}")
_BREAKS = re.compile(r"\r\n?|[\u2028\u2029]")


def printable(text: str) -> str:
    """The text without escape sequences, control characters or direction marks."""
    return _UNSAFE.sub("", _BREAKS.sub("\n", text)).expandtabs(4)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def storable(text: str) -> str:
    """Without the lone surrogates that JSON and odd file names can carry, and SQLite cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
