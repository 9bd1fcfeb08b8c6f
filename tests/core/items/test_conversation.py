import time
from datetime import UTC, datetime

import pytest

from triagedesk.storage import clock
from triagedesk.storage.messages import Message

OPEN, CLOSED = {"state": "open"}, {"state": "closed"}


@pytest.fixture
def sync(add, monkeypatch):
    """Brings the ticket with this many messages, a minute after whatever came before."""

    def sync(count, fields=OPEN):
        moment = time.time() + 60
        monkeypatch.setattr(time, "time", lambda: moment)
        monkeypatch.setattr(clock, "now", lambda: clock.stamp(datetime.fromtimestamp(moment, UTC)))
        said = tuple(Message(f"Remark {n}.", "colleague", key=str(n)) for n in range(1, count + 1))
        return add("Crash", "It does.", external_id="T-1", messages=said, fields=dict(fields))

    return sync


def first_unread(desk):
    found = desk.pages.of(1).conversation
    entry = found.entries[found.first_unread]
    return entry.body if isinstance(entry, Message) else entry.words


def test_a_ticket_that_then_closes_still_opens_at_its_unread_message(desk, sync):
    desk.items.mark_read([sync(1)])
    sync(2)
    sync(2, CLOSED)
    assert first_unread(desk) == "Remark 2."


def test_a_message_and_a_reopening_in_one_slow_sync_are_news_once(desk, sync):
    sync(1)
    desk.items.mark_read([sync(1, CLOSED)])
    sync(2)
    desk.store.execute("update messages set received_at = received_at - 5")
    assert first_unread(desk) == "Remark 2."


def test_a_reopening_alone_is_what_is_unread(desk, sync):
    sync(1)
    sync(2)
    desk.items.mark_read([sync(2, CLOSED)])
    sync(2)
    assert first_unread(desk).startswith("reopened upstream")
