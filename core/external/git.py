"""The little that is asked of git. It never touches the user's checkout, and never pushes."""

import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.text import one_line
from triagedesk.core.external import process
from triagedesk.core.workspace import private
from triagedesk.core.workspace.paths import unix_user
from triagedesk.storage.evidence import FileChange

TIMEOUT_S = 600
PREFIX = "triagedesk/"
_SAFELY = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "gc.auto=0")
_USER = ("name", "email")
_HOW = {"A": "added", "D": "deleted"}


class GitError(DeskError):
    pass


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, message: str) -> None:
        """Makes the folder a repository, with its files as the first commit."""
        self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--no-gpg-sign", "--file=-", stdin=message.encode(), env=self._identity)

    def resolve(self, revision: str) -> str:
        self.git("rev-parse", "--git-dir")
        try:
            return self._text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError as error:
            raise GitError(f"{self.path}: no commit {revision}; set `base` under [work]") from error

    def clone(self, folder: Path) -> None:
        """With no files, no hooks and no remote to push to."""
        identity = self._identity or {
            f"GIT_AUTHOR_{key.upper()}": self._text("config", "--default=", f"user.{key}")
            for key in _USER
        }
        who = [f"--config=user.{key}={identity[f'GIT_AUTHOR_{key.upper()}']}" for key in _USER]
        bare = ("--shared", "--no-checkout", "--template=", "--origin=origin")
        self.git("clone", "--quiet", *bare, *who, "--", str(self.own), str(folder))
        # Git shares no objects with a clone of a shallow repository.
        objects = self._text("rev-parse", "--path-format=absolute", "--git-path", "objects")
        (folder / ".git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        Repository(folder).git("config", "--remove-section", "remote.origin")

    def diff(self, old: str, new: str, *options: str, only: str | None = None) -> bytes:
        ends = (commit_id(old), commit_id(new), *(("--", only) if only else ()))
        return self.git("diff-tree", "-p", "--no-ext-diff", *options, *ends)

    def changes(self, old: str, new: str) -> list[FileChange]:
        words = self.git(
            "diff-tree", "-r", "-z", "--no-renames", commit_id(old), commit_id(new)
        ).split(b"\0")
        found = []
        for head, path in zip(words[::2], words[1::2], strict=False):
            *_, content, how = head.decode().split()
            name = path.decode(errors="replace")
            found.append(
                FileChange(name, _HOW.get(how, "changed"), None if how == "D" else content)
            )
        return found

    def line_counts(self, old: str, new: str) -> dict[str, tuple[int, int]]:
        """How many lines each text file gained and lost."""
        listing = (
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--numstat",
            commit_id(old),
            commit_id(new),
        )
        rows = (each.split("\t", 2) for each in self._text(*listing).split("\0") if each)
        return {path: (int(more), int(less)) for more, less, path in rows if more != "-"}

    def mixed(self, commit: str, other: str, paths: Collection[str]) -> str:
        """A commit like the first, but with these paths as the other has them, or lacks them."""
        words = self.git(
            "diff-tree", "-r", "-z", "--no-renames", commit_id(commit), commit_id(other)
        )
        parts, entries = words.split(b"\0"), b""
        for head, path in zip(parts[::2], parts[1::2], strict=False):
            if path.decode(errors="replace") in paths:
                _, mode, _, content, _ = head.split()
                entries += b"%s %s\t%s\0" % (mode, content, path)
        with self._index_of(commit) as index:
            self.git("update-index", "-z", "--index-info", stdin=entries, env=index)
            return self.commit(self._text("write-tree", env=index), commit, "For comparison")

    def merged(self, base: str, tree: str, onto: str) -> str:
        """The tree that results from making the change from `base` to `tree` on another commit."""
        if base == onto:
            return tree
        with self._index_of(onto) as index:
            patch = self.diff(base, tree, "--binary")
            self.git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
            return self._text("write-tree", env=index)

    def commit(self, tree_of: str, parent: str, message: str) -> str:
        """A commit that no branch holds yet."""
        arguments = ("--no-gpg-sign", "-p", commit_id(parent), f"{commit_id(tree_of)}^{{tree}}")
        return self._text("commit-tree", *arguments, stdin=message.encode(), env=self._identity)

    def parents(self, commit: str) -> list[str]:
        return self._text("rev-parse", f"{commit_id(commit)}^@").split()

    def branch_at(self, name: str) -> str | None:
        return self._text("for-each-ref", "--format=%(objectname)", _ref(name)) or None

    def create_branch(self, name: str, commit: str) -> None:
        """Never moves a branch that exists."""
        try:
            self.git("update-ref", _ref(name), commit_id(commit), "")
        except GitError:
            if self.branch_at(name) != commit:
                raise

    def delete_branch(self, name: str, commit: str) -> None:
        """Only while it is still at that commit."""
        self.git("update-ref", "-d", _ref(name), commit_id(commit))

    @cached_property
    def _identity(self) -> dict[str, str]:
        """Nothing, if git has been told who the user is."""
        with suppress(GitError):
            self.git("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
            return {}
        parts = {"NAME": unix_user(), "EMAIL": f"{unix_user()}@{socket.gethostname()}"}
        return {f"GIT_{who}_{key}": parts[key] for who in ("AUTHOR", "COMMITTER") for key in parts}

    @cached_property
    def own(self) -> Path:
        """The folder in which git keeps it."""
        return Path(self._text("rev-parse", "--absolute-git-dir"))

    @contextmanager
    def _index_of(self, commit: str) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory(dir=private.folder("tasks")) as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_DIR": str(self.own)}
            self.git(
                "read-tree", commit_id(commit), env=index, off=("index.sparse", "core.splitIndex")
            )
            yield index

    def _text(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> str:
        return os.fsdecode(self.git(*arguments, stdin=stdin, env=env, cwd=cwd)).strip()

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        off: Iterable[str] = (),
    ) -> bytes:
        """`off` names settings to turn off for this call."""
        settings = [word for name in off for word in ("-c", f"{name}=false")]
        # A folder that is no repository must not lead git up into one that was never named.
        ceiling = {"GIT_CEILING_DIRECTORIES": str(self.path.resolve().parent)}
        try:
            done = subprocess.run(
                ["git", "-C", str(cwd or self.path), *_SAFELY, *settings, *arguments],
                input=stdin,
                capture_output=True,
                env={**process.environment(["XDG_CONFIG_HOME"]), **ceiling, **(env or {})},
                timeout=TIMEOUT_S,
                start_new_session=True,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(f"{self.path}: git could not be run: {error}") from error
        if done.returncode:
            said = one_line(done.stderr.decode(errors="replace"))[:400]
            raise GitError(f"{self.path}: git {arguments[0]}: {said}")
        return done.stdout


def commit_id(stored: str) -> str:
    """Ids and branch names come from the database, where a colleague could make them options."""
    if not re.fullmatch(r"[0-9a-f]{40,64}", stored):
        raise GitError(f'"{stored[:80]}" is not the id of a commit; run `triagedesk verify`')
    return stored


def _ref(branch: str) -> str:
    if not re.fullmatch(rf"{PREFIX}[a-z0-9-]+", branch):
        raise GitError(f'"{branch[:80]}" is not a branch of ours; run `triagedesk verify`')
    return f"refs/heads/{branch}"
