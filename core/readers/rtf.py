"""Rich text, which TextEdit and WordPad save by default and Outlook keeps inside .msg files."""

import codecs
import re
from collections.abc import Iterator

import compressed_rtf
from striprtf.striprtf import rtf_to_text

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits, plain
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

_EIGHT_BIT = re.compile(rb"[\x80-\xff]")
_BINARY = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")
# The second byte of a Chinese, Japanese or Korean character may be written as the ASCII that it is.
_SECOND_BYTE = re.compile(rb"(\\'[89a-fA-F][\da-fA-F])(\\[\\{}]|[@-\[\]-z|~])")
_STRUCK_OUT = re.compile(rb"(?<!\\)\{(?=(?:\s?\\[a-z]+-?\d*)*?\s?\\deleted(?![a-z\d]))")


def read(file: Input) -> Iterator[Record]:
    yield plain.note(text_of(file.document().read().removeprefix(codecs.BOM_UTF8)))


def text_of_compressed(data: bytes) -> str:
    try:
        return text_of(compressed_rtf.decompress(data))
    except Exception as error:  # the library raises no narrower kind
        raise InputError(f"has rich text that cannot be read ({error})") from error


def text_of(data: bytes) -> str:
    limits.WORD.check(len(data))
    # The library applies the document's code page only to escapes, and keeps tracked deletions.
    data = _STRUCK_OUT.sub(rb"{\\*", _without_binary(data))
    data = _EIGHT_BIT.sub(lambda byte: rb"\'%x" % byte[0][0], data)
    data = _SECOND_BYTE.sub(lambda pair: rb"%b\'%x" % (pair[1], pair[2][-1]), data)
    text: str = rtf_to_text(data.decode(), errors="replace")  # type: ignore[no-untyped-call]
    # An emoji comes as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _without_binary(data: bytes) -> bytes:
    """A picture's raw bytes are given by their count, and may hold any brace."""
    kept, start, place = [], 0, 0
    while found := _BINARY.search(data, place):
        place = found.end() + int(found[1] or 0)
        if found[1]:
            kept.append(data[start : found.start()])
            start = place
    return b"".join([*kept, data[start:]])
