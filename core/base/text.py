"""The one place where other people's text is made safe for a terminal or a prompt."""

import re

_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
_CONTROLS = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_UNSAFE = re.compile(f"{_ESCAPES}|{_CONTROLS}")
_BREAKS = re.compile(r"\r\n?|[\u2028\u2029]")
_IGNORABLE = re.compile(
    r"[\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200d\u2060-\u206f\u3164\ufe00-\ufe0f"
    r"\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
"""Unicode's default ignorable code points, which draw nothing and which a model still reads."""
_SHAPING = re.compile(
    r"(?<=[^\x00-\x7f])(?:\ufe0f?\u200d|[\u200c\ufe0e\ufe0f\u180b-\u180f])|\ufe0f(?=\u20e3)"
    r"|(?<=[\u3400-\u9fff])[\U000e0100-\U000e010f]"
)
"""One of them may shape the sign before it, as in Persian, in an emoji or in a Japanese name."""


def visible(text: str) -> str:
    """Without escape sequences and the characters that show as nothing.

    A model is handed this, so that it reads no more than a person can.
    """
    text = _UNSAFE.sub("", _BREAKS.sub("\n", text))
    return text if text.isascii() else _IGNORABLE.sub(_shaping, text)


def _shaping(run: re.Match[str]) -> str:
    kept = _SHAPING.match(run.string, run.start())
    return kept[0] if kept else ""


def printable(text: str) -> str:
    return visible(text).expandtabs(4)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def storable(text: str) -> str:
    """Without the lone surrogates that JSON and odd file names can carry, and SQLite cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
