from datetime import UTC, datetime, timedelta

import pytest

from triagedesk.storage import clock

CRASH = "The export crashes with an error"
MONDAY = datetime(2030, 1, 7, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("type", "hours"), [("incident", 4), ("security", 4), ("bug", 72), ("research", 168)]
)
def test_the_due_time_follows_from_the_risk_of_the_type(desk, add, type, hours):
    item = add(CRASH, created_at=MONDAY)
    (item,) = desk.decisions.correct([item], type).items
    assert clock.moment(item.due_at) == MONDAY + timedelta(hours=hours)
