"""A zip or gzip file, as trackers and log rotation hand them out."""

import gzip
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import folders, formats, limits, mailboxes
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.read_errors import Faults
from triagedesk.core.readers.records import Record

# An Office file is a zip too, and from standard input it comes without its name.
_PACKAGES = {"word/document.xml": ".docx", "xl/workbook.xml": ".xlsx"}


def read(file: Input) -> Iterator[Record]:
    if file.rewound().read(2) == b"\x1f\x8b":
        with gzip.open(file.rewound()) as packed:
            yield from _member(file, file.name.lower().removesuffix(".gz"), packed)
        return
    with opened(file) as archive:
        for marker, suffix in _PACKAGES.items():
            if marker in archive.namelist():
                yield from formats.read(replace(file, name=file.name + suffix))
                return
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError("is an office format that cannot be read; save it as PDF or .docx")
        yield from _members(file, archive)


@contextmanager
def opened(file: Input) -> Iterator[zipfile.ZipFile]:
    """The zip, once it is known not to expand past the limits."""
    with zipfile.ZipFile(file.rewound()) as archive:
        members = archive.infolist()
        limits.MEMBERS.check(len(members))
        file.count_unpacked(sum(member.file_size for member in members))
        if any(member.flag_bits & 1 for member in members):
            raise InputError("is encrypted; unpack it with its password first")
        yield archive


def _members(file: Input, archive: zipfile.ZipFile) -> Iterator[Record]:
    names = [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and _is_wanted(member.filename.split("/"))
    ]
    faults = Faults("member")
    for name in names:
        try:
            with archive.open(name) as packed:
                for record in _member(file, name, packed):
                    record.section = f"{name} {record.section}".strip() if len(names) > 1 else ""
                    yield record
        except limits.OverLimit:
            raise
        except InputError as error:
            faults.add(error)
    faults.report()


def _is_wanted(path: list[str]) -> bool:
    return not any(map(folders.is_temporary, path)) and not mailboxes.is_left_out(path)


def _member(file: Input, name: str, packed: IO[bytes] | gzip.GzipFile) -> Iterator[Record]:
    with tempfile.SpooledTemporaryFile(limits.MB) as unpacked:
        while block := packed.read(limits.MB):
            unpacked.write(block)
            if isinstance(packed, gzip.GzipFile):  # a zip's sizes are declared, and counted
                file.count_unpacked(len(block))
        yield from formats.read(file.inner(name, unpacked))
