"""Excel and OpenDocument workbooks. Each sheet with a header gives a record for each row."""

import re
import struct
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice

from olefile import OleFileIO, isOleFile
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import archive, layout, limits, table
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.readers.vocabulary import folded

_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]{1,3})(\d+)[^>]*(?<!/)>""")
# The types of record in an .xls, which has at most 65,536 rows and 256 columns.
_OLD_CELLS = (0x006, 0x0BD, 0x0D6, 0x0FD, 0x203, 0x204, 0x205, 0x27E)
_OLD_DIMENSIONS, _OLD_PASSWORD = 0x200, 0x02F
_PROPERTIES = frozenset(name for names in layout.USUAL.values() for name in names)


def read(file: Input) -> Iterator[Record]:
    if zipfile.is_zipfile(file.document()):
        _check_extent(file)
    elif isOleFile(file.rewound()):
        _check_old_extent(file)
    try:
        book = CalamineWorkbook.from_filelike(file.rewound())
    except PasswordError as error:
        raise InputError("is encrypted; save a copy without its password") from error
    columns, tables = file.columns, 0
    others: dict[str, list[list[str]]] = {}
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        rows = _rows(book.get_sheet_by_name(about.name, load_merged_cells=False))
        head = list(islice(rows, table.HEAD_ROWS))
        header = table.find_header(head, columns)
        if header and _is_export(header, head[header.place + 1 :], columns):
            below = chain(head[header.place + 1 :], rows)
            for record in table.records(header.names, below, columns):
                record.section = about.name if tables else ""
                yield record
            tables += 1
        elif head:
            others[about.name] = [*head, *rows]
    if not tables:
        if not others:
            raise InputError("has no cells; export it again")
        if columns.title or columns.body or columns.id or columns.pick:
            first = next(iter(others.values()))
            layout.require_columns(max(first[:5], key=table.filled), columns)
        yield _document(file.name, others)
    elif others := {name: rows for name, rows in others.items() if _is_table(rows)}:
        yield _document(f"{file.name}: {', '.join(others)}", others)


def _is_export(header: table.Header, below: list[list[str]], columns: Columns) -> bool:
    """A cover sheet may well say "Notes" or "Summary" in its only column."""
    names = {folded(name) for name in header.names}
    named = {folded(name) for name in (columns.title, columns.body) if name}
    if named:
        return named <= names
    # Or it lists Title, Author and Date downward, each with its value beside it.
    labels = [folded(next(filter(str.strip, row), "")) for row in below]
    if header.width == 2 and 2 * sum(each in _PROPERTIES for each in labels) > len(labels):
        return False
    return header.width > 1 or not names.isdisjoint(("title", "subject"))


def _is_table(rows: list[list[str]]) -> bool:
    return sum(table.filled(row) > 1 for row in rows) > 1


def _document(title: str, sheets: dict[str, list[list[str]]]) -> Record:
    parts = ["No title column was found. For an item from each row, add the file with --title."]
    for name, rows in sheets.items():
        parts.append("\n".join([name, *(" | ".join(row).strip(" |") for row in rows)]))
    return Record(title, "\n\n".join(parts), kind="document")


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    for cells in sheet.iter_rows(preserve_errors=True) if sheet.height else ():
        if any(row := [cell if isinstance(cell, str) else _shown(cell) for cell in cells]):
            yield row


def _shown(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        return f"{cell:.15g}" if not cell.is_integer() else str(int(cell))
    return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else str(cell)


def _check_extent(file: Input) -> None:
    """The library allocates a sheet's whole rectangle, and aborts the process if it cannot."""
    with archive.opened(file) as package:
        for name in package.namelist():
            width = height = 0
            with package.open(name) as sheet:
                tail = b""
                while block := sheet.read(limits.MB):
                    cells = _CELL.findall(tail + block)
                    width = max([width, *map(_column_number, {column for column, _ in cells})])
                    height = max([height, *(int(row) for _, row in cells)])
                    limits.CELLS.check(width * height)
                    tail = block[-200:]


def _check_old_extent(file: Input) -> None:
    """The same holds of an .xls, in which one wrong byte can put a cell far outside its sheet."""
    with OleFileIO(file.rewound()) as compound:
        data = compound.openstream("Workbook").read() if compound.exists("Workbook") else b""
    place = 0
    while place + 18 <= len(data):
        kind, size = struct.unpack_from("<HH", data, place)
        if kind == _OLD_PASSWORD:
            return
        is_sound = kind not in _OLD_CELLS or not data[place + 7]
        if kind == _OLD_DIMENSIONS and size == 14:
            top, bottom, left, right = struct.unpack_from("<IIHH", data, place + 4)
            is_sound = max(top, bottom) <= 65_536 and max(left, right) <= 256
        if not is_sound:
            raise InputError("is damaged: a cell lies outside its sheet; save or copy it again")
        place += 4 + size


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
