"""Brings an older workspace up to date: one process at a time, in steps that outlast a kill."""

import fcntl
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from triagedesk.core.base import locks
from triagedesk.core.base.errors import StorageError
from triagedesk.core.base.progress import Progress, Stages, batches
from triagedesk.core.config.schema import Config
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.core.memory.index import Index
from triagedesk.core.upkeep import old_fields
from triagedesk.core.upkeep.leaks import Leaks
from triagedesk.core.workspace.paths import Workspace
from triagedesk.core.workspace.worker import BackgroundWorker
from triagedesk.storage import cursors, originals, upkeep
from triagedesk.storage.driver import UPGRADING, Store

log = logging.getLogger(__name__)
_FILES_A_WRITE = 200


@dataclass
class Upgrade:
    _store: Store
    _workspace: Workspace
    _config: Config
    _index: Index
    _lifecycle: Lifecycle
    _interpreter: Interpreter
    _leaks: Leaks
    _worker: BackgroundWorker

    def run(self, apply_config: Callable[[], None], stages: Stages) -> None:
        with self._alone():
            if self._store.is_outdated:  # or else the process that was waited for has done it
                log.warning("Upgrading %s. This happens once.", self._store.path)
                with stages("Changing the tables") as progress:
                    self._store.migrate(progress)
                apply_config()
                if reached := self._store.fact(UPGRADING):
                    self._finish(reached, stages)
                self._worker.summon()

    def _finish(self, reached: str, stages: Stages) -> None:
        """What needs more than SQL. The file names the step under way, which can be repeated."""
        store = self._store
        start = int(store.fact("rules have read to event") or 0)
        cursors.keep_only(store, "rule", self._config.rules, start)
        steps: dict[str, Callable[[Progress | None], object]] = {
            "Compressing stored files": self._pack,
            "Redacting credentials": self._leaks.redact,
            "Converting items": partial(old_fields.convert, self._lifecycle, self._interpreter),
            "Indexing": self._index.catch_up,
            "Compacting": self._compact,
        }
        names = list(steps)
        for name in names[names.index(reached) if reached in names else 0 :]:
            store.set_fact(UPGRADING, name)
            with stages(name) as progress:
                steps[name](progress)
        store.set_fact(UPGRADING, "")

    def _pack(self, progress: Progress | None) -> None:
        for digests in batches(originals.unpacked(self._store), _FILES_A_WRITE, progress):
            originals.pack_old(self._store, digests)

    def _compact(self, progress: Progress | None) -> None:
        """It gives back the room of the old tables, and drops redacted words from the index."""
        try:
            upkeep.vacuum(self._store)
        except StorageError as error:
            cause = str(error).partition(";")[0]
            log.warning("%s. It is upgraded, but could not be compacted.", cause)
        upkeep.empty_wal(self._store, tries=10)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """The lock is on a file that every user may read, and goes with its process."""
        with self._workspace.config_path.open("rb") as file:
            if not locks.take(file.fileno()):
                log.warning("Another process is upgrading %s; waiting for it.", self._store.path)
                fcntl.flock(file, fcntl.LOCK_EX)
            yield
