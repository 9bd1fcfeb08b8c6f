"""Files that appear whole and on disk, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from triagedesk.core import access
from triagedesk.core.errors import UsageError
from triagedesk.core.workspace import Workspace


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file, private to this user, that takes the place of `path` if all goes well."""
    try:
        folder = tempfile.TemporaryDirectory(dir=path.parent, prefix=".triagedesk-")
    except OSError as error:
        raise UsageError(f"{path.parent}: {error.strerror}; choose another folder") from error
    with folder:
        draft = Path(folder.name, "draft")
        draft.touch(mode=0o600)
        yield draft
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)


def destination(workspace: Workspace, named: Path | str) -> Path:
    """Where a copy of the workspace's content may go."""
    path = Path(named).expanduser().resolve()
    if path in (*access.database_files(workspace), workspace.config_path.resolve()):
        raise UsageError(f"{named} is the workspace's own file; name another")
    for folder in (workspace.inbox, workspace.knowledge):
        if path.is_relative_to(folder.resolve()):
            raise UsageError(f"{named} would be read back in from {folder.name}/; put it elsewhere")
    if path.exists() and not path.is_file():
        raise UsageError(f"{named} is not a regular file; name a file")
    return path


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
