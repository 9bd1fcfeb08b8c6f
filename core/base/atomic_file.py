"""Files that appear whole and on disk, or not at all."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from triagedesk.core.base.errors import UsageError

_PREFIX = ".triagedesk-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file, private to this user, that takes the place of `path` if all goes well.

    It lies in a folder of its own, where the caller may keep other files meanwhile.
    """
    for leftover in abandoned(path.parent):
        discard(leftover)
    try:
        folder = tempfile.TemporaryDirectory(dir=path.parent, prefix=_PREFIX)
    except OSError as error:
        raise UsageError(f"{path.parent}: {error.strerror}; choose another folder") from error
    with folder, _locked(Path(folder.name), fcntl.LOCK_EX):
        draft = Path(folder.name, "draft")
        draft.touch(mode=0o600)
        yield draft
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)


def abandoned(folder: Path) -> list[Path]:
    """The drafts in it whose writers were killed. A writer has the lock before the draft."""
    found = []
    for each in sorted(folder.glob(f"{_PREFIX}*")):
        with suppress(OSError):  # it is being written, or is a colleague's
            if (each / "draft").exists():
                with _locked(each, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    found.append(each)
    return found


def discard(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        try:
            fcntl.flock(descriptor, how)
        except OSError:
            if how & fcntl.LOCK_NB:
                raise  # a writer goes on without, where the file system has no locks
        yield
    finally:
        os.close(descriptor)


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
