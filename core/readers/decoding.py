"""Bytes to text. What does not fit the encoding is never passed over."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, filterfalse, islice, takewhile
from typing import IO

import chardet

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits

# What today's systems save. Each rarer candidate would cost accuracy on short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1250", "cp1251", "cp1252"),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *("cp874", "cp1257", "koi8-r"),
)
_EXAMINED = 200_000
_GUESS = 0.9
"""Below this confidence, the detector went by the statistics of languages."""
_FOREIGN_WORD = re.compile(rb"(?<![^\0- ])(?:[!-~]{1,20} )?[!-~]{0,40}[\x80-\xff][^\0- ]*")
"""With the word before it."""
# Other encodings form a valid character of UTF-8 by chance, but hardly these.
_SURELY_UTF8 = re.compile(r"[A-Za-z][\xc0-\u017f]|[\u0800-\U0010ffff]|[\xa0-\u07ff]{3}")
_NOT_UTF16 = re.compile(rb"(?:[A-Za-z0-9]{1,20}[ ,;\t]){3}[ -~]{0,200}\r?\n")
_MEND = "; save it in one encoding, or name both, as in --encoding utf-8,cp1252"


def encoding_of(stream: IO[bytes]) -> str | None:
    """None when the bytes are not text."""
    opening = stream.read(2 * _EXAMINED).replace(b"\x1b[", b" [")  # a log's colours are not binary
    found = _detected(opening, None)
    if found["encoding"] == "ascii" or (found["encoding"] and found["confidence"] < _GUESS):
        # It would take a file for English that is English but for a few words.
        stream.seek(0)
        lines = filterfalse(bytes.isascii, _lines(stream))
        words = chain.from_iterable(map(_FOREIGN_WORD.findall, lines))
        found = _detected(b" ".join(islice(words, _EXAMINED // 10)), _ENCODINGS)
    return found["encoding"] and codecs.lookup(found["encoding"]).name


def _detected(data: bytes, among: Iterable[str] | None) -> chardet.DetectionDict:
    return chardet.detect(
        data, max_bytes=_EXAMINED, include_encodings=among, prefer_superset=bool(among)
    )


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.readline(limits.MB), b"")


def opened(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    """With `utf-8,cp1252`, the second is for the bytes that the first has no meaning for."""
    first, _, second = (each.strip() for each in encoding.partition(","))
    try:
        first = "utf-8-sig" if codecs.lookup(first).name == "utf-8" else first
        return io.TextIOWrapper(stream, first, errors=falling_back(second) if second else "strict")
    except LookupError as error:
        raise InputError(f'there is no encoding "{encoding}"; try one like cp1252') from error


@cache
def falling_back(encoding: str) -> str:
    """The name of an error handler that reads what it is given in this encoding."""
    decode = codecs.getdecoder(encoding)

    def handle(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        return decode(error.object[error.start : error.end], "replace")[0], error.end

    codecs.register_error(name := f"triagedesk-{encoding}", handle)
    return name


def second_encoding(stream: IO[bytes], encoding: str) -> InputError | None:
    """A code page or UTF-16 reads any bytes as something, so decoding would not show a mixture."""
    if encoding.startswith("utf-16"):
        if any(map(_NOT_UTF16.search, _lines(stream))):
            stream.seek(0)
            good = takewhile(lambda line: not _NOT_UTF16.search(line), _lines(stream))
            line = sum(1 for _ in good) + 1
            return InputError(f"is UTF-16, but line {line} is not; save all of it in one encoding")
        return None
    utf8 = other = 0
    number = 1
    for data in () if encoding.startswith("utf") else _lines(stream):
        if not data.isascii():
            text = data.decode(errors="ignore")
            size = len(text.encode())
            is_mostly = 4 * (len(data) - size) <= size - len(text)
            if not utf8 and is_mostly and _SURELY_UTF8.search(text):
                utf8 = number
            if not other and size < len(data):
                other = number
        number += data.endswith(b"\n")
    if not (utf8 and other):
        return None
    return InputError(f"has UTF-8 on line {utf8}, and another encoding on line {other}{_MEND}")


def misfit(stream: IO[bytes], encoding: str) -> InputError:
    """For a file that would not decode."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with suppress(UnicodeError):
        for data in _lines(stream):
            line += decoder.decode(data).count("\n")
    advice = _MEND if encoding.startswith("utf-8") else "; correct it, or name the --encoding"
    return InputError(f"line {line} is not valid {encoding.removesuffix('-sig').upper()}{advice}")
