"""Bytes to text: the detector names the encoding, and decoding is strict."""

import codecs
import io
import re
from functools import cache
from typing import IO, NamedTuple

import chardet

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits

# What today's systems save. With rarer candidates, plain Western exports are misread.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "iso2022-jp-2", "gb18030", "big5", "cp949"),
)
_SUPERSETS = {"ascii": "utf-8", "iso8859-1": "cp1252"}
EXAMINED = 32 * limits.MB
_ACCENTED = re.compile("[A-Za-z][À-ž]{1,3}[a-z]")


class Detected(NamedTuple):
    encoding: str
    is_certain: bool
    """Its bytes prove that it is Unicode, or its markup declares its encoding."""


def detect(data: bytes) -> Detected | None:
    """None when the bytes are not text."""
    is_markup = data.startswith((b"<?xml", b"<!", b"<html", b"<HTML"))
    found = chardet.detect(
        data.replace(b"\x1b[", b" ["),  # a log's colours are not binary
        max_bytes=EXAMINED,
        include_encodings=None if is_markup else _ENCODINGS,
        compat_names=False,
    )
    if not found["encoding"]:
        return None
    name = codecs.lookup(found["encoding"]).name
    is_declared = is_markup and found["mime_type"] != "text/plain"
    return Detected(_SUPERSETS.get(name, name), is_declared or name.startswith(("utf", "ascii")))


def overrules(data: bytes, detected: str, named: str) -> bool:
    """Whether the bytes are so surely Unicode that a code page cannot have been meant for them."""
    if detected == "utf-8":
        return not data.isascii() and is_past_chance(data, named)
    return detected in ("utf-8-sig", "utf-16", "utf-32")  # by a byte order mark


def is_past_chance(utf8: bytes, rival: str) -> bool:
    """In Thai or a two-byte encoding, a short word is often valid UTF-8 too."""
    upper_half = bytes(range(128, 256)).decode(rival.partition(",")[0], "replace")
    is_alphabet = len(upper_half) == 128 and "ก" not in upper_half
    return is_alphabet or is_plainly_utf8(utf8)


def is_plainly_utf8(data: bytes) -> bool:
    """It has a word's worth of UTF-8, or an accent within a Latin word."""
    text = data.decode(errors="ignore")
    return len(text.encode()) - len(text) >= 6 or bool(_ACCENTED.search(text))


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
