"""Who may use a workspace, and the checks that come before SQLite touches its file.

A shared workspace is a set-group-id folder that only its group may enter. A private one is its
owner's alone.
"""

import grp
import os
import stat
import struct
import sys
from contextlib import suppress
from io import FileIO
from pathlib import Path

from triagedesk.core.base.errors import UsageError
from triagedesk.core.workspace.paths import Workspace, unix_user
from triagedesk.storage.driver import Store

MOUNTS = Path("/proc/self/mountinfo")
NETWORK_FILE_SYSTEMS = frozenset(
    """afs beegfs ceph ceph-fuse cifs davfs gcsfuse gfs2 glusterfs gpfs juicefs lustre nfs nfs4
    ocfs2 panfs rclone s3fs smb3 smbfs sshfs wekafs""".split()  # noqa: SIM905
)

_GROUP = "shared_with"
_DEFAULT_ACL = "system.posix_acl_default"


def check(workspace: Workspace) -> None:
    """A reader without write access would leave -shm files behind that lock the owner out."""
    database = workspace.database
    if not database.exists():
        raise UsageError(
            f"{database} is missing; bring it back with `triagedesk restore FILE DIR`, "
            f"or start afresh with `triagedesk init {workspace.root}`"
        )
    for path in (database.resolve().parent, *database_files(workspace)):
        if not os.access(path, os.R_OK | os.W_OK, effective_ids=True) and path.exists():
            raise UsageError(f"{path}: {unix_user()} cannot write here; {_way_in(path)}")
    refuse_network(database)


def refuse_network(path: Path) -> None:
    if (kind := file_system(path.stat().st_dev)) in NETWORK_FILE_SYSTEMS:
        raise UsageError(
            f"{path} is on a network file system ({kind}), where SQLite's locks and shared memory "
            "do not work and the database would be corrupted; keep the workspace on a local disk, "
            "and make its inbox a link to the remote folder"
        )


def file_system(device: int) -> str | None:
    """Its type on this device, where the system has a mount table to tell it."""
    wanted = f"{os.major(device)}:{os.minor(device)}"
    with suppress(OSError):
        for fields in map(str.split, MOUNTS.read_text(errors="replace").split("\n")):
            if fields[2:3] == [wanted]:
                return fields[fields.index("-") + 1].removeprefix("fuse.")
    return None


def database_files(workspace: Workspace) -> list[Path]:
    database = workspace.database.resolve()
    return [database.with_name(database.name + suffix) for suffix in ("", "-wal", "-shm")]


def group_of(workspace: Workspace) -> int | None:
    """The group that shares it, or None if it is private."""
    # A private one may sit in a project's folder that is itself a group's.
    own = [path for path in (workspace.database, workspace.config_path) if path.exists()]
    closed = own and not any(path.stat().st_mode & stat.S_IWGRP for path in own)
    folder = workspace.root.stat()
    return folder.st_gid if folder.st_mode & 0o2070 == 0o2070 and not closed else None


def record(store: Store, group: int | None) -> None:
    """Notes whom it is meant for, so that `doctor` can tell a stray chmod from a decision."""
    store.set_fact(_GROUP, "" if group is None else str(group))


def recorded(store: Store) -> int | None:
    return int(group) if (group := store.fact(_GROUP)) else None


def group_named(name: str) -> int:
    """By name or number. Only a member, or root, can give files to a group."""
    try:
        group = int(name) if name.isdecimal() and len(name) < 10 else grp.getgrnam(name).gr_gid
    except (KeyError, ValueError):
        raise UsageError(f'there is no Unix group "{name}"; `id -Gn` lists yours') from None
    if os.geteuid() and group not in (os.getegid(), *os.getgroups()):
        raise UsageError(
            f"{unix_user()} is not in the group {name}; ask to be added, then log in again"
        )
    return group


def group_name(group: int) -> str:
    try:
        return grp.getgrgid(group).gr_name
    except KeyError:
        return str(group)


def make_folder(workspace: Workspace, path: Path) -> None:
    """A folder, and any missing above it, for all who may use the workspace and nobody else."""
    if not path.parent.exists():
        make_folder(workspace, path.parent)
    with suppress(FileExistsError):
        path.mkdir(mode=0o700)
        grant(path, group_of(workspace))


def make_file(workspace: Workspace, path: Path) -> int:
    """A new file for all who may use the workspace and nobody else, open for writing."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    grant(path, group_of(workspace))
    return descriptor


def open_lock(workspace: Workspace, path: Path) -> FileIO:
    """A file that all who may use the workspace can lock and write to. It is made if need be."""
    with suppress(FileExistsError), open(make_file(workspace, path), "wb") as made:
        if not os.geteuid():  # or one command under sudo would shut the owner out of it
            os.fchown(made.fileno(), workspace.database.stat().st_uid, -1)
    return FileIO(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+")


def grant(path: Path, group: int | None) -> None:
    """Opens a file or folder to its owner and this group, and closes it to everyone else."""
    found = path.lstat()
    if stat.S_ISLNK(found.st_mode):
        return
    # Only a file's owner may set these, even to what they already are.
    if group is not None and group != found.st_gid:
        os.chown(path, -1, group)
    if stat.S_IMODE(found.st_mode) != (mode := mode_for(found.st_mode, group)):
        path.chmod(mode)
    if stat.S_ISDIR(found.st_mode):
        _override_umask(path, group)


def mode_for(current: int, group: int | None) -> int:
    if stat.S_ISDIR(current):
        return 0o700 if group is None else 0o2770
    own = 0o600 | current & stat.S_IXUSR
    return own if group is None else own | own >> 3


def _override_umask(folder: Path, group: int | None) -> None:
    """A default ACL takes the place of the umask, for whatever any program puts in the folder."""
    entries = (0x01, 0o7), (0x04, 0 if group is None else 0o7), (0x20, 0)  # owner, group, others
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each, -1) for each in entries)
    if sys.platform == "linux":
        with suppress(OSError):  # not every file system has ACLs
            os.setxattr(folder, _DEFAULT_ACL, acl)


def _way_in(path: Path) -> str:
    found = path.stat()
    if os.statvfs(path).f_flag & os.ST_RDONLY:
        return "the file system is mounted read-only"
    if found.st_mode & stat.S_IWGRP:
        return f"ask to be added to the group {group_name(found.st_gid)}, then log in again"
    return "ask its owner to run `triagedesk share GROUP`, or `triagedesk doctor --repair`"


def destination(workspace: Workspace, named: Path | str) -> Path:
    """Where a copy of the workspace's content may go."""
    path = Path(named).expanduser().resolve()
    if path in (*database_files(workspace), workspace.config_path.resolve()):
        raise UsageError(f"{named} is the workspace's own file; name another")
    for folder in (workspace.inbox, workspace.knowledge):
        if path.is_relative_to(folder.resolve()):
            raise UsageError(f"{named} would be read back in from {folder.name}/; put it elsewhere")
    if path.exists() and not path.is_file():
        raise UsageError(f"{named} is not a regular file; name a file")
    return path
