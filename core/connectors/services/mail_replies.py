"""A reply as a mail: in its thread, handed to a server at most once."""

from __future__ import annotations

import re
import smtplib
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import getaddresses
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from triagedesk.core.base.addresses import is_loopback
from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import one_line
from triagedesk.core.connectors.connector import (
    OutgoingReply,
    Rejected,
    Ticket,
    TryLater,
    Uncertain,
)
from triagedesk.core.intake.threads import THREAD
from triagedesk.core.readers.ids import mail_id
from triagedesk.storage import clock
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

# With no "=?", which a header would decode into other addresses.
ADDRESS = re.compile(r"[\w.!#$&'*+/=^`{|}~-]+@[\w.-]+")
_IN_BRACKETS = re.compile(r"(?s).*<([^<>]*)>\s*")
_MESSAGE_ID = re.compile(r"(?!.*=\?)[!-;=?-~]{1,250}")
_MOST_REFERENCES = 20


def is_smtp(url: str | None) -> bool:
    return urlsplit(url or "").scheme in ("smtps", "smtp", "smtp+starttls")


def recipients(own: str, ticket: Ticket) -> list[str]:
    """Whoever began the thread, and whoever wrote last, since the reply answers them.

    Nobody who has not written is among them, so a mail with a long Cc cannot make us its relay.
    """
    author, text = ticket.item.author or "", ticket.text
    sender = found[1] if (found := _IN_BRACKETS.fullmatch(author)) else author
    wanted = [address for _, address in getaddresses([text.fields.get("reply-to", "")]) if address]
    choices = [*wanted, sender] if len(wanted) == 1 and "list-id" not in text.fields else [sender]
    # They may want replies at one other address. A list sets that to itself.
    reached = [each for each in choices if _is_anothers(each, own)][:1]
    writers = (each.author or "" for each in reversed(ticket.messages) if each.is_theirs)
    last = next((each for each in writers if _is_anothers(each, own)), sender)
    if last.casefold() not in map(str.casefold, choices):
        reached.append(last)
    if not reached:
        raise Refused(
            f"item {ticket.item.id} has no address to reply to, other than the mailbox's own"
        )
    return reached


def _is_anothers(address: str, own: str) -> bool:
    return bool(ADDRESS.fullmatch(address)) and address.casefold() != own.casefold()


def compose(sender: str, ticket: Ticket, reply: OutgoingReply) -> tuple[EmailMessage, Message]:
    """The mail, and the message that it is in its thread."""
    keys = [each.key or "" for each in ticket.messages if not each.automatic]
    said = [ticket.item.external_id or "", *(key.removeprefix("mail:") for key in keys)]
    thread = [f"<{each}>" for each in said if _MESSAGE_ID.fullmatch(each)]
    del thread[1:-_MOST_REFERENCES]
    title = ticket.text.fields.get(THREAD, ticket.item.title)  # a split item's own is the team's
    # The library would decode an encoded word, and with it any line break that it hides.
    subject = one_line(title).replace("=?", "= ?")
    domain = sender.partition("@")[2].encode("idna").decode()
    own_id, now = f"<{reply.token}@{domain}>", datetime.now(UTC)
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Date"], mail["Message-ID"] = sender, reply.to, now, own_id
    mail["Subject"] = subject if subject.casefold().startswith("re:") else f"Re: {subject}"
    if thread:
        mail["In-Reply-To"], mail["References"] = thread[-1], " ".join(thread)
    mail.set_content(reply.text, cte="quoted-printable")
    # A folded id would be encoded, and then match nothing.
    mail.policy = mail.policy.clone(max_line_length=998)
    return mail, Message(reply.text, sender, clock.stamp(now), mail_id(own_id))


class Courier:
    def __init__(self, settings: ConnectionSettings, password: str | None, timeout_s: int) -> None:
        self._settings, self._password, self._timeout_s = settings, password, timeout_s
        self._url = urlsplit(settings.smtp or "")
        self._smtp: smtplib.SMTP | None = None

    def open(self) -> smtplib.SMTP:
        """A connection that is known to be alive, so that a mail which fails did really leave."""
        with suppress(OSError):
            if self._smtp and self._smtp.noop()[0] == 250:
                return self._smtp
        try:
            self._smtp = self._log_in()
        except (OSError, UnicodeError) as error:
            cause = "the password is not ASCII" if isinstance(error, UnicodeError) else error
            raise TryLater(f"{self._url.hostname}: {cause}") from error
        return self._smtp

    def _log_in(self) -> smtplib.SMTP:
        url, tls, patience = self._url, ssl.create_default_context(), self._timeout_s
        host = url.hostname or ""
        smtp: smtplib.SMTP
        if url.scheme == "smtps":
            smtp = smtplib.SMTP_SSL(host, url.port or 465, timeout=patience, context=tls)
        else:
            smtp = smtplib.SMTP(host, url.port or 587, timeout=patience)
            if url.scheme != "smtp" or not is_loopback(host):
                smtp.starttls(context=tls)
        smtp.ehlo()
        if self._password and smtp.has_extn("auth"):
            user = url.username or urlsplit(self._settings.url or "").username
            smtp.login(unquote(user or self._settings.target), self._password)
        return smtp

    def send(self, mail: EmailMessage, to: list[str]) -> None:
        smtp, host = self._smtp or self.open(), self._url.hostname
        try:
            refused = smtp.send_message(mail, self._settings.target, to)
        except smtplib.SMTPRecipientsRefused as error:
            raise _answered(host, *error.recipients[to[0]]) from error
        except smtplib.SMTPResponseException as error:
            raise _answered(host, error.smtp_code, error.smtp_error) from error
        except smtplib.SMTPNotSupportedError as error:
            raise Rejected(f"{host} cannot deliver to an address that is not ASCII") from error
        except OSError as error:
            raise Uncertain(f"{host} did not answer: {error}") from error
        if refused:  # it has gone to the other, and so must not go again unasked
            raise Uncertain(f"{host} refuses {', '.join(refused)}")

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.quit()


def _answered(host: str | None, code: int, words: bytes | str) -> Exception:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    said = f"{host} says {code} {one_line(text)[:300]}"
    return Rejected(said) if code >= 500 else TryLater(said) if code >= 400 else Uncertain(said)
