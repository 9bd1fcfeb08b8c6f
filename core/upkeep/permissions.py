"""Checks and mends permissions, which must let in those a workspace is for and nobody else."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from triagedesk.core.base.errors import UsageError
from triagedesk.core.config import creation
from triagedesk.core.workspace import access, private
from triagedesk.core.workspace.paths import RUNS, Workspace
from triagedesk.core.workspace.worker import BackgroundWorker
from triagedesk.storage import events
from triagedesk.storage.driver import Store


def share(store: Store, workspace: Workspace, group_name: str | None) -> list[str]:
    """Opens the workspace to a group, or with None makes it private. Gives what is still wrong."""
    if os.geteuid() not in (0, workspace.root.stat().st_uid):
        raise UsageError(f"only the owner of {workspace.root} can change who may use it")
    group = None if group_name is None else access.group_named(group_name)
    BackgroundWorker(workspace).dismiss()  # its user may be about to lose access
    if group is not None:
        creation.refuse_common(workspace.root)
        access.grant(workspace.root, group)
    elif access.recorded(store) is not None:
        access.grant(workspace.root, None)
        private.mark_once_shared(workspace.root)
        with suppress(PermissionError):  # a former member's file goes on needing trust
            access.grant(workspace.config_path, None)
    with store.write():
        access.record(store, group)
        events.append(store, [("share", None, {"what": group_name or "private"})])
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
    return found + ([f"and {len(closed) - 5:,} more such files"] if len(closed) > 5 else [])


def _faults(workspace: Workspace, group: int | None) -> Iterator[tuple[Path, str]]:
    root, settings = workspace.root, creation.settings_files(workspace)
    strangers = 0o077 if group is None else 0o007
    shut = not root.stat().st_mode & strangers
    own = [*access.database_files(workspace), workspace.inbox, workspace.knowledge]
    # In a project's folder, a private workspace answers only for its own files.
    own += [workspace.config_path] if group is None else [root, *settings]
    if group is not None or not shut:  # or else one that a former member made does no harm
        own += [workspace.worker_lock, workspace.encoding_lock]
        own += [root / name for name in (".presence", "keys", RUNS)]
    for path in own:
        with suppress(FileNotFoundError):
            found = path.lstat()
            mode, wanted = stat.S_IMODE(found.st_mode), access.mode_for(found.st_mode, group)
            needed, banned = wanted, strangers
            if path in settings:  # editors go by the umask, and one member may keep the pen
                needed, banned = wanted & 0o440, 0 if shut else strangers
            if path.is_symlink():
                continue
            if mode & banned or mode & needed != needed:
                yield path, f"its mode is {mode:04o}, and should be {wanted:04o}"
            elif group not in (None, found.st_gid):
                yield path, f"it belongs to another group, {access.group_name(found.st_gid)}"


def _closed_files(workspace: Workspace, group: int | None) -> Iterator[Path]:
    """A file that was moved in keeps the permissions that it had."""
    folders = (workspace.inbox, workspace.knowledge, workspace.root / RUNS)
    for folder in () if group is None else folders:
        for path in () if folder.is_symlink() else folder.rglob("*"):
            with suppress(FileNotFoundError, PermissionError):
                if not _lets(path.lstat(), group, 0o5 if path.is_dir() else 0o4):
                    yield path


def _lets(found: os.stat_result, group: int | None, rights: int) -> bool:
    return (found.st_mode >> 3 if found.st_gid == group else found.st_mode) & rights == rights
