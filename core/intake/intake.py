"""Takes files, streams and records in."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from triagedesk.core.intake import batch, folders, identity
from triagedesk.core.intake.feed import Feed
from triagedesk.core.intake.originals import Options
from triagedesk.core.intake.records import Columns, Record
from triagedesk.core.intake.run import Labeller, Run
from triagedesk.core.intake.tally import Tally
from triagedesk.core.progress import Progress
from triagedesk.storage import files, purges
from triagedesk.storage.files import File

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


class Intake:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def add(
        self,
        paths: Iterable[Path | str],
        columns: Columns | None = None,
        source: str | None = None,
        progress: Progress | None = None,
        labeller: Labeller | None = None,
    ) -> Tally:
        """Takes in files and folders. One that cannot be read fails alone.

        A `labeller` gives each record's type and owner, which makes it history: it teaches, and
        is closed from the start. A record that it gives None for is left out.
        """
        options = Options(columns or Columns(), source, teaching=labeller is not None)
        with self._run(progress, labeller) as run:
            run.add(_files(paths), options)
        return run.tally

    def add_stream(
        self,
        stream: BinaryIO,
        name: str = "stdin",
        columns: Columns | None = None,
        source: str | None = None,
        progress: Progress | None = None,
    ) -> Tally:
        """Takes in what a pipe or a command gives. `name` stands where a file's path would."""
        with self._run(progress) as run:
            run.add_stream(name, stream, Options(columns or Columns(), source))
        return run.tally

    def take(
        self, records: Sequence[Record], source: str = "api", catch_up: bool = True
    ) -> list[int]:
        """Takes in a few records that came in no file, and returns their items' ids."""
        arrivals = list(identity.keyed(records, source, None, None))
        plan = batch.take(self._desk, arrivals)
        if catch_up:
            self.catch_up()
        return [plan.item_id(arrival) for arrival in arrivals]

    def retry(self, file_ids: Iterable[int], columns: Columns | None = None) -> Tally:
        """Tries failed files again: as they now are on disk, or else from their stored bytes."""
        with self._run() as run:
            for file in self._failed(file_ids):
                options = Options(columns or Options.of(file).columns, Options.of(file).source)
                if Path(file.path).is_absolute() and (Path(file.path).exists() or not file.digest):
                    run.add([Path(file.path)], options)
                else:
                    file.options = options.encoded
                    run.read(file)
        return run.tally

    def dismiss(self, file_ids: Iterable[int]) -> None:
        """Takes failures off the list. Their bytes stay stored."""
        with self._desk.store.write():
            for file in self._failed(file_ids):
                file.status = "superseded"
                files.finish(self._desk.store, file)

    def resume(self) -> Tally:
        """Finishes the files that an interrupted run had stored but not read to the end."""
        if purges.begun(self._desk.store):
            self._desk.purges.finish()
        unfinished = files.with_status(self._desk.store, "reading")
        if not (unfinished := [file for file in unfinished if not Options.of(file).teaching]):
            return Tally()
        with self._run() as run:
            for file in unfinished:
                run.read(file)
        return run.tally

    def catch_up(self, progress: Progress | None = None) -> None:
        """Derives what follows from new items. Each step resumes where any process left it."""
        self._desk.index.catch_up(progress)
        self._desk.entities.keep_up()
        self._desk.rules.run()

    def _failed(self, file_ids: Iterable[int]) -> list[File]:
        wanted = set(file_ids)
        return [file for file in files.with_status(self._desk.store, "failed") if file.id in wanted]

    @contextmanager
    def _run(
        self, progress: Progress | None = None, labeller: Labeller | None = None
    ) -> Iterator[Run]:
        feed = Feed(self._desk, progress)
        with tempfile.TemporaryDirectory(prefix="triagedesk-") as scratch, closing(feed):
            yield Run(self._desk, Path(scratch), feed, labeller)
            feed.flush()
        if purges.begun(self._desk.store):
            self._desk.purges.keep_out()
        if feed.tally.added or feed.tally.updated:
            self.catch_up(progress)


def _files(paths: Iterable[Path | str]) -> Iterator[Path]:
    for each in paths:
        path = Path(each).expanduser().absolute()
        path = path.parent.resolve() / path.name
        yield from folders.files(path.resolve()) if path.is_dir() else [path]
