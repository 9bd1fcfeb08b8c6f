"""Finds the header among a table's first rows, and the records below it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import forms, layout
from triagedesk.core.readers.layout import USUAL, WEAK_TITLES, LaidRow, Layout, Row
from triagedesk.core.readers.records import Columns, Record
from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded

HEAD_ROWS = 30
_CLOSING_ROWS = 10
_WORD = re.compile(r"[^\W_]")
_RULE = re.compile(r"[-=_+:|\s]*")
_RIVALS = all_folded(WORDS["tables"]["rival_titles"])
_TOTALS = frozenset(all_folded(WORDS["tables"]["totals"]))


@dataclass(frozen=True, slots=True)
class Header:
    place: int
    names: list[str]
    known: int
    """How many roles its names fill."""

    @property
    def width(self) -> int:
        return filled(self.names)


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_remark(row: Row) -> bool:
    """A comment, Excel's naming of the separator, or the fence of a pasted table."""
    return filled(row) == 1 and row[0].startswith(("#", "sep=", "```"))


def find_header(head: Sequence[list[str]], columns: Columns) -> Header | None:
    """The row that names the columns, below any title or export details."""
    named = all_folded(filter(None, (columns.title, columns.body)))
    texts = {*USUAL["title"], *USUAL["body"], *WEAK_TITLES, *named}
    best: Header | None = None
    widest = 0
    for place, row in enumerate(head):
        names = set(all_folded(row))
        if names & texts or forms.is_form(row):
            roles = (*USUAL.values(), named)
            found = Header(place, row, sum(not names.isdisjoint(usual) for usual in roles))
            wider = found.width > widest
            # A cell of data can say "Question" too, but then a row as wide stands above it.
            if best is None:
                best = found if wider or found.known > 1 else None
            elif (found.known > best.known and found.width >= best.width) or (
                wider and found.known == best.known
            ):
                best = found
        if not _is_remark(row):
            widest = max(widest, filled(row))
    return best


def records(header: list[str], rows: Iterable[list[str]], columns: Columns) -> Iterator[Record]:
    layout.require_columns(header, columns)
    rivals = {folded(name): name.strip() for name in header if folded(name) in _RIVALS}
    is_settled = columns.title or layout.has_job_title(all_folded(header))
    if len(rivals) > 1 and not is_settled and folded(columns.body or "") not in rivals:
        names = " or ".join(f'"{name}"' for name in rivals.values())
        raise InputError(f"the title could be {names}; name one with --title")
    meaning = Layout(header, columns)
    laid = (LaidRow(meaning, row) for row in _data(header, rows, meaning))
    return layout.records(laid, columns)


def _data(header: list[str], rows: Iterable[list[str]], meaning: Layout) -> Iterator[Row]:
    """The rows without empty ones, rules, repeats of the header, or closing totals and remarks."""
    last: deque[Row] = deque()
    try:
        for row in rows:
            whole = row + [""] * (len(header) - len(row))
            if row == header or _is_filler(whole, meaning):
                continue
            last.append(whole)
            if len(last) > _CLOSING_ROWS:
                yield last.popleft()
    except (InputError, UnicodeError):
        yield from last
        raise
    while last and (is_totals(last[-1]) or _is_footer(last[-1], meaning)):
        last.pop()
    yield from last


def _is_filler(row: Row, meaning: Layout) -> bool:
    """An empty row, a rule, or signs such as $ and % under the names of columns."""
    if any(map(_WORD.search, row)):
        return False
    return not meaning.has_text_in(row) or bool(_RULE.fullmatch("".join(row)))


def _is_footer(row: Row, meaning: Layout) -> bool:
    """A report ends with a phrase such as "(2 rows)", in whichever column comes first."""
    return " " in row[0].strip() and filled(row) == 1 and not meaning.has_text_in(row)


def is_totals(row: Row) -> bool:
    words = [cell for cell in row if any(map(str.isalpha, cell))]
    return len(row) > 1 and words == [next(filter(str.strip, row))] and folded(words[0]) in _TOTALS
