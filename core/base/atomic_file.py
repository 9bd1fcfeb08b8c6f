"""Files that appear whole and on disk, or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from triagedesk.core.base.errors import UsageError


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


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_once(path: Path, data: bytes, mode: int = 0o600) -> None:
    """The file appears whole or not at all, and of two writers the first wins."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".") as draft:
        draft.write(data)
        draft.flush()
        os.fchmod(draft.fileno(), mode)
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
