"""A task's private folder, and reading what a role left there without being led astray."""

import json
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from triagedesk.core.base.errors import DeskError
from triagedesk.core.external.checkout import Checkout
from triagedesk.core.external.git import Repository
from triagedesk.core.work.proof import suites
from triagedesk.core.work.run import paths
from triagedesk.core.workspace import private
from triagedesk.storage import tasks
from triagedesk.storage.driver import Store

_DATA = {"fixtures", "testdata"}


class Folder:
    """Outside the workspace, where no colleague can change what is about to be run."""

    def __init__(self, workspace: Path, name: str, among: str = "tasks") -> None:
        self._place = workspace, name, among
        self.root = _home(workspace, among) / name
        self.work, self.scratch, self.home, self.handed, self.source = (
            self.root / each for each in ("work", "tmp", "home", "handed", "source")
        )
        self.task, self.prompt, self.brief = (
            self.root / each for each in ("task.json", "prompt.md", "brief.json")
        )
        self.junit = self.scratch / "junit.xml"
        self._checkout: Checkout | None = None
        self._installed: list[str] = []
        self._touched: dict[str, int] = {}

    def beside(self, name: str) -> "Folder":
        workspace, own, among = self._place
        return Folder(workspace, f"{own}/{name}", among)

    def create(self) -> None:
        self.remove()
        for each in (self.work, self.scratch, self.home):
            each.mkdir(parents=True)

    def check_out(self, repository: Repository, commit: str) -> None:
        self._checkout = Checkout(repository, commit, self.work, self.root / "index")
        self._checkout.create()

    def note_setup(self) -> None:
        """What the set-up step has added or rewritten is no part of the work."""
        assert self._checkout
        self._installed = list(map(paths.exactly, self._checkout.untracked()))
        self._touched = {name: self._written_at(name) for name in self._checkout.modified()}

    def note_reports(self) -> None:
        (self.root / "reports.json").write_text(json.dumps(self._xml_files()))

    def new_reports(self) -> list[Path]:
        """The JUnit reports that were written since `note_reports`."""
        noted = self.root / "reports.json"
        old = json.loads(noted.read_text()) if noted.exists() else {}
        written = (Path(name) for name, at in self._xml_files().items() if old.get(name) != at)
        # A report among the tests' own data is not one of this run.
        return [
            e
            for e in written
            if suites.is_report(e) and not _DATA & set(e.parts[len(self.root.parts) :])
        ]

    def snapshot(self, repository: Repository, commit: str, scratch: Sequence[str]) -> str:
        """Git would run whatever a nested repository's configuration names, so none is left."""
        for parent, folders, files in os.walk(self.work):
            if parent != str(self.work) and ".git" in (*folders, *files):
                _delete(Path(parent, ".git"))
        checkout = Checkout(repository, commit, self.work, self.root / "index")
        if same := [name for name, at in self._touched.items() if self._written_at(name) == at]:
            checkout.restore(same)
        return checkout.snapshot([*scratch, *self._installed])

    def changed_submodules(self, scratch: Sequence[str]) -> list[str]:
        return self._checkout.changed_submodules(scratch) if self._checkout else []

    def remove(self) -> None:
        _delete(self.root)

    def _written_at(self, name: str) -> int:
        with suppress(OSError):
            return (self.work / name).lstat().st_mtime_ns
        return 0

    def _xml_files(self) -> dict[str, int]:
        found = [each for each in files(self.work) if each.suffix == ".xml"]
        found += (each for each in files(self.scratch) if each == self.junit)
        return {str(path): path.stat().st_mtime_ns for path in found}


def files(folder: Path) -> Iterator[Path]:
    """Regular files only. A link could lead to what the role itself may not read."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git"})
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


def _home(workspace: Path, among: str = "tasks") -> Path:
    return private.folder(among).resolve() / sha256(bytes(workspace)).hexdigest()[:12]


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
