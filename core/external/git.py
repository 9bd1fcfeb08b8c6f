"""The little that is asked of git. It never touches the user's checkout, and never pushes."""

import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.text import one_line
from triagedesk.core.external import process
from triagedesk.core.workspace import private
from triagedesk.core.workspace.paths import unix_user
from triagedesk.storage.evidence import FileChange

TIMEOUT_S = 600
PREFIX = "triagedesk/"
_SAFELY = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "gc.auto=0")
_HOW = {"A": "added", "D": "deleted"}


class GitError(DeskError):
    pass


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, message: str) -> None:
        """Makes the folder a repository, with its files as the first commit."""
        self._git("init", "--initial-branch=main")
        self._git("add", "--all")
        self._git("commit", "--no-gpg-sign", "--file=-", stdin=message.encode(), env=self._identity)

    def resolve(self, revision: str) -> str:
        self._git("rev-parse", "--git-dir")
        try:
            return self._text("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError as error:
            raise GitError(f"{self.path}: no commit {revision}; set `base` under [work]") from error

    def add_worktree(self, folder: Path, commit: str) -> Path:
        """Checks a commit out, and gives the folder in which git keeps that worktree's index."""
        with _one_at_a_time():
            self._git("worktree", "add", "--detach", "--force", str(folder), _id(commit))
        return folder / (folder / ".git").read_text().removeprefix("gitdir:").strip()

    def forget_worktree(self, folder: Path) -> None:
        with _one_at_a_time():
            self._git("worktree", "remove", "--force", str(folder))

    def snapshot(self, folder: Path, git_folder: Path) -> str:
        """The worktree as a tree. Its own .git file is not believed: a role could rewrite it."""
        there = {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(folder)}
        self._git("add", "--all", env=there, cwd=folder)
        return self._text("write-tree", env=there, cwd=folder)

    def diff(self, old: str, new: str, *options: str) -> bytes:
        return self._git("diff-tree", "-p", "--no-ext-diff", *options, _id(old), _id(new))

    def changes(self, old: str, new: str) -> list[FileChange]:
        words = self._git("diff-tree", "-r", "-z", "--no-renames", _id(old), _id(new)).split(b"\0")
        found = []
        for head, path in zip(words[::2], words[1::2], strict=False):
            *_, content, how = head.decode().split()
            name = path.decode(errors="replace")
            found.append(
                FileChange(name, _HOW.get(how, "changed"), None if how == "D" else content)
            )
        return found

    def merged(self, base: str, tree: str, onto: str) -> str:
        """The tree that results from making the change from `base` to `tree` on another commit."""
        if base == onto:
            return tree
        with tempfile.TemporaryDirectory(dir=private.folder("tasks")) as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_DIR": self._own_folder()}
            self._git("read-tree", _id(onto), env=index)
            patch = self.diff(base, tree, "--binary")
            self._git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
            return self._text("write-tree", env=index)

    def commit(self, tree_of: str, parent: str, message: str) -> str:
        """A commit that no branch holds yet."""
        arguments = ("--no-gpg-sign", "-p", _id(parent), f"{_id(tree_of)}^{{tree}}")
        return self._text("commit-tree", *arguments, stdin=message.encode(), env=self._identity)

    def parents(self, commit: str) -> list[str]:
        return self._text("rev-parse", f"{_id(commit)}^@").split()

    def branch_at(self, name: str) -> str | None:
        return self._text("for-each-ref", "--format=%(objectname)", _ref(name)) or None

    def create_branch(self, name: str, commit: str) -> None:
        """Never moves a branch that exists."""
        try:
            self._git("update-ref", _ref(name), _id(commit), "")
        except GitError:
            if self.branch_at(name) != commit:
                raise

    def delete_branch(self, name: str, commit: str) -> None:
        """Only while it is still at that commit."""
        self._git("update-ref", "-d", _ref(name), _id(commit))

    @cached_property
    def _identity(self) -> dict[str, str]:
        """Nothing, if git has been told who the user is."""
        with suppress(GitError):
            self._git("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
            return {}
        parts = {"NAME": unix_user(), "EMAIL": f"{unix_user()}@{socket.gethostname()}"}
        return {f"GIT_{who}_{key}": parts[key] for who in ("AUTHOR", "COMMITTER") for key in parts}

    def _own_folder(self) -> str:
        return self._text("rev-parse", "--absolute-git-dir")

    def _text(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> str:
        return os.fsdecode(self._git(*arguments, stdin=stdin, env=env, cwd=cwd)).strip()

    def _git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> bytes:
        # A folder that is no repository must not lead git up into one that was never named.
        ceiling = {"GIT_CEILING_DIRECTORIES": str(self.path.resolve().parent)}
        try:
            done = subprocess.run(
                ["git", "-C", str(cwd or self.path), *_SAFELY, *arguments],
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


def _one_at_a_time() -> FileLock:
    """Git can trip over a worktree that another process has half made."""
    return FileLock(private.folder("tasks") / "worktrees.lock")


def _id(stored: str) -> str:
    """Ids and branch names come from the database, where a colleague could make them options."""
    if not re.fullmatch(r"[0-9a-f]{40,64}", stored):
        raise GitError(f'"{stored[:80]}" is not the id of a commit; run `triagedesk verify`')
    return stored


def _ref(branch: str) -> str:
    if not re.fullmatch(rf"{PREFIX}[a-z0-9-]+", branch):
        raise GitError(f'"{branch[:80]}" is not a branch of ours; run `triagedesk verify`')
    return f"refs/heads/{branch}"
