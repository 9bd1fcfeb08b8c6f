"""Finds this user's secret for a connection. It is only ever held in memory."""

import os
from collections.abc import Sequence
from pathlib import Path

from triagedesk.core.base.errors import Refused
from triagedesk.core.config.connections import ConnectionSettings
from triagedesk.core.connectors import kinds
from triagedesk.core.external import process
from triagedesk.core.external.trust import Permit

_TIMEOUT_S = 30
_SESSION = (
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "GH_CONFIG_DIR"),
    *("GNUPGHOME", "GPG_TTY", "PASSWORD_STORE_DIR", "SSH_AUTH_SOCK"),
)
"""What password managers need in order to find their stores."""


def of(settings: ConnectionSettings, permit: Permit) -> str | None:
    connector = kinds.named(settings.kind)
    if permit.command:
        return _printed(permit.command, permit.folder)
    for name in [settings.secret_variable] if settings.secret_variable else connector.SECRETS:
        if secret := os.environ.get(name, "").strip():
            return _checked(secret, name)
    if settings.secret_variable:
        raise Refused(f"{settings.secret_variable} is not set; export your secret in it")
    try:
        usual = connector.usual_secret_command(settings)
        return _printed(usual, permit.folder) if usual else None
    except Refused:
        return None


def _printed(command: Sequence[str], folder: Path) -> str:
    env = process.environment(_SESSION)
    finished = process.run(command, cwd=folder, timeout=_TIMEOUT_S, env=env)
    secret = finished.stdout.decode(errors="replace").strip().partition("\n")[0].strip()
    if finished.status != 0 or not secret:
        # Its own words are left out, since they may hold the secret.
        cause = finished.failure or f"it exited with status {finished.status}"
        raise Refused(f"{command[0]} printed no secret ({cause}); run it by hand to see why")
    return _checked(secret, command[0])


def _checked(secret: str, origin: str) -> str:
    if not secret.isprintable():
        raise Refused(f"the secret from {origin} has a line break or control character in it")
    return secret
