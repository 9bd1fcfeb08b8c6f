"""Finds a column in the tables that people paste into a text.

Cells stand between bars, as in Markdown, Jira and SQL clients, or between tabs, semicolons, commas
or runs of spaces. A table ends at the first line that has another number of them than its headings.
"""

import re
from collections.abc import Iterator

_BAR = rb"\|"
_SEPARATORS = (_BAR, rb"\t", rb";", rb",", rb"(?<=\S) {2,}(?=\S)")
_LINE = re.compile(rb"\n(.*)")
_RULE = re.compile(rb"[\s>|+:=-]*")
_AROUND = b" \t\r>*`\"'"


def column(data: bytes, heading: bytes) -> Iterator[tuple[int, bytes]]:
    """The offset and text of each cell below a heading that ends in this lower-case pattern."""
    search, lowered, end = re.compile(heading).search, data.lower(), 0
    while (found := search(lowered, end)) and (below := _LINE.search(data, found.end())):
        start, end = data.rfind(b"\n", 0, found.start()) + 1, below.start()
        separator, wanted, width = _layout(lowered[start:end].replace(b"||", b"|"), heading)
        for row in _LINE.finditer(data, end) if wanted else ():
            if row[1].strip() and _RULE.fullmatch(row[1]):
                continue
            cells = _cells(row[1], separator)
            if len(cells) != width:
                break
            yield from ((row.start(1) + cells[each][0], cells[each][1]) for each in wanted)
            end = row.end()


def _layout(line: bytes, heading: bytes) -> tuple[bytes, list[int], int]:
    """A line's separator, which of its cells are such headings, and how many cells it has."""
    is_wanted = re.compile(rb"[\w -]*(?:%b)" % heading).fullmatch
    for separator in _SEPARATORS:
        names = [name for _, name in _cells(line, separator)]
        # A line that ends in a comma or a semicolon is code.
        if len(names) > 1 and (names[-1] or separator == _BAR):
            return separator, [n for n, name in enumerate(names) if is_wanted(name)], len(names)
    return b"", [], 0


def _cells(line: bytes, separator: bytes) -> list[tuple[int, bytes]]:
    cells, start = [], 0
    for mark in re.finditer(rb"%b|\Z" % separator, line):
        cell = line[start : mark.start()].lstrip(_AROUND)
        cells.append((mark.start() - len(cell), cell.rstrip(_AROUND)))
        start = mark.end()
    return cells
