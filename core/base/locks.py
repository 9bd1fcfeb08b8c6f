"""Locks on open files, which the kernel drops when their process dies."""

import fcntl


def take(file: int, *, shared: bool = False) -> bool:
    """Without waiting. False if another holds it."""
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
