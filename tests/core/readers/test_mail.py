from base64 import b64encode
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
        ("iso-8859-2", "utf-8", "Błąd logowania"),
        ("koi8-r", "koi8-r", "Ошибка входа"),
        ("euc-kr", "euc-kr", "체크"),
        ("gbk", "gbk", "Floor 3 楼"),
        ("windows-1251", "cp1251", "Ні"),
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


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "2024-March.txt"])
@pytest.mark.parametrize("end", [b"\r", b"\r\n"])
def test_a_mailbox_may_have_any_line_ends(read, name, end):
    box = formats.mbox([mail("A", "Größe\n\nis wrong"), mail("B", "Hi")])
    found = read(name, end.join(box.splitlines()))
    assert [(each.title, each.body) for each in found] == [("A", "Größe\n\nis wrong"), ("B", "Hi")]


@pytest.mark.parametrize("name", ["a.eml", "message"])
def test_a_mail_may_end_its_lines_with_cr(read, name):
    (found,) = read(name, b"\r".join(bytes(mail("A", "It is\n\ndown")).splitlines()))
    assert (found.title, found.body) == ("A", "It is\n\ndown")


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


def raw(*headers, body=b"Hello"):
    return "\n".join(["From: ann@customer.example", *headers, "", ""]).encode() + body


@pytest.mark.parametrize(
    ("label", "real", "text"),
    [
        ("gb2312", "gb18030", "登录失败 – 請處理"),
        ("windows-874", "cp874", "เข้าสู่ระบบไม่ได้"),
        ("ks_c_5601-1987", "cp949", "똠방 로그인"),
        ("x-sjis", "cp932", "①ログイン"),
        ("iso-8859-8-i", "iso8859-8", "שגיאה"),
        ("iso-8859-9", "cp1254", "“Giriş”"),
        ("utf-7", "utf-7", "Größe"),
        ("iso-8859-1", "utf-8", "Größe"),
        ("utf-8", "cp1251", "Ошибка входа в систему"),
        ("base64", "utf-8", "Größe"),
    ],
)
def test_any_label_that_a_browser_knows_is_read_in_the_subject_and_the_body(
    read, label, real, text
):
    data = text.encode(real)
    halves = (f"=?{label}?B?{b64encode(each).decode()}?=" for each in (data[:3], data[3:]))
    headers = f"Subject: {' '.join(halves)}", f"Content-Type: text/plain; charset={label}"
    (record,) = read("a.eml", raw(*headers, body=data))
    assert (record.title, record.body) == (text, text)


def test_a_mail_that_was_saved_as_utf_16_is_read(read):
    text = "Subject: Błąd\nContent-Type: text/plain; charset=iso-8859-2\n\nBłąd logowania\n"
    (record,) = read("a.eml", text.encode("utf-16"))
    assert (record.title, record.body) == ("Błąd", "Błąd logowania")


@pytest.mark.parametrize("zone", ["+9999", "+2400"])
def test_a_date_with_an_impossible_zone_is_left_out(read, zone):
    (record,) = read("a.eml", raw("Subject: Hi", f"Date: Mon, 1 Jan 2024 10:00:00 {zone}"))
    assert record.created_at is None


def test_a_lists_footer_in_another_encoding_garbles_nothing(read):
    body = "Größe ändern geht für Müller nicht\n".encode() + "Liste für alle".encode("cp1252")
    (record,) = read("a.eml", raw("Content-Type: text/plain; charset=utf-8", body=body))
    assert record.body == "Größe ändern geht für Müller nicht\nListe für alle"


@pytest.mark.parametrize(
    ("plain", "body"),
    [
        ("Ihr Programm kann diese Nachricht nicht anzeigen.", "The html export stops"),
        ("The html export *stops*", "The html export *stops*"),
    ],
)
def test_the_plain_part_gives_way_only_when_it_says_something_else(read, plain, body):
    message = mail("Hello", plain)
    message.add_alternative("<p>The html export <b>stops</b></p>", subtype="html")
    assert read("a.eml", bytes(message))[0].body == body


@pytest.mark.parametrize(("delsp", "joined"), [("no", "ex port"), ("yes", "export")])
def test_flowed_lines_are_joined_within_their_depth_of_quoting(read, delsp, joined):
    kind = f"Content-Type: text/plain; format=flowed; delsp={delsp}"
    body = b"The ex \nport stops \n> the ex \n> port\n From here\n-- \nAnn"
    (record,) = read("a.eml", raw("Subject: Re: A", kind, body=body))
    assert [line.strip() for line in record.body.split("\n")] == [
        f"The {joined} stops",
        "From here",
    ]
    assert record.quoted == f"> the {joined}\n-- \nAnn"


def wrapped(data, kind="application/pkcs7-mime; name=smime.p7m"):
    return raw(f"Content-Type: {kind}", "Content-Transfer-Encoding: base64", body=b64encode(data))


def test_signed_mail_is_unwrapped_and_encrypted_mail_says_so(read):
    inner = bytes(mail("A", "It stops", attached=[("log.txt", "text/plain", b"Disk full")]))
    (signed,) = read("a.eml", wrapped(formats.smime(inner)))
    assert (signed.body, signed.attachments[0].text) == ("It stops", "Disk full")
    armour = b"-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----"
    parts = b"--B\nContent-Type: application/pgp-encrypted\n\nVersion: 1\n--B\n\n%b\n--B--" % armour
    for data in (
        wrapped(formats.smime(inner, encrypted=True)),
        raw("Content-Type: multipart/encrypted; boundary=B", body=parts),
        raw(body=armour),
    ):
        (record,) = read("a.eml", data)
        assert "is encrypted" in record.body and record.fields["unreadable"] == "encrypted"
        assert len(record.attachments) == 1


def test_winmail_gives_its_text_and_files_or_stays_an_attachment(read):
    data, kind = formats.winmail(), "application/ms-tnef; name=winmail.dat"
    for name, content in (("a.eml", wrapped(data, kind)), ("winmail.dat", data)):
        (record,) = read(name, content)
        assert record.body == "Сканер jams"
        assert [(a.name, a.text) for a in record.attachments] == [("long steps.txt", "Feed two")]
    assert read("a.eml", wrapped(data[:-9], kind))[0].attachments[0].name == "winmail.dat"


def test_an_invitation_says_when_and_what(read):
    message = mail("Review", "")
    message.add_alternative(formats.INVITATION, subtype="calendar")
    assert read("a.eml", bytes(message))[0].body == (
        "When: 2024-03-04 09:00 CET\nWhere: Room 2\nOrganiser: ann@customer.example\n"
        "Go through the outage, step by step"
    )
    assert read("a.ics", formats.INVITATION)[0].title == "Review"


@pytest.mark.parametrize(
    "headers",
    [
        "From: \"'Ann Lee' via Help\" <help@x.example>\nX-Original-Sender: ann@c.example",
        "From: Ann Lee via users <users@x.example>\nReply-To: Ann Lee <ann@c.example>",
        "From: Ann Lee via users <u@x.example>\nReply-To: u@x.example\n"
        "Cc: Bob <b@c.example>, Ann Lee <ann@c.example>",
        "From: u@x.example\nList-Post: <mailto:u@x.example>\nReply-To: Ann Lee <ann@c.example>",
        "From: ann at c.example (Ann Lee)",
        'From: "Ann Lee via groups.io" <ann=c.example@groups.io>\nReply-To: u@groups.io',
        "From: Ann Lee <ann@c.example.INVALID>\nReply-To: u@x.example",
        "From: Ann Lee <00a1-dmarc-request@x.example>\nReply-To: Ann Lee <ann@c.example>",
        "From: u@x.example\nList-Post: <mailto:u@x.example?subject=a>\n"
        "Reply-To: Ann Lee <ann@c.example>",
        "From: Ann Lee via Forum <no@x.example>\nReply-To: Forum <reply+1@x.example>\n"
        "Cc: Ann Lee <ann@c.example>",
        "From: Ann Lee <ann@c.example>\nList-Id: <u.x.example>\nReply-To: u@x.example",
    ],
)
def test_the_author_is_whoever_wrote_to_the_list(read, headers):
    assert read("a.eml", f"{headers}\n\nHello")[0].author == "Ann Lee <ann@c.example>"


def test_a_list_archive_is_a_mailbox_whatever_its_name(read):
    one = "From a at c.example  Mon Mar  4 00:00:00 2024\nSubject: {}\n\nHello\n\n"
    assert [r.title for r in read("2024-March.txt", one.format("A") + one.format("B"))] == [
        "A",
        "B",
    ]


@pytest.mark.parametrize(
    "history",
    [
        "Lähettäjä: Desk <h@x.example>\nLähetetty: 4. maaliskuuta 2024 10.00\nVast.ott: A\nAihe: B",
        "*Kimden:* Desk\n*Gönderildi:* 4 Mart 2024 10:00\n*Kime:* Ann\n*Konu:* YNT: Outage",
        "________________\nΑπό: Desk\nΣτάλθηκε: 4 Μαρτίου 2024 10:00 πμ\nΠρος: Ann",
        "\u200fמאת: Desk\n\u200fנשלח: 04 מרץ 2024 10:00\n\u200fאל: Ann\n\u200fנושא: Outage",
        "Kimden: Desk\n\nGönderildi: 4 Mart 2024 10:00\n\nKime: Ann\n\nKonu: Outage",
        "----- Původní e-mail -----\nOd: Desk\nKomu: Ann\nDatum: 4. 3. 2024 10:00\nPředmět: B",
        "寄件者：Desk <h@x.example>\n寄件日期：2024年3月4日 10:00\n收件者：Ann;\nBob\n主旨：Other",
    ],
)
def test_outlooks_history_is_known_by_its_shape_and_only_in_a_reply(read, history):
    text = f"Thanks\n\n{history}\n\nThe outage"
    assert read("a.eml", bytes(mail("SV: Outage", text)))[0].body == "Thanks"
    assert read("a.eml", bytes(mail("Outage", text)))[0].body == text


@pytest.mark.parametrize("subject", ["[External] [dev] FW: Outage", "VS: Outage", "ΠΡΘ: Outage"])
def test_what_is_forwarded_is_not_history(read, subject):
    text = "See\n\nFra: Desk\nSendt: 4. mars 2024 10:00\nTil: Ann\nEmne: Outage\n\nThe outage"
    assert read("a.eml", bytes(mail(subject, text, References="<a@x.example>")))[0].body == text


def test_a_list_of_facts_in_a_reply_is_not_history(read):
    ruled = "See\n\n-----\nHost: web-01\nStarted: 2024-03-04 10:00\nStatus: down\n\nIt stops"
    assert read("a.eml", bytes(mail("Re: Outage", ruled)))[0].body == ruled
    text = (
        "Account: ann@c.example\nBrowser: Firefox\nTime: 2024-03-04 10:00\nPage: cart\n\nIt stops"
    )
    assert read("a.eml", bytes(mail("Re: Outage", text)))[0].body == text


def test_deleted_junk_draft_and_sent_mail_stays_out_unless_it_is_named(desk, write):
    kept = ["M/cur/1:2,S", "M/.Shop/cur/2:2,", "Drafts/note.md", "tb/Inbox"]
    left = ["M/cur/3:2,ST", "M/.INBOX.Sent/cur/4", "M/.Entw&APw-rfe/new/5", "M/Junk E-mail/cur/6"]
    left += ["Deleted Items/7.eml", "tb/Trash", "Sent Messages.mbox/mbox", "tb/Inbox.msf"]
    for name in (*kept, *left):
        path = write(f"all/{name}", bytes(mail(name, "Hello")))
    root = path.parent.parent
    (root / "M/new").mkdir()
    assert desk.intake.add([root]).added == len(kept)
    assert desk.intake.add([root / "tb/Trash", root / "M/.INBOX.Sent"]).added == 2


def test_a_mailbox_leaves_out_what_it_marks_so(read, caplog):
    marks = [{"X_Gmail_Labels": each} for each in ("Inbox,Sent", "Archived", "Opened,Spam", "Sent")]
    marks += [{"X_Mozilla_Status": "0009"}, {"X_Mozilla_Status": "0001"}, {"X_Status": "AD"}]
    box = formats.mbox([mail(str(n), "Hello", **each) for n, each in enumerate(marks)])
    assert [record.title for record in read("a.mbox", box)] == ["0", "1", "5"]
    assert "4 deleted, junk, draft or sent messages left out" in caplog.text


@pytest.mark.parametrize(
    "folder", ["Roskaposti", "Odeslaná pošta", "Çöp Kutusu", "寄件備份", "Bulk"]
)
def test_such_folders_are_known_in_other_languages(desk, write, folder):
    path = write(f"box/{folder}/a.eml", bytes(mail("Outage", "Hello")))
    write("box/Inbox/b.eml", bytes(mail("Refund", "Hello")))
    assert desk.intake.add([path.parents[1]]).added == 1


@pytest.mark.parametrize("kind", ["text/calendar", "application/ics; name=invite.ics"])
def test_an_invitation_keeps_its_charset_and_outlooks_zone(read, kind):
    calendar = (
        "BEGIN:VCALENDAR\nBEGIN:VTIMEZONE\nTZID:Customized Time Zone\nBEGIN:STANDARD\n"
        "DTSTART:16010101T030000\nTZOFFSETFROM:+0200\nTZOFFSETTO:+0100\nEND:STANDARD\n"
        "END:VTIMEZONE\nBEGIN:VEVENT\nDTSTART;TZID=Customized Time Zone:20240304T100000\n"
        "LOCATION:Łódź\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    sent = f"Subject: Review\nContent-Type: {kind}; charset=iso-8859-2\n\n{calendar}"
    (record,) = read("a.eml", sent.encode("iso-8859-2"))
    assert "When: 2024-03-04 10:00 Customized Time Zone\nWhere: Łódź" in record.body


SAVED = (
    b"From: a@example.com\nSubject: Cart\nDate: Mon, 4 Mar 2024 09:00:00 +0000\n"
    b"Content-Transfer-Encoding: base64\n\nSXQgc3RvcHM=\n"
)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.eml", SAVED.replace(b"\n", b"\r\r\n")),
        ("a.eml", SAVED.replace(b"base64", b"base64 ")),
        ("a.eml", SAVED.replace(b"Mon, 4 Mar 2024 09:00:00 +0000", b"2024-03-04T09:00:00Z")),
        ("7.emlx", b"%d   \n%b<plist><dict/></plist>" % (len(SAVED), SAVED)),
    ],
)
def test_mail_as_scripts_and_apple_mail_keep_it(read, name, data):
    (record,) = read(name, data)
    assert (record.title, record.body) == ("Cart", "It stops")
    assert record.created_at.isoformat() == "2024-03-04T09:00:00+00:00"
