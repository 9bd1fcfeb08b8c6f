"""A commit's files in a folder of their own, and what has changed there since.

The folder is a clone that borrows the repository's objects, so whoever works in it may commit.
Its .git is never believed afterwards: the files are read through the repository's own settings
and an index that is kept outside.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.external.git import GitError, Repository, commit_id

_WHOLE = ("core.sparseCheckout", "core.splitIndex", "index.sparse", "submodule.recurse")
"""Settings of the user's own checkout, which must not narrow this one."""
_SUBMODULE = b"160000 "


@dataclass(frozen=True)
class Checkout:
    repository: Repository
    commit: str
    folder: Path
    index: Path

    def create(self) -> None:
        self.repository.clone(self.folder)
        self._export()
        Repository(self.folder).git("update-ref", "--no-deref", "HEAD", commit_id(self.commit))
        shutil.copy2(self.index, self.folder / ".git/index")

    def untracked(self) -> list[str]:
        """New files and folders that the repository does not ignore."""
        return self._names("ls-files", "-z", "--others", "--exclude-standard", "--directory")

    def modified(self) -> list[str]:
        return self._names("ls-files", "-z", "--modified")

    def restore(self, names: Sequence[str]) -> None:
        self._git("checkout-index", "--force", "-z", "--stdin", stdin=_listed(names))

    def snapshot(self, scratch: Sequence[str] = ()) -> str:
        """The files as a tree, without the new ones that match these gitignore patterns."""
        if not self.index.exists():
            self._git("read-tree", commit_id(self.commit))
        self._git("add", "--update")
        patterns = self.index.with_suffix(".scratch")
        patterns.write_bytes(b"\n".join(map(os.fsencode, scratch)))
        others = ("ls-files", "-z", "--others", "--exclude-standard", f"--exclude-from={patterns}")
        self._git("update-index", "--add", "--replace", "-z", "--stdin", stdin=self._git(*others))
        return self._git("write-tree").decode().strip()

    def changed_submodules(self, scratch: Sequence[str]) -> list[str]:
        """A commit of the repository holds only each submodule's id, and so none of this."""
        return [
            str(each.folder.relative_to(self.folder))
            for each in self._submodules()
            if each.folder.is_dir()
            and not each.folder.is_symlink()
            and each.repository.changes(each.commit, each.snapshot(scratch))
        ]

    def _export(self) -> None:
        self._git("read-tree", "--reset", "-u", commit_id(self.commit))
        for each in self._submodules():
            try:
                each._export()
            except GitError as error:
                raise GitError(
                    f"{each.repository.path}: the submodule lacks commit {each.commit[:12]}; "
                    "run `git submodule update --init --recursive` in the repository"
                ) from error

    def _submodules(self) -> Iterator["Checkout"]:
        """Those that the user's own checkout has fetched. The others stay empty, as there."""
        entries = self.repository.git("ls-tree", "-r", "-z", commit_id(self.commit)).split(b"\0")
        for number, entry in enumerate(each for each in entries if each.startswith(_SUBMODULE)):
            head, _, path = os.fsdecode(entry).partition("\t")
            places = (self.repository.path / path / ".git", self.repository.own / "modules" / path)
            if source := next((each for each in places if each.exists()), None):
                there = Repository(source.parent if source.name == ".git" else source)
                index = self.index.with_name(f"{self.index.name}-{number}")
                yield Checkout(there, head.split()[2], self.folder / path, index)

    def _names(self, *arguments: str) -> list[str]:
        return [os.fsdecode(each) for each in self._git(*arguments).split(b"\0") if each]

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        there = {"GIT_DIR": self.repository.own, "GIT_WORK_TREE": self.folder}
        env = {name: str(path) for name, path in (there | {"GIT_INDEX_FILE": self.index}).items()}
        return self.repository.git(*arguments, stdin=stdin, env=env, cwd=self.folder, off=_WHOLE)


def _listed(names: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
