"""Chooses the reader for a file, and tidies what it yields."""

import re
import unicodedata
from collections.abc import Iterator
from importlib import import_module
from pathlib import PurePath

from triagedesk.core.errors import InputError
from triagedesk.core.intake import limits
from triagedesk.core.intake.readers import delimited
from triagedesk.core.intake.readers.input import Input
from triagedesk.core.intake.records import Record
from triagedesk.core.text import one_line, printable

FORMATS = {
    "plain": ".text .rst",
    "markdown": ".md .markdown",
    "log": ".log",
    "delimited": ".csv .tsv .tab",
    "workbook": ".xlsx .xlsm .xlsb .xls .ods",
    "json_values": ".json",
    "json_lines": ".jsonl .ndjson",
    "mail": ".eml",
    "mbox": ".mbox .mbx",
    "outlook": ".msg",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "word": ".docx",
    "rtf": ".rtf",
    "archive": ".zip .gz",
}
_BY_SUFFIX = {suffix: name for name, suffixes in FORMATS.items() for suffix in suffixes.split()}

# For standard input, a source's output, Maildir messages and other files with no telling name.
_BY_OPENING = {
    "pdf": rb"%PDF-",
    "archive": rb"PK\x03\x04|\x1f\x8b",
    "rtf": rb"\{\\rtf",
    "mbox": rb"From \S+ +\w{3} \w{3} ",
    "mail": rb"(?is)(?=[\w-]+:)(?=(.*\n)?from:)(.*\n)?(message-id|received|mime-version|subject):",
    "json_values": rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*(\{|\]\s*$))',
    "html": rb"(?i)\s*<(!doctype html|html)",
    "markdown": rb"---\r?\n|# ",
}
_TITLE_LENGTH = 200


def read(file: Input) -> Iterator[Record]:
    try:
        limits.FILE.check(file.size)
        if not file.size:
            raise InputError("is empty; export or copy it again")
        reader = import_module(f"{__package__}.{_format_of(file)}")
        for record in reader.read(file):
            yield _tidied(record, file.name)
    except InputError as error:
        raise type(error)(f"{file.name}: {error}") from error
    except RecursionError as error:
        raise limits.OverLimit(f"{file.name}: {limits.NESTING.refusal()}") from error
    except Exception as error:
        # Format libraries raise almost anything at a damaged file, and intake must carry on.
        cause = one_line(str(error))[:200] or type(error).__name__
        raise InputError(f"{file.name}: cannot be read ({cause}); save or copy it again") from error


def _format_of(file: Input) -> str:
    suffix = PurePath(file.name).suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix != ".txt":
        opening = re.split(rb"\n\r?\n", file.rewound().read(16_384).lstrip(), maxsplit=1)[0]
        for name, pattern in _BY_OPENING.items():
            if re.match(pattern, opening):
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
    record.title = unicodedata.normalize("NFC", title or f"Untitled, in {one_line(file_name)}")
    record.body = unicodedata.normalize("NFC", body.strip())
    return record


def _shortened(text: str) -> str:
    if len(text) <= _TITLE_LENGTH:
        return text.strip() if text.isprintable() and "  " not in text else one_line(text)
    return one_line(text[: _TITLE_LENGTH - 1]).rsplit(" ", 1)[0] + "…"
