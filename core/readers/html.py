"""A saved web page, without its navigation, the body of a mail, or an export as a table."""

from collections.abc import Iterator
from http import HTTPStatus

from selectolax.lexbor import LexborNode

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import markup, plain, quotes, table
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.vocabulary import folded

_SURROUNDINGS = "nav, [role=navigation], body > header, body > footer, [role=contentinfo]"
_FAILURES = {f"{each.value} {each.phrase}" for each in HTTPStatus if each >= 400}
"""As a proxy or a web server titles its own page."""
_TITLES = ("main h1", "article h1", "title:not(svg title)", "h1")


def read(file: Input) -> Iterator[Record]:
    page = markup.parsed(file.whole_text())
    is_sheet = file.name.lower().endswith(".xls")
    for rows in map(_rows, page.css("table" if is_sheet else "table#issuetable")):
        if header := table.find_header(rows[: table.HEAD_ROWS], file.columns):
            yield from table.records(header.names, rows[header.place + 1 :], file.columns)
            return
    if is_sheet:
        raise InputError("has no table with a title column; name one with --title, or save as xlsx")
    headings = (page.css_first(selector) for selector in _TITLES)
    title = next((text for node in headings if node and (text := node.text().strip())), "")
    if title in _FAILURES and not file.within:
        raise InputError(f'is an error reply, "{title}"; fetch it again')
    for node in reversed(page.css(_SURROUNDINGS)):
        node.decompose()
    text = markup.text_within(page.css_first("main, [role=main]")) or markup.text_within(page.root)
    own, quoted = quotes.split(text, is_reply=None)
    first, _, rest = own.partition("\n")
    body = rest if folded(first) == folded(title) and len(first) < 200 else own
    record = Record(title, body, kind="document") if title else plain.note(own)
    record.quoted = quoted
    yield record


def _rows(export: LexborNode) -> list[list[str]]:
    """Its own rows, and not those of a table inside a description."""
    rows = [row for part in export.iter() for row in part.iter() if row.tag == "tr"]
    return [[markup.text_within(cell) for cell in row.iter()] for row in rows]
