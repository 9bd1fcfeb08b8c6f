"""Finds a column in the tables that people paste into a text.

Cells stand between bars, as in Markdown, Jira and SQL clients, or between tabs, semicolons, commas
or runs of spaces. A table ends at the first line that has another number of them than its headings.
"""

import re
from collections.abc import Iterator

Pattern = re.Pattern[bytes]

_BAR = re.compile(rb"\||\Z")
_CELL_ENDS = (_BAR, *map(re.compile, (rb"\t|\Z", rb";|\Z", rb",|\Z", rb"(?<=\S) {2,}(?=\S)|\Z")))
_LINE = re.compile(rb"\n(.*)")
_RULE = re.compile(rb"[\s>|+:=-]*")
_AROUND = b" \t\r>*`\"'"


def column(data: bytes, heading: bytes) -> Iterator[tuple[int, bytes]]:
    """The offset and text of each cell below a heading that ends in this lower-case pattern."""
    search, is_wanted = (
        re.compile(heading).search,
        re.compile(rb"[\w -]*(?:%b)" % heading).fullmatch,
    )
    lowered, end = data.lower(), 0
    while (found := search(lowered, end)) and (below := _LINE.search(data, found.end())):
        start, end = data.rfind(b"\n", 0, found.start()) + 1, below.start()
        cell_end, names = _headings(lowered[start:end].replace(b"||", b"|"))
        wanted = [n for n, name in enumerate(names) if is_wanted(name)]
        for row in _LINE.finditer(data, end) if wanted else ():
            if row[1].strip() and _RULE.fullmatch(row[1]):
                continue
            cells = _cells(row[1], cell_end)
            if len(cells) != len(names):
                break
            yield from ((row.start(1) + cells[each][0], cells[each][1]) for each in wanted)
            end = row.end()


def _headings(line: bytes) -> tuple[Pattern, list[bytes]]:
    """What ends each of a line's cells, and their texts. It has none if it can't head a table."""
    for cell_end in _CELL_ENDS:
        names = [name for _, name in _cells(line, cell_end)]
        # A line that ends in a comma or a semicolon is code.
        if len(names) > 1 and (names[-1] or cell_end is _BAR):
            return cell_end, names
    return _BAR, []


def _cells(line: bytes, cell_end: Pattern) -> list[tuple[int, bytes]]:
    cells, start = [], 0
    for mark in cell_end.finditer(line):
        cell = line[start : mark.start()].lstrip(_AROUND)
        cells.append((mark.start() - len(cell), cell.rstrip(_AROUND)))
        start = mark.end()
    return cells
