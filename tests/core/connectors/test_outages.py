"""Services that fail, limit, page and drop, played by loopback servers."""

import time
from contextlib import closing
from datetime import timedelta

import pytest

from tests.servers.github import GitHub
from tests.servers.played import TOKEN
from triagedesk import Desk
from triagedesk.core.connectors.services import forge, jira_bodies
from triagedesk.core.upkeep.backup import restore
from triagedesk.storage import connections


@pytest.fixture(params=["github", "jira_cloud", "jira_data_center"])
def played(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def connected(played, ok):
    played.open("Checkout crashes on submit")
    ok("connect", *played.arguments, "--write")
    return played


def test_open_tickets_come_first_and_an_interrupted_history_goes_on(played, run, ok, desk):
    played.most_a_page = 2
    for number in range(12):
        played.open(f"Report {number}", closed=number % 4 > 0)
    played.fail(r"GET .*(state=all|%22\+ORDER)", 502, skip=3, times=99)
    assert run("connect", *played.arguments).code == 1
    assert desk.items.count("is:inbox") == 3
    assert (ok("connect")[0]["synced_at"], "502" in ok("connect")[0]["error"]) == (None, True)
    played.mend()
    played.requests.clear()
    ok("sync")
    assert (desk.items.count("is:any"), ok("connect")[0]["error"]) == (12, None)
    assert sum("issues" in each.path or "search" in each.path for each in played.requests) <= 4


def test_a_page_token_that_has_expired_starts_the_listing_again(jira_cloud, run, ok, desk):
    jira_cloud.most_a_page = 2
    for number in range(6):
        jira_cloud.open(f"Report {number}", closed=True)
    jira_cloud.fail("nextPageToken", 503, times=99)
    run("connect", *jira_cloud.arguments)
    jira_cloud.mend()
    jira_cloud.tokens.clear()
    ok("sync")
    assert desk.items.count("is:any") == 6


def test_comments_are_paged_by_time_and_by_page_where_many_share_a_second(github, ok):
    github.most_a_page = 3
    github.open("A long thread")
    for number in range(20):
        github.comment(1, f"Remark {number}")
    for each in github.said[4:12]:
        each["created_at"] = each["updated_at"] = github.said[4]["updated_at"]
    assert ok("connect", *github.arguments)["messages"] == 20


def test_jira_comments_beyond_those_in_a_search_are_fetched(jira, ok):
    jira.open("A long thread")
    for number in range(45):
        jira.comment(1, f"Remark {number}")
    assert ok("connect", *jira.arguments)["messages"] == 45


def test_a_quiet_repository_costs_only_answers_that_are_free(github, ok):
    for number in range(5):
        github.comment(github.open(f"Report {number}"), "Hello")
    ok("connect", *github.arguments)
    ok("sync")
    github.requests.clear()
    ok("sync")
    assert [each.status for each in github.requests] == [304, 304]
    github.comment(2, "News")
    assert (ok("sync")["messages"], github.requests[-1].query["since"] > "2") == (1, True)


def test_a_listing_that_fails_part_of_the_way_closes_nothing(github, ok, run, desk, monkeypatch):
    github.most_a_page = 2
    for number in range(5):
        github.open(f"Report {number}")
    ok("connect", *github.arguments)
    monkeypatch.setattr(forge, "_CHECK_EVERY", timedelta(0))
    for fault in ({"status": 404}, {"status": 200, "body": {"message": "Log in"}}, {}):
        github.fail("page=2|issues/\\d", times=99, **fault)
        assert (run("sync").code, desk.items.count("is:inbox")) == (1, 5)
        github.mend()


def test_an_expired_jira_token_is_an_error_and_not_an_empty_project(
    jira, ok, run, desk, monkeypatch
):
    jira.open("Checkout crashes")
    ok("connect", *jira.arguments)
    monkeypatch.setattr("triagedesk.core.connectors.services.jira._CHECK_EVERY", timedelta(0))
    monkeypatch.setenv("JIRA_API_TOKEN", "expired")
    assert "JIRA_API_TOKEN" in run("sync").err
    monkeypatch.delenv("JIRA_API_TOKEN")
    assert ("you have none" in run("sync").err, desk.items.count("is:inbox")) == (True, 1)


def test_a_jira_issue_that_a_colleague_cannot_see_is_neither_closed_nor_missed(
    jira, ok, item, monkeypatch
):
    jira.open("Salaries are exposed", hidden_from="colleague")
    jira.open("Checkout crashes")
    ok("connect", *jira.arguments)
    monkeypatch.setattr("triagedesk.core.connectors.services.jira._CHECK_EVERY", timedelta(0))
    jira.comment(1, "It is worse than I thought.")
    jira.me = "colleague"
    ok("sync")
    ok("sync")
    assert (item(1).status, item(1).unread) == ("inbox", False)
    jira.me = "maintainer"
    ok("sync")
    assert item(1).unread


def test_a_jira_issue_that_moves_stays_one_item(jira, ok, desk, monkeypatch):
    jira.open("Checkout crashes")
    jira.open("Export fails")
    ok("connect", *jira.arguments)
    jira.edit(1, key="WEB-9")
    monkeypatch.setattr("triagedesk.core.connectors.services.jira._CHECK_EVERY", timedelta(0))
    ok("sync")
    assert {each.ref for each in desk.items.list("is:inbox")} == {"WEB-9", "OPS-2"}


def test_jira_types_components_priorities_and_links_are_its_own_fields(jira, ok, item):
    jira.open("Dark mode", components=["Search"])
    jira.open("Night mode", issuetype="Spike")
    ok("connect", "jira", "project = OPS ORDER BY rank", "--url", jira.url, "--write")
    assert (item(1).type, item(1).owner, item(2).type) == ("bug", "Search", "spike")
    ok("correct", "OPS-1", "--type", "feature", "--owner", "Billing")
    ok("prioritize", "OPS-1", "--level", "urgent")
    ok("duplicate", "OPS-2", "--of", "OPS-1")
    ok("sync", "--now")
    made = [jira.issues[1][each] for each in ("issuetype", "components", "priority")]
    assert made == ["New Feature", ["Billing"], "Highest"]
    assert (set(jira.links), jira.issues[2]["resolution"]) == ({("Duplicate", 2, 1)}, "Duplicate")


def test_github_is_given_the_reason_and_the_originals_id(github, ok, item):
    for title in ("It crashes", "It dies", "Rewrite it"):
        github.open(title)
    ok("connect", *github.arguments, "--write")
    ok("duplicate", "shop#2", "--of", "shop#1")
    ok("reject", "shop#3")
    ok("sync", "--now")
    assert [github.issues[n]["state_reason"] for n in (2, 3)] == ["duplicate", "not_planned"]
    assert github.issues[2]["duplicate_of"] == github.issues[1]["id"]


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_obeyed(connected, ok, run, desk):
    connected.fail("GET", 429, headers={"Retry-After": 0})
    ok("sync")
    ok("done", 1, "--notes", "Fixed")
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 900}
    connected.fail("GET", 403, headers=spent)
    assert "rate limit" in run("sync", "--now").err
    connected.requests.clear()
    assert (run("sync", "--now").code, connected.requests) == (1, [])
    desk.store.execute("update connections set limits = '{}'")
    assert (ok("sync", "--now")["sent"], connected.state(1)) == (1, "closed")


@pytest.mark.parametrize("status", [None, 502])
@pytest.mark.parametrize("arrived", [True, False])
def test_a_comment_whose_answer_is_lost_is_posted_once(connected, ok, run, item, status, arrived):
    ok("reply", 1, "--text", "Which version?")
    connected.fail("POST", status, after=arrived)
    assert run("sync", "--now").code == (not arrived)
    ok("sync", "--now")
    assert connected.comments(1) == [("maintainer", "Which version?")]
    assert (item(1).unread, len(ok("show", 1)["messages"])) == (False, 1)


def test_a_comment_in_doubt_is_looked_for_when_the_service_is_back(connected, ok, run, item):
    ok("reply", 1, "--text", "Which version?", "--wait")
    connected.fail("POST", after=True)
    connected.fail("GET .*comment", 503, skip=1, times=99)
    run("sync", "--now")
    assert ok("outbox")[0]["status"] == "sending"
    connected.mend()
    ok("sync", "--now")
    assert (len(connected.comments(1)), item(1).unread, item(1).status) == (1, False, "snoozed")


def test_a_reopening_whose_answer_is_lost_is_still_no_news(connected, ok, item):
    connected.edit(1, state="closed")
    ok("sync")
    ok("reopen", 1)
    connected.fail("PATCH|POST", after=True)
    ok("sync", "--now")
    assert (len(connected.writes()), item(1).unread, item(1).regression) == (1, False, False)


def test_one_entry_that_keeps_failing_holds_up_only_its_own_item(github, ok, run):
    github.open("One")
    github.open("Two")
    ok("connect", *github.arguments, "--write")
    ok("reply", "shop#1", "--text", "Fixed in 2.4")
    ok("done", "shop#1", "shop#2", "--notes", "Fixed")
    github.fail("POST", 500, times=99)
    assert run("sync", "--now").code == 1
    assert (github.state(1), github.state(2)) == ("open", "closed")


def test_a_write_that_is_dropped_with_a_200_is_a_listed_failure(connected, ok, run):
    connected.may_push, connected.drops_edits = False, True
    ok("label", 1, "--add", "P0")
    assert "changed nothing" in run("sync", "--now").err
    assert [each["id"] for each in ok("status")["failures"]] == ["outbox:1"]


def test_a_restored_backup_does_not_post_a_reply_again(connected, ok, desk, tmp_path):
    ok("reply", 1, "--text", "Which version?")
    backup = desk.backups.write(tmp_path / "backup.db")
    ok("sync", "--now")
    with closing(Desk.open(restore(backup, tmp_path / "again").workspace)) as again:
        assert not again.connections.send().tally.failures + again.connections.sync().tally.failures
        assert [each.entry.status for each in again.outbox.all()] == ["sent"]
    assert len(connected.comments(1)) == 1


def test_a_secret_is_in_no_file_and_no_message(github, ok, run, desk, tmp_path, monkeypatch):
    github.open("Checkout crashes")
    ok("connect", *github.arguments, "--write")
    ok("reject", 1)
    github.fail("PATCH", 422, {"message": f"No such token as {TOKEN}"})
    said = run("sync", "--now").err
    monkeypatch.setenv("GH_TOKEN", f"{TOKEN}-revoked")
    said += run("sync").err
    assert ("422" in said, "401" in said, TOKEN in said) == (True, True, False)
    desk.backups.write(desk.workspace.root / "backup.db")
    files = [each for each in tmp_path.parent.rglob("*") if each.is_relative_to(tmp_path)]
    assert not any(TOKEN.encode() in each.read_bytes() for each in files if each.is_file())


def test_a_secret_follows_no_redirect_or_link_to_another_host(github, ok, run):
    github.open("Checkout crashes")
    ok("connect", *github.arguments)
    with closing(GitHub()) as other:
        github.fail("GET", 301, headers={"Location": f"{other.url}/user"})
        assert "redirects to" in run("sync").err
        github.fail(
            "GET",
            200,
            [github._shown(github.issues[1])],
            {"Link": f'<{other.url}/x?page=2>; rel="next"'},
        )
        ok("sync")
        assert other.requests == []


def test_a_connection_that_is_pointed_elsewhere_sends_nothing_there(github, ok, configure, desk):
    github.open("Checkout crashes")
    ok("connect", *github.arguments, "--write")
    ok("reject", 1)
    configure(target="example/shop-two")
    assert ok("outbox")[0]["status"] == "failed"
    assert (github.writes(), ok("connect")[0]["synced_at"]) == ([], None)
    assert connections.of_items(desk.store, [1])


def test_a_failed_write_that_is_undone_is_not_retried(connected, ok, run):
    connected.may_push, connected.drops_edits = False, True
    ok("label", 1, "--add", "P0")
    run("sync", "--now")
    ok("undo")
    connected.may_push, connected.drops_edits = True, False
    ok("retry")
    ok("sync", "--now")
    assert (connected.labels(1), ok("status")["failures"]) == (set(), [])


def test_a_closure_that_met_an_outage_and_is_undone_never_goes(connected, ok, run):
    ok("reject", 1)
    connected.fail("PATCH|POST", 502)
    run("sync", "--now")
    ok("undo")
    assert ok("sync", "--now")["sent"] == 0


def test_the_limit_for_having_no_token_ends_with_a_token_and_the_listing_goes_on(
    github, ok, run, monkeypatch
):
    github.most_a_page = 2
    for number in range(6):
        github.open(f"Report {number}")
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.setenv("PATH", "")
    github.fail("state=open", 429, headers={"Retry-After": 3600}, skip=2)
    assert run("connect", *github.arguments, "--json").json["added"] == 4
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    github.requests.clear()
    assert (ok("sync")["added"], github.requests[0].query["page"]) == (2, "3")


def test_jira_is_closed_with_the_resolution_that_claims_least():
    names = ("Known Error", "Cannot Reproduce", "Won't Do", "Done", "Duplicate")
    screen = {"resolution": {"allowedValues": [{"id": name, "name": name} for name in names]}}
    to = {"name": "Closed", "statusCategory": {"key": "done"}}
    offered = [{"id": "1", "name": "Close", "to": to, "fields": screen}]
    moves = (jira_bodies.transition(offered, each) for each in ("done", "rejected", "duplicate"))
    assert [each["fields"]["resolution"]["id"] for each in moves] == [
        "Done",
        "Won't Do",
        "Duplicate",
    ]


def test_a_comma_in_a_name_at_jira_is_no_separator(jira_cloud, ok, item, configure):
    jira_cloud.me = "Doe, Jane"
    jira_cloud.open("Dark mode", components=["Search, beta"])
    ok("connect", *jira_cloud.arguments, "--write")
    configure(mapping={"owners": {"beta": "Search, beta"}})
    ok("assign", 1, "--to", "me")
    ok("sync", "--now")
    assert (jira_cloud.assignees(1), item(1).owner) == (["Doe, Jane"], "beta")


def test_an_item_in_two_connections_is_written_through_the_one_that_writes(jira, ok):
    jira.open("Checkout crashes")
    ok("connect", *jira.arguments, "--write")
    ok("connect", "jira", "project = OPS", "--url", jira.url)
    ok("reject", 1)
    assert (ok("sync", "--now")["sent"], jira.state(1)) == (1, "closed")
