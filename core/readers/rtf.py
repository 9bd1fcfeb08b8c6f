"""Rich text, which TextEdit and WordPad save by default and Outlook keeps inside .msg files."""

import re
from collections.abc import Iterator

import compressed_rtf
from striprtf.striprtf import rtf_to_text

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits, plain
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

_EIGHT_BIT = re.compile(rb"[\x80-\xff]")
_STRUCK_OUT = re.compile(rb"(?<!\\)\{(?=(?:\s?\\[a-z]+-?\d*)*?\s?\\deleted(?![a-z\d]))")


def read(file: Input) -> Iterator[Record]:
    yield plain.note(text_of(file.document().read()))


def text_of_compressed(data: bytes) -> str:
    try:
        return text_of(compressed_rtf.decompress(data))
    except Exception as error:  # the library raises no narrower kind
        raise InputError(f"has rich text that cannot be read ({error})") from error


def text_of(data: bytes) -> str:
    limits.WORD.check(len(data))
    # The library applies the document's code page only to escapes, and keeps tracked deletions.
    data = _EIGHT_BIT.sub(lambda byte: rb"\'%x" % byte[0][0], _STRUCK_OUT.sub(rb"{\\*", data))
    text: str = rtf_to_text(data.decode(), errors="replace")  # type: ignore[no-untyped-call]
    # An emoji comes as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
