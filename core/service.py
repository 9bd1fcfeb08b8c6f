"""What `--batch` does once, and what `watch` and the console keep doing."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from triagedesk.core.errors import DeskError
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.progress import Progress
from triagedesk.storage import events, figures
from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


POLL_S = 0.25
"""How often the file is asked whether anyone has written to it."""
CLOCK_S = 15
"""How often cron slots, leases and rate limits are looked at when nobody has."""
GRACE_S = 5

log = logging.getLogger(__name__)


class Service:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def take_in(self, progress: Progress | None = None) -> Tally:
        """Finishes any interrupted run, then takes in the inbox, the sources and the knowledge."""
        desk = self._desk
        desk.classifier.refresh()
        tally = desk.intake.resume() + desk.inbox.scan(progress) + desk.sources.run_due()
        desk.index.sync_knowledge()
        desk.intake.catch_up(progress)
        return tally

    def work(self) -> list[Item]:
        """Runs the work that can run, and gives the items that were closed meanwhile."""
        desk, start = self._desk, events.latest_id(self._desk.store)
        desk.work.run()
        moved = figures.touched(desk.store, start, "transition")
        return desk.items.get_many(desk.items.ids("is:done,failed sort:id", among=moved))

    def notify(self) -> list[Failure]:
        """Tells hooks and telemetry of what has happened, and gives what failed."""
        failures = self._desk.hooks.run()
        try:
            self._desk.telemetry.send()
        except DeskError as error:
            failures.append(Failure("telemetry", str(error)))
        return failures

    @contextmanager
    def running(
        self,
        stop: threading.Event,
        say: Callable[[str], None],
        progress: Progress | None = None,
    ) -> Iterator[None]:
        """Keeps the desk going in threads, so that a slow task holds up neither files nor hooks.

        `say` is told what arrived and what failed, from those threads.
        """
        desk = self._desk

        def take_in() -> None:
            tally = desk.inbox.scan(progress, wait=False)
            if tally.added or tally.updated or tally.failed:
                say("\n".join([str(tally), *map(str, tally.failures)]))
            desk.index.sync_knowledge()

        def catch_up() -> None:
            if desk.outdated:
                desk.reload()
            for failure in desk.sources.run_due(stop).failures + self.notify():
                say(str(failure))

        def files() -> Iterator[None]:
            _survive(desk.intake.resume, say)
            _survive(take_in, say)
            _survive(lambda: desk.intake.catch_up(progress), say)
            _survive(desk.classifier.refresh, say)
            yield from desk.inbox.wakeups(stop)

        loops: list[tuple[Callable[[], Iterator[None]], Callable[[], object]]] = [
            (files, take_in),
            (lambda: self._changes(stop), lambda: desk.work.run(stop)),
            (lambda: self._changes(stop), catch_up),
        ]
        threads = [threading.Thread(target=_loop, args=(*each, say), daemon=True) for each in loops]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join(GRACE_S)

    def follow(self, stop: threading.Event) -> Iterator[events.Event]:
        """Every event from now on, whoever causes it."""

        def after(last: int) -> Iterator[events.Event]:
            for _ in self._changes(stop):
                for event in events.stream(self._desk.store, last):
                    last = event.id
                    yield event

        return after(events.latest_id(self._desk.store))

    def _changes(self, stop: threading.Event) -> Iterator[None]:
        """Yields at once, after each new event, and now and then for the clock's sake."""
        seen, waited = None, 0.0
        while not stop.is_set():
            latest = events.latest_id(self._desk.store)
            if latest != seen or waited >= CLOCK_S:
                seen, waited = latest, 0.0
                yield
            stop.wait(POLL_S)
            waited += POLL_S


def _loop(
    wakeups: Callable[[], Iterator[None]], step: Callable[[], object], say: Callable[[str], None]
) -> None:
    for _ in wakeups():
        _survive(step, say)


def _survive(step: Callable[[], object], say: Callable[[str], None]) -> None:
    """A full disk or a bad command must not end the watching: the next wake-up tries again."""
    try:
        step()
    except (DeskError, OSError) as error:
        say(f"error: {error}")
    except Exception as error:
        log.debug("unexpected", exc_info=True)
        say(f"error: unexpected {type(error).__name__}: {error}")
