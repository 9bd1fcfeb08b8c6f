from html import escape

import compressed_rtf
import pytest

from tests import formats
from tests.formats import mail

ATTRIBUTION = "On Fri, 15 Mar 2024 at 10:00, Support <support@example.com> wrote:"
OUTLOOK = "From: Support\nSent: Friday, 15 March 2024 10:00\nSubject: Outage\n\nThe outage"


def test_a_reply_names_itself_and_its_thread(read):
    ids = {"Message_ID": "<c@example.com>", "References": "<a@example.com> <b@example.com>"}
    (record,) = read("a.eml", bytes(mail("Re: Größe", "Still so", **ids)))
    assert (record.title, record.global_id) == ("Re: Größe", "mail:c@example.com")
    assert record.replies_to == ("mail:a@example.com", "mail:b@example.com")
    assert record.created_at.isoformat() == "2024-03-15T10:00:00+01:00"


@pytest.mark.parametrize(
    "text",
    [
        f"Thanks\n\n{ATTRIBUTION}\n\n> The outage",
        f"{ATTRIBUTION}\n> The outage\nThanks",
        "Thanks\nOn 15 Mar 2024 at 10:00, Support <\nsupport@example.com> wrote:\n> The outage",
        "Thanks\n\nAm 15.03.2024 um 10:00 schrieb Support:\n> The outage",
        f"Thanks\n\n________________________________\n{OUTLOOK}",
        f"Thanks\n\n-----Original Message-----\n{OUTLOOK}",
        "Thanks\n-- \nThe outage desk",
    ],
)
def test_quoted_text_is_kept_apart_from_the_authors_own(read, text):
    (record,) = read("a.eml", bytes(mail("Re: Outage", text)))
    assert record.body == "Thanks" and "The outage" in record.quoted


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Build fails", "It prints:\n> tsc --build\nand stops"),
        ("Build fails", "At 10:00 the job wrote:\nerror 5\nand stops"),
        ("FW: Outage", f"See below\n\n{OUTLOOK}"),
        ("Look", f"See below\n\n---------- Forwarded message ---------\n{OUTLOOK}"),
    ],
)
def test_pasted_output_and_forwarded_text_stay_in_the_body(read, subject, text):
    (record,) = read("a.eml", bytes(mail(subject, text)))
    assert (record.body, record.quoted) == (text, "")


def test_an_html_body_gives_its_words_and_its_quote(read):
    html = f"<style>p {{}}</style><p>Fixed &amp; done</p><div>{escape(ATTRIBUTION)}</div>"
    html += "<blockquote>The outage</blockquote>"
    (record,) = read("a.eml", bytes(mail("Re: Outage", html, "html")))
    assert record.body == "Fixed & done" and "The outage" in record.quoted


def test_html_is_read_when_the_plain_part_only_points_to_it(read):
    message = mail("Hello", "This message is in HTML.")
    message.add_alternative("<p>The real words</p>", subtype="html")
    assert read("a.eml", bytes(message))[0].body == "The real words"


@pytest.mark.parametrize(
    ("declared", "real", "text"),
    [
        ("x-unknown", "utf-8", "Café fermé"),
        ("us-ascii", "utf-8", "Café fermé"),
        ("iso-8859-1", "cp1252", "It’s closed"),
        ("koi8-r", "koi8-r", "Ошибка входа"),
        ("iso-2022-jp", "iso-2022-jp", "ログインできません"),
    ],
)
def test_odd_and_wrong_charsets_are_read(read, declared, real, text):
    headers = f"Subject: Grüße\nContent-Type: text/plain; charset={declared}\n\n".encode()
    (record,) = read("a.eml", headers + text.encode(real))
    assert (record.title, record.body) == ("Grüße", text)


def test_attachments_are_listed_with_their_text_even_if_some_have_none(read):
    report = formats.pdf([[(12, "Quarterly figures")]])
    attached = [
        ("../report.pdf", "application/pdf", report),
        ("broken.pdf", "application/pdf", b"%PDF-\0\1\2"),
        ("load.csv", "text/csv", b"host,load\ndb1,97\n"),
        ("screen.png", "image/png", b"\x89PNG"),
    ]
    (record,) = read("a.eml", bytes(mail("Files", "", attached=attached)))
    texts = {each.name: each.text.strip() for each in record.attachments}
    assert texts == {
        "report.pdf": "Quarterly figures",
        "broken.pdf": "",
        "load.csv": "host,load\ndb1,97",
        "screen.png": "",
    }
    assert record.attachments[0].data == report


def test_a_message_forwarded_as_an_attachment_becomes_the_body(read):
    message = mail("Fwd: Outage", "Please look")
    message.add_attachment(mail("Outage", "Le café est fermé"))
    (record,) = read("a.eml", bytes(message))
    assert "Le café est fermé" in record.body and record.attachments[0].name == "forwarded.eml"


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_a_mailbox_is_split_at_messages_and_not_at_sentences(read, name):
    box = formats.mbox([mail("A", "Hello\n\nFrom here it fails\n>From there too"), mail("B", "Hi")])
    first, second = read(name, box)
    assert (first.body, second.title) == ("Hello\n\nFrom here it fails\nFrom there too", "B")


def test_a_maildir_message_is_known_by_its_headers(read):
    assert read("1710513000.M1P2.host:2,S", bytes(mail("Outage", "Down")))[0].kind == "mail"


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: "It is down"},
        {0x1013: b"<p>It is <b>down</b></p>"},
        {0x1009: compressed_rtf.compress(rb"{\rtf1\ansi It is {\b down}}")},
    ],
)
def test_an_outlook_message_is_read_from_whichever_body_it_has(read, body):
    headers = {0x37: "Re: Outage", 0xC1F: "support@example.com", 0x1042: "<a@example.com>"}
    (record,) = read("a.msg", formats.msg(headers | body))
    assert (record.title, record.body) == ("Re: Outage", "It is down")
    assert (record.author, record.replies_to) == ("support@example.com", ("mail:a@example.com",))


def test_an_outlook_messages_files_and_forwarded_mail_are_attachments(read):
    file = {0x3707: "error.txt", 0x3701: b"Disk is full"}
    embedded = {0x3701: {0x37: "Outage", 0x1000: "Le café est fermé"}}
    (record,) = read("a.msg", formats.msg({0x37: "FW: Outage", 0x1000: "Look"}, [file, embedded]))
    assert [each.name for each in record.attachments] == ["error.txt", "forwarded.eml"]
    assert record.attachments[0].text == "Disk is full" and "Le café est fermé" in record.body
