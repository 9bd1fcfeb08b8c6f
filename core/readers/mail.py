"""One message in Internet format: an .eml file, or a file of a Maildir."""

import email
import io
import re
from collections.abc import Iterator
from email.message import Message
from email.policy import Compat32

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits, message
from triagedesk.core.readers.input import Input, encoding_of
from triagedesk.core.readers.records import Attachment, Record

# Apple Mail wraps lines, even within a word, at a space that is not part of the text.
_SOFT_BREAK = re.compile(r"(?m)^(?!>|-- $)(.*) \n(?!>)")
_LONGEST_HEADER = 20_000
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature")


class _EightBitHeaders(Compat32):
    """The older policy, which is far quicker and never raises at a malformed header."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value[:_LONGEST_HEADER]  # parameters are parsed in quadratic time
        return value if value.isascii() else _decoded(value.encode(errors="surrogateescape"))


def read(file: Input) -> Iterator[Record]:
    yield parse(file.document().read(), file)


def parse(data: bytes, file: Input) -> Record:
    limits.MEMBERS.check(data.count(b"\nContent-Type:"))
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    mail = email.message_from_bytes(data, policy=_EightBitHeaders())
    headers = {name.lower(): value for name, value in reversed(mail.items())}
    if not headers.keys() & {"from", "to", "subject", "date", "message-id"}:
        raise InputError("has no mail headers; save the message again, with its source")
    attachments: list[Attachment] = []
    text = _text(mail, file, attachments)
    return message.record(headers, text, attachments)


def _text(part: Message, file: Input, attachments: list[Attachment]) -> str:
    """The part's running text. Whatever else it holds is added to the attachments."""
    kind, name = part.get_content_type(), message.unencoded(part.get_filename(""))
    parts = part.get_payload() if part.is_multipart() else []
    children = [each for each in parts if isinstance(each, Message)]
    if kind == "message/rfc822" and children:
        data = children[0].as_bytes()
        attachments.append(message.attachment(file, name or "forwarded.eml", kind, data))
        return ""
    if kind == "multipart/alternative" and children:
        return _best_alternative(children, file, attachments)
    if children:
        texts = [_text(child, file, attachments) for child in children]
        if kind == "message/delivery-status":
            texts = [f"{key}: {value}" for child in children for key, value in child.items()]
        return "\n".join(filter(None, texts))
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    if is_text and not name and part.get_content_disposition() != "attachment":
        return _running_text(part, data)
    if kind not in _SIGNATURES:
        attachments.append(message.attachment(file, name, kind, data))
    return ""


def _best_alternative(children: list[Message], file: Input, attachments: list[Attachment]) -> str:
    plain = rich = ""
    for child in children:
        if child.get_content_type() == "text/plain":
            plain = _text(child, file, attachments)
        elif child.get_content_type() != "text/html" or _is_stand_in(plain):
            rich = _text(child, file, attachments) or rich
    return rich or plain if _is_stand_in(plain) else plain


def _is_stand_in(plain: str) -> bool:
    """Empty, or only a line to say that the message is in HTML."""
    return len(plain) < 200 and (not plain.strip() or "html" in plain.lower())


def _running_text(part: Message, data: bytes) -> str:
    text = _decoded(data, part.get_content_charset()).replace("\r\n", "\n")
    limits.TEXT.check(len(text))
    if part.get_content_subtype() == "html":
        from triagedesk.core.readers import markup

        return markup.text_of(text)
    if str(part.get_param("delsp")).lower() == "yes":
        return _SOFT_BREAK.sub(r"\1", text)
    return text


def _decoded(data: bytes, charset: str | None = None) -> str:
    # Mail that claims Latin-1 has Windows' quotes and dashes in it.
    charset = "cp1252" if charset == "iso-8859-1" else charset
    try:
        return data.decode(charset or "utf-8")
    except (LookupError, ValueError):
        return data.decode(encoding_of(io.BytesIO(data)) or "utf-8", errors="replace")
