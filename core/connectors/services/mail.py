"""A mailbox, read over IMAP and never changed, and replies over SMTP."""

from __future__ import annotations

import re
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from triagedesk.core.base.addresses import is_loopback
from triagedesk.core.base.errors import InputError, UsageError
from triagedesk.core.connectors.connector import (
    Connector,
    Cursor,
    OutgoingReply,
    Page,
    Ticket,
    TryLater,
    require_url,
)
from triagedesk.core.connectors.services import mail_replies
from triagedesk.core.readers import formats
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from imapclient import IMAPClient

    from triagedesk.core.config.connections import ConnectionSettings

TIMEOUT_S = 30
_PAGE, _PAGE_BYTES = 100, 20_000_000
_ACTION, _FAILED = (re.compile(rb"(?im)^action:\s*" + word) for word in (b"", b"failed"))
"""In a delivery report, which may also say that a mail was only delayed."""
_RENEW_S = 5 * 60
"""A server may end IDLE after 29 minutes, and a firewall much sooner."""


class Mail(Connector):
    SECRETS = ("MAIL_PASSWORD",)
    WRITES = frozenset({"reply"})

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        if not mail_replies.ADDRESS.fullmatch(settings.target):
            raise UsageError(f'"{settings.target}" is not a mail address; give the mailbox\'s own')
        require_url(settings, "imaps", "imap")
        if (settings.write or settings.smtp) and not mail_replies.is_smtp(settings.smtp):
            raise UsageError("replies need a server to hand them to, as in --smtp smtps://HOST")
        return settings.target.partition("@")[0]

    @classmethod
    def recipient(cls, settings: ConnectionSettings, ticket: Ticket) -> str:
        return ", ".join(mail_replies.recipients(settings.target, ticket))

    # Reading

    @contextmanager
    def _mailbox(self) -> Iterator[tuple[IMAPClient, int]]:
        """The folder, opened for reading, and its UIDVALIDITY."""
        from imapclient import IMAPClient
        from imapclient.exceptions import IMAPClientError, LoginError

        url = urlsplit(self.settings.url or "")
        host, is_tls, tls = url.hostname or "", url.scheme == "imaps", ssl.create_default_context()
        if not self.secret:
            raise TryLater("there is no password for the mailbox; set MAIL_PASSWORD")
        try:
            imap = IMAPClient(host, url.port, ssl=is_tls, ssl_context=tls, timeout=TIMEOUT_S)
            try:
                if not (is_tls or is_loopback(host)):
                    imap.starttls(tls)
                user = unquote(url.username or self.settings.target)
                (imap.login if self.secret.isascii() else imap.plain_login)(user, self.secret)
                folder = imap.select_folder(unquote(url.path[1:]) or "INBOX", readonly=True)
                yield imap, folder[b"UIDVALIDITY"]
            finally:
                with suppress(OSError):
                    imap.shutdown()
        except LoginError as error:
            raise TryLater(f"{host} refuses the login; check MAIL_PASSWORD") from error
        except (IMAPClientError, OSError) as error:
            raise TryLater(f"{host}: {error}") from error

    def vocabulary(self) -> Mapping[str, list[str]]:
        with self._mailbox():
            return {}

    def pull(self, cursor: Cursor) -> Iterator[Page]:
        with self._mailbox() as (imap, validity):
            if cursor.get("validity") != validity:  # it has been rebuilt, and every UID is new
                cursor.update(validity=validity, uid=0)
            found = imap.search(["UID", f"{cursor['uid'] + 1}:*", "UNDELETED", "UNDRAFT"])
            # A range always includes the last message, even if that lies before it.
            uids = sorted(each for each in found if each > cursor["uid"])
            history_until = cursor.setdefault("history_until", [validity, max(uids, default=0)])
            for start in range(0, len(uids), _PAGE):
                for batch in _by_size(imap, uids[start : start + _PAGE]):
                    page = Page(
                        history=history_until[0] == validity and batch[-1] <= history_until[1]
                    )
                    for uid, parts in sorted(imap.fetch(batch, ["BODY.PEEK[]"]).items()):
                        if data := parts.get(b"BODY[]"):
                            _read(page, f"{validity}-{uid}", data)
                    cursor["uid"] = batch[-1]
                    yield page

    def wakeups(self) -> Iterator[bool]:
        with self._mailbox() as (imap, _):
            if not imap.has_capability("IDLE"):
                yield from super().wakeups()
            while not self.stop.is_set():
                imap.idle()
                yield True  # for whatever came while we were not listening
                renew_at = time.monotonic() + _RENEW_S
                while time.monotonic() < renew_at and not self.stop.is_set():
                    asked_at, said = time.monotonic(), imap.idle_check(timeout=1)
                    if not said and time.monotonic() - asked_at < 0.5:
                        break  # the library takes a closed socket for silence
                    yield any(b"EXISTS" in each for each in said)
                imap.idle_done()

    # Replying

    @cached_property
    def _courier(self) -> mail_replies.Courier:
        return mail_replies.Courier(self.settings, self.secret, TIMEOUT_S)

    def account(self) -> str:
        """It logs in now, so that little is left to do between marking a mail and sending it."""
        self._courier.open()
        return self.settings.target

    def reply(self, ticket: Ticket, reply: OutgoingReply) -> Message:
        mail, message = mail_replies.compose(self.settings.target, ticket, reply)
        self._courier.send(mail, reply.to.split(", "))
        return message

    def close(self) -> None:
        self._courier.close()


def _by_size(imap: IMAPClient, uids: list[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    size = 0
    for uid, facts in sorted(imap.fetch(uids, ["RFC822.SIZE"]).items()):
        batch.append(uid)
        if (size := size + facts.get(b"RFC822.SIZE", 0)) > _PAGE_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(page: Page, key: str, data: bytes) -> None:
    name = f"{key}.eml"
    try:
        page.tickets[key] = record = formats.of_mail(data, name)
        is_daemon = "mailer-daemon" in (record.author or "").lower() and not _ACTION.search(data)
        if record.automatic and (is_daemon or _FAILED.search(data)):
            page.bounces.append(record)
    except InputError:
        page.unreadable[name] = data
