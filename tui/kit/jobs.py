"""Runs slow reads off the UI thread and hands each result back on it."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

Lane = tuple[object, object]
"""Its owner, and a name."""
_REST = 8
_LONGEST_REST_S = 2


@dataclass
class Job:
    work: Callable[[], Any]
    then: Callable[[Any], None]
    hold: bool = False
    """Later keys wait for its result."""
    paced: bool = False
    """It starts only after its lane has rested a few times as long as its recent jobs took."""
    asked_at: float = field(default_factory=time.monotonic)


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.thread_time()
    return work(), time.thread_time() - started


class Jobs:
    """Jobs in one lane run one at a time, and a newer one replaces any that has not started."""

    def __init__(self, failed: Callable[[Exception], None]) -> None:
        self._failed = failed
        self._threads = ThreadPoolExecutor(32, thread_name_prefix="console")
        self._waiting: dict[Lane, Job] = {}
        self._running: dict[Lane, Job] = {}
        self._rested: dict[Lane, float] = {}
        self._closed = False
        self.lanes: dict[Lane, asyncio.Task[None]] = {}

    def start(self, lane: Lane, job: Job) -> None:
        if self._closed:
            return
        job.hold |= self._waiting.get(lane, job).hold
        self._waiting[lane] = job
        if lane not in self.lanes:
            self.lanes[lane] = asyncio.create_task(self._drain(lane))

    def holding(self, also: Lane | None = None) -> list[tuple[Lane, Job]]:
        """The unfinished jobs that keys wait for, with any in the lane `also`."""
        unfinished = (*self._waiting.items(), *self._running.items())
        return [(lane, job) for lane, job in unfinished if job.hold or lane == also]

    def close(self) -> None:
        """Drops the results still to come. Work that has started runs to its end."""
        self._closed = True
        for task in self.lanes.values():
            task.cancel()

    def join(self) -> None:
        self._threads.shutdown()

    async def _drain(self, lane: Lane) -> None:
        loop = asyncio.get_running_loop()
        while lane in self._waiting:
            if self._waiting[lane].paced:
                await asyncio.sleep(self._rested.get(lane, 0) - loop.time())
            job = self._running[lane] = self._waiting.pop(lane)
            try:
                # With the context, the work can still reach the app after its screen has closed.
                run = copy_context().run
                result, seconds = await loop.run_in_executor(self._threads, run, _timed, job.work)
                if job.paced:
                    since = max(self._rested.get(lane, 0), loop.time() - _LONGEST_REST_S)
                    self._rested[lane] = since + min(_LONGEST_REST_S, seconds * _REST)
                job.then(result)
            except Exception as error:
                self._failed(error)
            del self._running[lane]
        del self.lanes[lane]
