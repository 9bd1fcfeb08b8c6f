"""winmail.dat, in which Outlook packs a message's text and files ([MS-OXTNEF])."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import charsets, limits

SIGNATURE = b"\x78\x9f\x3e\x22"

# Attributes
_BODY, _CODE_PAGE, _PROPERTIES = 0x800C, 0x9007, 0x9003
_NEXT_FILE, _FILE_TITLE, _FILE_DATA, _FILE_PROPERTIES = 0x9002, 0x8010, 0x800F, 0x9005
# Properties
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_DATA, _LONG_NAME, _MEDIA_TYPE, _DISPLAY_NAME = 0x3701, 0x3707, 0x370E, 0x3001
# Their types
_OBJECT, _STRING, _UNICODE, _BINARY, _MULTIPLE = 0x0D, 0x1E, 0x1F, 0x102, 0x1000
_WIDTHS = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}
_FIRST_NAMED, _GUID = 0x8000, 16

Properties = dict[int, bytes | str]


@dataclass
class Winmail:
    text: str = ""
    files: list[tuple[str, str, bytes]] = field(default_factory=list)
    """Each one's name, media type and bytes."""


def unpack(data: bytes) -> Winmail:
    message: Properties = {}
    files: list[Properties] = []
    charset = "cp1252"
    for name, value in _attributes(data):
        if name == _CODE_PAGE:
            charset = f"cp{int.from_bytes(value[:4], 'little')}"
        elif name == _BODY:
            message[_PLAIN] = value
        elif name == _PROPERTIES:
            message |= _properties(_Cursor(value))
        elif name == _NEXT_FILE:
            files.append({})
            limits.MEMBERS.check(len(files))
        elif files and name == _FILE_PROPERTIES:
            files[-1] |= _properties(_Cursor(value))
        elif files and name in (_FILE_TITLE, _FILE_DATA):
            files[-1][_DISPLAY_NAME if name == _FILE_TITLE else _DATA] = value
    packed = Winmail(_body(message, charset))
    for file in files:
        title = _text(file, _LONG_NAME, charset) or _text(file, _DISPLAY_NAME, charset)
        media_type = _text(file, _MEDIA_TYPE, charset) or "application/octet-stream"
        if isinstance(content := file.get(_DATA), bytes):
            packed.files.append((title, media_type, content))
    return packed


def _body(message: Properties, charset: str) -> str:
    from triagedesk.core.readers import markup, rtf

    if (plain := _text(message, _PLAIN, charset)).strip():
        return plain
    if html := _text(message, _HTML, charset):
        return markup.text_of(html)
    packed = message.get(_RTF)
    return rtf.text_of_compressed(packed) if isinstance(packed, bytes) else ""


def _text(properties: Properties, name: int, charset: str) -> str:
    value = properties.get(name, "")
    return (charsets.decoded(value, charset) if isinstance(value, bytes) else value).rstrip("\0")


class _Cursor:
    def __init__(self, data: bytes, place: int = 0) -> None:
        self._data, self._place = data, place

    @property
    def left(self) -> int:
        return len(self._data) - self._place

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise InputError("is cut short")
        self._place += size
        return self._data[self._place - size : self._place]

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def counted(self) -> bytes:
        """Bytes after their length, and before the padding to a multiple of four."""
        value = self.take(self.number())
        self.take(min(-len(value) % 4, self.left))
        return value


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    cursor, heading = _Cursor(data, len(SIGNATURE) + 2), struct.Struct("<xH2xI")
    while cursor.left >= heading.size:
        name, size = heading.unpack(cursor.take(heading.size))
        yield name, cursor.take(size)
        cursor.take(2)  # a checksum


def _properties(cursor: _Cursor) -> Properties:
    """Those that are text or bytes."""
    found: Properties = {}
    for _ in range(cursor.number()):
        kind, name = struct.unpack("<HH", cursor.take(4))
        if name >= _FIRST_NAMED:
            cursor.take(_GUID)
            cursor.counted() if cursor.number() else cursor.number()
        single = kind & ~_MULTIPLE
        if single not in (_OBJECT, _STRING, _UNICODE, _BINARY):
            cursor.take(_WIDTHS.get(single, 4) * (cursor.number() if kind & _MULTIPLE else 1))
            continue
        for _ in range(cursor.number()):
            value = cursor.counted()[_GUID if single == _OBJECT else 0 :]
            found[name] = value.decode("utf-16-le", "replace") if single == _UNICODE else value
    return found
