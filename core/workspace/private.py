"""What belongs to this Unix user alone, and whether anyone else can change a file."""

import grp
import os
import stat
from hashlib import sha256
from pathlib import Path

import platformdirs

from triagedesk.core.base.errors import Refused
from triagedesk.core.workspace.paths import unix_user


def root() -> Path:
    """In the user's state folder, or under /var/tmp for a service account that has no home."""
    usual = platformdirs.user_state_path("triagedesk") / "private"
    nearest = next(each for each in (usual, *usual.parents) if os.access(each, os.F_OK))
    if nearest.stat().st_uid == os.geteuid() or os.access(nearest, os.W_OK):
        return usual
    return Path(f"/var/tmp/triagedesk-{os.geteuid()}")


def folder(name: str) -> Path:
    """A folder for keys, trust or tasks, outside every workspace."""
    path = root() / name
    try:
        root().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Refused(
            f"{path}: {error.strerror}; set XDG_STATE_HOME to a folder that you can write"
        ) from error
    if root().lstat().st_uid != os.geteuid() or is_open(root()):
        raise Refused(f"{root()} must be yours alone; run `chmod 700` on it, or remove it")
    return path


def once_shared(workspace: Path) -> Path:
    """A mark, while it exists, that a private workspace holds what others may have written."""
    return root() / "trust" / f"shared-{sha256(bytes(workspace)).hexdigest()}"


def mark_once_shared(workspace: Path) -> None:
    folder("trust")
    once_shared(workspace).touch()


def exposed(path: Path) -> bool:
    """Whether another user, root apart, could change what the path leads to."""
    for each in (path, *path.parents):
        if is_open(each) or (each.is_symlink() and exposed(each.parent / each.readlink())):
            return True
    return False


def is_open(path: Path) -> bool:
    found = path.lstat()
    mode = found.st_mode
    if found.st_uid not in (0, os.geteuid()):
        return True
    if stat.S_ISLNK(mode) or (stat.S_ISDIR(mode) and mode & stat.S_ISVTX):
        return False
    return bool(mode & stat.S_IWOTH or (mode & stat.S_IWGRP and not _group_of_one(path, found)))


def _group_of_one(path: Path, found: os.stat_result) -> bool:
    """Many systems give each user a group of their own name, and a umask that lets it write."""
    if found.st_uid == 0 or found.st_mode & stat.S_ISGID:
        return False
    try:
        group = grp.getgrgid(found.st_gid)
        listed = hasattr(os, "listxattr") and "system.posix_acl_access" in os.listxattr(path)
    except (KeyError, OSError):
        return False
    return group.gr_name == unix_user() and set(group.gr_mem) <= {group.gr_name} and not listed
