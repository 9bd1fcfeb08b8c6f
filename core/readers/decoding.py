"""Bytes to text: the detector names the encoding, decoding is strict, and a guess is owned to."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import IO, NamedTuple

import chardet

from triagedesk.core.base.credentials import redact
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
_CLOSE = 0.9
"""A word or two score much alike in many code pages, and cp1252 is by far the commonest."""
_SPACED = bytes(max(32, byte) for byte in range(256))
_COMMON = bytes(range(128)) + "‘’“”–—…•\xa0".encode("cp1252")
"""The bytes that mean the same in all of Windows' code pages."""
_WORD = re.compile(r"[A-Za-z\x80-\U0010ffff]{1,30}")
_MEND = "; save it in one encoding, or name both, as in --encoding utf-8,cp1252"


class Detected(NamedTuple):
    encoding: str
    is_certain: bool
    """Its bytes prove that it is Unicode, or its markup declares its encoding."""


def detect(data: bytes) -> Detected | None:
    """None when the bytes are not text."""
    is_markup = data.startswith((b"<?xml", b"<!", b"<html", b"<HTML"))
    is_cut = len(data) > EXAMINED
    if not (is_markup or b"\0" in data):
        # Lines of ASCII read alike in every code page, and would outvote those that differ.
        telling = b"".join(each for each in data.splitlines(keepends=True) if not each.isascii())
        data = telling.translate(_SPACED) or data
    ranked = chardet.detect_all(
        data.replace(b"\x1b[", b" ["),  # a log's colours are not binary
        ignore_threshold=True,
        max_bytes=max(1, len(data) - is_cut),  # told of the cut, it excuses half a character
        include_encodings=None if is_markup else _ENCODINGS,
        compat_names=False,
    )
    close = (each for each in ranked if each["confidence"] >= _CLOSE * ranked[0]["confidence"])
    found = next((each for each in close if each["encoding"] == "cp1252"), ranked[0])
    if not found["encoding"]:
        return None
    name = codecs.lookup(found["encoding"]).name
    is_declared = is_markup and found["mime_type"] != "text/plain"
    return Detected(_SUPERSETS.get(name, name), is_declared or name.startswith(("utf", "ascii")))


def overrules(data: bytes, detected: str, named: str) -> bool:
    """Whether the bytes are so surely Unicode that a code page cannot have been meant for them."""
    if detected == "utf-8":
        return not data.isascii() and _is_past_chance(data, named)
    return detected in ("utf-8-sig", "utf-16", "utf-32")  # by a byte order mark


def _is_past_chance(utf8: bytes, rival: str) -> bool:
    """In Thai or a two-byte encoding, a short word is often valid UTF-8 too."""
    upper_half = bytes(range(128, 256)).decode(rival.partition(",")[0], "replace")
    is_alphabet = len(upper_half) == 128 and "ก" not in upper_half
    return is_alphabet or len(utf8) - len(utf8.decode(errors="ignore")) >= 6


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


def sample(stream: IO[bytes], encoding: str) -> str | None:
    """The word by which a person can best judge a guess: the one that is least like ASCII."""
    ranked = max(_beyond_ascii(stream), key=lambda each: _strangeness(each[1]), default=None)
    if not ranked:
        return None
    words = _WORD.findall(redact(ranked[1].decode(encoding, "replace")))
    word = max(words, key=lambda each: _strangeness(each.encode(encoding, "replace")))
    return f'"{" ".join(word.split())}" on line {ranked[0]}'


def _strangeness(data: bytes) -> tuple[int, bool]:
    return len(set(data.translate(None, _COMMON))), not data.isascii()


def refuse_mixture(stream: IO[bytes], encoding: str) -> None:
    """A code page or UTF-16 reads any bytes as something, so strict decoding is not enough."""
    if encoding.startswith("utf-16"):
        for number, data in enumerate(_pieces(stream), 1):
            line = data.removeprefix(b"\0").rstrip().expandtabs()
            if len(line) >= 16 and b" " in line and line.isascii() and line.decode().isprintable():
                raise InputError(f"is UTF-16, but line {number} is not; save it in one encoding")
    elif not encoding.startswith("utf"):
        utf8 = other = 0
        for number, line in _beyond_ascii(stream):
            if line.decode(errors="ignore").encode() != line:
                other = other or number
            elif _is_past_chance(line, encoding):
                utf8 = utf8 or number
        if utf8 and other:
            raise InputError(
                f"has UTF-8 on line {utf8}, and another encoding on line {other}{_MEND}"
            )


def misfit(stream: IO[bytes], encoding: str) -> InputError:
    """For a file that would not decode."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with suppress(UnicodeError):
        for data in _pieces(stream):
            line += decoder.decode(data).count("\n")
    advice = _MEND if encoding.startswith("utf-8") else "; correct it, or name the --encoding"
    return InputError(f"line {line} is not valid {encoding.removesuffix('-sig').upper()}{advice}")


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.readline(limits.MB), b"")


def _beyond_ascii(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    lines = chain.from_iterable(map(bytes.splitlines, _pieces(stream)))
    return ((number, line) for number, line in enumerate(lines, 1) if not line.isascii())
