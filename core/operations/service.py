"""What `--batch` does once, and what `watch` and the console keep doing."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.progress import Progress
from triagedesk.core.intake.tally import Tally
from triagedesk.storage import events, figures, learning, purges
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item

if TYPE_CHECKING:
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.connectors.connections import Connections
    from triagedesk.core.connectors.sources import Sources
    from triagedesk.core.intake.inbox.inbox import Inbox
    from triagedesk.core.intake.intake import Intake
    from triagedesk.core.items.lookup import Items
    from triagedesk.core.memory.knowledge import Knowledge
    from triagedesk.core.operations.catch_up import CatchUp
    from triagedesk.core.operations.follow_up import FollowUp
    from triagedesk.core.upkeep.purge import Purges
    from triagedesk.core.work.work import Work
    from triagedesk.core.workspace.worker import BackgroundWorker


POLL_S = 0.25
"""How often the file is asked whether anyone has written to it."""
CLOCK_S = 15
"""How often cron slots, leases and rate limits are looked at when nobody has."""
DELEGATE_AFTER_S = 2
"""So that a run of keys or arrivals wakes the worker once."""
GRACE_S = 5
RESTART_S = 2
"""How long a loop rests after its own wake-ups have failed."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class BatchRun:
    tally: Tally
    completed: int
    rejected: list[Item]
    waiting: list[str]
    sent: int = 0

    @property
    def problems(self) -> list[object]:
        rejections = (f"item {each.id} was rejected: {each.reason}" for each in self.rejected)
        return [*self.tally.failures, *rejections]

    def to_json(self) -> dict[str, Any]:
        work = {"completed": self.completed, "rejected": len(self.rejected)}
        return self.tally.to_json() | work | {"waiting": self.waiting, "sent": self.sent}


@dataclass
class Service:
    _store: Store
    _items: Items
    _classifier: Classifier
    _knowledge: Knowledge
    _intake: Intake
    _inbox: Inbox
    _sources: Sources
    _connections: Connections
    _work: Work
    _purges: Purges
    _follow_up: FollowUp
    _worker: BackgroundWorker
    _background: CatchUp
    _catch_up: Callable[[Progress | None], None]
    _follow_config: Callable[[], None]

    def batch(self, progress: Progress | None = None) -> BatchRun:
        """Takes in all that waits, runs the work that can run, and tells the hooks."""
        tally = self.take_in(progress)
        if not self._connections.settings():
            return self.carry_on(tally)
        from triagedesk.core.connectors.syncing import Order

        synced = self._connections.sync(order=Order(progress=progress))
        return self.carry_on(tally + synced.tally, synced.sent)

    def carry_on(self, tally: Tally, sent: int = 0) -> BatchRun:
        """After things have come in: runs the work that can run, and tells the hooks."""
        start = events.latest_id(self._store)
        self._work.run()
        moved = figures.touched(self._store, start, "transition")
        closed = self._items.get_many(self._items.ids("is:done,failed sort:id", among=moved))
        tally.failures += self._follow_up.notify()
        rejected = [item for item in closed if item.state == "rejected"]
        return BatchRun(tally, len(closed) - len(rejected), rejected, self._work.held_up(), sent)

    def take_in(self, progress: Progress | None = None) -> Tally:
        """Finishes any interrupted run, then takes in the inbox, the sources and the knowledge."""
        tally = self._resume() + self._inbox.scan(progress) + self._sources.run_due()
        self._knowledge.sync()
        self._catch_up(progress)
        return tally

    def _resume(self) -> Tally:
        if purges.unfinished(self._store):
            self._purges.finish()
        examples, tally = learning.edition(self._store), self._intake.resume()
        if learning.edition(self._store) != examples:
            self._classifier.refresh(thorough=True)
        self._follow_up.learn()
        return tally

    @contextmanager
    def running(
        self, stop: threading.Event, say: Callable[[str], None], progress: Progress | None = None
    ) -> Iterator[None]:
        """Keeps the desk going in threads, so that a slow task holds up neither files nor hooks.

        `say` is told what arrived and what failed, from those threads.
        """

        def scan(renamed: set[str]) -> None:
            tally = self._inbox.scan(progress, wait=False, renamed=renamed)
            if (
                progress and tally.unchanged
            ):  # as at each reminder of an alert; nothing else ends it
                progress(0, 0)
            if tally.added or tally.updated or tally.failed:
                # They have been logged, but a console's status line shows only its last message.
                guesses = tally.guesses if progress else []
                say("\n".join([str(tally), *map(str, tally.failures), *guesses]))
            self._knowledge.sync()

        def files() -> None:
            _survive(self._resume, say)
            _survive(partial(scan, set()), say)
            _survive(partial(self._catch_up, progress), say)
            for renamed in self._inbox.wakeups(stop):
                _survive(partial(scan, renamed), say)

        def follow(name: str) -> None:
            self._connections.follow(name, stop, say, progress)

        def poll() -> None:
            self._follow_config()
            for name in self._connections.settings().keys() - followed:
                followed.add(name)
                start(partial(follow, name))
            for failure in self._sources.run_due(stop).failures + self._follow_up.notify():
                say(str(failure))

        def delegate() -> None:
            if not stop.wait(DELEGATE_AFTER_S):
                self._background.delegate()

        def on_each_change(step: Callable[[], object]) -> None:
            for _ in self._changes(stop):
                _survive(step, say)

        def keep_going(loop: Callable[[], None]) -> None:
            while not stop.is_set():
                _survive(loop, say)
                stop.wait(RESTART_S)

        def start(loop: Callable[[], None]) -> None:
            (thread := threading.Thread(target=keep_going, args=[loop], daemon=True)).start()
            threads.append(thread)

        threads: list[threading.Thread] = []
        followed: set[str] = set()
        self._worker.summon()
        start(files)
        start(partial(on_each_change, lambda: self._work.run(stop)))
        start(partial(on_each_change, poll))
        start(partial(on_each_change, delegate))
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
                for event in events.stream(self._store, last):
                    last = event.id
                    yield event

        return after(events.latest_id(self._store))

    def _changes(self, stop: threading.Event) -> Iterator[None]:
        """Yields at once, after each new event, and now and then for the clock's sake."""
        seen, waited = None, 0.0
        while not stop.is_set():
            latest = events.latest_id(self._store)
            if latest != seen or waited >= CLOCK_S:
                seen, waited = latest, 0.0
                yield
            stop.wait(POLL_S)
            waited += POLL_S


def _survive(step: Callable[[], object], say: Callable[[str], None]) -> None:
    """A full disk or a bad command must not end the watching: the next wake-up tries again."""
    try:
        step()
    except (DeskError, OSError) as error:
        say(f"error: {error}")
    except Exception as error:
        log.debug("unexpected", exc_info=True)
        say(f"error: unexpected {type(error).__name__}: {error}")
