import pytest

from triagedesk.storage.item import RISKS
from triagedesk.storage.texts import Text


def degree(desk, title, body="", type="feature", **more):
    return desk.readiness.completeness(Text(title, body, **more), type)


def test_a_short_clear_request_passes_whatever_its_type_and_risk(desk):
    for text in (
        "Compare our plans with the market",
        "Сравни наши тарифы с рынком",
        "修复登录页面的崩溃",
    ):
        for type in desk.profile.types:
            found = degree(desk, text, text, type, kind="request")
            assert all(desk.readiness.enough(found, risk) for risk in RISKS)


def test_a_request_that_names_nothing_fails_at_any_risk(desk):
    for text in (
        "fix it",
        "It's broken again, please help ASAP!",
        "почини это срочно",
        "Hi team, a customer says the app is acting funny since this morning, please advise",
        "Клиенты жалуются, приложение постоянно глючит, разберитесь",
        "?",
        "asdf",
    ):
        assert not any(desk.readiness.enough(degree(desk, text), risk) for risk in RISKS), text


def test_an_unfilled_form_counts_for_nothing(desk):
    form = (
        "<!-- Paste the traceback and name your platform -->\nSteps to "
        "reproduce:\n1.\n2.\n\nExpected:\nVersion:\n"
    )
    assert degree(desk, "Help", form, "bug") == 0
    filled = "Steps to reproduce:\n1. Export\n\nExpected: a file\nVersion: 2"
    title = "Export of large sheets crashes the desktop app within seconds on battery power"
    assert (degree(desk, title, form, "bug"), degree(desk, title, filled, "bug")) == (0.68, 1)


def test_a_bug_report_of_a_few_words_needs_more_until_it_gives_a_lead(desk):
    title = "Export crashes on large files"
    assert not desk.readiness.enough(degree(desk, title, type="bug"), "medium")
    assert desk.readiness.enough(degree(desk, title, "Since version 2.1", "bug"), "medium")


def test_an_alert_is_not_asked_for_what_only_a_person_could_say(desk):
    title = "Disk latency on storage node seven exceeds two hundred milliseconds"
    assert degree(desk, title, type="incident", kind="alert") > degree(desk, title, type="incident")


def test_the_score_is_completeness_to_the_strictness_times_approval(desk, add):
    item = add("Leaked token in logs")
    desk.decisions.correct([item.id], "security")
    before = desk.briefs.readiness(desk.items.get(item.id))
    assert (before.value, before.strictness, before.informed, before.ready) == (0, 2, True, False)
    desk.decisions.approve([item.id])
    assert desk.briefs.readiness(desk.items.get(item.id)).value == pytest.approx(0.8**2)


def test_a_vague_item_stays_in_the_inbox_with_what_would_raise_it(desk, add):
    item = add("fix it")
    assert (item.status, item.needs_info) == ("inbox", True)
    gap = desk.briefs.readiness(item).gaps[0]
    assert gap.topic == "subject"
    assert gap.gain >= 0.6


def test_the_workspace_sets_the_threshold(reopen):
    assert not reopen("[brief]\nthreshold = 0.9").readiness.enough(0.8, "medium")
