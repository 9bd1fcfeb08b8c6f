"""Judges whether whoever is writing a file has finished."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from triagedesk.core.readers.folders import signature
from triagedesk.core.workspace import access

# A logger never closes its file, so one that is open but has been quiet this long is read anyway.
_HELD_OPEN_S = 60


class Settling:
    def __init__(self) -> None:
        self._first_seen: dict[str, tuple[str, float]] = {}

    def is_settled(self, path: str, status: os.stat_result, seconds: float, renamed: bool) -> bool:
        # A mount's clock can run ahead of ours, so how long we have seen no change counts too.
        now, current = time.monotonic(), signature(status)
        seen, since = self._first_seen.get(path, ("", now))
        if seen != current:
            self._first_seen[path] = (current, since := now)
        quiet = max(time.time() - status.st_mtime, now - since)
        if quiet < seconds and not (renamed and status.st_size):
            return False
        return quiet >= _HELD_OPEN_S or not _is_open_for_writing(Path(path), status.st_dev)

    def keep_only(self, paths: Collection[str]) -> None:
        self._first_seen = {path: self._first_seen[path] for path in paths}


def _is_open_for_writing(path: Path, device: int) -> bool:
    """Linux refuses a read lease on such a file. It only tells the file's owner."""
    if sys.platform != "linux" or _is_remote(device):
        return False
    with suppress(OSError), path.open("rb") as file:
        # If a writer arrives while we hold the lease, the default signal would end this process.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            return True
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    return False


@cache
def _is_remote(device: int) -> bool:
    """A network mount refuses leases for reasons of its own."""
    return (access.file_system(device) or "").startswith(("nfs", "cifs", "smb", "ceph"))
