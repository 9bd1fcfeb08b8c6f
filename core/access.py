"""Who may use a workspace, and the checks that come before SQLite touches its file."""

import os
from pathlib import Path

from triagedesk.core.errors import UsageError
from triagedesk.core.workspace import Workspace, unix_user


def make_folder(path: Path) -> None:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


def check(workspace: Workspace) -> None:
    """A reader without write access would leave -shm files behind that lock the owner out."""
    if not workspace.database.exists():
        raise UsageError(
            f"{workspace.database} is missing; restore a backup, "
            f"or start afresh with `triagedesk init {workspace.root}`"
        )
    for path in (workspace.root, workspace.database):
        if not os.access(path, os.R_OK | os.W_OK):
            raise UsageError(f"{path}: {unix_user()} cannot write here; ask its owner for access")
