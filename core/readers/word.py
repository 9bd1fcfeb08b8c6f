"""A Word document, with its tables, text boxes, notes and comments."""

from collections.abc import Iterator

import mammoth

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import archive, limits, markup, plain
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

_NOTE_LINKS = 'a[href^="#comment-"], a[href^="#footnote-ref-"], a[href^="#endnote-ref-"]'
_ENCRYPTED = b"\xd0\xcf\x11\xe0"


def read(file: Input) -> Iterator[Record]:
    if file.document().read(4) == _ENCRYPTED:
        raise InputError("is encrypted, or in the old .doc format; save it as a plain .docx")
    with archive.opened(file) as package:
        parts = package.infolist()
        limits.WORD.check(sum(part.file_size for part in parts if part.filename.endswith(".xml")))
    converted = mammoth.convert_to_html(
        file.rewound(),
        # Comments are left out unless their references are given a style.
        style_map="comment-reference => sup",
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    )
    page = markup.parsed(converted.value)
    for link in page.css(_NOTE_LINKS):
        link.decompose()
    text = markup.text_within(page.root)
    yield plain.note(text) if text else plain.unread(file, "no text", "It holds only pictures.")
