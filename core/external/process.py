"""The one bounded runner of commands, for roles, sources and hooks. No shell is involved."""

import errno
import json
import os
import selectors
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from triagedesk.core.base.credentials import redact
from triagedesk.core.base.text import one_line
from triagedesk.core.external import supervisor
from triagedesk.core.external.confinement import Policy

ALLOWED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ")
TICK_S = 0.1
GRACE_S = 5
LONGEST_TAIL = 64_000
_ADVICE = {
    os.strerror(errno.ENOENT): "; check its path, and for a script its #! line",
    os.strerror(errno.EACCES): "; make it executable with `chmod +x`",
    os.strerror(errno.ENOEXEC): "; begin a script with a line such as #!/bin/sh",
}


class Capped:
    """Bytes up to a limit. Past it the start and the end are kept, since errors come last."""

    def __init__(self, limit: int) -> None:
        self._tail_size = min(limit // 2, LONGEST_TAIL)
        self._head_size = limit - self._tail_size
        self.head = bytearray()
        self._tail = b""
        self._total = 0

    def add(self, data: bytes) -> None:
        room = self._head_size - len(self.head)
        self.head += data[:room]
        self._tail = (self._tail + data[room:])[-self._tail_size :]
        self._total += len(data)

    @property
    def dropped(self) -> int:
        return self._total - len(self.head) - len(self._tail)

    def __bytes__(self) -> bytes:
        gap = f"\n[{self.dropped:,} bytes left out]\n".encode() if self.dropped else b""
        return bytes(self.head) + gap + self._tail


@dataclass(frozen=True, slots=True)
class Finished:
    status: int | None
    """The exit status. None if the command never started, or did not end by itself."""
    failure: str | None
    """Why there is no exit status."""
    stdout: bytes
    stderr: bytes
    duration_s: float

    @property
    def problem(self) -> str | None:
        """What went wrong, in a line. None if nothing did."""
        if self.status == 0:
            return None
        what = self.failure or f"exited with status {self.status}"
        said = self.stderr[-2000:].decode(errors="replace").strip().splitlines()
        return f"{what}: {redact(one_line(said[-1]))[:300]}" if said else what


def environment(names: Iterable[str] = ()) -> dict[str, str]:
    """The variables that every command gets, and those named."""
    return {name: os.environ[name] for name in (*ALLOWED, *names) if name in os.environ}


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    stdin: bytes = b"",
    timeout: float = 300,
    env: Mapping[str, str] | None = None,
    limit: int = 1_000_000,
    into: IO[bytes] | None = None,
    policy: Policy | None = None,
    heard: Callable[[bytes], None] | None = None,
    stop: Callable[[], bool] | None = None,
) -> Finished:
    """Runs a command to its end, then ends everything that it started.

    With `into`, standard output goes there whole, and more than `limit` bytes of it is a failure.
    `heard` is given all output as it comes, and `stop` is asked ten times a second.
    """
    order = {
        "command": list(command),
        "cwd": str(cwd),
        "env": dict(environment() if env is None else env),
        "rules": policy.rules() if policy else None,
        "timeout": timeout,
    }
    out, err, written = Capped(limit), Capped(min(limit, LONGEST_TAIL * 2)), 0
    started = time.monotonic()
    failure: str | None = None
    with _Supervised(order, stdin) as running:
        while running.open and not failure:
            for is_stdout, data in running.read():
                if is_stdout and into:
                    written += into.write(data)
                else:
                    (out if is_stdout else err).add(data)
                if heard:
                    heard(data)
            if written > limit:
                failure = f"wrote more than its limit of {limit:,} bytes"
            elif time.monotonic() - started > timeout:
                failure = f"timed out after {timeout:g} s"
            elif stop and stop():
                failure = "was stopped"
    status = running.news.get("status")
    if cause := running.news.get("failure"):
        failure = f"{command[0]} could not be started: {cause}{_ADVICE.get(cause, '')}"
    elif not failure and (status is None or status < 0):
        failure = f"was killed by signal {-status}" if status else "was killed"
    duration = time.monotonic() - started
    return Finished(None if failure else status, failure, bytes(out), bytes(err), duration)


def _feed(descriptor: int, data: bytes) -> None:
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(data)


class _Supervised:
    """The supervisor's process, and the line on which it is ordered and reports."""

    def __init__(self, order: dict[str, Any], stdin: bytes) -> None:
        self.news: dict[str, Any] = {}
        self._line, theirs = socket.socketpair()
        given, giving = os.pipe()
        # A thread, so that a command that never reads its input blocks nothing.
        threading.Thread(target=_feed, args=(giving, stdin), daemon=True).start()
        with theirs, os.fdopen(given, "rb") as source:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, str(theirs.fileno())],
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=environment(["LD_LIBRARY_PATH"]),
                start_new_session=True,
            )
        self._line.sendall(json.dumps(order).encode() + b"\n")
        self._selector = selectors.DefaultSelector()
        for pipe in (self._process.stdout, self._process.stderr):
            assert pipe
            self._selector.register(pipe, selectors.EVENT_READ, pipe is self._process.stdout)

    @property
    def open(self) -> bool:
        return bool(self._selector.get_map())

    def read(self) -> list[tuple[bool, bytes]]:
        pieces = []
        for key, _ in self._selector.select(TICK_S):
            if data := os.read(key.fd, 1 << 16):
                pieces.append((key.data, data))
            else:
                self._selector.unregister(key.fileobj)
        return pieces

    def __enter__(self) -> "_Supervised":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._process, self._line, self._selector:
            try:
                self._line.settimeout(GRACE_S)
                if self.open:
                    self._line.shutdown(socket.SHUT_WR)
                with self._line.makefile("rb") as reports:
                    for report in reports:
                        self.news |= json.loads(report)
            except OSError:
                self._process.kill()
