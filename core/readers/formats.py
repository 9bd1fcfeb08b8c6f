"""Chooses the reader for a file, and tidies what it yields."""

import io
import re
import unicodedata
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import one_line, printable
from triagedesk.core.readers import delimited, limits, plain
from triagedesk.core.readers.dates import plausible
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.read_errors import Faults, Unrecognised, explained
from triagedesk.core.readers.records import Columns, Record

FORMATS = {
    "plain": ".text .rst",
    "markdown": ".md .markdown",
    "log": ".log",
    "delimited": ".csv .tsv .tab",
    "workbook": ".xlsx .xlsm .xlsb .xls .ods",
    "json_values": ".json .sarif",
    "json_lines": ".jsonl .ndjson",
    "xml_values": ".xml .rss .atom",
    "mail": ".eml",
    "mbox": ".mbox .mbx",
    "outlook": ".msg",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "word": ".docx",
    "rtf": ".rtf",
    "invitation": ".ics",
    "archive": ".zip .gz",
}
_BY_SUFFIX = {suffix: name for name, suffixes in FORMATS.items() for suffix in suffixes.split()}

# For standard input, a source's output, Maildir messages and other files with no telling name.
_BY_OPENING = {
    "pdf": rb"%PDF-",
    "archive": rb"PK\x03\x04|\x1f\x8b",
    "rtf": rb"\{\\rtf",
    "winmail": rb"\x78\x9f\x3e\x22",
    "invitation": rb"BEGIN:VCALENDAR",
    "mbox": rb"(\xef\xbb\xbf)?From \S+( \w+ \S+)? +\w{3} \w{3} .*\n[\w-]+:",
    "mail": rb"(?is)(?=[\w-]+:)(?=(.*\n)?from:)(.*\n)?(message-id|received|subject|date|to):",
    "json_values": rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*(\{|\]\s*$))',
    "html": rb"(?i)\s*<(!doctype html|html)",
    "xml_values": rb"(\xef\xbb\xbf)?\s*<(\?xml|rss|!--\s*RSS|bugzilla|unload)",
    "markdown": rb"---\r?\n|# ",
}
_SHOWN = {
    "json_values": "JSON",
    "json_lines": "JSON Lines",
    "xml_values": "XML",
    "delimited": "CSV",
    "plain": "text",
}
_TITLE_LENGTH = 200


def read(file: Input) -> Iterator[Record]:
    with explained(file.name):
        limits.FILE.check(file.size)
        if not file.size:
            raise InputError("is empty; export or copy it again")
        name = _format_of(file)
        reader, shown = import_module(f"{__package__}.{name}"), _SHOWN.get(name, name)
        faults = Faults("record")
        for record in reader.read(file):
            record.read_as = f"{shown}, {record.read_as}" if record.read_as else shown
            try:
                yield _tidied(record, file.name)
            except limits.OverLimit as refusal:
                faults.add(refusal, f'"{_shortened(record.title)[:60]}"')
        faults.report()


def _format_of(file: Input) -> str:
    suffix = PurePath(file.name).suffix.lower()
    # Jira's "Export to Excel", and many a web application's, is HTML or text under that name.
    if suffix == ".xls" and file.rewound().read(2) not in (b"\xd0\xcf", b"PK"):
        return "html" if "<table" in file.head(500_000).lower() else "delimited"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    opening = re.sub(rb"\r\n?", b"\n", file.rewound().read(65_536)).lstrip().partition(b"\n\n")[0]
    # A .txt is taken at its word, except that list archives go by that name.
    for name in ["mbox"] if suffix == ".txt" else _BY_OPENING:
        if re.match(_BY_OPENING[name], opening):
            return name
    # Excel saves tab-separated tables as .txt.
    return "delimited" if delimited.is_table(file) else "plain"


def _tidied(record: Record, file_name: str) -> Record:
    limits.TEXT.check(len(record.title) + len(record.body) + len(record.quoted))
    body = record.body.replace("\xa0", " ")
    if "\r" in body or "\x1b" in body or "\0" in body:
        body = printable(body)
    title = record.title
    if len(title) > _TITLE_LENGTH:
        body = body if body.startswith(title) else f"{printable(title)}\n\n{body}"
    title = _shortened(title) or _shortened(body.lstrip().partition("\n")[0])
    record.title = _composed(title or f"Untitled, in {one_line(file_name)}")
    record.body = _composed(body.strip())
    if not "".join((*record.fields.values(), *record.labels)).isascii():
        record.fields = {name: _composed(value) for name, value in record.fields.items()}
        record.labels = tuple(map(_composed, record.labels))
    record.created_at = plausible(record.created_at)
    return record


def _composed(text: str) -> str:
    """macOS keeps an accent apart from its letter, and then the word matches no query."""
    return unicodedata.normalize("NFC", text)


def _shortened(text: str) -> str:
    if len(text) <= _TITLE_LENGTH:
        return text.strip() if text.isprintable() and "  " not in text else one_line(text)
    return one_line(text[: _TITLE_LENGTH - 1]).rsplit(" ", 1)[0] + "…"


def read_file(path: Path, columns: Columns | None = None) -> Iterator[Record]:
    """The file's records, as they are read.

    Raises InputError, naming the file. The records that came before the error are good.
    """
    try:
        with path.open("rb") as stream:
            yield from read(Input(path.name, stream, columns or Columns()))
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from error


def read_document(path: Path) -> list[Record]:
    """For a file that is wanted for its words, whether or not it holds records."""
    try:
        return list(read_file(path))
    except Unrecognised:
        with explained(path.name), path.open("rb") as stream:
            text = Input(path.name, stream, Columns()).whole_text()
            return [_tidied(plain.note(f"{path.name}\n{text}"), path.name)]


def of_json(value: Any, name: str = "the reply") -> Record:
    """The record of one parsed ticket, comment or alert, just as a file of them would give it."""
    from triagedesk.core.readers import objects

    with explained(name):
        found = list(objects.records([objects.Element(value)], Columns()))
        if len(found) != 1:
            raise InputError(f"holds {len(found)} records where one was expected")
        return _tidied(found[0], name)


def of_mail(data: bytes, name: str = "the message") -> Record:
    """The record of one mail, as it came over the wire."""
    from triagedesk.core.readers import mail

    with explained(name):
        limits.DOCUMENT.check(len(data))
        return _tidied(mail.parse(data, Input(name, io.BytesIO(data), Columns())), name)
