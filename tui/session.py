"""One operator's time at the console: what runs behind the screens until they quit."""

from __future__ import annotations

import asyncio
import logging
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Self

from triagedesk.core.base.errors import DeskError
from triagedesk.tui import registry
from triagedesk.tui.kit.jobs import Job

if TYPE_CHECKING:
    from triagedesk.tui.app import Console

_TAKING_IN = "Taking in"


class _Relay(logging.Handler):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._say = say

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())


class Session:
    def __init__(self, app: Console) -> None:
        self._app, self._desk = app, app.desk
        self._running = ExitStack()
        self._begun = False
        app.painted = self._begin

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for label in self._app.activity.state():
            print(f"{label}: finishing before the console closes…", file=sys.stderr)
        self._desk.presence.leave()
        self._app.jobs.join()
        self._running.close()
        if self._begun:
            with suppress(DeskError):
                self._desk.digests.mark_visit()

    def _begin(self) -> None:
        app, self._begun = self._app, True
        self._loop = asyncio.get_running_loop()
        if threading.current_thread() is threading.main_thread():
            self._loop.add_signal_handler(signal.SIGTERM, app.exit)
        # Anything printed now would be written over the screen.
        logger = logging.getLogger("triagedesk")
        self._running.callback(
            vars(logger).update, handlers=logger.handlers, propagate=logger.propagate
        )
        logger.handlers, logger.propagate = [_Relay(self._say)], False
        app.jobs.start("shift", Job(self._start_service, self._greet, hold=False))

    def _start_service(self) -> str:
        """Starts the watching, and gives what has happened since the last visit."""
        with self._app.activity.of("Loading"):
            self._desk.embedder.prefetch()
        self._running.enter_context(
            self._desk.service.running(threading.Event(), self._say, self._progress)
        )
        registry.check(self._app.preferences)
        digest = self._desk.digests.since()
        return ", ".join(f"{each.count:,} {each.heading.lower()}" for each in digest.sections[:3])

    def _greet(self, news: str) -> None:
        screen = self._app.top
        if news and not screen.touched and "main.digest" in screen.keymap.by_id:
            screen.add_news(
                f"{news.capitalize()}. {screen.key_for('main.digest')} shows the digest."
            )

    def _progress(self, done: int, total: int) -> None:
        if done == total:
            self._app.activity.finish(_TAKING_IN)
        else:
            self._app.activity.report(_TAKING_IN, done, total)

    def _say(self, message: str) -> None:
        """For any thread."""
        self._app.activity.finish(_TAKING_IN)
        if self._app.is_running:
            with suppress(RuntimeError):  # the loop closed in between
                self._loop.call_soon_threadsafe(partial(self._app.call_later, self._show, message))

    def _show(self, message: str) -> None:
        # The status line has no room for the start that all of the workspace's paths share.
        short = message.replace(f"{self._desk.workspace.root}/", "")
        self._app.top.add_news(short.replace("\n", ". "))
