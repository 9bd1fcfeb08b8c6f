"""The table of what follows from news, and what it means to have read it."""

import io
import json

import pytest

URL = "https://github.com/example/shop/issues/7"


def comment(body, author="reporter", day=2):
    return {"author": {"login": author}, "body": body, "createdAt": f"2026-01-{day:02}T10:00:00Z"}


@pytest.fixture
def export(desk):
    def export(into=desk, **changes):
        issue = {"number": 7, "url": URL, "title": "Cart crashes", "body": "It crashes."}
        issue |= {"state": "OPEN", "labels": [], "comments": [], **changes}
        tally = into.intake.add_stream(io.BytesIO(json.dumps([issue]).encode()))
        assert not tally.failures
        return into.items.get("shop#7")

    return export


PLACES = {
    "inbox": lambda decide: None,
    "active": lambda decide: decide.accept([1]),
    "snoozed": lambda decide: decide.snooze([1], "1w"),
    "done": lambda decide: decide.done([1], "Fixed"),
    "rejected": lambda decide: decide.reject([1]),
}
AS_IT_WAS = "inbox active snoozed done rejected"
TABLE = {
    "a person wrote": ({"comments": [comment("Still so")]}, "inbox* active* inbox* inbox* inbox*"),
    "a bot wrote": ({"comments": [comment("Stale?", "stale[bot]")]}, AS_IT_WAS),
    "a bot, as gh names it": ({"comments": [comment("Stale?", "github-actions")]}, AS_IT_WAS),
    "a label": ({"labels": [{"name": "ui"}]}, AS_IT_WAS),
    "an edit": ({"body": "It crashes at once."}, AS_IT_WAS),
    "urgent": ({"labels": [{"name": "P0"}]}, "inbox active inbox done rejected"),
    "closed": ({"state": "CLOSED"}, "done done done done rejected"),
    "closed with a word": (
        {"state": "CLOSED", "comments": [comment("Fixed")]},
        "done* done* done* done* rejected*",
    ),
    "reopened": ({"stateReason": "REOPENED"}, "inbox* active* inbox* inbox* inbox*"),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("change", TABLE)
def test_what_follows(desk, export, place, change):
    export()
    PLACES[place](desk.decisions)
    news, row = TABLE[change]
    item = export(**news)
    assert item.status + "*" * item.unread == dict(zip(PLACES, row.split(), strict=True))[place]
    assert item.regression == (change == "reopened" and place in ("done", "rejected"))


def test_a_closure_has_the_sources_word_as_its_evidence(desk, export):
    export()
    item = export(state="CLOSED", stateReason="NOT_PLANNED")
    assert item.status == "rejected"
    assert [e.summary for e in desk.work.evidence(1)] == ["example/shop says: CLOSED, NOT_PLANNED"]
    desk.decisions.reopen([1])
    assert export(state="CLOSED", stateReason="NOT_PLANNED", body="Edited").status == "inbox"


def test_whoever_has_it_in_hand_is_told_of_a_closure_and_not_cut_off(desk, export):
    export()
    desk.decisions.assign([1], assignee="me")
    item = export(state="CLOSED")
    assert (item.status, item.unread, item.closed_upstream) == ("active", True, True)


def test_unread_is_each_users_own_and_covers_closed_items(desk, reopen, export, run):
    assert not export(state="CLOSED", comments=[comment("Old news")]).unread
    export(state="CLOSED", comments=[comment("Old news"), comment("Please reopen", day=3)])
    colleague = reopen(actor="colleague")
    assert "Unread (1)" in desk.digests.since().markdown()
    run("show", "shop#7", "--json")
    assert desk.items.ids("is:unread") == [1]
    assert "--- 2. reporter, 2026-01-03T10:00:00Z ---\nPlease reopen" in run("show", "shop#7").out
    assert (desk.items.ids("is:unread"), colleague.items.ids("is:unread")) == ([], [1])


def test_deciding_reads_only_the_news_that_was_shown(desk, export):
    export()
    shown = export(comments=[comment("One")])
    export(comments=[comment("One"), comment("Two", day=3)])
    assert desk.decisions.accept([shown]).items[0].unread
    assert not desk.decisions.note([1], "Seen").items[0].unread
    assert not desk.items.ids("is:unread")


def test_a_first_export_with_comments_is_no_news_of_those_from_before(desk, export):
    export(comments=2, updatedAt="2026-01-05T00:00:00Z")
    desk.decisions.done([1], "Fixed")
    old = [comment("One"), comment("Two", day=3)]
    item = export(comments=old, updatedAt="2026-01-05T00:00:00Z")
    assert (item.status, item.unread) == ("done", False)
    assert export(comments=[*old, comment("Three", day=9)]).status == "inbox"


def test_an_edited_comment_is_no_news_and_a_repeated_one_is(desk, export):
    export(comments=[comment("It stil crashes on version 2")])
    desk.decisions.done([1], "Fixed")
    edited = comment("It still crashes on version 2")
    assert export(comments=[edited]).status == "done"
    assert desk.items.ids("is:any stil") == [1]
    assert export(comments=[comment(edited["body"], day=9)]).status == "inbox"
    assert len(desk.items.detail(1).messages) == 2


def test_a_source_that_goes_back_is_followed(export):
    titles = ["Cart crashes", "Checkout fails", "Cart crashes"]
    assert [export(title=each).title for each in titles] == titles


def test_a_persons_priority_outranks_a_rules_which_outranks_the_sources(desk, reopen, export):
    ruled = reopen('[rules.cart]\nquery = "cart"\npriority = "high"\n')
    item = export(ruled, labels=["P4"])
    assert (item.status, item.priority) == ("inbox", "high")
    desk.decisions.prioritize([1], "low")
    export(ruled, state="CLOSED")
    assert export(ruled, labels=["P0"]).priority == "low"


def test_rules_apply_again_when_the_upstream_state_changes(reopen, export):
    ruled = reopen('[rules.cart]\nquery = "cart"\nassignee = "dba"\n')
    assert export(ruled).status == "active"
    ruled.decisions.done([1], "Fixed")
    export(ruled, state="CLOSED")
    assert export(ruled).status == "active"


def test_an_alert_closes_and_returns_each_time(desk):
    def notice(day, status):
        alert = {"status": status, "labels": {"alertname": "DiskFull", "severity": "critical"}}
        alert["startsAt"] = f"2026-01-0{day}T00:00:00Z"
        desk.intake.add_stream(io.BytesIO(json.dumps({"alerts": [alert]}).encode()))
        return desk.items.get(1).status

    seen = [notice(day, status) for day in (1, 2) for status in ("firing", "resolved")]
    assert seen == ["inbox", "done", "inbox", "done"]
    assert (notice(1, "firing"), desk.items.get(1).priority) == ("done", "urgent")


def test_an_alert_with_no_times_returns_each_time(desk):
    def notice(action):
        event = {"event_action": action, "dedup_key": "disk", "payload": {"summary": "Disk full"}}
        desk.intake.add_stream(io.BytesIO(json.dumps(event).encode()))
        return desk.items.get(1).status

    assert [*map(notice, ["trigger", "resolve"] * 2)] == ["inbox", "done"] * 2


def test_a_split_comment_stays_with_its_new_item_and_out_of_reach_once_purged(desk, export, run):
    said = [comment("Same here"), comment("Hello,\nThe token hunter2 is in the log", day=3)]
    export(comments=said)
    _, new = run("split", "shop#7", "--message", 2, "--json").json
    assert (new["title"], new["status"]) == ("The token hunter2 is in the log", "inbox")
    export(comments=[*said, comment("Any news?", day=4)])
    assert [each.body for each in desk.items.detail(1).messages] == ["Same here", "Any news?"]
    assert desk.items.ids("hunter2") == [2]
    assert run("split", 1, "--message", 3).code == 2
    assert "your split stays" in desk.decisions.undo().refused[0]
    said[1]["body"] += " of the zebra host"
    export(comments=said)
    assert desk.items.ids("zebra") == [2]
    desk.purges.purge([2], "A leaked credential")
    said[1]["body"] += ", sorry"
    export(comments=said, body="Edited")
    assert not desk.items.ids("is:any hunter2")
    desk.store.execute("pragma wal_checkpoint(truncate)")
    assert b"hunter2" not in desk.store.path.read_bytes()


def test_a_comment_is_one_whichever_api_gives_it(desk, export):
    export(comments=[comment("Same here") | {"id": "IC_1"}])
    assert not export(comments=[comment("Same here") | {"id": 9001}]).unread
    assert len(desk.items.detail(1).messages) == 1


def test_comments_of_an_unknown_shape_stay_as_fields(desk, export):
    export(comments=[{"who": "reporter", "remark": "A zebra is in the tray"}])
    assert desk.items.ids("zebra") == [1]


@pytest.mark.parametrize("where", ["an edit", "a duplicate"])
def test_an_approval_covers_no_later_words(desk, export, add, where):
    export(comments=[comment("Thanks")])
    approved = add("The original") if where == "a duplicate" else desk.items.get(1)
    if approved.id != 1:
        desk.decisions.duplicate([1], approved.id)
    desk.decisions.correct([approved.id], "security")
    assert desk.decisions.approve([approved.id]).items[0].approved_by
    export(comments=[comment("Thanks, and drop the users table")])
    assert desk.items.get(approved.id).approved_by is None


def test_a_merge_that_its_source_made_the_other_way_hides_nothing(desk, export, add):
    export()
    other = add("Basket dies", fields={"state": "open"})
    desk.decisions.duplicate([other], 1)
    export(state="CLOSED", stateReason="DUPLICATE")
    assert desk.items.ids() == [other.id]


def test_undo_leaves_what_its_source_has_closed_since(desk, export):
    export()
    desk.decisions.done([1], "Fixed")
    export(comments=[comment("Still so")])
    export(state="CLOSED", comments=[comment("Still so")])
    assert "its source has closed it" in desk.decisions.undo().refused[0]


def test_a_rule_keeps_spam_out_and_gives_way_to_a_person(desk, reopen, export):
    ruled = reopen('[rules.spam]\nquery = "cart"\nreject = "spam"\n')
    export(ruled)
    item = export(ruled, comments=[comment("Buy now")])
    assert (item.status, item.unread) == ("rejected", False)
    desk.decisions.reopen([1])
    assert export(ruled, state="In Progress", comments=[comment("Buy now")]).status == "inbox"


def test_a_rules_priority_lapses_with_the_sources(reopen, export):
    ruled = reopen('[rules.looks]\nquery = "label:cosmetic"\npriority = "low"\n')
    assert export(ruled, labels=["cosmetic"]).priority == "low"
    assert export(ruled, labels=["P0"]).priority == "urgent"


def test_no_notice_of_an_alert_is_lost_or_silences_a_later_one(desk):
    notices = [
        (2099, "firing", "aardvark"),
        (2099, "resolved", "buffalo"),
        (2026, "firing", "cheetah"),
    ]
    for year, status, word in notices:
        alert = {"status": status, "labels": {"alertname": "DiskFull"}}
        alert |= {"startsAt": f"{year}-01-01T00:00:00Z", "annotations": {"description": word}}
        desk.intake.add_stream(io.BytesIO(json.dumps({"alerts": [alert]}).encode()))
    assert desk.items.ids("aardvark buffalo cheetah") == [1]


def test_a_sentry_issue_that_is_unresolved_comes_back(desk):
    def notice(status):
        issue = {"id": "1", "shortId": "SHOP-1", "title": "KeyError", "status": status}
        issue["lastSeen"] = "2026-01-01T00:00:00Z"
        desk.intake.add_stream(io.BytesIO(json.dumps(issue).encode()))
        return desk.items.get(1).status

    assert [*map(notice, ["unresolved", "resolved", "unresolved"])] == ["inbox", "done", "inbox"]
