"""One Ed25519 key for each Unix user, and the proof of whose a public key is.

The database cannot hold that proof, since every colleague can write it. A file can: only the user
can make a file that the user owns. So each signer leaves one in the workspace's keys/ folder.
"""

import os
import pwd
import stat
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from triagedesk.core.base.atomic_file import write_once
from triagedesk.core.base.errors import Refused
from triagedesk.core.workspace import private
from triagedesk.core.workspace.paths import unix_user
from triagedesk.storage.evidence import Evidence, digest

VOUCHING_MODE = 0o444
"""Nothing else is written with this mode, so no other file can be renamed into a proof."""


class Keys:
    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "keys"
        self._vouched: set[tuple[str, str]] = set()
        self.user = unix_user()

    @cached_property
    def public(self) -> str:
        """This user's public key, which the workspace is told of before it is used."""
        public = self._private.public_key().public_bytes_raw().hex()
        if not self._is_vouched(self.user, public):
            path = self._proof(public)
            try:
                with suppress(FileExistsError):
                    self._folder.mkdir(mode=0o700)
                    self._folder.chmod(stat.S_IMODE(self._folder.parent.stat().st_mode))
                path.unlink(missing_ok=True)
                write_once(path, _statement(self.user, public), VOUCHING_MODE)
            except OSError as error:
                raise Refused(f"{path}: {error.strerror}; your public key belongs there") from error
        return public

    def sign(self, purpose: str, data: bytes) -> str:
        return self._private.sign(_message(purpose, data)).hex()

    def problem(
        self, purpose: str, data: bytes, signature: str, signer: str, key: str
    ) -> str | None:
        """Why this is not `signer`'s signature of the data, if it is not."""
        try:
            public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
            public.verify(bytes.fromhex(signature), _message(purpose, data))
        except (InvalidSignature, TypeError, ValueError):
            return "was altered: its signature does not match"
        if (signer, key) == (self.user, self.public) or self._is_vouched(signer, key):
            return None
        return (
            f"is signed with a key that is not known to be {signer}'s; if the workspace was "
            f"copied, {signer} proves the key again by running `triagedesk verify`"
        )

    def evidence_problem(self, each: Evidence) -> str | None:
        record = (each.record or "").encode()
        if digest(record) != each.hash:
            return "was altered: its hash does not match"
        return self.problem(
            "evidence", record, each.signature or "", each.signer or "", each.key or ""
        )

    def signed(self, each: Evidence) -> bool:
        """Whether the evidence is this user's own."""
        return each.key == self.public and not self.evidence_problem(each)

    @cached_property
    def _private(self) -> Ed25519PrivateKey:
        path = private.folder("keys") / "signing.pem"
        try:
            if not path.exists():
                made = Ed25519PrivateKey.generate().private_bytes(
                    serialization.Encoding.PEM,
                    serialization.PrivateFormat.PKCS8,
                    serialization.NoEncryption(),
                )
                write_once(path, made)
            if path.stat().st_mode & 0o077:
                raise Refused(f"{path}: others may read this key; run `chmod 600` on it")
            key = serialization.load_pem_private_key(path.read_bytes(), password=None)
        except OSError as error:
            raise Refused(f"{path}: {error.strerror}; receipts need this key") from error
        except (TypeError, ValueError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise Refused(f"{path}: not an Ed25519 key; restore it, or remove it to have a new one")
        return key

    def _proof(self, key: str) -> Path:
        return self._folder / f"{key[:32]}.pub"

    def _is_vouched(self, signer: str, key: str) -> bool:
        if (signer, key) not in self._vouched:
            with suppress(OSError, KeyError, TypeError, ValueError):
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with os.fdopen(os.open(self._proof(key), flags), "rb") as file:
                    found = os.fstat(file.fileno())
                    if (
                        found.st_mode == stat.S_IFREG | VOUCHING_MODE
                        and found.st_uid == _user_id(signer)
                        and file.read(1000) == _statement(signer, key)
                    ):
                        self._vouched.add((signer, key))
        return (signer, key) in self._vouched


def _user_id(name: str) -> int:
    return int(name[4:]) if name.startswith("uid-") else pwd.getpwnam(name).pw_uid


def _statement(user: str, key: str) -> bytes:
    return f"triagedesk ed25519 {key} {user}\n".encode()


def _message(purpose: str, data: bytes) -> bytes:
    return f"triagedesk {purpose}\n".encode() + data
