"""Turns a file of any supported format into records.

A reader is a module with `read(file: Input) -> Iterator[Record]`, listed in `formats.FORMATS`.
"""

from collections.abc import Iterator
from pathlib import Path

from triagedesk.core.errors import InputError
from triagedesk.core.intake.readers import formats
from triagedesk.core.intake.readers.input import Input
from triagedesk.core.intake.records import Columns, Record


def read(path: Path, columns: Columns | None = None) -> Iterator[Record]:
    """The file's records, as they are read.

    Raises InputError, naming the file. The records that came before the error are good.
    """
    try:
        with path.open("rb") as stream:
            yield from formats.read(Input(path.name, stream, columns or Columns()))
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from error
