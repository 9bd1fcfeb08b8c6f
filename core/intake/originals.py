"""A file's bytes are stored before it is read, and it is read from that copy.

So a file that changes or vanishes meanwhile does no harm, and a retry, or a run that finishes
after a crash, takes the same path as the first attempt.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.records import Columns
from triagedesk.storage import files
from triagedesk.storage.driver import Store
from triagedesk.storage.files import File

PART = 1 << 20


@dataclass(frozen=True)
class Options:
    """How a file was asked to be read. The same bytes with other options are another input."""

    columns: Columns = field(default_factory=Columns)
    source: str | None = None
    teaching: bool = False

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
        return cls(Columns(**given.pop("columns", {})), **given)


def keep(store: Store, digest: str, stream: BinaryIO) -> None:
    """Stores the bytes that gave this digest, each part in a transaction of its own."""
    stream.seek(0)
    for number, part in enumerate(iter(lambda: stream.read(PART), b"")):
        with store.write():
            files.put_part(store, digest, number, part)


@contextmanager
def restored(store: Store, file: File, scratch: Path) -> Iterator[Path]:
    """The stored bytes under their own name and their folder's, which readers go by."""
    original = Path(file.path)
    path = scratch / (original.parent.name or "files") / original.name
    path.parent.mkdir(exist_ok=True)
    try:
        with path.open("wb") as copy:
            copy.writelines(files.original(store, file.digest))
        if path.stat().st_size != file.size:
            raise InputError("its stored copy is gone or incomplete; add the file again")
        yield path
    finally:
        path.unlink(missing_ok=True)


def grew_from(store: Store, file: File, earlier: File) -> bool:
    """Whether the earlier version is the beginning of this one."""
    if not 0 < earlier.size < file.size:
        return False
    digest, left = hashlib.sha256(), earlier.size
    for part in files.original(store, file.digest):
        digest.update(part[:left])
        if (left := left - len(part)) <= 0:
            break
    return digest.hexdigest() == earlier.digest
