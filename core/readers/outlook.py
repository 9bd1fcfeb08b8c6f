"""An Outlook .msg file."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.parser import HeaderParser
from email.policy import EmailPolicy

from olefile import OleFileIO
from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError
from oxmsg.storage import Storage

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import charsets, markup, rtf
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.mail import Parts
from triagedesk.core.readers.records import Record

# A message that was never sent over the Internet has these only as properties.
_HEADER_PROPERTIES = {
    "message-id": 0x1035,
    "references": 0x1039,
    "in-reply-to": 0x1042,
    "to": 0x0E04,
    "cc": 0x0E03,
}
_SUBJECT, _HEADERS, _BODY, _COMPRESSED_RTF, _HTML = 0x0037, 0x007D, 0x1000, 0x1009, 0x1013
_SENDER, _SENDER_SMTP, _SENDER_ADDRESS, _ON_BEHALF_OF = 0x0C1A, 0x5D01, 0x0C1F, 0x0042
_DISPLAY_NAME, _DATA, _FILE_NAME, _MEDIA_TYPE = 0x3001, 0x3701, 0x3707, 0x370E
_SENT_AT, _CODE_PAGE, _HTML_CODE_PAGE = 0x0039, 0x3FFD, 0x3FDE
_INTEGER, _UNICODE, _EIGHT_BIT, _BINARY = 0x0003, 0x001F, 0x001E, 0x0102
_EMBEDDED = "__substg1.0_3701000D"
_HEBREW = 38598
_NUMBERS_AT, _EMBEDDED_NUMBERS_AT = 32, 24
# Outlook's names are often no valid addresses, and the parser of those raises all kinds of errors.
_KINDS = HeaderRegistry()
del _KINDS.registry["from"], _KINDS.registry["to"]
_AS_WRITTEN = EmailPolicy(header_factory=_KINDS)


class _Properties:
    """The library reads 8-bit text as Latin-9, or in the code page of the HTML, and garbles it."""

    def __init__(self, storage: Storage, file: Input, charset: str | None) -> None:
        self.storage, self._file, self._charset = storage, file, charset
        self._streams = {each.name: each.bytes_ for each in storage.streams}

    def of(self, inner: Storage, charset: str | None = None) -> "_Properties":
        return _Properties(inner, self._file, charset or self._charset)

    def data(self, name: int, kind: int = _BINARY) -> bytes:
        return self._streams.get(f"__substg1.0_{name:04X}{kind:04X}", b"")

    def text(self, name: int, charset: str | None = None) -> str:
        narrow = self.data(name, _EIGHT_BIT) or self.data(name)
        wide = self.data(name, _UNICODE).decode("utf-16-le", "replace")
        return (wide or charsets.decoded(narrow, charset or self._charset, self._file)).rstrip("\0")


def read(file: Input) -> Iterator[Record]:
    with OleFileIO(file.document()) as compound:
        root = Storage.from_ole(compound)
    numbers = _numbers(root, _NUMBERS_AT)
    charset, html_charset = _charsets(numbers)
    properties, parts = _Properties(root, file, charset), Parts(file)
    attached = map(properties.of, root.iter_attachment_storages())
    packed = "\n".join(filter(None, [parts.attach(*_attachment(each)) for each in attached]))
    record = parts.record(_headers(properties), packed or _text(properties, html_charset))
    if ticks := numbers.get(_SENT_AT):
        with suppress(OverflowError):
            record.created_at = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7)
    yield record


def _numbers(message: Storage, start: int) -> dict[int, int]:
    """The library reads none of them from a message in a code page that it does not know."""
    table = message.properties_stream_bytes
    rows = (struct.unpack_from("<HH4xQ", table, at) for at in range(start, len(table) - 15, 16))
    return {name: value % 2**32 if kind == _INTEGER else value for kind, name, value in rows}


def _charsets(numbers: dict[int, int]) -> tuple[str | None, str | None]:
    """Those of its 8-bit text and of its HTML. One that is not known is left to be guessed."""

    def named(page: int) -> str | None:
        with suppress(UnrecognizedCodePageError, UnsupportedEncodingError):
            return "iso-8859-8" if page == _HEBREW else encoding_from_codepage(page)
        return None

    return named(numbers.get(_CODE_PAGE, 0)), named(numbers.get(_HTML_CODE_PAGE, 0))


def _headers(mail: _Properties) -> dict[str, str]:
    own = {name: mail.text(number) for name, number in _HEADER_PROPERTIES.items()}
    # Within Exchange, the plain address is a path in its directory.
    address = mail.text(_SENDER_SMTP) or mail.text(_SENDER_ADDRESS)
    own["from"] = f'"{mail.text(_SENDER)}" <{address}>' if address else mail.text(_ON_BEHALF_OF)
    sent = HeaderParser().parsestr(mail.text(_HEADERS)).items()
    given = own | {name.lower(): value for name, value in sent} | {"subject": mail.text(_SUBJECT)}
    return {name: str(value) for name, value in given.items() if value}


def _text(mail: _Properties, html_charset: str | None) -> str:
    if (plain := mail.text(_BODY)).strip():
        return plain
    if html := mail.text(_HTML, html_charset):
        return markup.text_of(html)
    packed = mail.data(_COMPRESSED_RTF)
    return rtf.text_of_compressed(packed) if packed else ""


def _attachment(attached: _Properties) -> tuple[str, str, bytes]:
    """Its name, media type and bytes."""
    for inner in attached.storage.storages:
        if inner.name == _EMBEDDED and any("properties" in each.name for each in inner.streams):
            charset, html_charset = _charsets(_numbers(inner, _EMBEDDED_NUMBERS_AT))
            mail = _as_mail(attached.of(inner, charset), html_charset)
            return "forwarded.eml", "message/rfc822", mail
    name = attached.text(_FILE_NAME) or attached.text(_DISPLAY_NAME)
    return name, attached.text(_MEDIA_TYPE) or "application/octet-stream", attached.data(_DATA)


def _as_mail(embedded: _Properties, html_charset: str | None) -> bytes:
    """A message attached in Outlook has no bytes of its own, so it is written out as mail."""
    mail, headers = EmailMessage(_AS_WRITTEN), _headers(embedded)
    for name in filter(headers.get, ("from", "to", "subject")):
        mail[name.title()] = " ".join(headers[name].split())
    with suppress(InputError):  # as any attachment that cannot be read, it is still listed
        mail.set_content(_text(embedded, html_charset), cte="quoted-printable")
    for each in embedded.storage.iter_attachment_storages():
        name, _, data = _attachment(embedded.of(each))
        mail.add_attachment(data, "application", "octet-stream", filename=" ".join(name.split()))
    if mail.is_multipart():  # a random boundary would make it another message at each reading
        mail.set_boundary("=_attached")
    return bytes(mail)
