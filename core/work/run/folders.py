"""A task's private folder, and reading what a role left there without being led astray."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from triagedesk.core.base.errors import DeskError
from triagedesk.core.external.git import Repository
from triagedesk.core.workspace import private
from triagedesk.storage import tasks
from triagedesk.storage.driver import Store


class Folder:
    """Outside the workspace, where no colleague can change what is about to be run."""

    def __init__(self, workspace: Path, name: str) -> None:
        self.root = _home(workspace) / name
        self.work = self.root / "work"
        self.scratch = self.root / "tmp"
        self.handed = self.root / "handed"
        self.junit = self.scratch / "junit.xml"

    def create(self) -> None:
        self.remove()
        for each in (self.work, self.scratch):
            each.mkdir(parents=True)

    def check_out(self, repository: Repository, commit: str) -> None:
        (self.root / "repository").symlink_to(repository.path)
        (self.root / "git").symlink_to(repository.add_worktree(self.work, commit))

    def snapshot(self, repository: Repository) -> str:
        """Git would run whatever a nested repository's configuration names, so none is left."""
        for parent, folders, files in os.walk(self.work):
            if parent != str(self.work) and ".git" in (*folders, *files):
                _delete(Path(parent, ".git"))
        return repository.snapshot(self.work, (self.root / "git").resolve())

    def remove(self) -> None:
        link = self.root / "repository"
        if link.is_symlink():
            _delete(self.work)
            with suppress(DeskError):
                Repository(link.readlink()).forget_worktree(self.work)
        _delete(self.root)


def files(folder: Path) -> Iterator[Path]:
    """Regular files only. A link could lead to what the role itself may not read."""
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for path in (Path(parent, name) for name in sorted(names)):
            with suppress(OSError):
                if stat.S_ISREG(path.lstat().st_mode):
                    yield path


def write(folder: Path, name: str, data: bytes) -> None:
    """The name comes from the database, so it is not believed to stay inside the folder."""
    path = folder / name
    if "\0" in name or not path.resolve().is_relative_to(folder.resolve()):
        raise DeskError(f'"{name}" leads out of {folder}; run `triagedesk verify`')
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _home(workspace: Path) -> Path:
    return private.folder("tasks").resolve() / sha256(bytes(workspace)).hexdigest()[:12]


def _delete(path: Path) -> None:
    if path.is_symlink() or path.is_file():
        path.unlink(missing_ok=True)
        return
    # Some tools leave read-only folders behind.
    for parent, folders, _ in os.walk(path):
        for each in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not each.is_symlink() and not os.access(each, os.R_OK | os.W_OK | os.X_OK):
                    each.chmod(0o700)
    shutil.rmtree(path, ignore_errors=True)


def sweep(store: Store, workspace: Path) -> None:
    """Removes this user's folders of tasks that have ended, whoever ended them."""
    home = _home(workspace)
    found = {each.name for each in home.iterdir()} if home.exists() else set()
    for name in found - {str(task.id) for task in tasks.live(store)}:
        Folder(workspace, name).remove()
