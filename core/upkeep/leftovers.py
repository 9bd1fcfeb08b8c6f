"""Copies of a workspace's content that lie outside its database: backups, and what a kill left."""

import os
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from triagedesk.core.base import atomic_file
from triagedesk.core.base.errors import Refused
from triagedesk.core.workspace import private
from triagedesk.core.workspace.paths import Workspace


def note_backup(workspace: Workspace, path: Path) -> None:
    """In this user's own folder, so that a backup needs neither the write lock nor this disk."""
    with suppress(OSError, Refused):
        if path not in _noted(workspace):
            with _list(workspace).open("ab") as listing:
                listing.write(bytes(path) + b"\0")


def backups(workspace: Workspace) -> list[Path]:
    """Those that this user has taken, and that are still there."""
    return [path for path in _noted(workspace) if os.path.exists(path)]  # noqa: PTH110


def drafts(workspace: Workspace) -> list[Path]:
    """What a backup or a restore was writing when it was killed."""
    homes = {workspace.database.resolve().parent, *(path.parent for path in _noted(workspace))}
    return [draft for home in sorted(homes) for draft in atomic_file.abandoned(home)]


def sweep(workspace: Workspace) -> None:
    for draft in drafts(workspace):
        atomic_file.discard(draft)


def scratch_files() -> list[Path]:
    """A killed `add` of 0.1.0 left its copy of a file here, as a killed editor still can."""
    found: list[Path] = []
    for folder in Path(tempfile.gettempdir()).glob("triagedesk-*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.geteuid():
                found += filter(Path.is_file, (folder, *folder.glob("*"), *folder.glob("*/*")))
    return found


def _list(workspace: Workspace) -> Path:
    return private.folder("backups") / sha256(bytes(workspace.root)).hexdigest()[:12]


def _noted(workspace: Workspace) -> list[Path]:
    try:
        return [Path(os.fsdecode(each)) for each in _list(workspace).read_bytes().split(b"\0")[:-1]]
    except (OSError, Refused):
        return []
