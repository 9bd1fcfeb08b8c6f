"""A small program that runs one command, and sees that nothing it started outlives it.

It is a process of its own so that the tree also ends when triagedesk itself is killed. It runs
with `python -I -S`, and so imports nothing outside the standard library.
"""

# Importing pathlib would slow the start of every command.
# ruff: noqa: PTH112, PTH123, PTH208

import contextlib
import ctypes
import json
import os
import select
import signal
import socket
import struct
import sys
from typing import Any, NoReturn

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 36, 38

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 14
EVERYTHING = (1 << 15) - 1
_FOR_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
_SCOPES, _SCOPES_SINCE = 0b11, 6
"""Signals and abstract sockets stay inside the sandbox, from this version of Landlock on."""

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: Any, *arguments: int | bytes | None) -> int:
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def landlock_version() -> int:
    """0 where the kernel has no Landlock, or does not let this process use it."""
    with contextlib.suppress(OSError):
        if sys.platform == "linux":
            return _call(_libc.syscall, _CREATE_RULESET, None, 0, 1)
    return 0


def _confine(rules: list[tuple[str, int]]) -> None:
    handled = struct.pack("QQQ", EVERYTHING, 0, _SCOPES * (landlock_version() >= _SCOPES_SINCE))
    ruleset = _call(_libc.syscall, _CREATE_RULESET, handled, len(handled), 0)
    for path, rights in rules:
        # A rule that cannot be added only leaves its path forbidden.
        with contextlib.suppress(OSError):
            target = os.open(path, getattr(os, "O_PATH", 0) | os.O_NOFOLLOW)
            allowed = rights if os.path.isdir(target) else rights & _FOR_FILES
            try:
                _call(_libc.syscall, _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, target), 0)
            finally:
                os.close(target)
    _call(_libc.prctl, _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call(_libc.syscall, _RESTRICT_SELF, ruleset, 0)


def _become(order: dict[str, Any], line: socket.socket) -> NoReturn:
    try:
        os.setpgid(0, 0)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        os.chdir(order["cwd"])
        if order["rules"] is not None:
            _confine(order["rules"])
        os.execvpe(order["command"][0], order["command"], order["env"])
    except (OSError, ValueError) as error:
        _report(line, failure=getattr(error, "strerror", None) or str(error))
    finally:
        os._exit(127)


def _report(line: socket.socket, **news: object) -> None:
    with contextlib.suppress(OSError):
        line.sendall(json.dumps(news).encode() + b"\n")


def _children() -> list[int]:
    found, own = [], os.getpid()
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == own:
                found.append(int(name))
    return found


def _end_tree(group: int) -> None:
    """Orphans fall to this process, so killing children until none is left reaches daemons too."""
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for child in _children():
                with contextlib.suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            os.wait()


def main(line: socket.socket) -> None:
    """Reads its order from the line, and ends the command early if the line is closed."""
    line.set_inheritable(False)
    order = json.loads(line.makefile("rb").readline())
    if sys.platform == "linux":
        _call(_libc.prctl, _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(1))
    if not (child := os.fork()):
        _become(order, line)
    # The caller keeps the time. This is for a caller that has been suspended.
    signal.alarm(int(order["timeout"]) + 2)
    try:
        while woken in select.select([woken, line.fileno()], [], [])[0]:
            os.read(woken, 4096)
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == child:
                    _report(line, status=os.waitstatus_to_exitcode(ended[1]))
                    return
    finally:
        signal.alarm(0)
        _end_tree(child)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
