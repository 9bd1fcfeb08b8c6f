"""Which item a mail belongs to."""

from email.message import EmailMessage
from itertools import count, permutations

import pytest


@pytest.fixture
def send(desk, write):
    files = count()

    def send(number, subject, parent=None, sender="customer@example.com", body=None, **more):
        headers = {"From": sender, "To": "help@example.com", "Subject": subject}
        headers |= {"Message-ID": f"<{number}@example.com>"}
        headers |= {"Date": f"{more.pop('day', number)} Mar 2026 10:00:00 +0000"}
        headers |= {"In-Reply-To": f"<{parent}@example.com>"} if parent else {}
        headers |= {name.replace("_", "-"): value for name, value in more.items()}
        head = "".join(f"{name}: {value}\n" for name, value in headers.items())
        text = f"{head}\n{body or f'Part {number}'}\n"
        return desk.intake.add([write(f"{next(files)}.eml", text)])

    return send


def threads(desk):
    details = map(desk.items.detail, desk.items.ids("is:any -is:duplicate sort:id"))
    return [[each.body, *(message.body for message in each.messages)] for each in details]


@pytest.mark.parametrize("order", [*permutations([1, 2, 3])])
def test_mails_that_name_only_their_parent_are_one_item_in_any_order(desk, send, order):
    for n in order:
        send(n, "Re: " * (n > 1) + "VPN down", n - 1)
    assert threads(desk) == [["Part 1", "Part 2", "Part 3"]]
    assert desk.items.get(1).title == "VPN down"


def test_the_mail_between_two_parts_of_a_thread_merges_them(desk, send):
    send(1, "VPN down")
    send(3, "Re: VPN down", 2, "colleague@example.com")
    send(2, "Re: VPN down", 1)
    assert (desk.items.ids(), desk.items.get(2).duplicate_of) == ([1], 1)


@pytest.mark.parametrize(
    ("subject", "items"),
    [
        ("AW: [EXT] RE: Invoice export fails", 1),
        ("Re: Invoice export fails - URGENT", 1),
        ("Re:", 1),
        ("Card numbers are visible", 2),
        ("Card numbers are visible (was: Invoice export fails)", 2),
    ],
)
def test_a_reply_with_a_new_subject_is_a_new_item(desk, send, subject, items):
    send(1, "Invoice export fails")
    send(2, subject, 1)
    send(3, f"Re: {subject}", 2)
    assert len(threads(desk)) == items
    assert threads(desk)[-1][-2:] == ["Part 2", "Part 3"]


def test_a_subject_alone_joins_only_the_same_peoples_reply(desk, send):
    send(1, "Help")
    send(2, "Re: Help", sender="stranger@example.com")
    send(3, "Help")
    send(4, "Re: Help")
    assert threads(desk) == [["Part 1"], ["Part 2"], ["Part 3", "Part 4"]]


def test_a_tag_joins_and_another_tag_parts(desk, send):
    send(1, "[Ticket#4711] Printer jams")
    send(2, "Re: [Ticket#4711] Printer jams", sender="colleague@example.com")
    send(3, "[Ticket#4711] Printer jams", sender="colleague@example.com")
    send(4, "Re: [Ticket#4712] Printer jams")
    assert threads(desk) == [["Part 1", "Part 2", "Part 3"], ["Part 4"]]


@pytest.mark.parametrize("tag", ["[Issue #1]", "[#2]", "[Order#1001]"])
def test_strangers_who_number_their_mails_alike_are_kept_apart(desk, send, tag):
    send(1, f"{tag} Login fails")
    send(2, f"{tag} Login fails", sender="stranger@example.com")
    assert threads(desk) == [["Part 1"], ["Part 2"]]


def test_a_web_forms_mail_is_its_customers(desk, send):
    for number, customer in enumerate(["one", "two"], 1):
        send(number, "Re: Contact", sender="form@example.com", Reply_To=f"{customer}@example.org")
    send(3, "Re: Contact", sender="one@example.org")
    assert threads(desk) == [["Part 1", "Part 3"], ["Part 2"]]


def test_a_reply_address_in_the_senders_own_domain_parts_no_thread(desk, send):
    send(1, "[Ticket#4711] Export fails", sender="ann@example.org", Reply_To="t1@example.org")
    send(2, "[Ticket#4711] Export fails", sender="ann@example.org", Reply_To="t2@example.org")
    send(3, "Re: Export fails", sender="ann@example.org")
    send(4, "Re: Export fails", sender="bob@example.org", Reply_To="t1@example.org")
    assert threads(desk) == [["Part 1", "Part 2", "Part 3"], ["Part 4"]]


def test_strangers_who_want_replies_at_our_own_address_are_kept_apart(desk, send):
    for number, customer in enumerate(["one", "two"], 1):
        send(number, "Re: Help", sender=f"{customer}@example.com", Reply_To="help@example.com")
    assert threads(desk) == [["Part 1"], ["Part 2"]]


def test_a_reused_message_id_hides_nothing_and_a_lists_copy_doubles_nothing(desk, send):
    send(1, "Self test passed", body="All is fine")
    assert send(1, "[ops] Self test passed", body="All is fine\nUnsubscribe here").added == 0
    assert send(1, "Self test passed", body="All is fine", day=2).added == 1
    assert send(1, "On battery", body="Power lost").added == 1
    assert desk.items.ids("unsubscribe") == [1]


def test_an_auto_reply_is_kept_and_is_no_news(desk, send):
    send(1, "VPN down")
    desk.decisions.done([1], "Restarted it")
    send(2, "Out of office", 1, Auto_Submitted="auto-replied")
    assert (desk.items.get(1).status, threads(desk)) == ("done", [["Part 1", "Part 2"]])
    send(3, "Re: VPN down", 1)
    assert desk.items.ids("is:inbox is:unread") == [1]


def test_replies_follow_a_message_that_was_split_off(desk, send):
    send(1, "VPN down")
    send(2, "Re: VPN down", 1, body="The printer is on fire too")
    desk.splitter.split(1, 1)
    send(3, "Re: VPN down", 2)
    send(4, "Re: VPN down", 1)
    assert send(2, "Re: VPN down", 1, body="The printer is on fire too").unchanged == 1
    assert threads(desk) == [["Part 1", "Part 4"], ["The printer is on fire too", "Part 3"]]


def test_no_list_of_recipients_is_too_odd(send):
    assert send(1, "VPN down", To="g:" * 1500).added == 1


def test_attachments_go_with_a_message_that_is_split_off(desk, send, write):
    send(1, "VPN down")
    reply = EmailMessage()
    reply["Subject"], reply["In-Reply-To"] = "Re: VPN down", "<1@example.com>"
    reply.set_content("Here is my key")
    reply.add_attachment("walrus", filename="key.txt")
    desk.intake.add([write("reply.eml", bytes(reply))])
    desk.splitter.split(1, 1)
    assert [len(desk.items.detail(each).attachments) for each in (1, 2)] == [0, 1]
    assert desk.items.ids("walrus") == [2]


@pytest.mark.parametrize("tag", ["[Windows 11]", "[Error 500]"])
def test_a_name_and_number_in_brackets_do_not_join_two_customers(desk, send, tag):
    send(1, f"{tag} Cannot pay", sender="lu@example.com")
    send(2, f"{tag} Cannot pay", sender="mo@example.com")
    send(3, f"Re: {tag} Cannot pay", sender="mo@example.com")
    send(4, f"{tag} Cannot pay", sender="lu@example.com")
    assert threads(desk) == [["Part 1", "Part 4"], ["Part 2", "Part 3"]]
