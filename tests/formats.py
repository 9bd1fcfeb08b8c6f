"""Writes files in the formats that intake reads, for tests and benchmarks."""

import io
import struct
import zipfile
from datetime import datetime
from email.message import EmailMessage
from xml.sax.saxutils import escape

import openpyxl
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def paragraph(text):
    return f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def docx(body, comment=None):
    spaces = (
        f'xmlns:w="{WORD}" xmlns:v="urn:schemas-microsoft-com:vml" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    parts = {"word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>"}
    if comment:
        note = f'<w:comment w:id="0">{paragraph(comment)}</w:comment>'
        parts["word/comments.xml"] = f"<w:comments {spaces}>{note}</w:comments>"
    return zipped(parts)


def pdf(pages, encrypted=False):
    """Each page is a list of (type size, line)."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        shown = " ".join(f"/F {size} Tf 0 -{size + 4} Td ({line}) Tj" for size, line in lines)
        content = f"BT 40 800 Td {shown} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F 3 0 R >> >> >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    text, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'a' * 64}> /U <{'b' * 64}> >>"
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R {lock if encrypted else ''} >>"
    ending = f"xref\n0 {len(objects) + 1}\n{index}trailer\n{trailer}\nstartxref\n{len(text)}\n%%EOF"
    return (text + ending).encode()


def mail(subject, text, subtype="plain", attached=(), **headers):
    """`attached` are (name, media type, bytes)."""
    message = EmailMessage()
    given = {"From": "support@example.com", "Date": "Fri, 15 Mar 2024 10:00:00 +0100"}
    for name, value in (given | {"Subject": subject} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text, subtype=subtype)
    for name, media_type, data in attached:
        message.add_attachment(data, *media_type.split("/"), filename=name)
    return message


def mbox(messages):
    separator = b"From support@example.com Fri Mar 15 10:00:00 2024\n"
    return b"".join(separator + bytes(message) + b"\n" for message in messages)


def msg(properties, attached=()):
    """An Outlook message with these properties, by their ids. So are its attachments given."""
    inner = {f"__attach_version1.0_#{n:08}": _storage(each, 8) for n, each in enumerate(attached)}
    return compound_file(_storage(properties, 32) | inner)


def _storage(properties, header):
    """A property is a number, time, text, 8-bit text in a bytearray, bytes or a message's."""
    streams, listing = {}, bytes(header)
    for pid, value in properties.items():
        if isinstance(pid, str):  # an embedded message's attachment
            streams[pid] = _storage(value, 8)
            continue
        if isinstance(value, datetime):
            ticks = (int(value.timestamp()) + 11_644_473_600) * 10**7
            listing += struct.pack("<HHIQ", 0x40, pid, 6, ticks)
            continue
        kind = {int: 3, str: 0x1F, bytearray: 0x1E, bytes: 0x102, dict: 0xD}[type(value)]
        data = value.encode("utf-16-le") if isinstance(value, str) else value
        if kind != 3:
            name = f"__substg1.0_{pid:04X}{kind:04X}"
            streams[name] = _storage(data, 24) if kind == 0xD else bytes(data)
        listing += struct.pack("<HHIQ", kind, pid, 6, value if kind == 3 else len(data))
    return streams | {"__properties_version1.0": listing}


def compound_file(streams):
    """Version 4, with streams under 4,096 bytes in the mini stream as the format demands."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    sectors, table, mini, mini_table = bytearray(), [], bytearray(), []

    def place(data, area=sectors, chain=table, size=4096):
        first, count = len(chain), max(-(-len(data) // size), 1)
        area += bytes(data).ljust(count * size, b"\0")
        chain += [*range(first + 1, first + count), end]
        return first

    def entry(name, kind, right, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBBIII36xIQ", name, len(name), kind, 1, free, right, child, start, size
        )

    def packed(numbers, length):
        return struct.pack(f"<{length}I", *numbers, *[free] * (length - len(numbers)))

    entries = []

    def enter(storage):
        """Enters its children as a chain of siblings, and gives the number of the first."""
        sibling = free
        for name, data in storage.items():
            if isinstance(data, dict):
                entries.append(entry(name, 1, sibling, enter(data), 0, 0))
            else:
                start = place(data, mini, mini_table, 64) if len(data) < 4096 else place(data)
                entries.append(entry(name, 2, sibling, free, start, len(data)))
            sibling = len(entries)
        return sibling

    root = entry("Root Entry", 5, free, enter(streams), place(mini), len(mini))
    directory = place(root + b"".join(entries))
    small = place(packed(mini_table, 1024))
    own = list(range(len(table), len(table) + len(table) // 1000 + 1))
    header = struct.pack(
        "<8s16x5H6x9I",
        *(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 4, 0xFFFE, 12, 6),
        *(1, len(own), directory, 0, 4096, small, 1, end, 0),
    )
    allocation = packed(table + [0xFFFFFFFD] * len(own), 1024 * len(own))
    return (header + packed(own, 109)).ljust(4096, b"\0") + sectors + allocation


def smime(content, encrypted=False):
    """Signed or encrypted by the cryptography library, with a certificate made for it."""
    key = rsa.generate_private_key(65537, 2048)
    name, day = x509.Name.from_rfc4514_string("CN=ann"), datetime(2024, 3, 4)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day)
    certificate = draft.sign(key, hashes.SHA256())
    options = serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary]
    if encrypted:
        envelope = pkcs7.PKCS7EnvelopeBuilder().set_data(content)
        return envelope.add_recipient(certificate).encrypt(*options)
    signature = pkcs7.PKCS7SignatureBuilder().set_data(content)
    return signature.add_signer(certificate, key, hashes.SHA256()).sign(*options)


def winmail():
    def attribute(level, name, value):
        return struct.pack("<BII", level, name, len(value)) + value + struct.pack("<H", sum(value))

    def counted(kind, name, value):
        return struct.pack("<HHII", kind, name, 1, len(value)) + value + bytes(-len(value) % 4)

    named_time = struct.pack("<HH16xII8x", 0x40, 0x8001, 0, 7)
    html = counted(0x102, 0x1013, "<p>Сканер jams</p>".encode("cp1251"))
    long_name = counted(0x1F, 0x3707, "long steps.txt\0".encode("utf-16-le"))
    return b"".join(
        [
            b"\x78\x9f\x3e\x22\1\0",
            attribute(1, 0x69007, struct.pack("<II", 1251, 0)),
            attribute(1, 0x69003, struct.pack("<I", 2) + named_time + html),
            attribute(2, 0x69002, bytes(14)),
            attribute(2, 0x18010, b"LONGST~1.TXT\0"),
            attribute(2, 0x6800F, b"Feed two"),
            attribute(2, 0x69005, struct.pack("<I", 1) + long_name),
        ]
    )


INVITATION = """BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VEVENT
SUMMARY:Review
DTSTART;TZID=Europe/Berlin:20240304T090000
LOCATION:Room 2
ORGANIZER;CN="Lee: Ann":mailto:ann@customer.example
DESCRIPTION:Go through the outage\\, step
  by step
END:VEVENT
END:VCALENDAR
"""
