"""Notices that the terminal has gone, with or without a signal, and lends it to other programs."""

import io
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

_signals: set[int] = set()


class _Output(io.FileIO):
    """Textual's writer thread dies of an error, and the app then blocks on its full queue."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def take() -> None:
    """From now on `ending` reports a lost terminal, and writing to one does no harm."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, frame: _signals.add(number))
    raw = io.BufferedWriter(_Output(sys.stdout.fileno(), "w", closefd=False))
    output = io.TextIOWrapper(raw, sys.stderr.encoding, "backslashreplace", line_buffering=True)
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
