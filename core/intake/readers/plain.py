"""A note in plain text. Its first line is the title."""

import re
from collections.abc import Iterator

from triagedesk.core.errors import InputError
from triagedesk.core.intake.readers.input import Input
from triagedesk.core.intake.records import Record

_TITLE_MARK = re.compile(r"(?i)(?:title|subject): *|#{1,6} +")
_UNDERLINE = re.compile(r"[=-]{3,} *(?:\n|$)")


def read(file: Input) -> Iterator[Record]:
    yield note(file.whole_text())


def note(text: str) -> Record:
    if not (text := text.strip()):
        raise InputError("has no text; export or copy it again")
    title, _, body = text.partition("\n")
    if mark := _TITLE_MARK.match(title):
        title = title[mark.end() :]
    if underline := _UNDERLINE.match(body):
        body = body[underline.end() :]
    return Record(title, body, kind="document")
