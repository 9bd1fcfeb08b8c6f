"""Keeps connections in sync while the console or `watch` runs, each in a thread of its own."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import timedelta

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.progress import Progress
from triagedesk.core.config.connections import ConnectionSettings
from triagedesk.core.connectors.connections import Connections
from triagedesk.core.connectors.syncing import Order, Syncer
from triagedesk.storage import clock, connections
from triagedesk.storage.driver import Store

FIRST_REST_S, LONGEST_REST_S = 10, 300
"""After a failure. It is this process's own, since the fault may be this user's."""
_DEAF_S = 60


class Follower:
    def __init__(
        self,
        name: str,
        store: Store,
        known: Connections,
        syncer: Syncer,
        stop: threading.Event,
        say: Callable[[str], None],
        progress: Progress | None,
    ) -> None:
        self._name, self._store, self._known, self._syncer = name, store, known, syncer
        self._stop, self._say, self._progress = stop, say, progress
        self._rest_s, self._rests_until = 0.0, 0.0
        self._told: set[str] = set()

    def run(self) -> None:
        """Until it is stopped, or the connection's settings change."""
        settings, has_news = self._known.settings().get(self._name), False
        for woken in self._wakeups(settings) if settings else ():
            if not settings or self._known.settings().get(self._name) != settings:
                return
            has_news |= woken
            if time.monotonic() < self._rests_until:
                continue
            state = connections.state(self._store, settings.key)
            # One that lies too far ahead was noted by a clock that was wrong.
            horizon = clock.after(timedelta(seconds=(settings.every or LONGEST_REST_S) + 1))
            pull = has_news or not clock.now() < (state.next_at or "") <= horizon
            if pull or self._known.has_due(self._name, clock.now()):
                has_news &= not self._sync(pull, is_first=not state.synced_at)

    def _sync(self, pull: bool, is_first: bool) -> bool:
        """Whether it was done."""
        progress = self._progress if is_first else None
        order = Order(pull, patient=False, stop=self._stop, progress=progress, say=self._say)
        synced = self._known.sync(self._name, order)
        tally, failures = synced.tally, [str(each) for each in synced.tally.failures]
        news = tally.added or tally.closed_upstream or tally.messages or (tally.updated and pull)
        untold = [each for each in failures if each not in self._told]
        if (news or untold) and not self._stop.is_set():
            self._say("\n".join([f"{self._name}: {synced}"] * bool(news) + untold))
        elif progress:
            progress(0, 0)
        self._told = set(failures)
        stuck = any(each.path.startswith("connection") for each in tally.failures)
        stuck |= bool(failures) and self._known.has_due(self._name, clock.now())
        self._rest_s = min(max(2 * self._rest_s, FIRST_REST_S), LONGEST_REST_S) if stuck else 0
        self._rests_until = time.monotonic() + self._rest_s
        return not (stuck or synced.skipped)

    def _wakeups(self, settings: ConnectionSettings) -> Iterator[bool]:
        """The service's own. While those fail, the clock's, and a sync will say what is wrong."""
        while not self._stop.is_set():
            with (
                suppress(DeskError),
                closing(self._syncer.connector(self._name, settings, self._stop)) as connector,
            ):
                yield from connector.wakeups()
            for _ in range(_DEAF_S):
                if self._stop.wait(1):
                    return
                yield False
