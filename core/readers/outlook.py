"""An Outlook .msg file."""

from collections.abc import Iterator
from email.message import EmailMessage

from olefile import OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment as Attached
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from triagedesk.core.readers import markup, rtf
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
_COMPRESSED_RTF = 0x1009
_DISPLAY_NAME = 0x3001
_SUBJECT, _BODY = 0x0037, 0x1000
_EMBEDDED = "__substg1.0_3701000D"


def read(file: Input) -> Iterator[Record]:
    with OleFileIO(file.document()) as compound:
        root = Storage.from_ole(compound)
    mail = Message(root)
    own = {name: mail.properties.str_prop_value(pid) for name, pid in _HEADER_PROPERTIES.items()}
    sent = {name.lower(): value for name, value in mail.message_headers.items()}
    given = own | sent | {"subject": mail.subject, "from": mail.sender}
    headers = {name: str(value).rstrip("\0") for name, value in given.items() if value}
    parts = Parts(file)
    packed = [parts.attach(*_attachment(each)) for each in root.iter_attachment_storages()]
    record = parts.record(headers, "\n".join(filter(None, packed)) or _text(mail))
    record.created_at = mail.sent_date or record.created_at
    yield record


def _text(mail: Message) -> str:
    if (mail.body or "").strip():
        return mail.body or ""
    if mail.html_body:
        return markup.text_of(mail.html_body)
    packed = mail.properties.binary_prop_value(_COMPRESSED_RTF)
    return rtf.text_of_compressed(packed) if packed else ""


def _attachment(storage: Storage) -> tuple[str, str, bytes]:
    """Its name, media type and bytes."""
    for inner in storage.storages:
        if inner.name == _EMBEDDED and any("properties" in each.name for each in inner.streams):
            return "forwarded.eml", "message/rfc822", _as_mail(inner)
    attached = Attached(storage)
    name = attached.file_name or attached.properties.str_prop_value(_DISPLAY_NAME) or ""
    media_type = attached.mime_type or "application/octet-stream"
    return name, media_type, attached.file_bytes or b""


def _as_mail(embedded: Storage) -> bytes:
    """A message attached in Outlook has no bytes of its own, so it is written out as mail."""
    properties, mail = Properties(embedded, properties_header_offset=24), EmailMessage()
    mail["Subject"] = " ".join((properties.str_prop_value(_SUBJECT) or "").split())
    mail.set_content(properties.str_prop_value(_BODY) or "")
    return bytes(mail)
