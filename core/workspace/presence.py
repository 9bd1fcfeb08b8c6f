"""Who is on which item.

Each console holds a lock on one small file in the workspace, and writes its item there. This is
kept out of the database so that a cursor key never waits for a writer, and never looks like a
change to the other consoles. The kernel drops the lock when a process dies, so a dropped SSH
session leaves no ghost.
"""

import fcntl
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from triagedesk.core.base import locks
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import Store

IDLE_S = 15 * 60
"""Someone who has not moved for this long is still here, but no longer on an item."""
_ABANDONED_S = 60
_WIDTH = 256


@dataclass(frozen=True, slots=True)
class Colleague:
    actor: str
    item_id: int | None


@dataclass
class Presence:
    """It is only a courtesy, so a full disk or a missing folder raises nothing."""

    _store: Store
    _workspace: Workspace

    def __post_init__(self) -> None:
        self._folder = self._workspace.root / ".presence"
        self._path = self._folder / uuid4().hex
        self._seat: int | None = None
        self._lock = threading.Lock()

    def at(self, item_id: int | None) -> None:
        """Says that this person is here, and on which item. Cheap enough for every key."""
        line = f"{item_id or 0} {self._store.actor}".encode().ljust(_WIDTH)
        with self._lock, suppress(OSError):
            if self._seat is None:
                self._seat = self._sit()
            os.pwrite(self._seat, line, 0)

    def leave(self) -> None:
        with self._lock, suppress(OSError):
            if self._seat is not None:
                seat, self._seat = self._seat, None
                os.close(seat)
                self._path.unlink()

    def others(self) -> list[Colleague]:
        """Everyone else with a console open, by name."""
        found = {_occupant(path) for path in self._folder.glob("*")}
        others = [each for each in found if each and each.actor != self._store.actor]
        return sorted(others, key=lambda each: (each.actor, each.item_id or 0))

    def is_anyone(self) -> bool:
        return any(map(_occupant, self._folder.glob("*")))

    def items(self) -> set[int]:
        """Those under any console's cursor, this person's own included."""
        found = map(_occupant, self._folder.glob("*"))
        return {each.item_id for each in found if each and each.item_id}

    def _sit(self) -> int:
        access.make_folder(self._workspace, self._folder)
        seat = access.make_file(self._workspace, self._path)
        fcntl.flock(seat, fcntl.LOCK_EX)
        return seat


def _occupant(path: Path) -> Colleague | None:
    with suppress(OSError, ValueError):
        seat = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            still_for = time.time() - os.fstat(seat).st_mtime
            if not locks.take(seat, shared=True):
                number, actor = os.pread(seat, _WIDTH, 0).decode().split(maxsplit=1)
                return Colleague(actor.strip(), int(number) or None if still_for < IDLE_S else None)
            if still_for > _ABANDONED_S:  # a newer one may be just about to be locked
                path.unlink()
        finally:
            os.close(seat)
    return None
