"""Rich text, which TextEdit and WordPad save by default and Outlook keeps inside .msg files."""

from collections.abc import Iterator

import compressed_rtf
from striprtf.striprtf import rtf_to_text

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits, plain
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record


def read(file: Input) -> Iterator[Record]:
    yield plain.note(text_of(file.document().read()))


def text_of_compressed(data: bytes) -> str:
    try:
        return text_of(compressed_rtf.decompress(data))
    except Exception as error:  # the library raises no narrower kind
        raise InputError(f"has rich text that cannot be read ({error})") from error


def text_of(data: bytes) -> str:
    limits.WORD.check(len(data))
    # RTF is ASCII, and names the code page of its own escapes.
    return str(rtf_to_text(data.decode("latin-1"), errors="replace"))  # type: ignore[no-untyped-call]
