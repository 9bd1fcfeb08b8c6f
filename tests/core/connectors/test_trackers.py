"""What holds at every tracker."""

import time
from datetime import timedelta

import pytest

from triagedesk.core.connectors.services import forge, jira


@pytest.fixture
def connected(tracker, ok):
    tracker.open("Checkout crashes on submit", "The cart page throws a null pointer.")
    tracker.open("The cart page dies", "Submitting the cart gives an exception.")
    ok("connect", *tracker.arguments, "--write")
    return tracker


def test_the_first_sync_brings_open_tickets_to_the_inbox_and_the_rest_as_history(
    tracker, ok, item, desk
):
    tracker.open("Export fails", "Error 500.")
    tracker.open("Login was slow", closed=True)
    tracker.comment(1, "On Linux too.")
    tracker.comment(2, "Thanks for the fix.")
    first = ok("connect", *tracker.arguments)
    assert (first["added"], first["closed"], first["messages"], first["unchanged"]) == (2, 1, 2, 0)
    assert (item(1).status, item(2).status) == ("inbox", "done")
    assert desk.items.count("is:unread") == 0
    said = ok("show", item(1).ref)["messages"]
    assert [(each["author"], each["body"]) for each in said] == [("reporter", "On Linux too.")]
    again = ok("sync")
    assert (again["added"], again["updated"], again["messages"]) == (0, 0, 0)


def test_later_syncs_follow_comments_closures_and_reopenings(connected, ok, item):
    connected.comment(1, "Still crashes.")
    connected.edit(2, state="closed")
    connected.open("A third report")
    ok("sync")
    assert (item(1).unread, item(2).status, item(3).status) == (True, "done", "inbox")
    connected.edit(2, state="open")
    ok("sync")
    assert (item(2).status, item(2).regression) == ("inbox", True)


def test_a_deleted_ticket_closes_once_a_whole_listing_lacks_it(connected, ok, item, monkeypatch):
    connected.delete(1)
    for module in (forge, jira):
        monkeypatch.setattr(module, "_CHECK_EVERY", timedelta(0))
    ok("sync")
    assert (item(1).status, item(1).upstream.status) == ("rejected", "deleted")
    assert item(2).status == "inbox"


def test_nothing_goes_back_without_write(tracker, ok, run, item):
    tracker.open("Export fails")
    ok("connect", *tracker.arguments)
    ok("done", 1, "--notes", "Fixed.")
    assert (ok("sync", "--now")["sent"], tracker.state(1), ok("outbox")) == (0, "open", [])
    assert "--write" in run("reply", 1, "--text", "Hello").err


def test_a_write_waits_and_undo_cancels_it(connected, ok, item):
    ok("reject", item(1).id)
    assert (ok("sync")["sent"], ok("outbox")[0]["status"]) == (0, "waiting")
    ok("undo")
    assert (ok("sync", "--now")["sent"], connected.state(1)) == (0, "open")
    assert ok("outbox")[0]["status"] == "cancelled"


def test_closing_and_reopening_go_back_and_are_no_news(connected, ok, item):
    ok("note", item(1).id, "The intern broke it")
    ok("done", item(1).id, "--notes", "Rotated the key")
    assert (ok("sync", "--now")["sent"], connected.state(1)) == (1, "closed")
    ok("reopen", item(1).id)
    assert (ok("sync", "--now")["sent"], connected.state(1)) == (1, "open")
    ok("sync")
    assert (item(1).status, item(1).unread, item(1).regression) == ("inbox", False, False)
    assert connected.comments(1) == []


def test_undo_after_sending_sends_the_inverse(connected, ok, item):
    ok("reject", item(1).id, "--reason", "A silly idea")
    ok("sync", "--now")
    assert (connected.state(1), item(1).upstream.closed_as) == ("closed", "rejected")
    ok("undo")
    ok("sync", "--now")
    assert (connected.state(1), connected.labels(1), connected.comments(1)) == ("open", set(), [])
    assert (item(1).status, item(1).unread) == ("inbox", False)


def test_closing_and_reopening_within_the_delay_ends_open_on_both_sides(connected, ok, item):
    ok("done", item(1).id, "--notes", "Fixed")
    ok("reopen", item(1).id)
    ok("sync", "--now")
    assert (connected.state(1), item(1).status, item(1).unread) == ("open", "inbox", False)


@pytest.mark.parametrize("heard", [True, False])
def test_a_closure_is_not_sent_over_a_new_comment(connected, ok, item, heard):
    ok("done", item(1).id, "--notes", "Fixed")
    connected.comment(1, "It is not fixed.")
    if heard:
        ok("sync")
    ok("sync", "--now")
    assert (connected.state(1), item(1).status) == ("open", "inbox")


def test_a_duplicate_is_closed_as_one(connected, ok, item):
    ok("duplicate", item(2).id, "--of", item(1).id)
    ok("sync", "--now")
    assert (connected.state(1), connected.state(2)) == ("open", "closed")
    assert (item(2).upstream.closed_as, item(1).unread) == ("duplicate", False)


@pytest.mark.parametrize("reopens", [False, True])
def test_a_duplicate_that_is_taken_back_loses_its_link_and_no_other(jira, ok, item, reopens):
    for title in ("Checkout crashes", "The cart dies", "Search is slow"):
        jira.open(title)
    others = {("Duplicate", 2, 3): "1", ("Blocks", 2, 1): "2"}
    jira.links |= others
    ok("connect", *jira.arguments, "--write")
    ok("duplicate", item(2).id, "--of", item(1).id)
    ok("sync", "--now")
    assert ("Duplicate", 2, 1) in jira.links
    ok("reopen", item(2).id) if reopens else ok("undo")
    ok("sync", "--now")
    assert (jira.state(2), jira.links) == ("open", others)


def test_taking_an_item_assigns_the_account_and_a_colleague_is_mapped(
    connected, ok, item, configure
):
    configure(mapping={"people": {"unix-colleague": "colleague"}})
    ok("assign", item(1).id, "--to", "me")
    ok("assign", item(2).id, "--to", "unix-colleague")
    ok("sync", "--now")
    assert (connected.assignees(1), connected.assignees(2)) == (["maintainer"], ["colleague"])
    ok("undo")
    ok("sync", "--now")
    assert connected.assignees(2) == []


def test_an_assignee_that_the_tracker_will_not_have_is_a_listed_failure(connected, run, ok, item):
    ok("assign", item(1).id, "--to", "stranger")
    assert run("sync", "--now").code == 1
    assert [each["kind"] for each in ok("status")["failures"]] == ["outbox"]
    ok("retry", "--dismiss")
    assert ok("status")["failures"] == []


def test_labels_go_back_and_leave_other_peoples_alone(connected, ok, item):
    connected.add_label("needs-repro")
    ok("label", item(1).id, "--add", "needs-repro")
    connected.set_labels(1, "P3")
    ok("sync")
    assert set(item(1).labels) == {"P3", "needs-repro"}
    ok("sync", "--now")
    assert connected.labels(1) == {"P3", "needs-repro"}
    ok("undo")
    ok("sync", "--now")
    assert connected.labels(1) == set(item(1).labels) == {"P3"}


def test_a_reply_is_posted_once_and_is_no_news(connected, ok, run, item, desk):
    ok("reply", item(1).id, "--text", "Which version?\nAnd which OS?\n\nThanks.")
    assert [ok("sync", "--now")["sent"] for _ in range(2)] == [1, 0]
    assert connected.comments(1) == [("maintainer", "Which version?\nAnd which OS?\n\nThanks.")]
    assert not item(1).unread
    (message,) = ok("show", item(1).id)["messages"]
    assert (message["author"], message["sent_by"]) == ("maintainer", desk.actor)
    assert "cannot be taken back" in run("undo").err


def test_the_same_words_can_be_sent_twice_on_purpose(connected, ok, item):
    connected.comment(1, "Any news?")
    for _ in range(2):
        ok("reply", item(1).id, "--text", "Any news?")
    ok("sync", "--now")
    assert [by for by, _ in connected.comments(1)] == ["reporter", "maintainer", "maintainer"]
    assert len(ok("show", item(1).id)["messages"]) == 3


def test_reply_and_wait_lasts_until_the_reporter_writes(connected, ok, run, item):
    ok("reply", item(1).id, "--text", "Which version?", "--wait")
    ok("sync", "--now")
    connected.comment(1, "Me too.", by="colleague")
    ok("sync")
    assert (item(1).status, item(1).unread) == ("snoozed", True)
    assert [each["id"] for each in ok("list", "is:waiting")] == [item(1).id]
    assert "waiting" in run("list", "is:waiting").out
    connected.comment(1, "It is 2.3.")
    ok("sync")
    assert (item(1).status, item(1).waiting_since, ok("list", "is:waiting")) == ("inbox", None, [])


def test_a_closure_made_upstream_meanwhile_stands_and_is_told(connected, ok, run, item):
    ok("reject", item(1).id)
    connected.edit(1, state="closed")
    ran = run("sync", "--now")
    assert (ran.code, "theirs stands" in ran.err) == (1, True)
    assert (item(1).upstream.closed_as, ok("outbox")[0]["status"]) == ("done", "overtaken")


def test_a_purged_ticket_stays_out_with_its_comments_and_its_writes(connected, ok, item, desk):
    ok("reply", item(1).id, "--text", "Your card number is in this.")
    ok("purge", item(1).id, "--yes")
    time.sleep(1)  # Gitea's times are to the second
    connected.comment(1, "Here it is again.")
    assert (ok("sync", "--now")["sent"], ok("outbox")) == (0, [])
    assert desk.items.count("is:any") == 2
    assert ok("search", "again") == []
