"""Notices that the terminal has gone, with or without a signal, and lends it to other programs."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import Any

_signals: set[int] = set()
_LOOK_S, _STALLED_S = 0.5, 1.5
_INTERRUPT = signal.SIGURG


class _Output(io.FileIO):
    """Textual's writer thread dies of an error, and the app then blocks on its full queue."""

    _writing: tuple[int, float] | None = None
    """The thread that is in a write, and since when."""

    def write(self, data: Any) -> int:
        self._writing = threading.get_ident(), time.monotonic()
        try:
            return super().write(data)
        except OSError:
            return len(data)
        finally:
            self._writing = None

    def watch(self) -> None:
        """A dead connection can leave the terminal open but unread, so that writes block."""
        while True:
            time.sleep(_LOOK_S)
            thread, since = self._writing or (0, inf)
            if _signals and time.monotonic() > since + _STALLED_S:
                os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
                signal.pthread_kill(thread, _INTERRUPT)  # the write starts again, and goes nowhere


def take() -> None:
    """From now on `ending` reports a lost terminal, and writing to one does no harm."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, frame: _signals.add(number))
    signal.signal(_INTERRUPT, lambda number, frame: None)
    raw = _Output(os.dup(sys.stdout.fileno()), "w")
    threading.Thread(target=raw.watch, name="terminal", daemon=True).start()
    buffered = io.BufferedWriter(raw)
    output = io.TextIOWrapper(
        buffered, sys.stderr.encoding, "backslashreplace", line_buffering=True
    )
    # Textual draws on the original stderr, which `triagedesk 2>log` would send to the file.
    sys.__stderr__ = output  # type: ignore[misc]
    if sys.stderr.isatty():
        sys.stderr = output


def guard_resume(running: Callable[[], bool]) -> None:
    """A hang-up also sends SIGCONT, on which Textual would start its threads a second time."""
    if callable(resume := signal.getsignal(signal.SIGCONT)):
        signal.signal(signal.SIGCONT, lambda *args: running() and not ending() and resume(*args))


def hung_up() -> bool:
    return signal.SIGHUP in _signals or not (os.isatty(0) and os.isatty(1))


def ending() -> bool:
    return bool(_signals) or hung_up()


def call(command: Sequence[str], env: Mapping[str, str] | None = None) -> str | None:
    """Runs a program that has been handed the terminal, and says how it failed if it did."""
    try:
        process = subprocess.Popen(command, env=env)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    try:
        while not ending():
            with suppress(subprocess.TimeoutExpired):
                return f"exited with status {status}" if (status := process.wait(0.1)) else None
        return "stopped"
    finally:
        process.terminate()  # if it still runs; an editor then saves its recovery file
