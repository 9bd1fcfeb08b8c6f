"""Tells whether a file may hold a credential, also in a part that no reader takes for text."""

import gzip
import html
import io
import quopri
import re
import zlib
from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator

from triagedesk.core.base.credentials import redact_together
from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import archive, limits
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.read_errors import explained
from triagedesk.core.readers.records import Columns

_WINDOW, _OVERLAP = limits.MB, 10_000
_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_SEALED = re.compile(rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18")
"""7-Zip, RAR, xz, bzip2, Zstandard and LZ4."""
_PDF_STREAM = re.compile(rb"stream\r?\n(?=[\x48\x58\x68\x78])")
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{24,}(?:\r?\n[A-Za-z0-9+/]+)*")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
_LINE_TAG = re.compile(r"</(?:\w+:)?(?:p|div|tr|li|si|h\d)>|<(?:\w+:)?br\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")


def may_hold_credential(blocks: Iterable[bytes], known: Collection[str] = ()) -> bool:
    """Also true of what cannot be looked into. `known` values count with no label beside them."""
    stream = io.BytesIO()
    try:
        for block in blocks:
            stream.write(block)
            limits.DOCUMENT.check(stream.tell())
        with explained("file"):
            return any(
                any(value in text for value in known) or redact_together([text])[1]
                for data in _layers(Input("file", stream, Columns()))
                for text in _readings(data)
            )
    except InputError:
        return True


def _layers(file: Input) -> Iterator[bytes]:
    """Its bytes, and all that is packed or encoded in them. Raises for what will not open."""
    data = file.document().read()
    if data.startswith(_ZIP):
        inner = _members(file)
    elif data.startswith(_GZIP):
        yield data[:_OVERLAP]  # its name and comment
        inner = _gunzipped(file)
    elif _SEALED.match(data) or _ZIP in data or (data.startswith(b"%PDF") and b"/Encrypt" in data):
        raise InputError("cannot be opened")
    else:
        yield data
        if b"quoted-printable" in data.lower():
            yield quopri.decodestring(data)
        inner = _embedded(file, data)
    for each in inner:
        yield from _layers(file.inner(file.name, io.BytesIO(each)))


def _members(file: Input) -> Iterator[bytes]:
    with archive.opened(file) as zipped:
        yield b"\n".join([zipped.comment, *map(str.encode, zipped.namelist())])
        for member in zipped.infolist():
            limits.DOCUMENT.check(member.file_size)
            yield zipped.read(member)


def _gunzipped(file: Input) -> Iterator[bytes]:
    with gzip.open(file.rewound()) as packed:
        unpacked = packed.read(limits.DOCUMENT.most + 1)
    file.count_unpacked(len(unpacked))
    yield unpacked


def _embedded(file: Input, data: bytes) -> Iterator[bytes]:
    """A PDF's streams, a tar's packed logs, and Base64 as in a mail's parts and headers."""
    starts = [each.start() for each in re.finditer(_GZIP + b"\x08", data)]
    if data.startswith(b"%PDF"):
        starts += (each.end() for each in _PDF_STREAM.finditer(data))
    limits.MEMBERS.check(len(starts))
    for start in starts:
        try:
            yield _inflated(file, memoryview(data)[start:])
        except zlib.error:
            continue  # so short a signature also comes about by chance
    short = []
    for run in _BASE64.finditer(data):
        letters = b"".join(run[0].split())
        decoded = b64decode(letters + (b"A==" if len(letters) % 4 == 1 else b"=="))
        if len(decoded) > 100 or decoded.startswith(_GZIP + b"\x08"):
            yield decoded
        else:
            short.append(decoded)
    if short:
        yield b"\n".join([b"", *short])


def _inflated(file: Input, data: memoryview) -> bytes:
    """The first gzip or zlib stream, whatever follows it."""
    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)
    unpacked = inflater.decompress(data, limits.DOCUMENT.most)
    file.count_unpacked(len(unpacked))
    if not inflater.eof:
        raise InputError("is cut short, or too large")
    return unpacked


def _readings(data: bytes) -> Iterator[str]:
    """As it is, and without the escapes and tags that may stand within a key or after its label."""
    for start in range(0, len(data), _WINDOW):
        window = data[start : start + _WINDOW + _OVERLAP]
        yield (text := window.replace(b"\0", b"").decode(errors="replace"))  # UTF-16 too
        plain = _ESCAPE.sub(lambda each: chr(int(each[1] or "a", 16)), text)
        if (plain := html.unescape(_TAG.sub("", _LINE_TAG.sub("\n", plain)))) != text:
            yield plain
