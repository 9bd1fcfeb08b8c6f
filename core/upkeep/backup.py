"""A backup is one SQLite file: a moment of the database, with the configuration and knowledge."""

import fcntl
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.base import atomic_file
from triagedesk.core.base.errors import InputError, Refused, StorageError, UsageError
from triagedesk.core.config import creation
from triagedesk.core.readers import folders, limits
from triagedesk.core.workspace import access, backup_list, private
from triagedesk.core.workspace.paths import CONFIG_NAME, Workspace
from triagedesk.core.workspace.worker import BackgroundWorker
from triagedesk.storage import clock, outbox, restores, upkeep
from triagedesk.storage.driver import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Restored:
    workspace: Path
    set_aside: Path | None
    """The database that was there before."""
    purged: list[int]
    """Items that had been purged from that one. They are again, as the workspace is opened."""


@dataclass
class Backups:
    _store: Store
    _workspace: Workspace

    def write(self, file: Path | str) -> Path:
        """Holds up nobody. An earlier backup at that path is replaced once the new one checks."""
        path = _destination(self._workspace, file)
        with atomic_file.replacing(path) as draft:
            self.copy(draft)
        return path

    def copy(self, draft: Path) -> None:
        if damage := upkeep.copy(self._store, draft, self._carried()):
            raise Refused(f"no backup was written: {damage[0]}; run `triagedesk doctor`")

    def _carried(self) -> Iterator[tuple[str, bytes]]:
        workspace = self._workspace
        knowledge = workspace.knowledge.resolve()
        names = [path.name for path in creation.settings_files(workspace)]
        names += [f"knowledge/{path.relative_to(knowledge)}" for path in folders.files(knowledge)]
        for name in names:
            path = workspace.root / name
            try:
                limits.check_size(path)
                yield name.encode().decode(), path.read_bytes()
            except (OSError, InputError, UnicodeError) as error:
                log.warning("%s is left out of the backup: %s", path, error)


def is_read_only(workspace: Workspace) -> bool:
    database = workspace.database.resolve()
    is_writable = all(os.access(each, os.W_OK) for each in (database, database.parent))
    return os.access(database, os.R_OK) and not is_writable


def of_read_only(workspace: Workspace, file: Path | str) -> Path:
    """SQLite must write to read a log, so the database and its log are opened as copies."""
    path = _destination(workspace, file)
    with atomic_file.replacing(path) as draft:
        before = _signatures(workspace)
        for each in before:
            shutil.copyfile(each, draft.with_name(each.name))
        if _signatures(workspace) != before:
            raise Refused(f"{workspace.database} is being written by another user; ask them for it")
        with closing(Store(draft.with_name(next(iter(before)).name), migrate=False)) as store:
            Backups(store, workspace).copy(draft)
    return path


def _signatures(workspace: Workspace) -> dict[Path, str]:
    both = access.database_files(workspace)[:2]
    return {each: folders.signature(each.stat()) for each in both if each.exists()}


def _destination(workspace: Workspace, file: Path | str) -> Path:
    path = access.destination(workspace, file)
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise UsageError(f"{file} exists and is not a backup; remove it, or name another file")
    backup_list.note(workspace, path)
    return path


def restore(
    file: Path | str, folder: Path | str, *, replace: bool = False, shared: str | None = None
) -> Restored:
    """Makes a workspace from a backup. Close any desk on that folder first.

    With `replace`, a database that is there is set aside. Its other files are never overwritten.
    """
    backup = Path(file).expanduser().resolve()
    workspace = Workspace(Path(folder).expanduser().resolve())
    database, group = workspace.database.resolve(), None
    if not _is_backup(backup):
        raise UsageError(f"{file} is not a backup; `triagedesk backup FILE` makes one")
    if shared is not None:
        group = access.group_named(shared)
    elif workspace.config_path.exists():
        group = access.group_of(workspace)
    with ExitStack() as held:
        if in_use := database.exists() and database.stat().st_size > 0:
            if not replace:
                raise UsageError(
                    f"{workspace.root} has a database; name a new folder, or pass --replace"
                )
            BackgroundWorker(workspace).dismiss()
            _hold_alone(database, held)
        else:
            creation.lay_out(workspace, group)
        with atomic_file.replacing(database) as draft:
            shutil.copyfile(backup, draft)
            _unpack(backup, draft, workspace, group)
            purged = _carry_purges(database, draft) if in_use else []
            if in_use:
                _hold_alone(database, held)  # reading it has dropped this process's lock
            access.grant(draft, group)
            set_aside = _set_aside(workspace) if in_use else None
            for leftover in access.database_files(workspace)[1:]:
                leftover.unlink(missing_ok=True)
    return Restored(workspace.root, set_aside, purged)


def _is_backup(path: Path) -> bool:
    # One that was copied into place by hand keeps its mark, but is a live database now.
    live = path == Workspace(path.parent).database and path.with_name(CONFIG_NAME).exists()
    return not live and path.is_file() and upkeep.is_backup(path)


def _hold_alone(database: Path, held: ExitStack) -> None:
    """Every SQLite connection keeps a shared lock on the file for as long as it is open."""
    try:
        fcntl.lockf(held.enter_context(database.open("r+b")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refused(
            f"{database} is in use; close every console and stop the watcher, then try again"
        ) from None


def _unpack(backup: Path, draft: Path, workspace: Workspace, group: int | None) -> None:
    try:
        with closing(Store(draft)) as store:
            if damage := upkeep.damage(store):
                raise StorageError(f"{draft} is damaged ({damage[0]})")
            for name, data in upkeep.carried_files(store):
                path = workspace.root / name
                if ".." in path.parts or not path.is_relative_to(workspace.root):
                    raise StorageError(f"{draft} holds {name}, which lies outside a workspace")
                access.make_folder(workspace, path.parent)
                creation.put(workspace, path, data)
            upkeep.unmark(store)
            restores.record(store)
            outbox.doubt_replies(store)
            if group is None and access.recorded(store) is not None:
                private.mark_once_shared(workspace.root)
            access.record(store, group)
    except StorageError as error:
        cause = str(error).replace(str(draft), str(backup)).partition(";")[0]
        raise Refused(f"{cause}; it was not restored") from error


def _carry_purges(replaced: Path, draft: Path) -> list[int]:
    with closing(Store(draft)) as store:
        try:
            restores.carry_purges(store, replaced)
        except StorageError:
            log.warning(
                "%s is too damaged to tell what was purged since the backup; purge that again.",
                replaced,
            )
        return list(restores.to_purge(store))


def _set_aside(workspace: Workspace) -> Path:
    database, wal, _ = access.database_files(workspace)
    stamp = clock.now().replace(":", "")
    kept, number = database.with_name(backup_list.SET_ASIDE.replace("*", stamp)), 1
    while kept.exists():
        number += 1
        kept = database.with_name(backup_list.SET_ASIDE.replace("*", f"{stamp}-{number}"))
    kept.hardlink_to(database)
    if wal.exists() and wal.stat().st_size:
        wal.rename(f"{kept}-wal")
    return kept
