"""The ways in which programs and people save and name the same file."""

import email
import gzip
import struct
import zipfile
from datetime import UTC, datetime

import pytest

from tests import formats

RUSSIAN = "Сбой оплаты"
SIGNED = {
    "pdf": formats.pdf([[(12, "Cart stops")]]),
    "docx": formats.docx(formats.paragraph("Cart stops")),
    "xlsx": formats.xlsx(S=[["Title"], ["Cart stops"]]),
    "msg": formats.msg({0x37: "Cart stops"}),
    "rtf": rb"{\rtf1\ansi Cart stops}",
    "zip": formats.zipped({"a.txt": "Cart stops"}),
}


@pytest.mark.parametrize("name", ["a", "a.TXT", "a.csv", "a.doc", "a.pdf"])
@pytest.mark.parametrize("kind", SIGNED)
def test_a_signature_outweighs_the_name(read, kind, name):
    assert [each.title for each in read(name, SIGNED[kind])] == ["Cart stops"]


def test_a_mailbox_that_is_named_as_one_mail_gives_them_all(read):
    box = formats.mbox([formats.mail("One", "a"), formats.mail("Two", "b")])
    assert [each.title for each in read("a.eml", box)] == ["One", "Two"]


def test_an_export_is_read_after_txt_has_been_added_to_its_name(read):
    assert len(read("a.json.txt", [{"title": "One"}, {"title": "Two"}])) == 2
    assert read("a.json.txt", "It will not parse")[0].title == "It will not parse"


@pytest.mark.parametrize(
    ("content", "title"),
    [
        (rb"{\rtf1\ansi\uc1 Thanks \u-10179?\u-8704?}", "Thanks 😀"),
        (rb"{\rtf1\ansi\ansicpg1251 %b}" % RUSSIAN.encode("cp1251"), RUSSIAN),
        (rb"{\rtf1\ansi It is {\rtlch\fcs1 \deleted\revauthdel1 not }{\revised up}}", "It is up"),
        (rb"{\rtf1\ansi\ansicpg932 \'83e\'83X\'83g\'95\\\'8e\'a6}", "テスト表示"),
        (rb"{\rtf1\ansi\ansicpg932 %b}" % "テスト".encode("cp932"), "テスト"),
        (rb"{\rtf1\ansi\uc1 \u233\'e9t\'e9\\\'e9\b s}", "été\\és"),
        (rb"{\rtf1\ansi See {\pict\bin6 %b}C:\\bin2 now}" % b"\xff\xd8\xff}}}", "See C:\\bin2 now"),
        ("Café is plain text".encode(), "Café is plain text"),
    ],
)
def test_rich_text_says_what_its_editor_shows(read, content, title):
    assert read("a.rtf", content)[0].title == title


@pytest.mark.parametrize(
    ("text", "encoding", "pages"),
    [
        (RUSSIAN, "cp1251", {0x3FFD: 1251, 0x3FDE: 20866}),
        (RUSSIAN, "cp1251", {0x3FFD: 1251, 0x3FDE: 65001}),
        (RUSSIAN, "cp1251", {}),
        ("請求書", "cp932", {0x3FFD: 932, 0x3FDE: 50220}),
        ("It’s €5", "cp1252", {}),
    ],
)
def test_an_outlook_message_that_is_not_in_unicode(read, text, encoding, pages):
    narrow = bytearray(text, encoding)
    data = formats.msg({0x37: narrow, 0x1000: narrow} | pages, [{0x3707: narrow, 0x3701: b"x"}])
    (record,) = read("a.msg", data)
    assert (record.title, record.body, record.attachments[0].name) == (text,) * 3


@pytest.mark.parametrize(
    ("page", "body"),
    [(38598, {0x1013: "<p>שלום</p>".encode("iso8859-8")}), (50227, {0x1000: "שלום"})],
)
def test_an_outlook_message_is_not_refused_for_its_code_page(read, page, body):
    sent = datetime(2024, 3, 15, 14, 30, 5, tzinfo=UTC)
    (record,) = read("a.msg", formats.msg({0x37: "A", 0x39: sent, 0x3FDE: page} | body))
    assert (record.body, record.created_at) == ("שלום", sent)


def test_a_message_attached_in_outlook_is_read_from_its_html_in_its_own_code_page(read):
    attached = {0x37: "Outage", 0x1013: f"<p>{RUSSIAN}</p>".encode("koi8-r"), 0x3FDE: 20866}
    data = formats.msg({0x37: "FW: Outage", 0x3FDE: 1252}, [{0x3701: attached}])
    assert RUSSIAN in read("a.msg", data)[0].body


def test_an_attached_message_with_damaged_rich_text_does_not_fail_the_one_around_it(read):
    data = formats.msg({0x37: "FW: Outage"}, [{0x3701: {0x37: "Outage", 0x1009: b"cut"}}])
    assert read("a.msg", data)[0].title == "FW: Outage"


def test_a_colleague_on_exchange_is_known_by_their_mail_address(read):
    sender = {0x0C1A: "Ann", 0x0C1F: "/O=EXCHANGE/CN=ANN", 0x5D01: "ann@example.org"}
    assert read("a.msg", formats.msg({0x37: "A"} | sender))[0].author == "Ann <ann@example.org>"


@pytest.mark.parametrize("folder", ["./", "logs\\"])
def test_a_zips_paths_are_read_however_they_are_spelled(read, folder):
    members = {folder: "", f"{folder}a.txt": "Cart stops", f"{folder}Thumbs.db": "\0\1"}
    assert [each.title for each in read("a.zip", formats.zipped(members))] == ["Cart stops"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zips_names_need_not_say_their_encoding(read, write, encoding):
    name, path = "Größe".encode(encoding), write("made.zip", b"")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{'X' * len(name)}.log", "ERROR")
    data = path.read_bytes().replace(b"X" * len(name), name)
    assert read("a.zip", data)[0].title == "Größe.log: ERROR"


def test_a_zip_with_nothing_to_read_is_a_failure(refusal):
    assert "holds no file" in refusal("a.zip", formats.zipped({".DS_Store": "x"}))


def test_a_download_that_was_packed_twice_is_read(read):
    assert read("a.csv.gz", gzip.compress(gzip.compress(b"title\nOne")))[0].title == "One"


def test_a_damaged_xls_is_refused_before_it_can_exhaust_the_memory(refusal):
    cell = struct.pack("<HHHHHd", 0x203, 14, 65_000, 65_000, 0, 1.0)
    assert "outside its sheet" in refusal("a.xls", formats.compound_file({"Workbook": cell}))


def test_a_panic_in_a_library_fails_only_its_file(refusal):
    strings = struct.pack("<HHIIHBB", 0x0FC, 12, 1, 1, 1, 0x04, 0)  # cut short within its header
    assert "cannot be read" in refusal("a.xls", formats.compound_file({"Workbook": strings}))


def test_a_message_attached_in_outlook_keeps_its_sender_and_its_own_attachments(read):
    log = {"__attach_version1.0_#00000000": {0x3707: "db.log", 0x3701: b"deadlock detected"}}
    attached = {0x37: "Outage", 0x1000: "It is down", 0x0C1A: "Ann", 0x5D01: "ann@example.org"}
    data = formats.msg({0x37: "FW: Outage"}, [{0x3701: attached | log}])
    (record,) = read("a.msg", data)
    assert read("a.msg", data)[0].attachments == record.attachments
    kept = email.message_from_bytes(record.attachments[0].data)
    assert "ann@example.org" in kept["from"]
    assert kept.get_payload(1).get_payload(decode=True) == b"deadlock detected"


def test_plain_mail_that_is_named_msg_is_read_as_mail(read):
    assert read("a.msg", bytes(formats.mail("One", "a")))[0].title == "One"


def test_a_sentence_that_begins_like_an_envelope_does_not_end_a_mail(read):
    said = "From Monday 10:00 to Friday in 2024\nthe export was down."
    data = f"From a@x Fri Mar 15 14:30:05 2024\nSubject: One\n\n{said}\n"
    assert [each.body for each in read("a.eml", data)] == [said]
