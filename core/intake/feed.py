"""Gathers arrivals into batches, and writes each batch while the next is being analysed."""

import time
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

BATCH_RECORDS = 200
BATCH_CHARACTERS = 1_000_000
"""Together these keep a write, and so a colleague's wait, to a few tens of milliseconds."""
CROWDED_RECORDS, CROWDED_S = 50, 3
"""The batch, for so many seconds after anyone else has written."""
LARGE = 3_000_000
"""Bytes of input from which a second process saves more than it costs to start."""


class Feed:
    def __init__(self, writer: Writer, remote: Remote, progress: Progress | None = None) -> None:
        self.tally = Tally()
        self._writer, self._store, self._progress = writer, writer.lifecycle.store, progress
        self._analyser = AnalysisProcess(writer.analyst, remote)
        self._arrivals: list[Arrival] = []
        self._added: set[int] = set()
        self._finished: list[File] = []
        self._characters = self._bytes = 0
        self._most, self._version = BATCH_RECORDS, self._store.data_version()
        self._crowded_at = -inf
        self._ahead: tuple[Batch, Callable[[], Analysis]] | None = None

    def expect(self, file: File) -> None:
        """Says that a file is about to be read."""
        # A second process would start by learning from half of the history being taught.
        if self._bytes + file.size > LARGE and Options.of(file).teaching is None:
            self._analyser.start()

    def queue(self, arrival: Arrival) -> None:
        record = arrival.record
        self._arrivals.append(arrival)
        self._characters += len(record.body) + sum(len(each.data) for each in record.attachments)
        self._characters += sum(len(each.body) for each in record.messages or ())
        if len(self._arrivals) >= self._most or self._characters >= BATCH_CHARACTERS:
            self._advance()

    def finish(self, file: File) -> None:
        """It is marked as read, or as failed, in the transaction that writes its last record."""
        self._finished.append(file)
        self._bytes += file.size

    def has_unwritten(self, external_ids: set[str]) -> bool:
        waiting = chain(self._arrivals, self._ahead[0].arrivals if self._ahead else ())
        return bool(external_ids) and any(a.record.external_id in external_ids for a in waiting)

    def flush(self) -> None:
        while self._arrivals or self._finished or self._ahead:
            self._advance()

    def close(self) -> None:
        self._analyser.close()

    def _advance(self) -> None:
        waiting, self._ahead = self._ahead, None
        queued = self._arrivals or self._finished
        coming = (
            Batch(self._writer, self._arrivals, self._finished, self._added) if queued else None
        )
        self._arrivals, self._finished, self._characters = [], [], 0
        answered = (waiting[0], waiting[1]()) if waiting else None
        if coming:
            self._ahead = coming, self._analyser.ask(coming.texts)
        if answered:
            self._write(*answered)

    def _write(self, written: Batch, analysis: Analysis) -> None:
        if not written.commit(analysis):
            written = self._writer.take(written.arrivals, written.finished, self._added, False)
        self.tally += written.tally
        if (version := self._store.data_version()) != self._version:
            self._version, self._crowded_at = version, time.monotonic()
        crowded = time.monotonic() < self._crowded_at + CROWDED_S
        self._most = CROWDED_RECORDS if crowded else BATCH_RECORDS
        if self._progress:
            self._progress(self.tally.added + self.tally.updated + self.tally.unchanged, 0)
