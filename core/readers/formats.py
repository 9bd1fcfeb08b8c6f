"""Chooses the reader for a file, and tidies what it yields."""

import codecs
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
    "mail": ".eml .emlx",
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

# No text begins so, and these outweigh a name. Office's own formats are zips and compound files.
_BY_SIGNATURE = {
    "pdf": rb"%PDF-\d",
    "archive": rb"PK(?:\x03\x04|\x05\x06)|\x1f\x8b",
    "rtf": rb"\{\\rtf",
    "winmail": rb"\x78\x9f\x3e\x22",
    "compound": rb"\xd0\xcf\x11\xe0",
}
# For standard input, a source's output, Maildir messages and other files with no telling name.
_BY_OPENING = {
    "invitation": rb"BEGIN:VCALENDAR",
    "mbox": rb"From \S+( \w+ \S+)? +\w{3} \w{3} .*\n[\w-]+:",
    "mail": rb"(?is)(?=[\w-]+:)(?=(.*\n)?from:)(.*\n)?(message-id|received|subject|date|to):",
    "json_values": rb'(\{\s*"|\[\s*(\{|\]\s*$))',
    "html": rb"(?i)<(!doctype html|html)",
    "xml_values": rb"<(\?xml|rss|!--\s*RSS|bugzilla|unload)",
    "markdown": rb"---\r?\n|# ",
}
_SHOWN = {
    "json_values": "JSON",
    "json_lines": "JSON Lines",
    "xml_values": "XML",
    "delimited": "CSV",
    "plain": "text",
}
# Rotation makes app.log.1 and app.log-20240304, and a second download export.csv (1).gz.
_NUMBERED = re.compile(r"(?:[.-]\d{1,10}| \(\d{1,4}\)){1,4}$")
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
    path = PurePath(_NUMBERED.sub("", file.name.lower()))
    data = file.rewound().read(65_536)
    if is_wide := data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    named, start = _BY_SUFFIX.get(path.suffix), data.removeprefix(codecs.BOM_UTF8).lstrip()
    signs = () if is_wide else _BY_SIGNATURE.items()
    if signed := next((name for name, sign in signs if re.match(sign, start)), ""):
        if signed in ("archive", "compound") and named in ("word", "workbook"):
            return named
        return _in_compound(file) if signed == "compound" else signed
    # Jira's "Export to Excel", and many a web application's, is HTML or text under that name.
    if path.suffix == ".xls":
        return "html" if "<table" in file.head(500_000).lower() else "delimited"
    if named in ("archive", "word", "workbook"):
        raise InputError(
            f"is named {path.suffix}, but is no such file; rename it, or download it again"
        )
    if named == "mail" and re.match(rb"From [^\s:]", start):
        return "mbox"
    if named and named not in ("rtf", "outlook"):  # without their signatures, they are misnamed
        return named
    opening = re.sub(rb"\r\n?", b"\n", start).partition(b"\n\n")[0]
    # A .txt is taken at its word, but list archives go by that name, as may export.json.txt.
    inner = _BY_SUFFIX.get(PurePath(path.stem).suffix, "").replace("json_lines", "json_values")
    for name, pattern in _BY_OPENING.items():
        if is_wide and name in ("mail", "mbox"):  # which are read as bytes
            continue
        if (path.suffix != ".txt" or name in ("mbox", inner)) and re.match(pattern, opening):
            return name
    # Excel saves tab-separated tables as .txt.
    return "delimited" if delimited.is_table(file) else "plain"


def _in_compound(file: Input) -> str:
    from olefile import OleFileIO

    with OleFileIO(file.document()) as compound:
        if compound.exists("__properties_version1.0"):
            return "outlook"
        if compound.exists("Workbook"):
            return "workbook"
    raise InputError("is encrypted, or in an old Office format; save it as a plain .docx or PDF")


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
