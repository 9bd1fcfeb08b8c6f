"""Runs commands in a forked process, and kills it at a chosen moment.

A moment is either side of a commit, or where something leaves the process: a request has been
sent, a program is started, a file is made, moved or removed. Aiming by these and not by the clock
puts no kill into start-up, and gives a gap of a microsecond its share however busy the machine is.
"""

import ctypes
import os
import re
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.journeys import stage
from triagedesk.storage.driver import Store

Command = Sequence[object]

_PATIENCE_S = 300
_WRITES = re.compile(r"\s*(insert|update|delete|replace|vacuum)\b")
_EFFECTS = {"subprocess.Popen", "os.link", "os.mkdir", "os.remove", "os.rename"}


@dataclass(frozen=True)
class Aim:
    moment: int
    lag_s: float = 0
    """The process runs on for this long, and so may die anywhere, even inside SQLite."""
    signal: int = signal.SIGKILL


class Fate(ctypes.Structure):
    """In memory that the victim shares with its parent."""

    _fields_ = (
        ("moments", ctypes.c_int),
        ("commands_done", ctypes.c_int),
        ("killed", ctypes.c_bool),
        ("in_transaction", ctypes.c_bool),
    )


def run(root: Path, commands: Sequence[Command], log: Path, aim: Aim | None) -> Fate:
    fate = stage.forking.RawValue(Fate)

    def live() -> None:
        _Watch(fate, aim).install()
        for command in commands:
            try:
                stage.command(log, "-w", root, *command)
            except SystemExit:
                if fate.killed:
                    raise
            fate.commands_done += 1

    (process := stage.start(live)).join(_PATIENCE_S)
    if process.exitcode is None:
        process.kill()
        raise TimeoutError(f"it hung: {log.read_text()}")
    assert fate.killed or not process.exitcode, f"it failed by itself: {log.read_text()}"
    fate.killed = bool(process.exitcode)
    return fate


class _Watch:
    """Counts the moments of the process that it is in, and changes nothing else."""

    def __init__(self, fate: Fate, aim: Aim | None) -> None:
        self._fate, self._aim, self._pid = fate, aim, os.getpid()
        self._lock = threading.Lock()
        self._writing: dict[int, bool] = {}
        """Whether each thread has a transaction open. Asking its connection could deadlock."""

    def install(self) -> None:
        Store.execute = self._around_commits(Store.execute)
        socket.socket.send = self._after(socket.socket.send)
        socket.socket.sendall = self._after(socket.socket.sendall)
        sys.addaudithook(lambda event, _: event in _EFFECTS and self._pass())

    def _around_commits(self, execute):
        def watched(store, sql, params=()):
            commits = sql == "commit" or (not store.in_transaction and _WRITES.match(sql))
            if commits:
                self._pass()
            result = execute(store, sql, params)
            self._writing[threading.get_ident()] = store.in_transaction
            if commits:
                self._pass()
            return result

        return watched

    def _after(self, function):
        def watched(*arguments):
            result = function(*arguments)
            self._pass()
            return result

        return watched

    def _pass(self) -> None:
        if os.getpid() != self._pid:
            return
        with self._lock:
            self._fate.moments += 1
            if not self._aim or self._fate.moments != self._aim.moment:
                return
        if self._aim.lag_s:
            timer = threading.Timer(self._aim.lag_s, self._strike)
            timer.daemon = True
            timer.start()
        else:
            self._strike()

    def _strike(self) -> None:
        self._fate.killed, self._fate.in_transaction = True, any(self._writing.values())
        os.kill(self._pid, self._aim.signal)
