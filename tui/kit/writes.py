"""Saves changes in threads and in order, so that a busy write lock never freezes the screen."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from triagedesk.core.base.errors import Refused

INLINE_S = 0.05
"""The UI thread waits this long for a write, so that the key's own frame shows the result."""
INLINE_LOCKED_S = 0.003
"""It waits only this long for a write that is waiting for the lock."""
STALLED_S = 0.25
"""A bulk import frees the lock sooner than this. After it, keys stop waiting for results."""


@dataclass(eq=False)
class Write:
    label: str
    work: Callable[[], Any]
    then: Callable[[Any], None]
    hold: bool = True
    """Later keys wait for its result, until the lock has stalled."""
    long: bool = False
    """Neither keys nor later writes wait for it."""
    settled: Event = field(default_factory=Event)
    """It has ended, or is waiting for the lock."""
    future: Future[Any] = field(init=False)

    def problem(self) -> str:
        """Why it was not done, once it has ended."""
        return str(self.future.exception() or "")


_RUNNING: ContextVar[Write] = ContextVar("write")


class Writes:
    def __init__(self, patience: float) -> None:
        """`patience` is how long other threads wait for the lock, and these after quitting."""
        self.pending: list[Write] = []
        self.problems: list[str] = []
        """Why pending writes were not done. They are kept until the operator dismisses them."""
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="write")
        self._patience, self._give_up_at, self._stalled_at = patience, math.inf, -math.inf

    @property
    def stalled(self) -> bool:
        """Whether some thread is now waiting for the lock, and has been for a long time."""
        return time.monotonic() < self._stalled_at + 0.1

    def keep_waiting(self, waited: float) -> bool:
        """Asked again and again by any thread that waits for the lock."""
        if waited > STALLED_S:
            self._stalled_at = time.monotonic()
        if write := _RUNNING.get(None):
            if waited >= INLINE_LOCKED_S:
                write.settled.set()
            if time.monotonic() > self._give_up_at:
                raise Refused("not saved, because another process held the write lock")
        return bool(write) or waited < self._patience

    def start(self, write: Write) -> bool:
        """Whether it ended at once, in which case `then` has run or its error is raised here."""
        earlier = [each.future for each in self.pending if not each.long]

        def run() -> Any:
            _RUNNING.set(write)
            wait(earlier)
            return write.work()

        write.future = self._threads.submit(copy_context().run, run)
        write.future.add_done_callback(lambda _: write.settled.set())
        if not (earlier or write.long) and write.settled.wait(INLINE_S) and write.future.done():
            write.then(write.future.result())
            return True
        self.pending.append(write)
        return False

    def collect(self) -> list[Write]:
        """Takes the writes that have ended off `pending`, and gives them."""
        for write in self.pending:
            write.hold &= not (write.long or self.stalled)
        ended = [write for write in self.pending if write.future.done()]
        self.pending = [write for write in self.pending if write not in ended]
        self.problems += [f"{write.label}: {write.problem()}" for write in ended if write.problem()]
        return ended

    def finish(self, *, waiting: bool) -> None:
        """After quitting: lets the pending writes end, with or without `waiting` for the lock."""
        self._give_up_at = time.monotonic() + self._patience if waiting else 0
        self._patience = STALLED_S
        # A signal that comes just before an endless wait, or to another thread, would not end it.
        while wait([write.future for write in self.pending], timeout=0.1).not_done:
            pass
        self.collect()
