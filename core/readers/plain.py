"""A note in plain text. Its first line is the title."""

import re
from collections.abc import Iterator
from mimetypes import guess_type

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Attachment, Record

_TITLE_MARK = re.compile(r"(?i)(?:title|subject): *|#{1,6} +")
_RULE = r"[=*#_-]{3,} *"
_UNDERLINE = re.compile(rf"{_RULE}(?:\n|$)")
# A banner's upper rule, or the comment with which a template opens.
_ABOVE_TITLE = re.compile(rf"(?s)(?:{_RULE}|<!--(?:(?!-->).){{0,2000}}--> *)\n\s*(?=[^\s<])")


def read(file: Input) -> Iterator[Record]:
    yield note(file.whole_text())


def note(text: str) -> Record:
    if not (text := text.strip()):
        raise InputError("has no text; export or copy it again")
    above = match[0] if (match := _ABOVE_TITLE.match(text)) else ""
    title, _, body = text[len(above) :].partition("\n")
    if mark := _TITLE_MARK.match(title):
        title = title[mark.end() :]
    if underline := _UNDERLINE.match(body):
        body = body[underline.end() :]
    if above.startswith("<"):
        body = f"{above.strip()}\n\n{body.lstrip()}"
    return Record(title, body, kind="document")


def unread(file: Input, cause: str, advice: str) -> Record:
    """A document that gives no text. Someone must still look at it, so it is an item."""
    data = file.rewound().read()
    media_type = guess_type(file.name)[0] or "application/octet-stream"
    return Record(
        f"{file.name} ({cause})",
        f"The text of {file.name} could not be read: {cause}. {advice}",
        kind="document",
        fields={"unreadable": cause},
        attachments=(Attachment(file.name, media_type, data),),
    )
