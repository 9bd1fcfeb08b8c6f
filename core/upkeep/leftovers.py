"""Copies of a workspace's content that a kill left outside its database."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from triagedesk.core.base import atomic_file
from triagedesk.core.workspace import backup_list
from triagedesk.core.workspace.paths import Workspace


def sweep(workspace: Workspace) -> None:
    for draft in backup_list.drafts(workspace):
        atomic_file.discard(draft)


def scratch_files() -> list[Path]:
    """A killed `add` of 0.1.0 left its copy of a file here, as a killed editor still can."""
    found: list[Path] = []
    for folder in Path(tempfile.gettempdir()).glob("triagedesk-*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.geteuid():
                found += filter(Path.is_file, (folder, *folder.glob("*"), *folder.glob("*/*")))
    return found
