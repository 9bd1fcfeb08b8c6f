import gzip
import lzma
import zlib
from base64 import b64encode

import pytest

from tests.core.base.test_credentials import GITHUB
from tests.formats import docx, mail, paragraph, pdf, xlsx, zipped
from triagedesk.core.readers import limits
from triagedesk.core.readers.screening import may_hold_credential


def attached(data):
    return bytes(mail("Look", "Here", attached=[("a.bin", "application/octet-stream", data)]))


def deleted(text):
    runs = "".join(f"<w:r><w:delText>{each}</w:delText></w:r>" for each in (text[:9], text[9:]))
    return docx(paragraph("Notes") + f"<w:p><w:del>{runs}</w:del></w:p>")


HIDING_PLACES = {
    "dotfile in a zip": lambda text: zipped({"a.txt": "Printer jams", ".env": f"A={text}"}),
    "member's name": lambda text: zipped({text: "Printer jams"}),
    "gzip in a zip": lambda text: zipped({"a.gz": gzip.compress(text.encode())}),
    "gzip amid other bytes": lambda text: bytes(512) + gzip.compress(text.encode()) + bytes(9),
    "mail header": lambda text: f"From: a@b.example\nX-Trace: {text}\n\nHello".encode(),
    "encoded header": lambda text: b"X-Trace: =?utf-8?b?%b?=" % b64encode(text.encode()),
    "zip in a mail": lambda text: attached(zipped({".env": text})),
    "soft line break": lambda text: f"quoted-printable\n\n{text[:9]}=\n{text[9:]}".encode(),
    "script": lambda text: f'<title>Page</title><script>t="{text}"</script>'.encode(),
    "deleted text in Word": deleted,
    "JSON escapes": lambda text: f'"see\\n{text}"'.replace("_", "\\u005f").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "PDF stream": lambda text: b"%PDF-1.4\nstream\n" + zlib.compress(text.encode()) + b"\nend",
    "across two windows": lambda text: b" " * (limits.MB - 9) + text.encode(),
}


@pytest.mark.parametrize("hide", HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_a_key_is_found_wherever_it_lies_and_other_words_are_not(hide):
    assert may_hold_credential([hide(GITHUB)])
    assert not may_hold_credential([hide("The printer jams on every second page")])


def test_what_cannot_be_looked_into_may_hold_one():
    nested = words = b"The printer jams"
    for _ in range(limits.CONTAINERS.most + 1):
        nested = gzip.compress(nested)
    damaged = gzip.compress(words)[:-9], zipped({"a.txt": words})[:-9]
    for data in (*damaged, nested, lzma.compress(words), gzip.compress(bytes(30 * limits.MB))):
        assert may_hold_credential([data])


def test_ordinary_documents_hold_none():
    for data in (pdf([[(12, "Printer jams")]]), xlsx(Bugs=[["title"], ["Printer jams"]]), b""):
        assert not may_hold_credential([data])


def test_a_known_password_needs_no_label():
    data = zipped({"a.txt": "I typed Summer2024 again"})
    assert may_hold_credential([data], ["Summer2024"]) and not may_hold_credential([data])
