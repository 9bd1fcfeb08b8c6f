"""One operator's time at the console: what runs behind the screens until they quit."""

import logging
import signal
import sys
from contextlib import ExitStack, suppress

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.text import printable
from triagedesk.tui import preferences
from triagedesk.tui.frame.shell import Shell
from triagedesk.tui.kit import terminal
from triagedesk.tui.kit.jobs import Job

_TAKING_IN = "Taking in"


def _print(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Session(logging.Handler):
    """It also takes the engine's warnings, and shows them on the status line."""

    def __init__(self, app: Shell) -> None:
        super().__init__(logging.WARNING)
        self._app, self._desk = app, app.desk
        self._running = ExitStack()
        app.painted = self._begin

    def run(self) -> None:
        try:
            self._app.run()
        finally:
            self._app.closing.set()
            self._desk.presence.leave()
            self._finish_writes()
            self._app.jobs.join()
            self._running.close()
        with suppress(DeskError):
            self._desk.digests.mark_visit()
        if not terminal.ending():
            self._send_the_rest()

    def _send_the_rest(self) -> None:
        """Nobody else may send them, so they would wait until this operator came back."""
        if waiting := self._desk.outbox.pending(own=True):
            _print(f"Sending {waiting:,} from the outbox (ctrl+c leaves them for the next sync)…")
            with suppress(KeyboardInterrupt):
                for failure in self._desk.connections.send().tally.failures:
                    _print(f"error: {failure}")

    def _finish_writes(self) -> None:
        writes = self._app.writes
        try:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            if labels := ", ".join(write.label for write in writes.pending):
                _print(f"Saving before the console closes (ctrl+c gives up): {labels}")
            for label in self._app.activity.state():
                _print(f"{label}: finishing before the console closes…")
            writes.finish(waiting=True)
        except KeyboardInterrupt:
            writes.finish(waiting=False)
        for problem in writes.problems:
            _print(problem)
        if writes.problems and terminal.hung_up():
            preferences.swap_unread(self._desk.workspace.root, writes.problems)

    def _begin(self) -> None:
        app = self._app
        app.writes.problems += preferences.swap_unread(self._desk.workspace.root)
        # Anything printed now would be written over the screen.
        logger = logging.getLogger("triagedesk")
        logger.handlers, logger.propagate = [self], False
        app.jobs.start((self, "start"), Job(self._start_service, self._greet))

    def _start_service(self) -> str:
        """Starts the watcher and the workers, and gives what has happened since the last visit."""
        with self._app.activity.of("Loading"):
            self._desk.embedder.prefetch()
        service = self._desk.service.running(self._app.closing, self._say, self._progress)
        self._running.enter_context(service)
        if self._app.preferences != preferences.Preferences():
            from triagedesk.tui import registry

            registry.check(self._app.preferences)
        return self._desk.digests.since().headline

    def _greet(self, news: str) -> None:
        screen = self._app.top
        if news and not screen.touched:
            key = screen.key_for("main.digest")
            screen.add_news(f"{news.capitalize()}. {key} shows the digest.")

    def _progress(self, done: int, total: int) -> None:
        if done == total:
            self._app.activity.finish(_TAKING_IN)
        else:
            self._app.activity.report(_TAKING_IN, done, total)

    def emit(self, record: logging.LogRecord) -> None:
        self._say(record.getMessage())

    def _say(self, message: str) -> None:
        """For any thread."""
        self._app.activity.finish(_TAKING_IN)
        with suppress(RuntimeError):  # the console has closed
            self._app.call_later(self._show, message)

    def _show(self, message: str) -> None:
        # The status line has no room for whole paths.
        short = message.replace(f"{self._desk.workspace.root}/", "")
        self._app.top.add_news(short.replace("\n", ". "))
