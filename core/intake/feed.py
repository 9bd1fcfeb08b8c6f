"""Gathers arrivals into batches, and writes each batch while the next is being analysed."""

import time
from collections import deque
from collections.abc import Callable
from itertools import chain
from math import inf

from triagedesk.core.base.progress import Progress
from triagedesk.core.intake.analysis import Analysis, AnalysisProcess, Remote
from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.batch import Batch, Writer
from triagedesk.core.intake.originals import Options
from triagedesk.core.intake.tally import Tally
from triagedesk.storage.files import File

BATCH_RECORDS = 1000
RECORD_CHARACTERS = 5000
"""A batch has room for so many a record. A full one is written in about 0.1 s."""
CROWDED_RECORDS = 50
"""The batch just after anyone else has written, so that their next write waits for little.

It grows by as many for each second that nobody does.
"""
READ_AHEAD = 5
"""Batches that are read while the second process is busy, as it is for a while at its start."""
LARGE = 3_000_000
"""Bytes of input from which a second process saves more than it costs to start."""


class Feed:
    def __init__(self, writer: Writer, remote: Remote, progress: Progress | None = None) -> None:
        self.tally = Tally()
        self._writer, self._store, self._progress = writer, writer.lifecycle.store, progress
        self._analyser = AnalysisProcess(writer.analyst, remote)
        self._queued: deque[Arrival | File] = deque()
        self._added: set[int] = set()
        self._records = self._characters = self._bytes = 0
        self._most, self._crowded_at = BATCH_RECORDS, -inf
        self._version: int | None = None
        self._ahead: tuple[Batch, Callable[[], Analysis]] | None = None

    def expect(self, file: File) -> None:
        """Says that a file is about to be read."""
        # A second process would start by learning from half of the history being taught.
        if self._bytes + file.size > LARGE and Options.of(file).teaching is None:
            self._analyser.start()

    def queue(self, arrival: Arrival) -> None:
        self._queued.append(arrival)
        self._records += 1
        self._characters += _characters(arrival)
        while self._holds(1) and (self._holds(READ_AHEAD) or not self._analyser.is_busy()):
            self._advance()

    def finish(self, file: File) -> None:
        """It is marked as read, or as failed, once its last record is written."""
        self._queued.append(file)
        self._bytes += file.size

    def has_unwritten(self, external_ids: set[str]) -> bool:
        waiting = chain(self._queued, self._ahead[0].arrivals if self._ahead else ())
        held = (each.record.external_id for each in waiting if isinstance(each, Arrival))
        return bool(external_ids) and not external_ids.isdisjoint(held)

    def flush(self) -> None:
        while self._queued or self._ahead:
            self._advance()

    def close(self) -> None:
        self._analyser.close()

    def _holds(self, batches: int) -> bool:
        return max(self._records, self._characters / RECORD_CHARACTERS) >= batches * self._most

    def _next_batch(self) -> Batch:
        arrivals, finished, characters = list[Arrival](), list[File](), 0
        while self._queued and max(len(arrivals), characters / RECORD_CHARACTERS) < self._most:
            if isinstance(each := self._queued.popleft(), File):
                finished.append(each)
            else:
                arrivals.append(each)
                characters += _characters(each)
        self._records -= len(arrivals)
        self._characters -= characters
        return Batch(self._writer, arrivals, finished, self._added)

    def _advance(self) -> None:
        waiting, self._ahead = self._ahead, None
        coming = self._next_batch() if self._queued else None
        answered = (waiting[0], waiting[1]()) if waiting else None
        if coming:
            self._ahead = coming, self._analyser.ask(coming.texts)
        if answered:
            self._write(*answered)

    def _write(self, written: Batch, analysis: Analysis) -> None:
        if not written.commit(analysis):
            written = self._writer.take(written.arrivals, written.finished, self._added, False)
        self.tally += written.tally
        # Only from the first batch on, since the second process stores what it has learned.
        was, self._version = self._version, self._store.data_version()
        if was not in (None, self._version):
            self._crowded_at = time.monotonic()
        quiet = time.monotonic() - self._crowded_at
        self._most = int(min(BATCH_RECORDS, CROWDED_RECORDS * max(1, quiet)))
        if self._progress:
            self._progress(self.tally.added + self.tally.updated + self.tally.unchanged, 0)


def _characters(arrival: Arrival) -> int:
    record = arrival.record
    attached = sum(len(each.data) for each in record.attachments)
    return len(record.body) + attached + sum(len(each.body) for each in record.messages or ())
