import time

import pytest

from tests.core.base.test_credentials import GITHUB
from tests.notices import alert, fire, pods
from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.storage import events


def inbox(desk):
    return desk.items.ids("is:inbox sort:id")


def test_it_hides_what_matches_now_and_later_and_says_what(desk, run):
    fire(desk, *pods(2), alert())
    assert run("mute", "alertname:CrashLoop", "--until", "4h", "--json").json["items"] == [1, 2]
    fire(desk, *pods(3))
    assert (inbox(desk), desk.items.ids("is:muted sort:id")) == ([3], [1, 2, 4])
    assert [each["hidden"] for each in run("mutes", "--json").json] == [3]
    assert run("unmute", "alertname:CrashLoop").code == 0
    assert (inbox(desk), desk.items.ids("mute:1 sort:id")) == ([1, 2, 3, 4], [1, 2, 4])
    for kind in ("mute", "unmute"):
        assert [each.item_id for each in events.after(desk.store, 0, [kind])] == [1, 2, 4]


def test_an_alert_flaps_unseen_and_is_there_when_the_time_is_up(desk):
    fire(desk, alert(began=50))
    fire(desk, alert(began=50, ended=40))
    desk.mutes.add("1", "2s")
    fire(desk, alert(began=30))
    assert (inbox(desk), desk.items.ids("is:unread")) == ([], [])
    while desk.items.get(1).muted:
        time.sleep(0.1)
    assert (inbox(desk), desk.items.get(1).regression, desk.mutes.all()) == ([1], True, [])


def test_what_is_worse_gets_through(desk):
    fire(desk, alert(instance="a"))
    desk.mutes.add("alertname:DiskFull")
    fire(desk, alert(instance="b"), alert(instance="a", severity="critical"))
    assert inbox(desk) == [3]


def test_a_pressing_alert_with_no_severity_is_worse_than_a_warning(reopen):
    desk = reopen('profile = "operations"')
    fire(desk, alert(service="cart"))
    desk.mutes.add("service:cart")
    fire(desk, alert("SiteDown", says="Outage: production is down", severity="", service="cart"))
    assert (inbox(desk), desk.items.get(2).priority) == ([2], "urgent")


def test_a_ticket_whose_source_raises_its_priority_comes_back_and_stays(desk, add):
    add("Outage", fields={"priority": "Blocker"})
    ticket = {"external_id": "OPS-1", "title": "Slow export"}
    add(**ticket, fields={"priority": "Low"})
    desk.mutes.add("kind:ticket")
    add(**ticket, fields={"priority": "High"})
    add(**ticket, body="More", fields={"priority": "High"})
    assert (inbox(desk), desk.mutes.all()[0].let_through) == ([2], 1)


def test_spam_that_keeps_writing_stays_out_however_it_shouts(desk, write):
    def mail(number, head=""):
        sender = f"From: sales@spam.example\nMessage-ID: <{number}@x>\n{head}"
        words = f"Subject: Production is down, urgent outage {number}\n\nAct now {number}"
        desk.intake.add([write(f"{number}.eml", sender + words)])

    mail(1)
    desk.decisions.reject([1])
    desk.mutes.add("author:*spam.example*")
    mail(2, "In-Reply-To: <1@x>\n")
    mail(3)
    assert (inbox(desk), len(desk.items.ids("is:muted"))) == ([], 2)


def test_maintenance_is_muted_before_any_alert_has_come(desk, run):
    said = run("mute", "instance:db-01", "--until", "2h")
    assert "even urgent" in said.out + said.err
    fire(desk, alert(instance="db-01", severity="critical"), alert(instance="db-02"))
    assert inbox(desk) == [2]


def test_undo_takes_back_a_mute_or_an_unmute_in_its_turn(desk):
    fire(desk, alert(), alert("Other"))
    desk.decisions.reject([2])
    desk.mutes.add("alertname:DiskFull")
    assert (desk.decisions.undo().kind, inbox(desk)) == ("mute", [1])
    desk.mutes.remove(desk.mutes.add("alertname:DiskFull").mute.id)
    assert (desk.decisions.undo().kind, inbox(desk)) == ("unmute", [])
    assert (desk.decisions.undo().kind, inbox(desk)) == ("mute", [1])
    assert (desk.decisions.undo().kind, sorted(inbox(desk))) == ("reject", [1, 2])


def test_undo_takes_back_the_end_of_an_older_mute_before_a_newer_mute(desk):
    fire(desk, alert(), alert("Other"))
    desk.mutes.add("1")
    desk.mutes.add("2")
    desk.mutes.remove(1)
    assert (desk.decisions.undo().kind, inbox(desk)) == ("unmute", [])
    assert (desk.decisions.undo().kind, inbox(desk)) == ("mute", [2])


def test_an_item_under_two_mutes_waits_for_both_or_for_reopen(desk):
    fire(desk, *pods(2))
    desk.mutes.add("like:1")
    desk.mutes.add("service:cart", "1h")
    desk.mutes.remove(1)
    assert inbox(desk) == []
    desk.decisions.reopen([2])
    fire(desk, *pods(2, began=5))
    assert inbox(desk) == [2]
    desk.decisions.undo()
    assert inbox(desk) == []


def test_a_mute_of_ones_own_items_means_the_same_to_a_colleague(desk):
    assert desk.mutes.add("is:mine kind:alert").mute.query == f"assignee:{desk.actor} kind:alert"


@pytest.mark.parametrize("query", ["", "sort:id", "author:", "alertnmae:X"])
def test_a_query_that_is_cut_short_or_misspelt_mutes_nothing(desk, query):
    with pytest.raises(UsageError):
        desk.mutes.add(query)
    assert desk.mutes.all(ended=True) == []


def test_a_mute_keeps_no_credential(desk):
    with pytest.raises(Refused, match="has a credential"):
        desk.mutes.add(f"title:{GITHUB}")
    assert GITHUB not in desk.mutes.add("author:bot", reason=f"It leaks {GITHUB}").mute.reason
