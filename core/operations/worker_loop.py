"""The life of the worker process.

Its main thread does what someone may be waiting for: learning first, then linking. A second thread
encodes, at low priority. It ends soon after its work does, unless a console is open.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

from triagedesk.core.workspace.paths import Workspace
from triagedesk.core.workspace.worker import Seat
from triagedesk.storage import entities_mentions, items, learning
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.operations.encoding import Encoding
    from triagedesk.core.operations.follow_up import FollowUp
    from triagedesk.core.workspace.presence import Presence

ACTOR = "(worker)"
"""It acts on everyone's decisions, so the history does not name the user who started it."""
NICENESS = 10
"""Any lower in priority, and on a busy machine it would hold the write lock for seconds."""
TICK_S = 1
LINGER_S = 10
"""So that a run of commands shares one worker, with its models loaded."""
ENCODE_AFTER_S, UNWATCHED_AFTER_S = 2, 10
"""So that a console's start, or a script's run of commands, is over before the encoder loads."""
FLOOD, LULL_S = 100, 3
"""When this many items arrive during a step, an import is running, and is given way to."""


@dataclass
class WorkerLoop:
    _store: Store
    _workspace: Workspace
    _presence: Presence
    _entities: Entities
    _classifier: Classifier
    _follow_up: FollowUp
    _encoding: Encoding
    _follow_config: Callable[[], None]

    def __post_init__(self) -> None:
        self._next_item = items.next_id(self._store)
        self._attending = threading.Lock()

    def run(self) -> NoReturn:
        """After an error, whoever needs the work does it, meets the same one, and can show it."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.setswitchinterval(0.0005)  # learning lets go of the interpreter at each query
        self._store.actor = ACTOR
        try:
            self._serve(Seat(self._workspace))
            os._exit(0)
        finally:
            os._exit(1)

    def _serve(self, seat: Seat) -> None:
        slow = ThreadPoolExecutor(1, initializer=_stand_back)
        encoding: Future[None] | None = None
        started = busy_at = time.monotonic()
        to_encode = False
        while True:
            woken, now = seat.woken.wait(TICK_S), time.monotonic()
            if watched := self._presence.is_anyone():
                _stand_back()  # a key matters more than what is learned from the last one
            if woken:
                seat.woken.clear()
                self._attend(seat, watched)
                to_encode = bool(encoding) or self._has_to_encode()
                busy_at = time.monotonic()
            if encoding and encoding.done():
                encoding = encoding.result()
            delay = ENCODE_AFTER_S if watched else UNWATCHED_AFTER_S
            if to_encode and not encoding and now > started + delay:
                encoding, to_encode = slow.submit(self._encoding.run, None, self._give_way), False
            if not encoding and not seat.woken.is_set():
                # At rest it keeps nothing open, so the last command to end leaves a single file.
                self._store.close()
                if not (to_encode or watched) and now > busy_at + LINGER_S and seat.leave():
                    return

    def _attend(self, seat: Seat, watched: bool) -> None:
        def learn_first(done: int, total: int) -> None:
            if seat.woken.is_set() and learning.is_behind(self._store):
                self._classifier.refresh()

        with self._attending:
            self._store.format()  # raises, and so ends this, once a newer version has upgraded it
            self._follow_config()
            self._follow_up.resuggest()
            if entities_mentions.queue_length(self._store):
                self._entities.link(learn_first)
            if watched and not seat.woken.is_set():
                self._classifier.prepare()

    def _has_to_encode(self) -> bool:
        encoding = self._encoding
        return encoding.is_wanted() and (encoding.is_behind() or encoding.is_outdated())

    def _give_way(self) -> None:
        while True:
            with self._attending:
                self._store.format()
                if self._presence.is_anyone():
                    self._classifier.prepare()  # for the items that have just been encoded
            before, self._next_item = self._next_item, items.next_id(self._store)
            if self._next_item < before + FLOOD:
                return
            time.sleep(LULL_S)


def _stand_back() -> None:
    """On Linux this lowers the priority of the calling thread alone."""
    os.nice(max(0, NICENESS - os.nice(0)))
