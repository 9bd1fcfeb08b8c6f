"""A Word document, with its tables, text boxes, notes and comments."""

import io
import re
import zipfile
from collections.abc import Iterator

import mammoth

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import archive, limits, markup, plain
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record

_NOTE_LINKS = 'a[href^="#comment-"], a[href^="#footnote-ref-"], a[href^="#endnote-ref-"]'
_WRAPPER = re.compile(rb"</?w:(?:fldSimple|customXml|moveTo|dir|bdo)(?:\s[^<>]*)?>")
_XML = (".xml", ".rels")
_ENCRYPTED = b"\xd0\xcf\x11\xe0"


def read(file: Input) -> Iterator[Record]:
    if file.document().read(4) == _ENCRYPTED:
        raise InputError("is encrypted, or in the old .doc format; save it as a plain .docx")
    with archive.opened(file) as package:
        parts = package.infolist()
        limits.WORD.check(sum(part.file_size for part in parts if part.filename.endswith(_XML)))
        document = _unwrapped(package)
    converted = mammoth.convert_to_html(
        document,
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


def _unwrapped(package: zipfile.ZipFile) -> io.BytesIO:
    """Its XML without the elements, such as a field, whose text the converter drops with them."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(package.namelist()):
            if name.endswith(_XML):
                target.writestr(name, _WRAPPER.sub(b"", package.read(name)))
    return copy
