"""A saved web page, without its navigation, or the body of a mail."""

from collections.abc import Iterator

from triagedesk.core.intake.readers import markup, plain, quotes
from triagedesk.core.intake.readers.input import Input
from triagedesk.core.intake.records import Record

_SURROUNDINGS = "nav, [role=navigation], body > header, body > footer, [role=contentinfo]"


def read(file: Input) -> Iterator[Record]:
    page = markup.parsed(file.whole_text())
    headings = (page.css_first(selector) for selector in ("main h1", "article h1", "title", "h1"))
    title = next((text for node in headings if node and (text := node.text().strip())), "")
    for node in reversed(page.css(_SURROUNDINGS)):
        node.decompose()
    text = markup.text_within(page.css_first("main, [role=main]")) or markup.text_within(page.root)
    own, quoted = quotes.split(text)
    record = Record(title, own.removeprefix(title), kind="document") if title else plain.note(own)
    record.quoted = quoted
    yield record
