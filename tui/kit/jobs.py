"""Runs slow work off the UI thread and hands each result back on it."""

import asyncio
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

_REST = 8
_LONGEST_REST_S = 2


@dataclass(frozen=True)
class Job:
    work: Callable[[], Any]
    then: Callable[[Any], None]
    hold: bool = False
    paced: bool = False
    """It first lets its lane rest for a few times as long as its recent jobs took."""
    after: Callable[[], None] = lambda: None
    """Called last, whether the work succeeded or not."""


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.thread_time()
    return work(), time.thread_time() - started


class Jobs:
    """Jobs in one lane run one at a time, and a newer one replaces any that has not started."""

    def __init__(self, failed: Callable[[Exception], None]) -> None:
        self._failed = failed
        self._threads = ThreadPoolExecutor(16, thread_name_prefix="console")
        self._waiting: dict[Hashable, Job] = {}
        self._running: dict[Hashable, Job] = {}
        self._lanes: dict[Hashable, asyncio.Task[None]] = {}
        self._finished = asyncio.Event()
        self._rested: dict[Hashable, float] = {}
        self._closed = False

    @property
    def busy(self) -> bool:
        return bool(self._lanes)

    def running(self, lane: Hashable) -> bool:
        return lane in self._lanes

    def start(self, lane: Hashable, job: Job) -> None:
        if self._closed:
            return
        replaced = self._waiting.get(lane)
        self._waiting[lane] = replace(job, hold=True) if replaced and replaced.hold else job
        if lane not in self._lanes:
            self._lanes[lane] = asyncio.create_task(self._drain(lane))

    async def released(self) -> None:
        """Waits for the jobs whose results decide what the next key acts on."""
        while any(job.hold for job in (*self._waiting.values(), *self._running.values())):
            self._finished.clear()
            await self._finished.wait()

    async def finished(self, lane: Hashable) -> None:
        if task := self._lanes.get(lane):
            await asyncio.wait([task])

    def close(self) -> None:
        """Drops the results still to come. Work that has started runs to its end."""
        self._closed = True
        for task in self._lanes.values():
            task.cancel()
        self._threads.shutdown(wait=False)

    def join(self) -> None:
        self._threads.shutdown()

    async def _drain(self, lane: Hashable) -> None:
        loop = asyncio.get_running_loop()
        while lane in self._waiting:
            if self._waiting[lane].paced:
                await asyncio.sleep(self._rested.get(lane, 0) - loop.time())
            job = self._running[lane] = self._waiting.pop(lane)
            try:
                # With the context, the work can still reach the app after its screen has closed.
                timed = partial(copy_context().run, _timed, job.work)
                result, seconds = await loop.run_in_executor(self._threads, timed)
                if job.paced:
                    since = max(self._rested.get(lane, 0), loop.time() - _LONGEST_REST_S)
                    self._rested[lane] = since + min(_LONGEST_REST_S, seconds * _REST)
                job.then(result)
            except Exception as error:
                self._failed(error)
            job.after()
            del self._running[lane]
            self._finished.set()
        del self._lanes[lane]
