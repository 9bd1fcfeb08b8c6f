"""Bytes to text. The detector names the encoding, and what does not fit it is never passed over."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import IO, NamedTuple

import chardet

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits

# What today's systems save. Each rarer candidate would cost accuracy on short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "iso2022-jp-2", "gb18030", "big5", "cp949"),
)
_CODE_PAGES = [each for each in _ENCODINGS if each.startswith(("cp125", "cp874", "koi"))]
_EXAMINED = 3 * limits.MB
_SCORED = 16_384
"""The detector tells code pages apart by so many bytes, and only validates the rest."""
_CLOSE = 0.8
"""A short file scores much alike in every Latin code page, and cp1252 is by far the commonest."""
_DECLARED = 0.9
"""Below this confidence, it went by the statistics of languages."""
# It calls a file Western for its English, whatever the few other words are in.
_NOT_WESTERN = re.compile(
    r"""([¢-ª¬-º¼-ÿƒ‚‰])(?!\1)[¡-ª¬-º¼-ÿƒ‚‰]{2} | Ã[¡-¿]
    | [£¥¯³¹¼¾ýþð][a-z]{2} | [a-z][¿ýþ] | [aeiouy]³ | [a-z]ì[a-z] | ø[áí]""",
    re.VERBOSE,
)
_WORD = re.compile(rb"[A-Za-z\x80-\xff]{2,}")
_FAVOUR = 1.5
"""Another code page has to fit a file's words this much better than cp1252 to put it in doubt."""
_PAST_CHANCE = 6
"""A shorter word in a two-byte encoding is often valid UTF-8 too."""
_MEND = "; save it in one encoding, or name both, as in --encoding utf-8,cp1252"


class Guess(NamedTuple):
    encoding: str
    language: str | None
    is_declared: bool


def guess(stream: IO[bytes]) -> Guess | None:
    """None when the bytes are not text."""
    data = stream.read(_EXAMINED).replace(b"\x1b[", b" [")  # a log's colours are not binary
    # Markup may declare any encoding.
    among = None if data.startswith((b"<?xml", b"<!", b"<html")) else _ENCODINGS
    ranked = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=_EXAMINED,
        include_encodings=among,
        compat_names=False,
    )
    close = (each for each in ranked if each["confidence"] >= _CLOSE * ranked[0]["confidence"])
    found = next((each for each in close if each["encoding"] == "cp1252"), ranked[0])
    if not (name := found["encoding"]):
        return None
    name = codecs.lookup("utf-8" if name == "ascii" else name).name
    return Guess(name, found["language"], found["confidence"] >= _DECLARED)


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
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


def doubt(stream: IO[bytes], found: Guess) -> InputError | None:
    """A code page or UTF-16 reads any bytes as something, so strict decoding is not enough."""
    if found.encoding.startswith("utf"):
        return _appended_to_utf16(stream) if found.encoding.startswith("utf-16") else None
    is_blind = stream.read(_SCORED).isascii()
    stream.seek(0)
    utf8 = other = unsure = 0
    words = bytearray()
    for number, line in enumerate(chain.from_iterable(map(bytes.splitlines, _pieces(stream))), 1):
        if line.isascii():
            continue
        if len(words) < _SCORED:
            words += b"".join(b" " + each for each in _WORD.findall(line) if not each.isascii())
        text = line.decode(errors="ignore")
        if len(text.encode()) < len(line):
            other = other or number
        elif found.encoding.startswith("cp125") or len(line) - len(text) >= _PAST_CHANCE:
            utf8 = utf8 or number
        if not (unsure or found.is_declared or _bears_out(line, found, is_blind)):
            unsure = number
    if utf8 and other:
        return InputError(f"has UTF-8 on line {utf8}, and another encoding on line {other}{_MEND}")
    if not (unsure or found.is_declared) and _fit_another(bytes(words) + b" ", found.encoding):
        unsure = other
    if unsure:
        return InputError(
            f"the encoding of line {unsure} cannot be told; save the file as UTF-8, or name it, "
            "as in --encoding cp1250 (Central European), cp1251 (Cyrillic) or cp1252 (Western)"
        )
    return None


def _bears_out(line: bytes, found: Guess, is_blind: bool) -> bool:
    if found.encoding != "cp1252":
        return not is_blind
    # Icelandic has the letters that other code pages are misread as.
    return found.language == "is" or not _NOT_WESTERN.search(line.decode("cp1252", "replace"))


def _fit_another(words: bytes, encoding: str) -> bool:
    """Among English they are drowned out, so the words that are not ASCII are weighed alone."""
    if encoding not in _CODE_PAGES:
        return False
    read = words.decode(encoding, "replace")
    best = {True: 0.0, False: 0.0}
    for each in chardet.detect_all(words, ignore_threshold=True, include_encodings=_CODE_PAGES):
        agrees = words.decode(each["encoding"] or encoding, "replace") == read
        best[agrees] = max(best[agrees], each["confidence"])
    return best[False] > best[True] * (_FAVOUR if encoding == "cp1252" else 1)


def _appended_to_utf16(stream: IO[bytes]) -> InputError | None:
    for number, data in enumerate(_pieces(stream), 1):
        line = data.removeprefix(b"\0").rstrip().expandtabs()
        if len(line) >= 16 and b" " in line and line.isascii() and line.decode().isprintable():
            return InputError(f"is UTF-16, but line {number} is not; save it in one encoding")
    return None


def misfit(stream: IO[bytes], encoding: str) -> InputError:
    """For a file that would not decode."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with suppress(UnicodeError):
        for data in _pieces(stream):
            line += decoder.decode(data).count("\n")
    advice = _MEND if encoding.startswith("utf-8") else "; correct it, or name the --encoding"
    return InputError(f"line {line} is not valid {encoding.removesuffix('-sig').upper()}{advice}")
