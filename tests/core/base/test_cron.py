import time

import pytest

from triagedesk.core.base import cron
from triagedesk.storage import clock


@pytest.fixture
def central_europe():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_slots_are_in_local_time(central_europe):
    noon = clock.moment("2024-07-01T12:00:00Z")
    assert cron.slot_after("0 3 * * *", noon) == "2024-07-02T01:00:00Z"
    assert cron.latest_slot("0 3 * * *", noon) == "2024-07-01T01:00:00Z"
    assert cron.latest_slot("0 14 * * *", noon) == "2024-07-01T12:00:00Z"


@pytest.mark.parametrize(
    ("expression", "slot"),
    [("*/15 * * * *", "2024-10-27T01:30:00Z"), ("30 2 * * *", "2024-10-28T01:30:00Z")],
)
def test_the_next_slot_is_not_in_the_past_in_the_hour_that_autumn_repeats(
    central_europe, expression, slot
):
    assert cron.slot_after(expression, clock.moment("2024-10-27T01:20:00Z")) == slot


def test_only_a_wrong_expression_has_a_problem():
    assert cron.problem("*/15 * * * *") is None
    assert "five cron fields" in cron.problem("hourly")


@pytest.mark.parametrize(("now", "slot"), [("07-01T12", "07-02T08"), ("01-10T12", "01-11T09")])
def test_dublin_has_its_slots_in_summer_and_in_winter(monkeypatch, central_europe, now, slot):
    monkeypatch.setenv("TZ", "IST-1GMT0,M10.5.0,M3.5.0/1")
    time.tzset()
    assert cron.slot_after("0 9 * * *", clock.moment(f"2027-{now}:00:00Z")) == f"2027-{slot}:00:00Z"


def test_a_slot_in_the_hour_that_spring_skips_comes_right_after_it(central_europe):
    before = clock.moment("2024-03-31T00:10:00Z")
    assert cron.slot_after("30 2 * * *", before) == "2024-03-31T01:00:00Z"
