import json

import pytest

from triagedesk.core.base.errors import InputError
from triagedesk.core.intake.arrivals import digest_of
from triagedesk.core.readers import json_values
from triagedesk.core.readers.formats import read_file

ISSUE = {
    "id": "I_abc",
    "number": 12,
    "title": "Export fails",
    "body": "It stops",
    "url": "https://github.com/o/r/issues/12",
    "author": {"login": "reporter", "name": "A reporter"},
    "labels": [{"name": "bug", "color": "f00"}, {"name": "ui", "color": "0f0"}],
    "comments": [{"body": "Here too"}, {"body": "And here"}],
    "createdAt": "2024-03-15T10:00:00Z",
}
ALERT = {
    "status": "firing",
    "labels": {"alertname": "DiskFull", "instance": "db1", "severity": "critical"},
    "annotations": {"summary": "Disk is full", "description": "2% left"},
    "startsAt": "2024-03-15T10:00:00.123456789Z",
    "endsAt": "0001-01-01T00:00:00Z",
    "fingerprint": "abc1",
}


def test_an_issue_from_gh_has_its_comments_as_messages(read):
    (record,) = read("a.json", [ISSUE])
    assert (record.external_id, record.source, record.author) == ("12", "o/r", "reporter")
    assert (record.labels, record.created_at.day) == (("bug", "ui"), 15)
    assert [each.body for each in record.messages] == ["Here too", "And here"]
    assert not [name for name in record.fields if name.startswith("comments")]


@pytest.mark.parametrize(
    "wrapped",
    [
        ISSUE,
        {"count": 1, "tickets": [ISSUE], "users": [{"id": 1, "name": "An agent"}]},
        {"issues": [ISSUE], "title": "Sprint 5"},
        {"data": {"repository": {"issues": {"nodes": [ISSUE]}}}},
        {"action": "opened", "repository": {"description": "A tool"}, "issue": ISSUE},
        [[ISSUE], []],
    ],
)
def test_records_are_found_inside_envelopes(read, wrapped):
    assert [record.title for record in read("a.json", wrapped)] == ["Export fails"]


def test_a_tickets_own_list_is_not_an_envelope(read):
    order = {"items": [{"description": "A cable"}], "title": "Order is late"}
    assert [record.title for record in read("a.json", order)] == ["Order is late"]


@pytest.mark.parametrize("empty", [[], {"issues": [], "total": 0}])
def test_an_empty_export_has_no_records(read, empty):
    assert read("stdin", empty) == []


@pytest.mark.parametrize("key", ["tickets", "bugs"])
def test_a_long_array_in_an_envelope_gives_each_record_once(read, key):
    tickets = [{"id": number, "subject": "A"} for number in range(1500)]
    records = read("a.json", {"data": {key: tickets, "next": None}, "took": 4})
    assert [record.external_id for record in records] == [str(number) for number in range(1500)]


def test_jiras_api_gives_its_key_and_rich_description(read):
    words = {"type": "paragraph", "content": [{"type": "text", "text": "It stops"}]}
    fields = {"summary": "Export fails", "description": {"type": "doc", "content": [words]}}
    (record,) = read("a.json", {"issues": [{"id": "1001", "key": "POL-3", "fields": fields}]})
    assert (record.global_id, record.title, record.body) == (
        None,
        "Export fails",
        "It stops",
    )


def test_objects_with_no_title_need_one_named(read, refusal):
    assert '"host, disk"; name one with --title' in refusal("a.json", {"host": "a", "disk": "full"})
    assert "--title" in refusal("a.json", [{"host": "db1"}, {"host": "db2"}])
    assert len(read("a.json", [{"host": "db1"}, {"host": "db2"}], title="host")) == 2


def test_half_an_emoji_becomes_a_replacement_character(read):
    title = "Cut \ud83d, whole 😀, typed \\ud83d"
    for name in ("a.json", "a.jsonl"):
        assert read(name, {"title": title})[0].title == title.replace("\ud83d", "\ufffd")


@pytest.mark.parametrize("shift", range(13))
def test_an_escaped_emoji_survives_any_place_in_the_read_buffer(read, shift):
    body = "x" * (json_values._BUFFER - 40 + shift) + "😀" * 5
    assert read("a.json", {"body": body})[0].body == body


def test_json_from_powershell_and_jq_is_read(read):
    assert read("a.json", json.dumps([ISSUE]).encode("utf-16"))[0].title == "Export fails"
    assert len(read("a.jsonl", json.dumps(ISSUE, indent=2) * 2)) == 2


@pytest.mark.parametrize(
    ("name", "text", "titles", "cause"),
    [
        ("a.jsonl", '{"title": "A"}\n{broken\n{"title": "C"}\n', ["A", "C"], "line 2"),
        ("a.json", '[{"title": "A"}, {"title": "B', ["A"], "not valid JSON"),
        ("a.json", f"[{'9' * 5000}]", [], "over 4,000 digits"),
        ("a.json", f"[1e{'9' * 30}]", [], "over 4,000 digits"),
        ("a.jsonl", f'{"9" * 5000}\n{{"title": "C"}}', ["C"], "line 1 has a number"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_json_is_reported_after_the_records_that_are_whole(write, name, text, titles, cause):
    records = []
    with pytest.raises(InputError, match=cause):
        records.extend(read_file(write(name, text)))
    assert [record.title for record in records] == titles


def test_each_alert_of_a_group_is_a_record_with_its_own_fingerprint(read):
    over = ALERT | {"fingerprint": "abc2", "status": "resolved"}
    firing, resolved = read("a.json", {"title": "2 alerts", "alerts": [ALERT, over]})
    assert (firing.title, firing.body) == ("DiskFull: Disk is full (db1)", "2% left")
    assert (firing.global_id, firing.resolved, firing.created_at.hour) == ("alert:abc1", False, 10)
    assert (resolved.global_id, resolved.resolved) == ("alert:abc2", True)


def test_polling_a_firing_alert_gives_the_same_record(read):
    later = ALERT | {"endsAt": "2024-03-15T11:00:00Z", "updatedAt": "2024-03-15T10:56:00Z"}
    assert [*map(digest_of, read("a.json", [ALERT]))] == [*map(digest_of, read("a.json", [later]))]


def test_a_pagerduty_incident_has_one_id_in_webhooks_and_in_the_api(read):
    incident = {"id": "P1", "title": "Site is down", "urgency": "high", "status": "triggered"}
    event = {"id": "E1", "resource_type": "incident", "event_type": "incident.resolved"}
    (listed,) = read("a.json", {"incidents": [incident | {"incident_number": 4}]})
    (told,) = read("a.json", {"event": event | {"data": incident}})
    assert listed.global_id == told.global_id == "alert:pagerduty:P1"
    assert (listed.resolved, told.resolved, told.fields["urgency"]) == (False, True, "high")


def test_an_acknowledgement_or_a_note_is_no_new_firing(read):
    event = {"resource_type": "incident", "event_type": "incident.annotated"}
    note = {"id": "N1", "content": "Looking", "incident": {"id": "P1", "summary": "Site is down"}}
    (record,) = read("a.json", {"event": event | {"data": note}})
    assert (record.external_id, record.body, record.follow_up) == ("P1", "Looking", True)


def test_a_pagerduty_routing_key_is_not_kept(read):
    event = {"routing_key": "secret", "event_action": "trigger", "dedup_key": "disk"}
    (record,) = read("a.json", event | {"payload": {"summary": "Disk is full"}})
    assert record.title == "Disk is full" and "secret" not in repr(record)


def test_a_sentry_event_belongs_to_its_issue(read):
    issue = {"id": "77", "shortId": "WEB-2", "title": "KeyError", "culprit": "views in cart"}
    event = {"event_id": "e1", "issue_id": "77", "title": "KeyError"}
    (created,) = read("a.json", {"action": "created", "data": {"issue": issue}})
    (fired,) = read("a.json", {"action": "triggered", "data": {"event": event}})
    assert (created.external_id, created.body) == ("WEB-2", "views in cart")
    assert created.global_id == fired.global_id == "alert:sentry:77"


def test_an_acknowledgement_leaves_a_done_incident_done_but_a_reopening_does_not(desk, write):
    def told(what, hour):
        event = {"resource_type": "incident", "event_type": f"incident.{what}"}
        event |= {"occurred_at": f"2024-03-15T{hour}:00:00Z", "data": {"id": "P1", "title": "Down"}}
        desk.intake.add([write(f"{what}.json", json.dumps({"event": event}))])
        item = desk.items.get(1)
        return item.status, item.repeats

    told("triggered", 10)
    desk.decisions.done([1], "Restarted")
    assert told("acknowledged", 11) == ("done", 1)
    assert told("reopened", 12) == ("inbox", 2)


def test_a_sentry_issue_seen_again_is_a_regression_of_the_same_age(desk, write):
    issue = {"id": "77", "shortId": "WEB-2", "title": "KeyError", "firstSeen": "2024-03-01"}
    desk.intake.add([write("a.json", json.dumps(issue | {"lastSeen": "2024-03-02"}))])
    desk.decisions.done([1], "Fixed")
    desk.intake.add([write("b.json", json.dumps(issue | {"lastSeen": "2024-03-09"}))])
    item = desk.items.get(1)
    assert (item.status, item.regression, item.created_at[:10]) == ("inbox", True, "2024-03-01")


def test_two_hundred_firings_are_one_item_with_a_count(desk, write):
    firings = [ALERT | {"startsAt": 1_710_000_000 + 60 * number} for number in range(200)]
    desk.intake.add([write(f"{n}.json", json.dumps(each)) for n, each in enumerate(firings)])
    assert [item.repeats for item in desk.items.list("is:any")] == [200]


def test_a_webhook_keeps_the_comment_that_it_brings(read):
    hook = {"issue": {"number": 7, "title": "Crash"}, "comment": {"id": 1, "body": "Still there"}}
    assert [each.body for each in read("a.json", hook)[0].messages] == ["Still there"]


def test_jira_fields_have_the_names_of_its_columns(read):
    issue = {"key": "AB-1", "fields": {"summary": "Crash", "priority": {"name": "High"}}}
    assert read("a.json", {"issues": [issue]})[0].fields == {"priority": "High"}


def test_the_case_of_a_github_repository_does_not_count(read):
    urls = [f"https://github.com/{name}/issues/7" for name in ("example/shop", "Example/Shop")]
    first, second = read("a.json", [{"title": "Crash", "url": url} for url in urls])
    assert first.global_id == second.global_id


def test_a_missing_value_is_not_read_as_a_word(read):
    (record,) = read("a.jsonl", '{"title": "One", "body": NaN, "author": NaN, "labels": NaN}')
    assert (record.body, record.author, record.labels) == ("", None, ())
    rich = {"type": "doc", "content": [{"type": "text", "text": None}]}
    assert read("a.json", {"title": "One", "body": rich})[0].body == ""


def test_a_freshdesk_ticket_needs_no_subject(read):
    ticket = {"requester_id": 7, "subject": None, "status": 2, "fr_due_by": "2024-03-04"}
    (record,) = read("a.json", [ticket | {"description": "<p>It stops</p>"}])
    assert (record.title, record.fields["status"]) == ("It stops", "Open")


def test_a_date_as_powershell_writes_it(read):
    (record,) = read("a.json", r'{"Title": "One", "Created": "\/Date(1709544600000)\/"}')
    assert record.created_at.isoformat() == "2024-03-04T09:30:00+00:00"


def test_rows_without_keys_do_not_give_an_item_for_each_cell(refusal):
    assert "rows with no keys" in refusal("a.json", [["id", "title"], ["1", "One"]])
    assert "rows with no keys" in refusal("a.jsonl", '["id", "title"]\n["1", "One"]\n')


def test_json_that_was_encoded_twice_is_no_title(refusal):
    assert "inside a quoted text" in refusal("a.json", json.dumps(json.dumps([ISSUE])))
