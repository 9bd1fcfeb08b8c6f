"""The inbox folder: finds the files that are new or changed, and takes them in once whole."""

from __future__ import annotations

import logging
import os
import shutil
import threading
import time
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import storable
from triagedesk.core.config.inbox import ReadingSettings
from triagedesk.core.intake.inbox.settling import Settling
from triagedesk.core.intake.tally import Tally
from triagedesk.core.readers import folders
from triagedesk.core.readers.folders import signature
from triagedesk.core.readers.records import Columns
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import sightings
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.config.schema import Config
    from triagedesk.core.intake.intake import Intake


PATIENCE_S = 5
"""How long, beyond `settle`, a single pass waits for files that are still being written."""
_USUAL = ReadingSettings()

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Found:
    path: str
    status: os.stat_result
    reading: ReadingSettings

    @property
    def signature(self) -> str:
        """Covers its options too, so that a file is read again once they are set right."""
        if self.reading is _USUAL:
            return signature(self.status)
        return f"{signature(self.status)}:{zlib.crc32(self.reading.model_dump_json().encode())}"


@dataclass
class Inbox:
    _store: Store
    _workspace: Workspace
    _config: Config
    _intake: Intake

    def __post_init__(self) -> None:
        self._folder = self._workspace.inbox.resolve()
        self._settings = self._config.inbox
        self._settling = Settling()
        self._lock = threading.Lock()
        self._archive = self._settings.archive_of(self._workspace.root)
        if self._archive and self._archive.is_relative_to(self._folder):
            raise UsageError("inbox.archive: it is inside the inbox; name a folder beside it")

    def wakeups(self, stop: threading.Event) -> Iterator[set[str]]:
        """Yields when the inbox or the knowledge may have changed, with the renamed files."""
        from triagedesk.core.intake.inbox import watch

        return watch.wakeups([self._folder, self._workspace.knowledge], stop)

    def scan(
        self, progress: Progress | None = None, wait: bool = True, renamed: Collection[str] = ()
    ) -> Tally:
        """Takes in what is new or changed.

        A single pass waits a little for files that are still being written, and counts the
        records of the others as unchanged. A watcher passes `wait=False`: it will be back.
        """
        with self._lock:
            changed, known = self._look()
            tally = Tally(unchanged=sightings.records(self._store, known) if wait else 0)
            taken, waiting = self._take_settled(changed, progress, renamed)
            tally += taken
            deadline = time.monotonic() + self._settle_in_place + PATIENCE_S
            while wait and waiting and time.monotonic() < deadline:
                time.sleep(0.1)
                changed = [found for found in self._look()[0] if found.path in waiting]
                taken, waiting = self._take_settled(changed, progress)
                tally += taken
        for path in sorted(waiting) if wait else ():
            log.warning("%s is still being written; it is left for the next run", path)
        return tally

    @property
    def _settle_in_place(self) -> float:
        """Half a file costs little while a person triages, since the rest will update its items."""
        config, settings = self._config, self._settings
        accepting = any(rule.type or rule.accept for rule in config.rules.values())
        if config.roles and (accepting or config.classifier.auto_accept):
            return max(settings.settle, settings.settle_unattended)
        return settings.settle

    def _look(self) -> tuple[list[_Found], list[str]]:
        """The files that differ from their last sighting, and the paths of those that do not."""
        seen = sightings.every(self._store)
        changed, known = [], []
        for entry in folders.entries(self._folder):
            try:
                found = _Found(entry.path, entry.stat(), self._reading(entry.path))
            except OSError:
                continue  # renamed or deleted since the listing
            if seen.pop(storable(found.path), None) == found.signature:
                known.append(storable(found.path))
            else:
                changed.append(found)
        sightings.remove(self._store, list(seen))
        # Oldest first, so that of two exports the newer has the last word.
        return sorted(changed, key=lambda found: found.status.st_mtime_ns), known

    def _reading(self, path: str) -> ReadingSettings:
        within = path.removeprefix(f"{self._folder}/").lower()
        patterns = self._settings.files.items()
        return next((each for glob, each in patterns if fnmatch(within, glob.lower())), _USUAL)

    def _take_settled(
        self, changed: list[_Found], progress: Progress | None, renamed: Collection[str] = ()
    ) -> tuple[Tally, set[str]]:
        groups: dict[ReadingSettings, list[_Found]] = {}
        waiting = set()
        in_place = self._settle_in_place
        for found in changed:
            path, status = found.path, found.status
            # Renamed or given its time since the last write, as mv, rsync and cp -p do at the end.
            finished = status.st_ctime_ns > status.st_mtime_ns
            seconds = self._settings.settle if finished else in_place
            if self._settling.is_settled(path, status, seconds, path in renamed):
                groups.setdefault(found.reading, []).append(found)
            else:
                waiting.add(found.path)
        self._settling.keep_only(waiting)
        tally = Tally()
        for reading, group in groups.items():
            paths = [found.path for found in group]
            tally += self._intake.add(
                paths, Columns.of(reading), reading.source, progress, again=False
            )
            if self._archive:
                failed = {failure.path for failure in tally.failures}
                for found in group:
                    if storable(found.path) not in failed:
                        self._move(found, self._archive)
            # Written last: after a crash a file is offered again, which adds nothing.
            sightings.put(self._store, [(storable(f.path), f.signature) for f in group])
        return tally, waiting

    def _move(self, found: _Found, archive: Path) -> None:
        path = Path(found.path)
        target = archive / path.relative_to(self._folder)
        others = (target.with_name(f"{target.stem} ({n}){target.suffix}") for n in count(2))
        try:
            if signature(path.stat()) == signature(found.status):
                target.parent.mkdir(parents=True, exist_ok=True)
                free = next(o for o in others if not o.exists()) if target.exists() else target
                shutil.move(path, free)
        except FileNotFoundError:
            pass  # a colleague's process has archived it
        except OSError as error:
            log.warning("%s was read, but cannot be moved to %s: %s", path, archive, error.strerror)
