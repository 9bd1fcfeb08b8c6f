"""A zip or gzip file, as trackers and log rotation hand them out."""

import gzip
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import folders, formats, limits, mailboxes
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.read_errors import Faults
from triagedesk.core.readers.records import Record

# An Office file is a zip too, and from standard input it comes without its name.
_PACKAGES = {".docx": r"word/document\d*\.xml", ".xlsx": r"xl/workbook\.(xml|bin)"}
_SPREADSHEET = b"application/vnd.oasis.opendocument.spreadsheet"
_UTF8_NAME = 0x800


def read(file: Input) -> Iterator[Record]:
    if file.rewound().read(2) == b"\x1f\x8b":
        with gzip.open(file.rewound()) as packed:
            yield from _member(file, file.name.lower().removesuffix(".gz"), packed)
        return
    with opened(file) as archive:
        if suffix := _office_suffix(archive):
            yield from formats.read(replace(file, name=file.name + suffix))
            return
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError("is an office format that cannot be read; save it as PDF or .docx")
        yield from _members(file, archive)


def _office_suffix(archive: zipfile.ZipFile) -> str | None:
    names = archive.namelist()
    if "mimetype" in names and archive.read("mimetype") == _SPREADSHEET:
        return ".ods"
    held = (s for s, part in _PACKAGES.items() if any(re.fullmatch(part, each) for each in names))
    return next(held, None)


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
    named = ((_name(member), member) for member in archive.infolist())
    wanted = [(name, member) for name, member in named if _is_wanted(name.split("/"))]
    if not wanted:
        raise InputError("holds no file to read; pack it again")
    faults = Faults("member")
    for name, member in wanted:
        try:
            with archive.open(member) as packed:
                for record in _member(file, name, packed):
                    record.section = f"{name} {record.section}".strip() if len(wanted) > 1 else ""
                    yield record
        except limits.OverLimit:
            raise
        except InputError as error:
            faults.add(error)
    faults.report()


def _name(member: zipfile.ZipInfo) -> str:
    """PowerShell writes backslashes, and macOS writes UTF-8 without saying so."""
    name = member.filename.replace("\\", "/").removeprefix("./")
    with suppress(UnicodeError):
        return name if member.flag_bits & _UTF8_NAME else name.encode("cp437").decode()
    return name


def _is_wanted(path: list[str]) -> bool:
    is_passed_over = any(map(folders.is_temporary, path)) or mailboxes.is_left_out(path)
    return bool(path[-1]) and not is_passed_over


def _member(file: Input, name: str, packed: IO[bytes] | gzip.GzipFile) -> Iterator[Record]:
    with tempfile.SpooledTemporaryFile(limits.MB) as unpacked:
        while block := packed.read(limits.MB):
            unpacked.write(block)
            if isinstance(packed, gzip.GzipFile):  # a zip's sizes are declared, and counted
                file.count_unpacked(len(block))
        yield from formats.read(file.inner(name, unpacked))
