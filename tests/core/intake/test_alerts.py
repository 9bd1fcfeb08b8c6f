"""What each sender means by a notice."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.notices import ago, alert, fire, pipe, pods
from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.formats import read_file


def standing(desk, item_id=1):
    item = desk.items.get(item_id)
    return item.status, item.priority, item.repeats


def said(desk, item_id=1):
    return [each.body for each in desk.items.detail(item_id).messages]


def listed(each, state="active", updated=1, **status):
    return each | {"status": {"state": state, **status}, "updatedAt": ago(updated)}


def test_severity_gives_priority_and_a_heartbeat_comes_last(desk):
    words = ["page", "critical", "major", "warn", "info", "none"]
    fire(desk, *(alert(severity=word) for word in words), alert("Watchdog", severity="critical"))
    levels = [item.priority for item in desk.items.list("sort:id")]
    assert levels == ["urgent", "urgent", "high", "normal", "low", "low", "low"]


def test_a_value_or_a_silence_is_a_message_that_disturbs_nobody(desk):
    fire(desk, alert(says="91% used"))
    desk.decisions.snooze([1], "4h")
    assert pipe(desk, [listed(alert(says="91% used"))]).unchanged == 1
    for value in (99, 99, 91):
        pipe(desk, [listed(alert(says=f"{value}% used"))])
    pipe(desk, [listed(alert(says="91% used"), "suppressed", silencedBy=["a1"])])
    assert said(desk) == ["99% used", "91% used", "silenced"]
    assert (standing(desk), desk.items.get(1).revision) == (("snoozed", "normal", 1), 1)


def test_the_same_bytes_after_a_resolve_are_a_new_firing(desk):
    seen = []
    for ended in (None, 5, None, 5):
        fire(desk, alert(ended=ended))
        seen.append(standing(desk)[::2])
    assert seen == [("inbox", 1), ("done", 1), ("inbox", 2), ("done", 2)]


def test_two_senders_that_date_one_firing_seconds_apart_count_it_once(desk):
    fire(desk, alert(began=30))
    fire(desk, alert(began=29.8))
    fire(desk, alert(began=30.1, ended=5))
    assert standing(desk) == ("done", "normal", 1)


def test_an_old_file_read_again_brings_nothing_back(desk, write):
    firing = write("1.json", json.dumps([alert()]))
    os.utime(firing, (time.time() - 9, time.time() - 9))
    desk.intake.add([firing])
    fire(desk, alert(ended=5))
    desk.intake.add([firing])
    pipe(desk, [listed(alert(), updated=6)])
    assert standing(desk) == ("done", "normal", 1)
    pipe(desk, [listed(alert(says="Still"), updated=2)])
    assert standing(desk) == ("inbox", "normal", 2)


def sentry_issue(status):
    return [{"id": "7", "shortId": "W-1", "title": "Oops", "status": status, "lastSeen": ago(9)}]


@pytest.mark.parametrize("to", ["inbox/1.json", "inbox/restored/1.json", "1.json", "copy.json"])
@pytest.mark.parametrize(
    "notices", [([alert()], [alert(ended=5)]), [*map(sentry_issue, ("unresolved", "resolved"))]]
)
def test_a_copied_or_restored_file_brings_nothing_back(desk, notices, to):
    root = desk.workspace.root
    for number, notice in enumerate(notices, 1):
        (path := root / f"inbox/{number}.json").write_text(json.dumps(notice))
        desk.intake.add([path])
    time.sleep(0.02)  # a file's time is coarser than the clock
    (copy := root / to).parent.mkdir(exist_ok=True)
    copy.write_bytes((root / "inbox/1.json").read_bytes())
    desk.intake.add([copy])
    assert standing(desk)[::2] == ("done", 1)


def test_a_sender_may_take_an_end_back_and_a_copy_of_that_end_hides_nothing(desk, tmp_path):
    for number, ended in enumerate((None, 5, None)):
        (path := desk.workspace.root / f"inbox/{number}.json").write_text(
            json.dumps([alert(ended=ended)])
        )
        desk.intake.add([path])
        time.sleep(0.02)
    desk.intake.add([Path(shutil.copy(path.with_name("1.json"), tmp_path))])
    assert standing(desk)[::2] == ("inbox", 2)


def from_prometheus(began=35, value="1", **labels):
    each = {"labels": alert(**labels)["labels"], "state": "firing", "activeAt": ago(began)}
    return {"status": "success", "data": {"alerts": [each | {"value": value}]}}


def from_alertmanager(cluster="eu", **more):
    return {"alerts": [alert(cluster=cluster, **more) | {"fingerprint": cluster}]}


@pytest.mark.parametrize("order", [1, -1])
def test_prometheus_and_its_alertmanager_tell_of_one_alert(desk, order):
    for firings, began in enumerate((60, 20), 1):
        for notice in [from_prometheus(began + 5), from_alertmanager(began=began)][::order]:
            pipe(desk, notice)
        pipe(desk, from_prometheus(began + 5, value=f"{began}"))
        assert (standing(desk)[::2], said(desk)[-1]) == (("inbox", firings), f"value: {began}")
        pipe(desk, from_alertmanager(began=began, ended=began - 10))
        pipe(desk, from_prometheus(began + 5, value="late"))
        assert standing(desk)[::2] == ("done", firings)
    assert desk.items.ids("is:any") == desk.items.ids("is:any cluster:eu") == [1]


def test_alerts_that_only_share_some_labels_stay_apart(desk):
    pipe(desk, from_prometheus())
    for notice in (*map(from_alertmanager, ("eu", "us")), from_prometheus(device="sda")):
        pipe(desk, notice)
    pipe(desk, from_alertmanager("us", ended=1))
    assert [i.status for i in desk.items.list("is:any sort:id")] == ["inbox", "done", "inbox"]


def test_a_closed_warning_returns_when_it_becomes_a_page(desk):
    each = {"title": "Errors", "date_started": ago(9), "alert_rule": {"id": 7}}
    pipe(desk, {"action": "warning", "data": {"metric_alert": each}})
    desk.decisions.reject([1], "Only a warning")
    pipe(desk, {"action": "critical", "data": {"metric_alert": each}})
    assert standing(desk) == ("inbox", "urgent", 1)


def test_an_incident_that_is_listed_as_reopened_within_seconds_returns(desk):
    incident = {"id": "P1", "incident_number": 1, "title": "Down", "urgency": "high"}
    for status, minutes in (("triggered", 9), ("resolved", 5), ("triggered", 4.8)):
        pipe(desk, [incident | {"status": status, "last_status_change_at": ago(minutes)}])
    assert standing(desk)[::2] == ("inbox", 2)


def test_a_growing_log_of_webhooks_counts_each_firing_once(desk, write):
    lines = []
    for ended in (None, 5, None, 5, None):
        lines.append(json.dumps({"alerts": [alert(ended=ended)]}))
        desk.intake.add([write("hooks.jsonl", "\n".join(lines) + "\n")])
    assert standing(desk) == ("inbox", "normal", 3)


def test_a_reminder_does_not_bring_back_what_a_person_closed(desk):
    fire(desk, alert())
    desk.decisions.reject([1], "Known")
    fire(desk, alert())
    fire(desk, alert(says="Still so"))
    assert standing(desk) == ("rejected", "normal", 1)


def test_a_trigger_and_its_end_with_no_time_leave_it_closed_when_both_come_again(desk, write):
    event = {"dedup_key": "d", "payload": {"summary": "Disk full"}}
    for folder, written in (("first", time.time() - 9), ("again", time.time() - 5)):
        for number, action in enumerate(("trigger", "resolve")):
            path = write(f"{folder}/{number}.json", json.dumps(event | {"event_action": action}))
            os.utime(path, (written, written))
        desk.intake.add([path.parent])
    assert standing(desk)[::2] == ("done", 2)


def test_a_trigger_with_no_time_returns_once_its_item_is_done(desk):
    event = {"event_action": "trigger", "dedup_key": "d", "payload": {"summary": "Disk full"}}
    pipe(desk, event)
    pipe(desk, event)
    desk.decisions.done([1], "Freed")
    pipe(desk, event)
    assert standing(desk)[::2] == ("inbox", 2)


@pytest.mark.parametrize(
    ("words", "status"), [("Nightly backup FAILED on db-02", "inbox"), ("Buy more tea", "done")]
)
def test_a_cron_jobs_report_in_the_same_words_returns(desk, write, words, status):
    first = write("monday.txt", words)
    desk.intake.add([first])
    desk.decisions.done([1], "Fixed")
    desk.intake.add([first])
    assert standing(desk)[0] == "done"
    time.sleep(0.02)  # a file's time is coarser than the clock
    desk.intake.add([write("friday.txt", words)])
    assert [item.status for item in desk.items.list("is:any")] == [status]


def test_prometheus_lists_what_fires_and_not_what_is_pending(desk):
    def rule(name, state, value="1"):
        each = {"labels": {"alertname": name}, "state": state, "activeAt": ago(9), "value": value}
        return {"name": name, "labels": {}, "alerts": [each] if state else []}

    rules = [rule("Down", "firing"), rule("Slow", "pending"), rule("Fine", None)]
    pipe(desk, {"status": "success", "data": {"groups": [{"name": "web", "rules": rules}]}})
    pipe(desk, {"status": "success", "data": {"alerts": rule("Down", "firing", "7")["alerts"]}})
    assert not pipe(desk, {"status": "success", "data": {"alerts": []}}).failed
    assert [(i.title, i.source) for i in desk.items.list("is:any")] == [("Down", "prometheus")]
    assert said(desk) == ["value: 7"]


def test_grafana_gives_values_and_calls_a_healthy_alert_normal(desk):
    for value in (44, 80):
        fire(desk, alert() | {"silenceURL": "https://grafana.example/s", "values": {"B": value}})
    assert (desk.items.get(1).source, said(desk)) == ("grafana", ["values.B: 80"])
    healthy = {"labels": alert()["labels"], "state": "Normal (NoData)", "activeAt": ago(1)}
    pipe(desk, {"status": "success", "data": {"alerts": [healthy]}})
    assert standing(desk) == ("done", "normal", 1)


def test_a_grafana_dashboard_alert_comes_and_goes(desk):
    seen = []
    for state in ("alerting", "ok", "alerting"):
        hook = {"title": f"[{state}] Load", "ruleId": 1, "ruleName": "Load", "state": state}
        pipe(desk, hook | {"tags": {"severity": "critical"}, "message": "Load is high"})
        seen.append(standing(desk))
    assert seen == [("inbox", "urgent", 1), ("done", "urgent", 1), ("inbox", "urgent", 2)]


def test_pagerduty_news_is_told_and_only_a_reopening_counts(desk):
    incident = {"id": "P1", "title": "Down", "status": "triggered", "priority": {"summary": "P4"}}

    def told(what, minutes, data):
        event = {"resource_type": "incident", "event_type": f"incident.{what}", "data": data}
        pipe(desk, {"event": event | {"occurred_at": ago(minutes), "agent": {"summary": "kim"}}})

    told("triggered", 50, incident)
    told("priority_updated", 40, incident := incident | {"priority": {"summary": "P1"}})
    told("reassigned", 30, incident := incident | {"assignees": [{"summary": "Lee"}]})
    told("annotated", 20, {"id": "N", "content": "Rolled back", "incident": {"id": "P1"}})
    assert said(desk) == ["priority P4 → P1", "assigned to Lee", "Rolled back"]
    assert (standing(desk), desk.items.get(1).unread) == (("inbox", "urgent", 1), True)
    told("resolved", 10, incident)
    told("acknowledged", 15, incident | {"status": "acknowledged"})
    assert standing(desk) == ("done", "urgent", 1)
    told("reopened", 5, incident)
    assert standing(desk) == ("inbox", "urgent", 2)


def test_pagerdutys_test_of_a_webhook_is_no_alert_and_no_failure(desk):
    ping = {"resource_type": "pagey", "event_type": "pagey.ping", "data": {"type": "ping"}}
    tally = pipe(desk, {"event": ping})
    assert (tally.added, tally.failed) == (0, 0)


def test_a_sentry_issue_that_goes_on_is_one_firing_with_a_count(desk):
    issue = {"id": "7", "shortId": "W-1", "title": "KeyError", "level": "error"}
    for count in (1, 2):
        pipe(desk, [issue | {"status": "unresolved", "count": count, "lastSeen": ago(9 - count)}])
    assert (standing(desk), said(desk)) == (("inbox", "high", 1), ["count: 2"])
    pipe(desk, {"action": "archived", "data": {"issue": issue | {"status": "ignored"}}})
    assert standing(desk)[0] == "rejected"


def test_a_sentry_metric_alert_is_one_item_for_its_rule(desk):
    def told(action, incident, minutes):
        each = {"id": incident, "title": "Errors", "date_started": ago(minutes)}
        pipe(desk, {"action": action, "data": {"metric_alert": each | {"alert_rule": {"id": 7}}}})
        return standing(desk)

    assert told("warning", 1, 50) == ("inbox", "normal", 1)
    assert told("critical", 1, 50) == ("inbox", "urgent", 1)
    assert told("resolved", 1, 50) == ("done", "urgent", 1)
    assert told("warning", 2, 9) == ("inbox", "normal", 2)


def test_a_grouped_listing_gives_its_alerts(desk):
    groups = [{"labels": {"alertname": "X"}, "alerts": each} for each in (pods(3), [], [alert()])]
    assert pipe(desk, groups).added == 4


@pytest.mark.parametrize("count", [2, 1001])
def test_what_a_sender_left_out_is_told(desk, count):
    tally = pipe(desk, {"alerts": pods(count), "truncatedAlerts": 3})
    assert (tally.added, tally.truncated) == (count, 3)
    assert desk.items.ids("truncated") != []


def test_a_page_of_incidents_says_that_there_are_more(desk):
    incident = {"id": "P1", "incident_number": 1, "title": "Down", "urgency": "high"}
    page = {"incidents": [incident], "more": True, "offset": 0, "total": 40}
    assert pipe(desk, page).truncated == 39


@pytest.mark.parametrize(("roles", "waits"), [("", "owner"), ('command = ["true"]', "approval")])
def test_an_alert_waits_for_approval_only_if_work_would_run(reopen, roles, waits):
    desk = reopen(f'profile = "operations"\n{roles and "[roles.sre]"}\n{roles}')
    fire(desk, alert(severity="critical"))
    assert desk.decisions.correct([1], "incident").items[0].waiting_on == waits


def test_what_prometheus_posts_is_resolved_once_its_end_has_passed(desk):
    for minutes, status in ((-4, "inbox"), (1, "done")):
        pipe(desk, [{"labels": {"alertname": "Down"}, "startsAt": ago(9), "endsAt": ago(minutes)}])
        assert standing(desk)[::2] == (status, 1)


@given(st.data())
def test_any_value_in_any_place_of_a_notice_is_read_or_refused_plainly(tmp_path, data):
    incident = {"id": "P", "incident_number": 1, "urgency": "low", "title": "Down"}
    metric = {"metric_alert": {"alert_rule": {"id": 1}, "date_started": ago(1)}}
    notices = [
        {"alerts": [alert()], "truncatedAlerts": 2},
        {"status": "success", "data": {"groups": [{"rules": [{"alerts": [alert()]}]}]}},
        {"incidents": [incident], "more": True, "total": 9, "offset": 0},
        {"event": {"resource_type": "incident", "event_type": "x", "data": {"incident": incident}}},
        {"action": "critical", "data": metric},
        {"ruleId": 1, "ruleName": "Load", "state": "ok", "evalMatches": [{"value": 1}]},
    ]
    notice = holder = data.draw(st.sampled_from(notices))
    while True:
        key = data.draw(st.sampled_from([*holder] if isinstance(holder, dict) else [0]))
        if not isinstance(holder[key], dict | list) or data.draw(st.booleans()):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, "", "²", -1, 1e99, True, [], [[]], {}, [None]]))
    (path := tmp_path / "notice.json").write_text(json.dumps(notice))
    try:
        assert all(record.title for record in read_file(path))
    except InputError as refusal:
        assert "cannot be read" not in str(refusal)
