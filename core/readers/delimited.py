"""CSV and TSV, with any of the usual separators."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits, table
from triagedesk.core.readers.input import Input, lines
from triagedesk.core.readers.read_errors import Faults
from triagedesk.core.readers.records import Record

_SEPARATORS = ",;\t|"
_HEAD = 256 * 1024

csv.field_size_limit(limits.TEXT.most)


def read(file: Input) -> Iterator[Record]:
    separator, header = _shape(file)
    if len(header.names) == 1:
        separator = "\x1f"  # in a list of one column, a comma is part of the text
    faults = Faults("row")

    def fitting(rows: Iterable[tuple[int, list[str]]]) -> Iterator[list[str]]:
        for line, row in rows:
            if any(map(str.strip, row[len(header.names) :])) and not table.is_totals(row):
                faults.add(
                    f"line {line} has more cells than the header; put quotes around a cell "
                    "that holds the separator, or give the extra column a name"
                )
            else:
                yield row

    with file.text() as text:
        rows = islice(_rows(lines(text), separator), header.place + 1, None)
        yield from table.records(header.names, fitting(rows), file.columns)
    faults.report()


def is_table(file: Input) -> bool:
    """Whether a file whose name does not say so opens with a header."""
    head = file.head(_HEAD).split("\n", 100)[:100]
    for separator in _SEPARATORS:
        rows = csv.reader(head[1:] if head[0].startswith("sep=") else head, delimiter=separator)
        first, second = next(rows, []), next(rows, [])
        header = table.find_header([first], file.columns)
        if header and header.width > 1 and (header.known > 1 or len(second) == len(first)):
            return True
    # Whoever names a column for a pipe's output means a table, and should hear of a misspelling.
    return bool(file.columns.title or file.columns.body) and "." not in file.name


def _shape(file: Input) -> tuple[str, table.Header]:
    """The separator that reveals the best header; failing that, the widest first rows."""
    head = file.head(_HEAD).split("\n")
    known, unknown = [], []
    for separator in _SEPARATORS:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows = list(islice(reader, table.HEAD_ROWS))
        if header := table.find_header(rows, file.columns):
            known.append((separator, header))
        unknown.append((separator, table.Header(0, max(rows[:5], key=table.filled), 0)))
    return max(known or unknown, key=lambda each: (each[1].known, -each[1].place, each[1].width))


def _rows(source: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line on which it begins."""
    line, start = "", 1

    def remembered() -> Iterator[str]:
        nonlocal line
        for number, each in enumerate(source, 1):
            # Files that were joined each bring their mark, which within a cell is its text.
            line = each.removeprefix("\ufeff") if number == start else each
            yield line

    # Without `strict`, a quote that is never closed would silently swallow the rows after it.
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        start = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.TEXT.refusal() from error
            if reader.line_num > start or "end of data" in str(error):
                raise InputError(
                    f"line {start}: a quoted cell is not closed properly; if the file was cut "
                    'short, copy it again, and write a quote inside a cell as ""'
                ) from error
            # A typed cell that merely begins with a quote, such as: "Save" does nothing
            leniently = csv.reader([line], delimiter=separator)
            row = line.rstrip("\n").split("\t") if separator == "\t" else next(leniently)
        yield start, [] if row == ["```"] else row
