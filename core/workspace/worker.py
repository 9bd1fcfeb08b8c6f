"""Starts, wakes and waits for the workspace's one background process.

The worker holds a lock on `.worker`, which the kernel drops when it dies. Writing to that file
wakes it, and deleting the file ends it, whoever's process it is. What it owes is in the database,
and any process can do the same work, so nothing ever depends on there being one.
"""

import fcntl
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from triagedesk.core.base import locks
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace

OFF = "TRIAGEDESK_NO_WORKER"
GLANCE_S = 0.005
PATIENCE_S, HURRIED_S = 30, 5
"""A worker that gets no further in this time is no longer waited for."""
RESTART_S = 10
"""How long after starting a worker that failed this process starts no other."""
_RING = 8


@dataclass
class BackgroundWorker:
    _workspace: Workspace

    def __post_init__(self) -> None:
        self._path = self._workspace.worker_lock
        self._failing_until = 0.0

    def summon(self) -> bool:
        """Wakes the worker, or starts one. False if there can be none."""
        # Under faketime its waits would never end, and others' work would get a made-up date.
        if (
            os.environ.get(OFF)
            or "FAKETIME" in os.environ
            or time.monotonic() < self._failing_until
        ):
            return False
        with suppress(OSError):  # a full disk, or no more processes
            with access.open_lock(self._workspace, self._path) as file:
                file.write(os.urandom(_RING))
                while not locks.take(file.fileno()):
                    if self.is_running():  # or else it was held by someone who asked just that
                        return True
                self._start(file.fileno())
            return True
        return False

    def is_running(self) -> bool:
        with suppress(OSError), open(self._path, "rb", opener=_no_links) as file:
            return not locks.take(file.fileno(), shared=True)
        return False

    def wait_while(self, owed: Callable[[], object], *, in_a_hurry: bool = False) -> None:
        """Leaves a debt to a running worker. The caller then does whatever is left of it."""
        patience = HURRIED_S if in_a_hurry else PATIENCE_S
        if not (left := owed()) or not self.is_running() or not self.summon():
            return
        deadline = time.monotonic() + patience
        while left and time.monotonic() < deadline and self.is_running():
            time.sleep(GLANCE_S)
            if left != (left := owed()):
                deadline = time.monotonic() + patience

    def dismiss(self) -> None:
        """Ends it, with all that it has open and in memory."""
        with suppress(OSError), open(self._path, "rb", opener=_no_links) as file:
            self._path.unlink()
            deadline = time.monotonic() + HURRIED_S
            while not locks.take(file.fileno(), shared=True) and time.monotonic() < deadline:
                time.sleep(GLANCE_S)

    def _start(self, lock: int) -> None:
        """The lock is handed over as standard input, so there is no moment without a holder."""
        import subprocess

        def reap() -> None:
            if process.wait():
                self._failing_until = started + RESTART_S

        command = ["-w", str(self._workspace.root), "catch-up", "--background"]
        started = time.monotonic()
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "triagedesk", *command],
            stdin=lock,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            process_group=0,  # or ctrl+z would stop it while it holds the write lock
        )
        threading.Thread(target=reap, daemon=True).start()


class Seat:
    """The worker's own end of the lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._path, self._file = workspace.worker_lock, sys.stdin.fileno()
        self._heard = self._ring()
        self.woken = threading.Event()
        self.woken.set()
        threading.Thread(target=self._listen, daemon=True).start()

    def leave(self) -> bool:
        """False if it was woken at the last moment, by someone who took it to be staying."""
        heard = self._heard
        fcntl.flock(self._file, fcntl.LOCK_UN)
        is_wanted = self.woken.is_set() or self._ring() != heard
        return not (is_wanted and locks.take(self._file))

    def _listen(self) -> None:
        try:
            while os.path.samestat(self._path.stat(), os.fstat(self._file)):
                if (ring := self._ring()) != self._heard:
                    self.woken.set()
                    self._heard = ring
                time.sleep(2 * GLANCE_S)
        finally:
            os._exit(0)  # it is as safe as any kill, and needs no step to finish first

    def _ring(self) -> bytes:
        return os.pread(self._file, _RING, 0)


def _no_links(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW)
