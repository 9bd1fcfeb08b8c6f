"""Finds the line that does not fit a file's encoding, or by which a person can judge a guess."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import IO

from triagedesk.core.base.credentials import redact
from triagedesk.core.readers import decoding, limits

_COMMON = bytes(range(128)) + "‘’“”–—…•\xa0".encode("cp1252")
"""The bytes that mean the same in all of Windows' code pages."""
_WORD = re.compile(r"[A-Za-z\x80-\U0010ffff]{1,30}")
_DENSE = re.compile(rb"(?:[\x80-\xff][ -~]?){8,}")
_ACCENT = re.compile(rb"(?<![\\%])[A-Za-z][\xc0-\xff]{1,2}[a-z]{2}")
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3}")
_LATIN = ("cp1250", "cp1252", "cp1254", "cp1257")
_NOT_LATIN = ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp874")
_MEND = "; save it in one encoding, or name both, as in --encoding utf-8,cp1252"


def undecodable(stream: IO[bytes], encoding: str) -> str:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with suppress(UnicodeError):
        for data in _pieces(stream):
            line += decoder.decode(data).count("\n")
    advice = _MEND if encoding.startswith("utf-8") else "; correct it, or name the --encoding"
    return f"line {line} is not valid {encoding.removesuffix('-sig').upper()}{advice}"


def mixture(stream: IO[bytes], encoding: str) -> str | None:
    """A code page or UTF-16 reads any bytes as something, so strict decoding is not enough."""
    if encoding.startswith("utf-16"):
        for number, data in enumerate(_pieces(stream), 1):
            line = data.removeprefix(b"\0").rstrip().expandtabs()
            if len(line) >= 16 and b" " in line and line.isascii() and line.decode().isprintable():
                return f"is UTF-16, but line {number} is not; save it in one encoding"
    elif not encoding.startswith("utf"):
        utf8 = other = 0
        for number, line in _beyond_ascii(stream):
            if line.decode(errors="ignore").encode() != line:
                other = other or number
            elif decoding.is_past_chance(line, encoding):
                utf8 = utf8 or number
            if utf8 and other:
                return f"has UTF-8 on line {utf8}, and another encoding on line {other}{_MEND}"
    return None


def other_script(stream: IO[bytes], guessed: str) -> str | None:
    """The detector goes by most of a file, so a line in another alphabet is not for it to tell."""
    if guessed in _LATIN or guessed in _NOT_LATIN:
        for number, line in _beyond_ascii(stream):
            if _is_dense(line) if guessed in _LATIN else _is_accented(line):
                return (
                    f"line {number} is not in {guessed}, which the rest seems to be; save the "
                    "file as UTF-8, or name its --encoding, such as cp1251, gbk or cp1252"
                )
    return None


def _is_dense(line: bytes) -> bool:
    """More so than the accents of any language, and not a list of signs."""
    runs = _DENSE.findall(line)
    return any(len(set(run) - set(_COMMON)) >= 5 + run.count(b" ") for run in runs)


def _is_accented(line: bytes) -> bool:
    """Beside words of its own alphabet, such a letter within a Latin word is only a slip."""
    return bool(_ACCENT.search(line)) and not _FOREIGN_WORD.search(line)


def sample(stream: IO[bytes], encoding: str) -> str | None:
    """The word that is least like ASCII, and its line."""
    ranked = max(_beyond_ascii(stream), key=lambda each: _strangeness(each[1]), default=None)
    if not ranked:
        return None
    words = _WORD.findall(redact(ranked[1].decode(encoding, "replace")))
    word = max(words, key=lambda each: _strangeness(each.encode(encoding, "replace")))
    return f'"{" ".join(word.split())}" on line {ranked[0]}'


def _strangeness(data: bytes) -> tuple[int, bool]:
    return len(set(data.translate(None, _COMMON))), not data.isascii()


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.readline(limits.MB), b"")


def _beyond_ascii(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    lines = chain.from_iterable(map(bytes.splitlines, _pieces(stream)))
    return ((number, line) for number, line in enumerate(lines, 1) if not line.isascii())
