"""A file's bytes are stored before it is read, and it is read from that copy.

So a file that changes or vanishes meanwhile does no harm, and a retry, or a run that finishes
after a crash, takes the same path as the first attempt.
"""

import hashlib
import io
import json
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from triagedesk.core.base.errors import InputError
from triagedesk.core.classify import labels
from triagedesk.core.readers import formats
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Columns, Record
from triagedesk.storage import originals
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File

PART = 1 << 20
POLLED = 8 * PART
"""A larger file is a whole tracker's export, and seldom comes again with just a change or two."""


@dataclass(frozen=True)
class Options:
    """How a file was asked to be read. The same bytes with other options are another input."""

    columns: Columns = field(default_factory=Columns)
    source: str | None = None
    teaching: dict[str, str] | None = None
    """For history: the type that each cell of the first picked column stands for."""

    def label_of(self, record: Record) -> tuple[str, str | None] | None:
        """Its type and, from the second picked column, its owner."""
        if not self.teaching:
            return None
        cell, owner = labels.cells_of(record, self.columns.pick)
        return (self.teaching[cell], owner or None) if cell in self.teaching else None

    @cached_property
    def encoded(self) -> str:
        columns = {
            name: value for name, value in asdict(self.columns).items() if value not in (None, ())
        }
        given = {"columns": columns, "source": self.source, "teaching": self.teaching}
        return json.dumps({name: value for name, value in given.items() if value})

    @classmethod
    def of(cls, file: File) -> "Options":
        given = json.loads(file.options)
        if given.get("teaching") is True:  # stored before the types were, so no record has one
            given["teaching"] = {}
        return cls(Columns(**given.pop("columns", {})), **given)


def keep(store: Store, digest: str, stream: BinaryIO) -> None:
    """Stores the bytes that gave this digest."""
    average = originals.FINE if stream.seek(0, io.SEEK_END) <= POLLED else originals.COARSE
    stream.seek(0)
    originals.keep(store, digest, iter(lambda: stream.read(PART), b""), average)


def records(store: Store, file: File, guesses: list[str] | None = None) -> Iterator[Record]:
    """Read from a copy that has no name, so that a kill leaves none behind.

    What the operator should hear of its encoding is added to `guesses`.
    """
    with tempfile.SpooledTemporaryFile(4 * PART) as copy:
        for block in originals.read(store, file.digest):
            copy.write(block)
        if copy.tell() != file.size:
            raise InputError("its stored copy is gone or incomplete; add the file again")
        name, columns = Path(file.path).name, Options.of(file).columns
        told = [] if guesses is None else guesses
        yield from formats.read(Input(name, copy, columns, guesses=told))


def grew_from(store: Store, file: File, earlier: File) -> bool:
    """Whether the earlier version is the beginning of this one."""
    if not 0 < earlier.size < file.size:
        return False
    digest, left = hashlib.sha256(), earlier.size
    for part in originals.read(store, file.digest):
        digest.update(part[:left])
        if (left := left - len(part)) <= 0:
            break
    return digest.hexdigest() == earlier.digest
