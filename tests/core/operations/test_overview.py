from datetime import UTC, datetime, timedelta
from unittest.mock import patch


def test_the_backlog_is_arrivals_less_closings(desk, add):
    for days in (40, 2, 2, 0):
        add("Crash with an error", created_at=datetime.now(UTC) - timedelta(days=days))
    desk.decisions.reject([2])
    figures = desk.overview.figures(days=30, periods=30)
    assert (sum(figures.arrivals), figures.arrivals[-3], figures.closed[-1]) == (3, 2, 1)
    assert (figures.backlog[0], figures.backlog[-1], figures.triaged) == (1, 3, 1)
    assert figures.by_type == [("bug", 3)]
    assert sum(desk.overview.figures(days=None).arrivals) == 4


def test_the_digest_starts_at_the_last_visit_and_keeps_titles_plain(desk, add, reopen):
    add("Seen before")
    desk.digests.mark_visit()
    add("[Click](http://example.com) @everyone")
    markdown = desk.digests.since().markdown()
    assert r"\[Click\](http://example.com) \@everyone" in markdown
    assert "Seen before" not in markdown
    assert "Seen before" in reopen(actor="newcomer").digests.since().markdown()


def test_a_visit_under_a_wrong_clock_empties_no_digest(desk, add):
    with patch("triagedesk.storage.clock.now", lambda: "2999-01-01T00:00:00Z"):
        desk.digests.mark_visit()
    desk.decisions.note([add("The export stops")], "Rolled back")
    assert "Rolled back" in desk.digests.since().markdown()
