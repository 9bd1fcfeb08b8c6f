"""Groups and flapping."""

import json

from tests.notices import alert, fire, pipe, pods
from triagedesk.storage import learning


def groups(desk):
    """Each item's group, renumbered from 1, or 0 for none."""
    found = [item.group for item in desk.items.list("is:any sort:id")]
    numbers = [None, *dict.fromkeys(filter(None, found))]
    return [numbers.index(each) for each in found]


def test_one_rule_in_one_place_is_a_group_however_it_arrives(desk):
    fire(desk, *pods(2), alert("CrashLoop", pod="pay-1", service="pay"), alert(service="cart"))
    fire(desk, alert("CrashLoop", 5, pod="cart-9", service="cart", severity="critical"))
    assert groups(desk) == [1, 1, 0, 0, 1]
    assert desk.items.ids(f"group:{desk.items.get(1).group} sort:id") == [1, 2, 5]


def test_one_rule_in_many_services_within_minutes_is_one_group(desk):
    def crash(service, began, pod=1, **labels):
        return alert("CrashLoop", began, pod=f"{service}-{pod}", service=service, **labels)

    fire(desk, crash("cart", 30), crash("cart", 30, 2), crash("pay", 28), crash("pay", 28, 2))
    assert groups(desk) == [1, 1, 2, 2]
    fire(desk, crash("mail", 25), crash("auth", 24), crash("wiki", 5), crash("ads", 25, env="dev"))
    assert groups(desk) == [1, 1, 1, 1, 1, 1, 0, 0]
    assert desk.items.ids("like:1 sort:id") == [1, 2]
    desk.mutes.add(next(iter(desk.mutes.proposed(desk.items.get(1), whole=True))))
    assert desk.items.ids("is:inbox sort:id") == [7, 8]


def test_the_same_rule_on_another_day_is_another_storm(desk):
    fire(desk, *pods(3, began=3000))
    fire(desk, *pods(3, began=3000, ended=2900))
    fire(desk, *pods(2), alert("CrashLoop", 900, pod="cart-7", service="cart"))
    assert groups(desk) == [1, 1, 2, 0]


def test_logged_errors_that_differ_in_ids_and_numbers_are_a_group(desk, write):
    lines = [
        "2026-01-01 10:00:00 ERROR order 8812 timed out after 30.5s (req 9f2c11ab)",
        "2026-03-01 11:00:00 ERROR order 17 timed out after 2s (req deadbeef)",
        "2026-03-01 11:00:00 ERROR order 17 was refused",
        "2026-03-01 11:00:00 INFO started 1",
        "2026-03-01 11:00:00 INFO started 2",
    ]
    desk.intake.add([write(f"app-{n}.log", line) for n, line in enumerate(lines)])
    logged = [{"level": "error", "message": f"no route to db-{n}"} for n in (1, 22)]
    desk.intake.add([write("app.jsonl", "\n".join(map(json.dumps, logged)))])
    assert groups(desk) == [1, 1, 0, 0, 0, 2, 2]


def test_incidents_with_no_labels_group_by_their_titles(desk):
    page = [
        {"id": f"P{n}", "incident_number": n, "urgency": "high", "title": title}
        for n, title in enumerate(["web-01 is down", "web-02 is down", "db-01 is down"])
    ]
    pipe(desk, {"incidents": page})
    assert groups(desk) == [1, 1, 0]


def test_three_firings_in_two_hours_are_flapping_and_three_in_a_week_are_not(desk):
    for began in (50, 30, 10):
        assert not desk.items.ids("is:flapping")
        fire(desk, alert(began=began), alert("Weekly", began * 200))
        fire(desk, alert(began=began, ended=began - 5))
    assert [(item.id, item.flapping) for item in desk.items.list("is:flapping")] == [(1, True)]


def test_a_group_teaches_as_one_example(desk):
    fire(desk, *pods(24), alert())
    desk.decisions.accept(desk.items.ids())
    assert (len(learning.examples(desk.store)), len(learning.reviews(desk.store))) == (2, 2)
