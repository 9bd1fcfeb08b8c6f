"""Takes files, streams and records in."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from triagedesk.core.base.arguments import several
from triagedesk.core.base.progress import Progress
from triagedesk.core.intake.analysis import Remote
from triagedesk.core.intake.arrivals import keyed
from triagedesk.core.intake.batch import Writer
from triagedesk.core.intake.differences import Echo
from triagedesk.core.intake.feed import Feed
from triagedesk.core.intake.originals import Options
from triagedesk.core.intake.run import Import
from triagedesk.core.intake.tally import Tally
from triagedesk.core.items.suggestion import Suggestion
from triagedesk.core.readers import folders
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import cursors, files, index, purges, upkeep
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File

log = logging.getLogger(__name__)
_MOST_STATUSES = 20


@dataclass
class Intake:
    _store: Store
    _workspace: Workspace
    _writer: Writer
    _remote: Remote
    _catch_up: Callable[[Progress | None], None]
    """Derives what follows from new items."""

    def add(
        self,
        paths: Iterable[Path | str],
        columns: Columns | None = None,
        source: str | None = None,
        progress: Progress | None = None,
        teaching: dict[str, str] | None = None,
        again: bool = True,
    ) -> Tally:
        """Takes in files and folders. One that cannot be read fails alone.

        A file that is named alone is read `again`, unchanged, if others have been read since.

        With `teaching`, the records are history: they teach, and are closed from the start. One
        whose label it lacks is left out.
        """
        options = Options(columns or Columns(), source, teaching)
        paths = list(several(paths))
        alone = len(paths) == 1 and not Path(paths[0]).expanduser().is_dir()
        with self._run(progress) as run:
            run.add(folders.named(paths), options, again=alone and again)
        return run.tally

    def add_stream(
        self,
        stream: BinaryIO,
        name: str = "stdin",
        columns: Columns | None = None,
        source: str | None = None,
        progress: Progress | None = None,
        again: bool = True,
    ) -> Tally:
        """Takes in what a pipe or a command gives. `name` stands where a file's path would."""
        with self._run(progress) as run:
            run.add_stream(name, stream, Options(columns or Columns(), source), again)
        return run.tally

    def take(
        self,
        records: Sequence[Record],
        source: str = "api",
        catch_up: bool = True,
        suggestion: Suggestion | None = None,
    ) -> list[int]:
        """Takes in a few records that came in no file, and returns their items' ids."""
        arrivals = list(keyed(records, source, None, None))
        for arrival in arrivals:
            arrival.source_by = arrival.source_by or "operator"
        plan = self._writer.take(arrivals, given=suggestion).plan
        if catch_up:
            self._catch_up(None)
        return [plan.item_id(arrival) for arrival in arrivals]

    def take_page(
        self,
        records: Sequence[Record],
        source: str,
        added: set[int],
        first: bool = False,
        echo: Echo | None = None,
    ) -> tuple[Tally, list[tuple[int, str] | None]]:
        """Takes in a page of a connection's records, with no catching up.

        Each gives its item's id and the key that finds it, or None if it has been purged.
        """
        arrivals = list(keyed(records, source, None, None))
        for arrival in arrivals:
            arrival.echo, arrival.first_sync = echo, first
        # In a first sync every page brings examples, and refitting for each would stall it.
        batch = self._writer.take(arrivals, added=added, learn=not first)
        batch.tally.unknown_statuses = self._unreported()
        purged = {id(arrival) for arrival, _ in batch.plan.purged}
        return batch.tally, [
            None if id(each) in purged else (batch.plan.item_id(each), each.key)
            for each in arrivals
        ]

    def retry(self, file_ids: Iterable[int], columns: Columns | None = None) -> Tally:
        """Tries failed files again: as they now are on disk, or else from their stored bytes."""
        with self._run() as run:
            for file in self._failed(file_ids):
                options = Options.of(file)
                if columns:
                    options = replace(options, columns=replace(columns, pick=options.columns.pick))
                if Path(file.path).is_absolute() and (Path(file.path).exists() or not file.digest):
                    run.add([Path(file.path)], options)
                else:
                    file.options = options.encoded
                    run.read(file)
        return run.tally

    def dismiss(self, file_ids: Iterable[int]) -> None:
        """Takes failures off the list. Their bytes stay stored until the next purge."""
        with self._store.write():
            for file in self._failed(file_ids):
                file.status = "superseded"
                files.finish(self._store, file)

    def resume(self) -> Tally:
        """Finishes the files that an interrupted run had stored but not read to the end."""
        if not (unfinished := files.with_status(self._store, "reading")):
            return Tally()
        with self._run() as run:
            for file in unfinished:
                run.read(file)
        return run.tally

    def _unreported(self) -> list[str]:
        """Each status that nothing explains is reported once in a workspace's life."""
        if not (unknown := self._writer.interpreter.unknown):
            return []
        with self._store.write():
            told = set(json.loads(self._store.fact("unknown statuses") or "[]"))
            new = sorted(unknown - told)[:_MOST_STATUSES]
            self._store.set_fact("unknown statuses", json.dumps([*told, *new][:1000]))
        unknown.clear()
        if new:
            log.warning(
                "Statuses that count as open because they are not known: %s. If any means closed, "
                "map it under [upstream.statuses] in triagedesk.toml.",
                ", ".join(f'"{each[:40]}"' for each in new),
            )
        return new

    def _failed(self, file_ids: Iterable[int]) -> list[File]:
        wanted = set(file_ids)
        return [file for file in files.with_status(self._store, "failed") if file.id in wanted]

    @contextmanager
    def _run(self, progress: Progress | None = None) -> Iterator[Import]:
        feed = Feed(self._writer, self._remote, progress)
        with closing(feed):
            yield Import(self._store, self._workspace.inbox, feed)
            feed.flush()
        if purges.begun(self._store) and purges.drop_tainted(self._store):
            upkeep.empty_wal(self._store, tries=10)  # a file had a purged record in it
        feed.tally.unknown_statuses = self._unreported()
        is_owed = index.stale(self._store) or cursors.rules_are_behind(self._store)
        if feed.tally.added or feed.tally.updated or is_owed:
            self._catch_up(progress)
