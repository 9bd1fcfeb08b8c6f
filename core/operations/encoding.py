"""Encodes items, and revises the suggestions and duplicate marks that follow from their vectors.

It goes in short steps, so any process carries on from where another was killed.
"""

from __future__ import annotations

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, encodings, items
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.config.schema import Config
    from triagedesk.core.items.taxonomy import Types
    from triagedesk.core.memory.encoder import Encoder
    from triagedesk.core.memory.index import Index
    from triagedesk.core.workspace.presence import Presence

STEP, WRITE = 250, 50
"""Items between two looks at what is most wanted, and between two commits."""
RETRY = timedelta(minutes=5)
_NAMED, _PROBLEM, _RETRY_AT = "encoder_named", "encoder_problem", "encoder_retry_at"


@dataclass
class Encoding:
    _store: Store
    _workspace: Workspace
    _config: Config
    _presence: Presence
    _types: Types
    _encoder: Encoder
    _index: Index
    _classifier: Classifier

    def apply_config(self) -> None:
        with self._store.write():
            self._store.set_fact(_NAMED, self._config.memory.encoder)
            self._store.set_fact(_PROBLEM, "")

    def counts(self) -> tuple[int, int]:
        """How many items the named encoder has read, and how many of those can be reviewed now."""
        if self._is_renamed():
            return 0, 0
        return encodings.counts(self._store, self._presence.items())

    def problem(self) -> str | None:
        """Why the encoder could not be loaded, when it was last tried."""
        return self._store.fact(_PROBLEM) or None

    def is_wanted(self) -> bool:
        """An encoder that is missing is tried again only now and then."""
        resting = self.problem() and clock.now() < (self._store.fact(_RETRY_AT) or "")
        return not resting and self._config.memory.has_encoder

    def is_behind(self) -> bool:
        """It loads no model, and no configuration while all is encoded."""
        store, watched = self._store, self._presence.items()
        return bool(
            encodings.unsuggested(store, watched, 1)
            or encodings.uncompared(store, watched, 1)
            or (0 if self._is_renamed() else encodings.count(store)) < items.count_all(store)
        )

    def is_outdated(self) -> bool:
        """Whether the workspace has named another encoder, or has new phrases for it."""
        renamed = encodings.setting(self._store) != self._config.memory.encoder
        return bool(items.count_all(self._store) and (renamed or self._unread_phrases()))

    def run(
        self, progress: Progress | None = None, pause: Callable[[], None] = lambda: None
    ) -> None:
        """Does all of it, but for items that a console's cursor is on.

        `pause` is called between any two pieces of work.
        """
        store, setting = self._store, self._config.memory.encoder
        with self._turn():
            available = self._index.encodings.claim()
        if self._encoder.problem or self.problem():
            with store.write():
                store.set_fact(_PROBLEM, self._encoder.problem or "")
                store.set_fact(_RETRY_AT, clock.after(RETRY))
        if available and encodings.setting(store) != setting:
            encodings.set_setting(store, setting)
        # A process that predates a change of encoder stops, and leaves the rest to a newer one.
        while available and encodings.setting(store) == setting == self._config.memory.encoder:
            pause()
            with self._turn():
                available = self._step(pause)
            if progress:
                encoded, to_review = encodings.counts(store)
                progress(2 * encoded - to_review, 2 * items.count_all(store))

    def _step(self, pause: Callable[[], None]) -> bool:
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
                pause()
            return True
        # Last, because an item's original may be any of the others.
        if uncompared := encodings.uncompared(store, watched(), STEP):
            index.marker.look_closer(uncompared)
        return bool(uncompared)

    def _is_renamed(self) -> bool:
        """Whether the stored vectors are those of an encoder that is no longer named."""
        return self._store.fact(_NAMED) not in (None, encodings.setting(self._store))

    def _unread_phrases(self) -> list[str]:
        wanted = self._types.taxonomy().phrases
        read = encodings.phrases(self._store, wanted)
        return [phrase for phrase in wanted if phrase not in read]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One process takes a step at a time. The kernel drops the lock of one that dies.

        The file is its own, since a cron job may be running under `flock` on any other.
        """
        with access.open_lock(self._workspace, self._workspace.encoding_lock) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
