"""The work that is too slow for intake: encoding items, and what follows from their vectors.

All of it is pending in the file, and is done in short steps, so any process carries on from where
another was killed. The console and `watch` leave it to a process of its own at low priority, which
shares no interpreter with their keys.
"""

from __future__ import annotations

import fcntl
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.base.text import counted
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import encodings, entities_mentions, items
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.config.schema import Config
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.items.taxonomy import Types
    from triagedesk.core.memory.encoder import Encoder
    from triagedesk.core.memory.index import Index
    from triagedesk.core.workspace.presence import Presence

STEP, WRITE = 250, 50
"""Items between two looks at what is most wanted, and between two commits."""
NICENESS = 10
"""Any lower in priority, and on a busy machine it would hold the write lock for seconds."""
FLOOD, LULL_S = 100, 3
"""When this many items arrive during a step, an import is running, and is given way to."""
RETRY_S = 300
_PROBLEM = "encoder_problem"


@dataclass(frozen=True, slots=True)
class Outstanding:
    encoder: Literal["on", "off", "unavailable"]
    problem: str | None
    items: int
    encoded: int
    to_review: int
    """Encoded items whose suggestion or duplicate mark has yet to follow."""
    to_link: int
    """Texts whose entities have yet to be found."""

    def __str__(self) -> str:
        encoding = f"{self.encoded:,} of {counted(self.items, 'item')} encoded"
        parts = [
            {
                "on": encoding,
                "off": "The encoder is off",
                "unavailable": f"{encoding}; the encoder is not available ({self.problem})",
            }[self.encoder]
        ]
        parts += [f"{self.to_review:,} to look at again"] if self.to_review else []
        parts += [f"{counted(self.to_link, 'text')} to link to entities"] if self.to_link else []
        behind = self.encoder == "on" and self.encoded < self.items
        hint = "; `triagedesk catch-up` finishes it" if behind or len(parts) > 1 else ""
        return ", ".join(parts) + hint


@dataclass
class CatchUp:
    _store: Store
    _workspace: Workspace
    _config: Config
    _presence: Presence
    _types: Types
    _encoder: Encoder
    _index: Index
    _entities: Entities
    _classifier: Classifier
    _after_intake: Callable[[Progress | None], None]

    def __post_init__(self) -> None:
        self._next_try, self._next_item = 0.0, items.next_id(self._store)

    def outstanding(self) -> Outstanding:
        """It loads no model."""
        store = self._store
        total, to_link = items.count_all(store), entities_mentions.queue_length(store)
        if not self._config.memory.has_encoder:
            return Outstanding("off", None, total, 0, 0, to_link)
        problem, (encoded, to_review) = store.fact(_PROBLEM) or None, encodings.counts(store)
        return Outstanding(
            "unavailable" if problem else "on", problem, total, encoded, to_review, to_link
        )

    def finish(self, progress: Progress | None = None) -> Outstanding:
        """Does all background work here and now, but for items that a console's cursor is on."""
        self._after_intake(progress)
        self._classifier.refresh(progress)
        self._entities.link(progress)
        self._encode(progress)
        return self.outstanding()

    def serve(self) -> None:
        """In the process that `delegate` starts. It ends with its work, or with its input."""

        def end_with_input() -> None:
            os.read(sys.stdin.fileno(), 1)
            os._exit(0)

        threading.Thread(target=end_with_input, daemon=True).start()
        self._encode(None, self._give_way)

    def delegate(self, stop: threading.Event) -> None:
        """Has a second process do any encoding that is due, and waits for it."""
        if time.monotonic() < self._next_try or not self._is_due():
            return
        with self._turn(wait=False) as is_ours:
            if not is_ours:
                return
        command = ["-w", str(self._workspace.root), "catch-up", "--background"]
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "triagedesk", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,  # or ctrl+z would stop it while it holds the write lock
        ) as process:
            with suppress(OSError):  # it is nicer than that already
                os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
            while process.poll() is None:
                if stop.wait(0.2):
                    process.kill()
        if process.returncode or self._store.fact(_PROBLEM):
            self._next_try = time.monotonic() + RETRY_S

    def _is_due(self) -> bool:
        left = self.outstanding()
        if left.encoder == "off" or not left.items:
            return False
        store, watched = self._store, self._presence.items()
        return bool(
            left.encoded < left.items
            or encodings.setting(store) != self._config.memory.encoder
            or encodings.unsuggested(store, watched, 1)
            or encodings.uncompared(store, watched, 1)
            or self._unread_phrases()
        )

    def _encode(self, progress: Progress | None, pause: Callable[[], None] = lambda: None) -> None:
        store, setting = self._store, self._config.memory.encoder
        with self._turn():
            available = self._index.encodings.claim()
        if (store.fact(_PROBLEM) or None) != self._encoder.problem:
            store.set_fact(_PROBLEM, self._encoder.problem or "")
        if available and encodings.setting(store) != setting:
            encodings.set_setting(store, setting)
        # A process that predates a change of encoder stops, and leaves the rest to a newer one.
        while available and encodings.setting(store) == setting:
            pause()
            with self._turn():
                available = self._step()
            if progress:
                left = self.outstanding()
                progress(2 * left.encoded - left.to_review, 2 * left.items)

    def _step(self) -> bool:
        """Does a little of what is most wanted. False if there is nothing."""
        store, index, watched = self._store, self._index, self._presence.items
        if phrases := self._unread_phrases():
            index.encodings.encode_phrases(phrases)
            return True
        if self._classifier.follow_encoder(watched, STEP):
            return True
        if pending := encodings.pending(store, STEP):
            for batch in batches(pending, WRITE):
                index.encodings.encode(batch)
            return True
        # Last, because an item's original may be any of the others.
        if uncompared := encodings.uncompared(store, watched(), STEP):
            index.marker.look_closer(uncompared)
        return bool(uncompared)

    def _unread_phrases(self) -> list[str]:
        wanted = self._types.taxonomy().phrases
        read = encodings.phrases(self._store, wanted)
        return [phrase for phrase in wanted if phrase not in read]

    def _give_way(self) -> None:
        while True:
            before, self._next_item = self._next_item, items.next_id(self._store)
            if self._next_item < before + FLOOD:
                return
            time.sleep(LULL_S)

    @contextmanager
    def _turn(self, wait: bool = True) -> Iterator[bool]:
        """One process takes a step at a time. The kernel drops the lock of one that dies."""
        folder = os.open(self._workspace.root, os.O_RDONLY)
        try:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                is_ours = True
            except BlockingIOError:
                is_ours = False
            yield is_ours
        finally:
            os.close(folder)
