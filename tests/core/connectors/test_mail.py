import ssl
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.servers.mail import Smtp
from tests.servers.programs import eventually
from triagedesk import Desk
from triagedesk.core.base.errors import Refused
from triagedesk.core.connectors.connector import OutgoingReply, Ticket
from triagedesk.core.connectors.services import mail_replies
from triagedesk.core.upkeep.backup import restore
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text


@pytest.fixture
def asked(mailbox, ok):
    """The Message-ID of item 1."""
    first = mailbox.receive(
        "Invoice is wrong", "It has last year's address.", "Jö <jo@example.com>"
    )
    ok("connect", *mailbox.arguments, "--write")
    return first


def test_a_folder_is_read_and_left_as_it_was(mailbox, ok, desk):
    with mailbox.imap() as imap:
        imap.create_folder("Support ü")
    first = mailbox.receive("Invoice is wrong", "Hello", folder="Support ü")
    mailbox.receive("Re: Invoice is wrong", "Any news?", folder="Support ü", In_Reply_To=first)
    mailbox.put(b"Subject: Gone\n\nDeleted", "Support ü", [b"\\Deleted"])
    mailbox.receive("Elsewhere", "In another folder")
    ok("connect", "mail", mailbox.address, "--url", f"{mailbox.url}/Support%20ü")
    assert [(each.title, each.unread) for each in desk.items.list()] == [
        ("Invoice is wrong", False)
    ]
    assert ok("sync")["unchanged"] == 0
    with mailbox.imap() as imap:
        imap.select_folder("Support ü", readonly=True)
        assert imap.search("SEEN") == []


def test_a_rebuilt_mailbox_doubles_nothing(mailbox, asked, ok, desk):
    desk.store.execute(
        "update connections set cursor = json_set(cursor, '$.validity', 1, '$.uid', 9)"
    )
    mailbox.receive("Cannot log in", "Since today.")
    synced = ok("sync")
    assert (synced["added"], synced["unchanged"]) == (1, 1)


def test_a_mail_that_cannot_be_read_is_kept_as_a_failure_and_stops_nothing(mailbox, asked, run, ok):
    mailbox.put(b"X-Nothing: here\r\n\r\n\x00\x01")
    mailbox.receive("Cannot log in", "Since today.")
    assert run("sync", "--json").json["added"] == 1
    assert [each["kind"] for each in ok("status")["failures"]] == ["file"]


def test_a_wrong_password_says_so(mailbox, run, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", "hunter2")
    ran = run("connect", *mailbox.arguments)
    assert ("MAIL_PASSWORD" in ran.err, "hunter2" in ran.err) == (True, False)


def test_a_reply_threads_and_the_answer_to_it_ends_the_wait(mailbox, asked, smtp, ok, desk):
    second = mailbox.receive(
        "Re: Invoice is wrong", "Number 7.", "jo@example.com", In_Reply_To=asked
    )
    ok("sync")
    ok("reply", 1, "--text", "Which address is right?\n.\nGrüße", "--wait")
    ok("sync", "--now")
    ((recipients, sent),) = smtp.delivered
    assert (recipients, sent["Subject"]) == (["jo@example.com"], "Re: Invoice is wrong")
    assert (sent["In-Reply-To"], sent["References"]) == (second, f"{asked} {second}")
    assert sent.get_content().splitlines() == ["Which address is right?", ".", "Grüße"]
    mailbox.put(sent.as_bytes())  # as a list or a copy to ourselves brings it back
    mailbox.receive(
        "Out of office", "Away.", In_Reply_To=sent["Message-ID"], Auto_Submitted="auto-replied"
    )
    ok("sync")
    assert [(e.status, e.unread) for e in desk.items.list("is:any")] == [("snoozed", False)]
    mailbox.receive("Re: Invoice is wrong", "High Street.", In_Reply_To=sent["Message-ID"])
    ok("sync")
    assert [(e.status, e.unread) for e in desk.items.list("is:any")] == [("inbox", True)]


def test_a_reply_also_reaches_the_person_who_wrote_last(mailbox, asked, smtp, ok):
    for sender in ("cy@example.com", "Al <al@example.com>", mailbox.address):
        mailbox.receive("Re: Invoice is wrong", f"From {sender}", sender, In_Reply_To=asked)
    mailbox.receive(
        "Away", "Away.", "bo@example.com", In_Reply_To=asked, Auto_Submitted="auto-replied"
    )
    ok("sync")
    ok("reply", 1, "--text", "It is corrected.")
    ok("sync", "--now")
    ((recipients, sent),) = smtp.delivered
    assert recipients == ["jo@example.com", "al@example.com"] == sent["To"].split(", ")


def test_a_reply_that_only_one_of_two_gets_is_listed_and_not_repeated(
    mailbox, asked, smtp, ok, run
):
    mailbox.receive("Re: Invoice is wrong", "Mine too.", "gone@example.com", In_Reply_To=asked)
    ok("sync")
    ok("reply", 1, "--text", "It is corrected.")
    assert run("sync", "--now").code == 1
    ok("retry")
    assert (len(smtp.delivered), ok("outbox")[0]["status"]) == (1, "doubtful")


def test_a_message_that_was_split_off_can_be_answered(mailbox, asked, smtp, ok, desk):
    second = mailbox.receive(
        "Re: Invoice is wrong", "Also, I cannot log in.", "al@example.com", In_Reply_To=asked
    )
    ok("sync")
    ok("split", 1, "--message", 1, "--title", "Al forgot the password again")
    ok("reply", 2, "--text", "Try again now.", "--wait")
    ok("sync", "--now")
    ((recipients, sent),) = smtp.delivered
    assert (recipients, sent["Subject"]) == (["al@example.com"], "Re: Invoice is wrong")
    assert sent["In-Reply-To"] == second
    mailbox.receive(sent["Subject"], "Still not.", "al@example.com", In_Reply_To=sent["Message-ID"])
    assert ok("sync")["added"] == 0
    assert (desk.items.get(2).status, desk.items.get(2).unread) == ("inbox", True)


def test_a_reply_says_so_if_it_misses_who_wrote_last_on_a_duplicate(mailbox, asked, ok, run):
    other = mailbox.receive("Wrong address", "On my invoice.", "al@example.com")
    ok("sync")
    ok("duplicate", 2, "--of", 1)
    mailbox.receive("Re: Wrong address", "Any news?", "al@example.com", In_Reply_To=other)
    ok("sync")
    notice = run("reply", 1, "--text", "Yes, Al.").err
    assert "goes to jo@example.com, but al@example.com wrote last, on item 2" in notice
    assert "wrote last" not in run("reply", 2, "--text", "Yes, Al.").err


def test_an_item_does_not_wait_for_the_answer_to_a_refused_reply(mailbox, asked, smtp, ok, run):
    ok("reply", 1, "--text", "Which address is right?", "--wait")
    smtp.answers.append("550 No such user")
    assert run("sync", "--now").code == 1
    assert [each["id"] for each in ok("list", "is:inbox")] == [1]


def test_a_server_that_is_busy_is_tried_again_and_the_mailbox_is_still_read(
    mailbox, asked, smtp, ok, run
):
    ok("reply", 1, "--text", "Sorry.")
    smtp.answers.append("451 Later")
    mailbox.receive("Cannot log in", "Since today.")
    ran = run("sync", "--now", "--json")
    assert (ran.code, ran.json["added"], ok("outbox")[0]["status"]) == (1, 1, "waiting")
    ok("sync", "--now")
    assert len(smtp.delivered) == 1


def test_a_refused_mail_is_a_listed_failure(asked, smtp, ok, run):
    ok("reply", 1, "--text", "Sorry.")
    smtp.answers.append("550 No such user")
    assert "550 No such user" in run("sync", "--now").err
    assert ok("outbox")[0]["status"] == "failed"


def test_a_mail_that_may_have_gone_goes_again_only_when_it_is_named(asked, smtp, ok, run):
    ok("reply", 1, "--text", "Sorry.")
    smtp.answers.append("hang up")
    assert "may or may not" in run("sync", "--now").err
    ok("sync", "--now")
    ok("retry")
    assert (len(smtp.delivered), ok("outbox")[0]["status"]) == (1, "doubtful")
    ok("outbox", "--send", 1)
    assert len({mail["Message-ID"] for _, mail in smtp.delivered}) == 1 < len(smtp.delivered)


def test_a_restored_backup_does_not_mail_a_reply_again(asked, smtp, ok, desk, tmp_path):
    ok("reply", 1, "--text", "Sorry.")
    backup = desk.backups.write(tmp_path / "backup.db")
    ok("sync", "--now")
    with closing(Desk.open(restore(backup, tmp_path / "again").workspace)) as again:
        again.connections.sync()
        assert ([e.entry.status for e in again.outbox.all()], len(smtp.delivered)) == (
            ["doubtful"],
            1,
        )


def test_idle_brings_a_mail_without_waiting_for_the_next_poll(
    mailbox, asked, ok, reopen, configure
):
    configure(every=3600)
    ok("sync")
    desk = reopen()
    with desk.service.running(threading.Event(), print):
        for count in (2, 3):
            mailbox.receive(f"Problem {count}", "Hello")
            eventually(lambda count=count: desk.items.count() == count)


@pytest.mark.parametrize(
    ("author", "fields", "expected"),
    [
        ("Jo <jo@example.com>", {"cc": "all@example.com"}, "jo@example.com"),
        ("x@evil.example, <jo@example.com>", {}, "jo@example.com"),
        ("form@example.org", {"reply-to": "Jo <jo@example.com>"}, "jo@example.com"),
        ("jo@example.com", {"reply-to": "a@example.com, b@example.com"}, "jo@example.com"),
        ("jo@example.com", {"reply-to": "users@example.org", "list-id": "users"}, "jo@example.com"),
        ("help@example.org", {}, None),
        ("a@example.com, b@example.com", {}, None),
        (None, {}, None),
    ],
)
def test_a_reply_to_a_first_mail_has_one_recipient(author, fields, expected):
    asking = "help@example.org", Ticket("1", Item(author=author), Text("", fields=fields), [])
    if expected:
        assert mail_replies.recipients(*asking) == [expected]
    else:
        with pytest.raises(Refused):
            mail_replies.recipients(*asking)


PIECES = ["\r\n", "\n", "\x0b", "\x85", "\u2028", "Bcc: x@example.net", " ", "é", "a" * 90, ">"]
ENCODED = "=?utf-8?q?=0D=0ABcc:_x@example.net?="
hostile = st.lists(st.sampled_from([*PIECES, ENCODED])).map("".join)


@given(hostile, hostile)
def test_no_text_of_an_item_adds_a_header(title, message_id):
    ticket = Ticket("1", Item(title=title, external_id=message_id), Text(title), [])
    mail, _ = mail_replies.compose(
        "help@example.org", ticket, OutgoingReply("Hi", "jo@example.com", "t")
    )
    head = mail.as_bytes().partition(b"\n\n")[0].splitlines()
    names = {line.partition(b":")[0].lower() for line in head if not line.startswith(b" ")}
    assert names - {b"in-reply-to", b"references"} == {
        *(b"from", b"to", b"date", b"message-id", b"subject", b"mime-version"),
        *(b"content-type", b"content-transfer-encoding"),
    }


def test_one_hang_up_leaves_only_one_mail_in_doubt(asked, smtp, ok, run):
    for number in range(3):
        ok("reply", 1, "--text", f"Part {number}")
    smtp.answers.append("hang up")
    run("sync", "--now")
    assert sorted(each["status"] for each in ok("outbox")) == ["doubtful", "sent", "sent"]


@pytest.mark.parametrize(("action", "status"), [("failed", "inbox"), ("delayed", "snoozed")])
def test_a_bounce_ends_the_wait_and_a_delay_does_not(
    mailbox, asked, smtp, ok, run, desk, action, status
):
    ok("reply", 1, "--text", "Which address?", "--wait")
    ok("sync", "--now")
    report = f"Action: {action}\n\nMessage-ID: {smtp.delivered[0][1]['Message-ID']}"
    mailbox.receive("Delivery report", report, "MAILER-DAEMON@example.com")
    assert (run("sync").code, desk.items.get(1).status) == (action == "failed", status)


@pytest.mark.parametrize(
    ("scheme", "way"), [("smtps", "ssl_context"), ("smtp+starttls", "tls_context")]
)
def test_tls_needs_a_certificate_that_is_trusted(
    mailbox, dovecot, ok, run, monkeypatch, scheme, way
):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(dovecot.certificate)
    mailbox.receive("Invoice is wrong", "Hello")
    with closing(Smtp(**{way: context})) as smtp:
        urls = (
            "--url",
            f"imaps://127.0.0.1:{dovecot.tls_port}",
            "--smtp",
            f"{scheme}://127.0.0.1:{smtp.port}",
        )
        assert "CERTIFICATE_VERIFY_FAILED" in run("connect", "mail", mailbox.address, *urls).err
        monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.certificate))
        ok("connect", "mail", mailbox.address, *urls, "--write")
        ok("reply", 1, "--text", "Sorry.")
        assert (ok("sync", "--now")["sent"], len(smtp.delivered)) == (1, 1)
