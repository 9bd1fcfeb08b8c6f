"""One message in Internet format: an .eml file, or a file of a Maildir."""

import codecs
import email
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.policy import Compat32

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import charsets, flowed, limits, message, tnef
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Attachment, Record

_LONGEST_HEADER = 20_000
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pgp|pkcs7)-signature")
_SMIME = re.compile(r"application/(?:x-)?pkcs7-mime")
_ARMOURED = re.compile(r"(?s)\s*-----BEGIN PGP MESSAGE-----.*")
_CALENDARS = ("text/calendar", "application/ics")
_LONGEST_STAND_IN = 600


class _EightBitHeaders(Compat32):
    """The older policy, which is far quicker and never raises at a malformed header."""

    file: Input | None = None

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value[:_LONGEST_HEADER].strip()  # parameters are parsed in quadratic time
        if value.isascii():
            return value
        return charsets.decoded(value.encode(errors="surrogateescape"), file=self.file)


def read(file: Input) -> Iterator[Record]:
    data = file.document().read()
    if data.startswith(codecs.BOM_UTF16_LE):  # as PowerShell saves any text
        data = file.whole_text().encode()
    yield parse(data, file)


def parse(data: bytes, file: Input) -> Record:
    mail = _parsed(_as_sent(data), file)
    headers = {name.lower(): value for name, value in reversed(mail.items())}
    if not headers.keys() & {"from", "to", "subject", "date", "message-id"}:
        raise InputError("has no mail headers; save the message again, with its source, in UTF-8")
    parts = Parts(file)
    return parts.record(headers, parts.text(mail))


def _as_sent(data: bytes) -> bytes:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    # Apple Mail puts the length before a message, and its own flags after it.
    if length := re.match(rb"(\d{1,10}) *\n", data):
        data = data[length.end() :][: int(length[1])]
    # A script on Windows that saves mail as text adds a CR to each line's own.
    return data.replace(b"\r\r\n", b"\r\n") if re.match(rb".*\r\r\n", data) else data


def _parsed(data: bytes, file: Input) -> Message:
    limits.MEMBERS.check(data.count(b"\nContent-Type:"))
    return email.message_from_bytes(data, policy=_EightBitHeaders(file=file))  # type: ignore[call-arg]


class Parts:
    """Gives the running text of a message's parts, and gathers whatever else they hold."""

    def __init__(self, file: Input) -> None:
        self._file = file
        self._attachments: list[Attachment] = []
        self._encrypted = ""

    def record(self, headers: dict[str, str], text: str) -> Record:
        if self._encrypted:
            text += (
                f"\n\nThis message is encrypted with {self._encrypted}, so its text cannot be read "
                "here. Save its attachments, and open them where the key is."
            )
        record = message.record(headers, text, self._attachments)
        record.fields |= {"unreadable": "encrypted"} if self._encrypted else {}
        return record

    def text(self, part: Message) -> str:
        kind, name = part.get_content_type(), _name(part)
        parts = part.get_payload() if part.is_multipart() else []
        children = [each for each in parts if isinstance(each, Message)]
        if kind == "message/rfc822" and children:
            return self.attach(name or "forwarded.eml", kind, children[0].as_bytes())
        if kind == "multipart/alternative" and children:
            return self._best_alternative(children)
        if kind == "multipart/encrypted" and children:
            return self._lock("OpenPGP", "message.asc", _bytes(children[-1]))
        if children:
            texts = [self.text(child) for child in children]
            if kind == "message/delivery-status":
                texts = [f"{key}: {value}" for child in children for key, value in child.items()]
            return "\n".join(filter(None, texts))
        if kind in _CALENDARS:
            text = charsets.decoded(_bytes(part), part.get_content_charset(), self._file)
            return self.attach(name, "text/calendar", text.encode(errors="replace"))
        is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
        if not is_text or name or part.get_content_disposition() == "attachment":
            return self.attach(name, kind, _bytes(part))
        if _ARMOURED.fullmatch(text := _running_text(part, self._file)):
            return self._lock("OpenPGP", "message.asc", _bytes(part))
        return text

    def attach(self, name: str, kind: str, data: bytes) -> str:
        """Gives the message's own text, if that is packed in what looks like an attachment."""
        # A wrapper that is damaged stays an attachment, which can still be saved.
        with suppress(InputError, ValueError, TypeError, KeyError):
            if data.startswith(tnef.SIGNATURE) and name.lower() in ("winmail.dat", "win.dat", ""):
                packed = tnef.unpack(data)
                self._attachments += [message.attachment(self._file, *e) for e in packed.files]
                return packed.text
            if kind == "multipart/signed":  # as Outlook keeps it in a .msg
                return self.text(_parsed(data, self._file))
            if _SMIME.fullmatch(kind) or name.lower() == "smime.p7m":
                return self._unwrapped(name, data)
        if name.lower().endswith(".rpmsg"):
            return self._lock("Microsoft's rights management", name, data)
        if not _SIGNATURE.fullmatch(kind):
            self._attachments.append(message.attachment(self._file, name, kind, data))
        return ""

    def _unwrapped(self, name: str, data: bytes) -> str:
        """A signature is not verified: the sender is believed no more than any other."""
        from asn1crypto.cms import ContentInfo

        wrapper = ContentInfo.load(data)
        if wrapper["content_type"].native != "signed_data":
            return self._lock("S/MIME", name or "smime.p7m", data)
        signed = wrapper["content"]["encap_content_info"]["content"].native
        return self.text(_parsed(bytes(signed), self._file))

    def _lock(self, method: str, name: str, data: bytes) -> str:
        self._encrypted = method
        self._attachments.append(Attachment(name, "application/octet-stream", data))
        return ""

    def _best_alternative(self, children: list[Message]) -> str:
        plain = rich = ""
        for child in sorted(children, key=lambda each: each.get_content_type() != "text/plain"):
            if child.get_content_type() == "text/plain":
                plain = self.text(child)
            elif child.get_content_type() != "text/html" or len(plain) < _LONGEST_STAND_IN:
                rich = self.text(child) or rich
        return rich if _is_stand_in(plain, rich) else plain


def _is_stand_in(plain: str, rich: str) -> bool:
    """Whether the plain part says something else, such as "View this in a browser", or far less."""
    own, other = (set(re.findall(r"\w+", each.lower())) for each in (plain, rich))
    if not other or len(plain) >= _LONGEST_STAND_IN:
        return not plain.strip()
    return len(own & other) <= len(own) / 2 or len(other) > 3 * len(own)


def _name(part: Message) -> str:
    name = part.get_param("filename", "", "content-disposition") or part.get_param("name", "")
    if isinstance(name, tuple):
        return charsets.decoded(name[2].encode("latin-1", "replace"), name[0])
    return charsets.unencoded(name or "")


def _bytes(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _running_text(part: Message, file: Input) -> str:
    text = charsets.decoded(_bytes(part), part.get_content_charset(), file).replace("\r\n", "\n")
    limits.TEXT.check(len(text))
    if part.get_content_subtype() == "html":
        from triagedesk.core.readers import markup

        return markup.text_of(text)
    if str(part.get_param("format")).lower() == "flowed":
        return flowed.joined(text, str(part.get_param("delsp")).lower() == "yes")
    return text
