"""A PDF's text layer. One that gives no text becomes an item that says why."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from triagedesk.core.readers import limits, plain
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

# PDFium crashes if two threads use it at once, even on different documents.
_PDFIUM = threading.Lock()


def read(file: Input) -> Iterator[Record]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(file.document().read())) as document:
            pages, about = list(_pages(document)), document.get_metadata_dict()
            heading = _heading(document[0]) if pages and pages[0] else ""
    except pdfium.PdfiumError as error:
        if error.err_code not in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise
        yield plain.unread(file, "encrypted", "Ask for a copy that has no password.")
        return
    if any(pages):
        text = "\n\n".join(filter(None, pages))
        record = plain.note(text)
        if heading and heading != record.title.strip():
            record.title, record.body = heading, text
        if blank := [str(number) for number, text in enumerate(pages, 1) if not text]:
            record.body += f"\n\n(No text layer on page {', '.join(blank)}.)"
    else:
        record = plain.unread(file, "no text layer", "It is probably a scan: run OCR on it.")
    record.author = about.get("Author") or None
    with suppress(ValueError):
        record.created_at = _moment(about.get("CreationDate", ""))
    yield record


def _pages(document: pdfium.PdfDocument) -> Iterator[str]:
    limits.PAGES.check(len(document))
    length = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as layer:
            # PDFium marks a hyphen that broke a word across lines.
            text = layer.get_text_range().replace("\ufffe", "").replace("\r\n", "\n").strip()
        limits.TEXT.check(length := length + len(text))
        yield text


def _heading(page: pdfium.PdfPage) -> str:
    """The line in the largest type. A PDF's text often starts somewhere else than its top."""
    with closing(page), closing(page.get_textpage()) as layer:
        count = min(layer.count_chars(), 5000)

        def height(line: re.Match[str]) -> int:
            _, bottom, _, top = layer.get_charbox(min(line.start(), count - 1), loose=True)
            return int(top - bottom)

        lines = re.finditer(r"\w[^\r\n]{3,}", layer.get_text_range(0, count))
        tallest = max(lines, key=height, default=None)
    return tallest[0].strip() if tallest else ""


def _moment(stamp: str) -> datetime:
    """From the form D:20240315103000+01'00'."""
    digits, zone = stamp[2:16], stamp[16:].replace("'", "")
    if zone.startswith(("+", "-")):
        return datetime.strptime(digits + zone.ljust(5, "0"), "%Y%m%d%H%M%S%z")
    return datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
