"""An Outlook .msg file."""

from collections.abc import Iterator

import compressed_rtf
from oxmsg import Message
from oxmsg.attachment import Attachment as Attached

from triagedesk.core.intake.readers import markup, message, rtf
from triagedesk.core.intake.readers.input import Input
from triagedesk.core.intake.records import Attachment, Record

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


def read(file: Input) -> Iterator[Record]:
    mail = Message.load(file.document().read())
    own = {name: mail.properties.str_prop_value(pid) for name, pid in _HEADER_PROPERTIES.items()}
    sent = {name.lower(): value for name, value in mail.message_headers.items()}
    given = own | sent | {"subject": mail.subject, "from": mail.sender}
    headers = {name: str(value).rstrip("\0") for name, value in given.items() if value}
    attachments = [_attachment(each, file) for each in mail.attachments]
    record = message.record(headers, _text(mail), attachments)
    record.created_at = mail.sent_date or record.created_at
    yield record


def _text(mail: Message) -> str:
    if (mail.body or "").strip():
        return mail.body or ""
    if mail.html_body:
        return markup.text_of(mail.html_body)
    packed = mail.properties.binary_prop_value(_COMPRESSED_RTF)
    return rtf.text_of(compressed_rtf.decompress(packed)) if packed else ""


def _attachment(attached: Attached, file: Input) -> Attachment:
    name = attached.file_name or attached.properties.str_prop_value(_DISPLAY_NAME) or ""
    media_type = attached.mime_type or "application/octet-stream"
    return message.attachment(file, name, media_type, attached.file_bytes or b"")
