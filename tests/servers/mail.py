"""A real Dovecot and a real SMTP server."""

import email
import email.policy
import grp
import logging
import os
import pwd
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from ipaddress import ip_address
from itertools import count

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from imapclient import IMAPClient

from tests.servers.programs import NOBODY, Server, free_port, program

logging.getLogger("mail.log").setLevel(logging.ERROR)  # it warns of its own use of an old name

PASSWORD = "a mailbox's password"
SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = yes
ssl_cert = <{folder}/tls.pem
ssl_key = <{folder}/tls.pem
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
mail_location = maildir:{folder}/mail/%u
mail_max_userip_connections = 100
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


def _self_signed():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=tests")
    span = now - timedelta(days=1), now + timedelta(days=9)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *span)
    signed = draft.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return signed.public_bytes(Encoding.PEM) + secret


class Dovecot(Server):
    def __init__(self):
        self._program = program("dovecot")
        super().__init__()
        self.url, self._numbers = f"imap://127.0.0.1:{self.port}", count(1)
        self.tls_port, self.certificate = free_port(), self.folder / "tls.pem"
        self.certificate.write_bytes(_self_signed())
        user = pwd.getpwuid(os.geteuid() or NOBODY)
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        (self.folder / "settings").write_text(
            SETTINGS.format(folder=self.folder, port=self.port, tls_port=self.tls_port, **names)
        )
        users = (f"help{n}@example.org:{{PLAIN}}{PASSWORD}\n" for n in range(1, 200))
        (self.folder / "users").write_text("".join(users))
        (self.folder / "mail").mkdir()
        os.chown(self.folder / "mail", user.pw_uid, user.pw_gid)
        self.start()

    def start(self):
        (self.folder / "run/master.pid").unlink(missing_ok=True)
        self.launch([self._program, "-F", "-c", str(self.folder / "settings")])

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None

    def mailbox(self):
        return Mailbox(self, f"help{next(self._numbers)}@example.org")


class Mailbox:
    def __init__(self, server, address):
        self.server, self.address, self.url = server, address, server.url

    @contextmanager
    def imap(self):
        with IMAPClient("127.0.0.1", self.server.port, ssl=False) as imap:
            imap.login(self.address, PASSWORD)
            yield imap

    def put(self, data, folder="INBOX", flags=()):
        with self.imap() as imap:
            imap.append(folder, data, flags)

    def receive(self, subject, body, sender="customer@example.com", folder="INBOX", **headers):
        """Gives its Message-ID."""
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"] = sender, self.address, subject
        mail["Date"], mail["Message-ID"] = formatdate(), make_msgid(domain="example.com")
        for name, value in headers.items():
            mail[name.replace("_", "-")] = value
        mail.set_content(body)
        self.put(mail.as_bytes(), folder)
        return str(mail["Message-ID"])


class Smtp:
    """`answers` are given in place of acceptance. "hang up" takes the mail and says nothing."""

    def __init__(self, **tls):
        self._tls = tls
        self.delivered, self.answers, self.port = [], [], free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        def authenticator(server, session, envelope, mechanism, given):
            return AuthResult(success=given.password == PASSWORD.encode(), handled=False)

        self._controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            authenticator=authenticator,
            auth_require_tls=False,
            **self._tls,
        )
        self._controller.start()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        answer = self.answers.pop(0) if self.answers else "250 OK"
        if not session.authenticated:
            return "530 Log in first"
        if answer in ("250 OK", "hang up"):
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            self.delivered.append((envelope.rcpt_tos, mail))
        if answer == "hang up":
            server.transport.abort()
        return answer

    def close(self):
        self._controller.stop()
