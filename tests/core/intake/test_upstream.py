"""What each tracker's export says of a ticket's state, priority and assignees."""

import json

import pytest


def ticket(**more):
    return "a.json", json.dumps([{"id": 7, "title": "Cart crashes", **more}])


def row(heading, cells, name="7"):
    return "a.csv", f"Number,Title,{heading}\n{name},Cart crashes,{cells}\n"


def jira(**fields):
    issue = {"key": "OPS-7", "fields": {"summary": "Cart crashes", **fields}}
    return "a.json", json.dumps({"issues": [issue]})


def azure(**fields):
    fields = {f"System.{name}": value for name, value in fields.items()}
    item = {"id": 7, "fields": {"System.Title": "Cart crashes", **fields}}
    return "a.json", json.dumps({"count": 1, "value": [item]})


STATES = {
    "github": (ticket(state="closed", state_reason="completed"), "done"),
    "github not planned": (ticket(state="CLOSED", stateReason="NOT_PLANNED"), "rejected"),
    "github duplicate": (ticket(state="closed", state_reason="duplicate"), "duplicate"),
    "github reopened": (ticket(state="open", state_reason="reopened"), "inbox"),
    "gh without state": (ticket(closed=True), "done"),
    "gitlab": (ticket(state="opened", closed_at="2026-01-01T00:00:00Z"), "inbox"),
    "gitlab csv": (row("State", "Closed (duplicated)"), "duplicate"),
    "gitea": (ticket(state="closed", labels=[{"name": "wontfix"}]), "rejected"),
    "jira": (row("Status,Resolution", "Resolved,Won't Fix"), "rejected"),
    "jira unresolved": (row("Status,Resolution", "Patch Available,Unresolved"), "inbox"),
    "jira left its resolution": (row("Status,Resolution", "Reopened,Fixed"), "inbox"),
    "jira resolution alone": (row("Resolution", "Duplicate"), "duplicate"),
    "jira category": (jira(status={"name": "Live", "statusCategory": {"key": "done"}}), "done"),
    "jira open category": (row("Status,Status Category", "Resolved,In Progress"), "inbox"),
    "linear": (ticket(state={"name": "Not now", "type": "canceled"}), "rejected"),
    "linear csv": (row("Status", "Duplicate"), "duplicate"),
    "linear custom": (row("Status,Completed,Canceled", "Icebox,,2026-01-01"), "rejected"),
    "zendesk": (ticket(status="solved"), "done"),
    "zendesk hold": (ticket(status="hold"), "inbox"),
    "servicenow": (row("incident_state,active", "Closed,false", "INC0000045"), "done"),
    "servicenow number": (row("state", "8", "INC0000045"), "rejected"),
    "servicenow task": (row("state,active", "3,false", "TASK0000045"), "done"),
    "servicenow on hold": (row("state", "3", "INC0000045"), "inbox"),
    "azure devops": (azure(State="Closed", Reason="As Designed"), "rejected"),
    "azure devops new": (azure(State="New", Reason="New defect reported"), "inbox"),
    "bugzilla": (row("bug_status,resolution", "VERIFIED,FIXED"), "done"),
    "bugzilla new": (row("bug_status,resolution", "NEW, ---"), "inbox"),
    "bugzilla api": (ticket(status="RESOLVED", resolution="WORKSFORME", is_open=False), "rejected"),
    "redmine": (ticket(status={"id": 9, "name": "Deployed", "is_closed": True}), "done"),
    "redmine csv": (row("Status,Closed", "Feedback,2026-01-01 10:00"), "inbox"),
    "a closing date alone": (row("Closed at", "2026-01-01"), "done"),
    "german": (row("Status", "ERLEDIGT"), "done"),
}


@pytest.mark.parametrize(("file", "status"), STATES.values(), ids=STATES)
def test_closed_keeps_its_meaning(desk, write, file, status):
    tally = desk.intake.add([write(*file)])
    assert (tally.closed, tally.unknown_statuses) == (status != "inbox", [])
    (item,) = desk.items.list(f"is:{status}")
    assert (item.status, item.closed_upstream, item.unread) == (status, status != "inbox", False)
    assert desk.items.count("is:failed") == 0


@pytest.mark.parametrize(
    ("file", "level"),
    [
        (row("Priority", "Blocker"), "urgent"),
        (row("Priority", "Major"), "normal"),
        (row("priority", "2 - High"), "high"),
        (row("priority,bug_severity", "--,trivial"), "low"),
        (ticket(priority=0, priorityLabel="Low"), "low"),
        (ticket(labels=[{"name": "priority: high"}]), "high"),
        (ticket(labels=["P-high"]), "high"),
        (ticket(labels=["P0"]), "urgent"),
        (jira(priority={"name": "Lowest"}), "low"),
    ],
)
def test_the_sources_priority_is_the_items(desk, write, file, level):
    desk.intake.add([write(*file)])
    assert desk.items.ids(f"priority:{level}") == [1]


def test_an_unknown_status_is_open_is_reported_once_and_can_be_mapped(desk, reopen, write, caplog):
    tallies = [desk.intake.add([write(*row("Status", "Shipped", name))]) for name in "78"]
    assert [each.unknown_statuses for each in tallies] == [["Shipped"], []]
    assert caplog.text.count('"Shipped"') == 1
    assert desk.items.count("is:inbox") == 2
    assert reopen('[upstream.statuses]\nshipped = "done"\n').items.count("is:done") == 2
    assert reopen("").items.count("is:inbox -is:regression") == 2


def test_upstream_facts_can_be_queried(desk, write):
    people = [{"login": "on-call"}, {"login": "dba"}]
    desk.intake.add([write(*ticket(state="open", assignees=people, priority="Blocker"))])
    for query in ("assignee:dba", "upstream:open", "priority:blocker", "priority:>=high"):
        assert desk.items.ids(query) == [1], query
    assert not desk.items.ids("is:unassigned") and not desk.items.ids("upstream:closed")
    desk.intake.add([write(*ticket(assignees=[]))])
    assert desk.items.ids("is:unassigned priority:urgent upstream:open") == [1]


def test_pull_requests_stay_out_of_lists_that_do_not_ask(desk, reopen, write):
    def pull(number):
        url = f"https://github.com/example/shop/pull/{number}"
        return write(*ticket(id=number, html_url=url, state="open"))

    desk.intake.add([pull(1)])
    assert not desk.items.ids() and desk.items.ids("kind:pull_request") == [1]
    assert desk.items.get("shop#1").kind == "pull_request"
    reopen("[upstream]\npull_requests = true\n").intake.add([pull(2)])
    assert desk.items.ids("is:inbox") == [2]


def test_a_mapping_brings_back_no_taught_history(desk, reopen, write):
    desk.teacher.teach(write(*row("Type,Status,Priority", "bug,Open,Sev A")), "Type")
    mapped = reopen('[upstream.priorities]\n"Sev A" = "urgent"\n')
    assert mapped.items.ids("is:done priority:urgent") == [1]
