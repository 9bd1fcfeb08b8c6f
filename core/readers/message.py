"""Makes a record of a mail's parts, whichever format they came in."""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from mimetypes import guess_extension

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import formats, limits, quotes, senders
from triagedesk.core.readers.charsets import unencoded
from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.ids import mail_id
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Attachment, Columns, Record
from triagedesk.core.readers.vocabulary import WORDS

_KEPT_HEADERS = ("to", "cc", "reply-to", "list-id", "importance", "x-priority", "auto-submitted")
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")
_THREADING = re.compile(r"(?im)^(?:message-id|in-reply-to|references):(.*(?:\n[ \t].*)*)")
_BOUNCE = re.compile(r"(?i)multipart/report|\b(?:mailer-daemon|postmaster)@")
_AUTOMATIC = re.compile(rf"(?i)(?:{'|'.join(WORDS['mail']['automatic'])})\s*[:：]")
_LONGEST_SHOWN = 8000


def record(headers: Mapping[str, str], text: str, attachments: Sequence[Attachment]) -> Record:
    """`headers` are as they were sent, under lower-case names."""
    limits.TEXT.check(len(text))
    subject = unencoded(headers.get("subject", ""))
    own_id = headers.get("message-id", "").strip()
    own_id = next(iter(_MESSAGE_ID.findall(own_id)), own_id.strip("<> "))
    earlier = _MESSAGE_ID.findall(f"{headers.get('references')} {headers.get('in-reply-to')}")
    if _BOUNCE.search(f"{headers.get('content-type')} {headers.get('from')}"):
        # A bounce belongs to the thread of the mail that it returns.
        returned = (text, *(each.data[:_LONGEST_SHOWN].decode("latin-1") for each in attachments))
        earlier += _MESSAGE_ID.findall(" ".join(_THREADING.findall("\n".join(returned))))
    is_reply = bool(earlier) or quotes.is_reply(subject)
    body, quoted = quotes.split(re.sub(r"\r\n?", "\n", text), subject, is_reply)
    if not body or quotes.is_forward(subject):
        forwarded = [each.text for each in attachments if each.media_type == "message/rfc822"]
        body = "\n\n".join([body, *forwarded])
    invitations = [each.text for each in attachments if each.media_type == "text/calendar"]
    body = "\n\n".join([body, *(_unsaid(each, f"{subject} {body}") for each in invitations[:1])])
    names = ", ".join(each.name for each in attachments)
    made = Record(
        subject or ("" if body.strip() else names),
        body,
        quoted,
        kind="mail",
        external_id=own_id or None,
        global_id=mail_id(own_id) if own_id else None,
        replies_to=tuple(dict.fromkeys(mail_id(each) for each in earlier if each != own_id)),
        author=senders.author(headers),
        fields={name: unencoded(headers[name]) for name in _KEPT_HEADERS if headers.get(name)},
        attachments=tuple(attachments),
        automatic=_is_automatic(headers, subject),
    )
    with suppress(InputError):  # a date that could be read two ways is left out
        made.created_at = _sent(headers.get("date", ""))
    return made


def _sent(date: str) -> datetime | None:
    try:
        return parsedate_to_datetime(date)
    except (ValueError, OverflowError):  # scripts and devices write any format
        return Dates().parse(date)


def _unsaid(text: str, said: str) -> str:
    return "\n".join(line for line in text.splitlines() if line.strip() not in said)


def _is_automatic(headers: Mapping[str, str], subject: str) -> bool:
    """An answer that a machine gave. A tracker's notification carries a person's words."""
    return bool(
        headers.get("auto-submitted", "").lower().startswith("auto-replied")
        or headers.get("precedence", "").lower() == "auto_reply"
        or headers.keys() & {"x-autoreply", "x-autorespond"}
        or _BOUNCE.search(f"{headers.get('content-type')} {headers.get('from')}")
        or _AUTOMATIC.match(subject)
    )


def attachment(mail: Input, name: str, media_type: str, data: bytes) -> Attachment:
    """With its text, if it has any. One that cannot be read is still listed and can be saved."""
    name = re.split(r"[/\\]", name)[-1] or f"attachment{guess_extension(media_type) or ''}"
    if media_type.startswith(("image/", "audio/", "video/")) or not data:
        return Attachment(name, media_type, data)
    parts: list[str] = []
    length = 0
    columns = Columns(day_first=True, encoding=mail.columns.encoding)
    try:
        inner = replace(mail.inner(name, io.BytesIO(data)), columns=columns)
        for each in formats.read(inner):
            nested = (f"{a.name}\n{a.text}" for a in each.attachments)
            words = (each.title, each.body, each.quoted, *each.fields.values(), *nested)
            parts.append("\n".join(filter(None, words)))
            limits.TEXT.check(length := length + len(parts[-1]))
    except limits.OverLimit as refusal:
        parts.append(f"(not read: {refusal})")
    except InputError:
        # A table with no title column is no export, but its words are still worth finding.
        with suppress(InputError):
            parts = [mail.inner(name, io.BytesIO(data)).whole_text()]
    return Attachment(name, media_type, data, "\n\n".join(parts))
