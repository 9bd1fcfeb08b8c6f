"""Where this user has put a workspace's backups, for a purge to list and a role to be kept from."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from triagedesk.core.base import atomic_file
from triagedesk.core.base.errors import Refused
from triagedesk.core.workspace import private
from triagedesk.core.workspace.paths import Workspace

SET_ASIDE = "replaced-*.db"
"""The database that a restore took the place of."""


def note(workspace: Workspace, path: Path) -> None:
    """In this user's own folder, so that a backup needs neither the write lock nor this disk."""
    with suppress(OSError, Refused):
        if path not in noted(workspace):
            with _list(workspace).open("ab") as listing:
                listing.write(bytes(path) + b"\0")


def existing(workspace: Workspace) -> list[Path]:
    return [path for path in noted(workspace) if os.path.exists(path)]  # noqa: PTH110


def drafts(workspace: Workspace) -> list[Path]:
    """What a backup or a restore was writing when it was killed."""
    homes = {workspace.database.resolve().parent, *(path.parent for path in noted(workspace))}
    return [draft for home in sorted(homes) for draft in atomic_file.abandoned(home)]


def _list(workspace: Workspace) -> Path:
    return private.folder("backups") / sha256(bytes(workspace.root)).hexdigest()[:12]


def noted(workspace: Workspace) -> list[Path]:
    try:
        return [Path(os.fsdecode(each)) for each in _list(workspace).read_bytes().split(b"\0")[:-1]]
    except (OSError, Refused):
        return []
