"""How files would be understood, with nothing stored."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO

from triagedesk.core.base.arguments import several
from triagedesk.core.base.credentials import redact
from triagedesk.core.base.errors import InputError
from triagedesk.core.intake.arrivals import Arrival, keyed
from triagedesk.core.intake.merging import MergePlan
from triagedesk.core.intake.sources import source_of
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.readers import folders, formats
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock
from triagedesk.storage.driver import Store

_SHOWN, _FIELDS, _OPENING = 5, 40, 200
_BATCH = 5000
"""A reply is seen to join its thread only if that is stored, or among so many records."""


@dataclass(frozen=True, slots=True)
class Sample:
    external_id: str | None
    title: str
    body: str
    author: str | None
    created_at: str | None


@dataclass(slots=True)
class DryRun:
    path: str
    formats: list[str] = field(default_factory=list)
    encoding: str | None = None
    guesses: list[str] = field(default_factory=list)
    source: str | None = None
    roles: dict[str, str] = field(default_factory=dict)
    """The column or key that gives the title, the body and so on."""
    fields: list[str] = field(default_factory=list)
    """The first of the other columns."""
    records: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    first: list[Sample] = field(default_factory=list)
    error: str | None = None


@dataclass
class Previews:
    _store: Store
    _workspace: Workspace
    _interpreter: Interpreter

    def of(
        self, paths: Iterable[Path | str], columns: Columns | None = None, source: str | None = None
    ) -> list[DryRun]:
        """Each file is weighed against the workspace, and not against the others."""
        found = []
        for path in folders.named(several(paths)):
            try:
                if path.exists() and not path.is_file():
                    raise OSError(0, "it is not a regular file")
                with path.open("rb") as stream:
                    found.append(self._read(path, stream, columns, source))
            except OSError as error:
                found.append(DryRun(str(path), error=error.strerror))
        return found

    def of_stream(
        self,
        stream: IO[bytes],
        name: str,
        columns: Columns | None = None,
        source: str | None = None,
    ) -> DryRun:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            return self._read(Path(name), copy, columns, source)

    def _read(
        self, path: Path, stream: IO[bytes], columns: Columns | None, source: str | None
    ) -> DryRun:
        file, preview = Input(path.name, stream, columns or Columns()), DryRun(str(path))
        records = _until_broken(file, preview)
        head = list(islice(records, _OPENING))
        usual = source or source_of(self._store, path, self._workspace.inbox, head)
        arrivals, counts = keyed(chain(head, records), usual, source, None), Counter[str]()
        while batch := list(islice(arrivals, _BATCH)):
            counts.update(self._counted(batch))
            for arrival in batch:
                _describe(preview, arrival)
        preview.encoding, preview.counts = file.decoded_as, dict(counts)
        preview.guesses = file.guesses
        return preview

    def _counted(self, batch: list[Arrival]) -> dict[str, int]:
        plan = MergePlan(self._store, self._interpreter, batch, clock.now())
        whole = [each.record for each in batch if not each.record.is_comment]
        return {
            "new": len(plan.new),
            "updated": plan.updated,
            "unchanged": plan.unchanged,
            "purged": len(plan.purged),
            "closed": sum(draft.item.closed_upstream for draft in plan.new),
            "messages": sum(len(each.record.messages or ()) for each in batch),
            "unnumbered": sum(not each.external_id for each in whole),
            "undated": sum(not (each.created_at or each.updated_at) for each in whole),
            "redacted": len(plan.leaking),
        }


def _until_broken(file: Input, preview: DryRun) -> Iterator[Record]:
    try:
        yield from formats.read(file)
    except InputError as error:
        preview.error = redact(str(error).removeprefix(f"{file.name}: "))


def _describe(preview: DryRun, arrival: Arrival) -> None:
    record, text = arrival.record, arrival.text
    preview.records += 1
    if preview.records > _BATCH or record.is_comment:
        return
    preview.formats = list(dict.fromkeys([*preview.formats, record.read_as]))
    preview.source = preview.source or text.source
    preview.roles = {**record.roles, **preview.roles}
    preview.fields = list(dict.fromkeys([*preview.fields, *record.fields]))[:_FIELDS]
    if len(preview.first) < _SHOWN:
        opening, created = text.body[:_OPENING], text.created_at or None
        preview.first.append(Sample(text.external_id, text.title, opening, text.author, created))
