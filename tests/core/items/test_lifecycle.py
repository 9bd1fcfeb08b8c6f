from datetime import UTC, datetime, timedelta

import pytest

from triagedesk.storage import clock

CRASH = "The export crashes with an error"


@pytest.mark.parametrize(("level", "hours"), [("urgent", 4), ("normal", 72), ("low", 168)])
def test_the_time_to_triage_counts_from_arrival_and_stops_at_triage(desk, add, level, hours):
    item = add(CRASH, created_at=datetime(2020, 1, 6, tzinfo=UTC))
    (item,) = desk.decisions.prioritize([item], level).items
    left = clock.moment(item.due_at) - clock.moment(item.received_at)
    assert abs(left - timedelta(hours=hours)) <= timedelta(seconds=1)
    assert desk.decisions.accept([item]).items[0].due_at is None
    assert desk.decisions.undo().items[0].due_at == item.due_at
