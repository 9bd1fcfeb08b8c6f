"""A worker holds each running task on a lease, so that a killed worker's tasks come free."""

import os
import secrets
import socket
import time

from triagedesk.storage import clock
from triagedesk.storage.tasks import Task

LEASE_S = 30
RENEW_S = 5


def new_worker() -> str:
    return f"{_place()} {os.getpid()} {secrets.token_hex(4)}"


def process_of(worker: str) -> str:
    return worker.rsplit(" ", 2)[-2] if worker.count(" ") >= 2 else "?"


def abandoned(task: Task) -> bool:
    """Its lease has run out, or its process is known to be gone, which spares the wait."""
    if not time.time() <= (task.lease_until or 0) <= clock.horizon() + LEASE_S:
        return True
    if not (task.worker or "").startswith(f"{_place()} "):
        return False
    try:
        os.kill(int(process_of(task.worker or "")), 0)
    except ProcessLookupError:
        return True
    except (OSError, ValueError, OverflowError):
        return False
    return False


def _place() -> str:
    """Process ids mean something only on one host, and in one container."""
    try:
        return f"{socket.gethostname()}/{os.stat('/proc/self/ns/pid').st_ino}"  # noqa: PTH116
    except OSError:
        return socket.gethostname()
