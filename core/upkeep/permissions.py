"""Checks and mends permissions, which must let in those a workspace is for and nobody else."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from triagedesk.core import access, creation
from triagedesk.core.desk import Desk
from triagedesk.core.errors import UsageError
from triagedesk.core.workspace import Workspace
from triagedesk.storage import events


def share(desk: Desk, group_name: str | None) -> list[str]:
    """Opens the workspace to a group, or with None makes it private. Gives what is still wrong."""
    workspace = desk.workspace
    if os.geteuid() not in (0, workspace.root.stat().st_uid):
        raise UsageError(f"only the owner of {workspace.root} can change who may use it")
    group = None if group_name is None else access.group_named(group_name)
    if group is not None:
        creation.refuse_common(workspace.root)
    if group is not None or access.recorded(desk.store) is not None:
        access.grant(workspace.root, group)
    with desk.store.write():
        access.record(desk.store, group)
        events.append(desk.store, desk.actor, [("share", None, {"what": group_name or "private"})])
    repair(workspace, group)
    return problems(workspace, group) + obstacles(workspace, group)


def problems(workspace: Workspace, group: int | None) -> list[str]:
    return [f"{path}: {fault}" for path, fault in _faults(workspace, group)]


def repair(workspace: Workspace, group: int | None) -> None:
    """What belongs to a colleague is theirs to repair, and stays a problem until they do."""
    for path, _ in _faults(workspace, group):
        with suppress(PermissionError, FileNotFoundError):
            access.grant(path, group)
    for path in _closed_files(workspace, group):
        with suppress(PermissionError, FileNotFoundError):
            if path.lstat().st_uid == os.geteuid():
                access.grant(path, group)


def obstacles(workspace: Workspace, group: int | None) -> list[str]:
    """What keeps members out, though it is none of the workspace's own files."""
    if group is None:
        return []
    name = access.group_name(group)
    above = [each for each in workspace.root.parents if not _lets(each.stat(), group, 0o1)]
    closed = list(_closed_files(workspace, group))
    found = [f"{folder}: the group {name} may not pass through it" for folder in above]
    found += [f"{path}: the group {name} cannot read it" for path in closed[:5]]
    return found + [f"and {len(closed) - 5:,} more such files"] * (len(closed) > 5)


def _faults(workspace: Workspace, group: int | None) -> Iterator[tuple[Path, str]]:
    root, settings = workspace.root, creation.settings_files(workspace)
    own = [*access.database_files(workspace), workspace.inbox, workspace.knowledge]
    own += [root / ".presence", root / "keys"]
    # In a project's folder, a private workspace answers only for its own files.
    own += [workspace.config_path] if group is None else [root, *settings]
    for path in own:
        with suppress(FileNotFoundError):
            if fault := _fault(path.lstat(), group, path in settings, _is_shut(root)):
                yield path, fault


def _fault(found: os.stat_result, group: int | None, read_only: bool, shut: bool) -> str | None:
    mode, wanted = stat.S_IMODE(found.st_mode), access.mode_for(found.st_mode, group)
    # A team may keep its settings for one member to edit, and editors write them by the umask.
    needed, banned = (wanted & 0o440, 0o002 if shut else 0o007) if read_only else (wanted, 0o007)
    if group is None:
        banned |= banned << 3
    if stat.S_ISLNK(found.st_mode):
        return None
    if mode & banned or mode & needed != needed:
        return f"its mode is {mode:04o}, and should be {wanted:04o}"
    if group not in (None, found.st_gid):
        return f"it belongs to the group {access.group_name(found.st_gid)}, not the workspace's"
    return None


def _is_shut(folder: Path) -> bool:
    return not folder.stat().st_mode & 0o007


def _closed_files(workspace: Workspace, group: int | None) -> Iterator[Path]:
    """A file that was moved in keeps the permissions that it had."""
    for folder in () if group is None else (workspace.inbox, workspace.knowledge):
        for path in () if folder.is_symlink() else folder.rglob("*"):
            with suppress(FileNotFoundError, PermissionError):
                if not _lets(path.lstat(), group, 0o5 if path.is_dir() else 0o4):
                    yield path


def _lets(found: os.stat_result, group: int | None, rights: int) -> bool:
    return (found.st_mode >> 3 if found.st_gid == group else found.st_mode) & rights == rights
