import pytest

from tests.tui.driver import Operator
from triagedesk.core.items.lifecycle import Changes
from triagedesk.storage import items
from triagedesk.tui import preferences
from triagedesk.tui.app import Console
from triagedesk.tui.frame import recorder, shell
from triagedesk.tui.kit import writes
from triagedesk.tui.triage import preview, screen
from triagedesk.tui.triage.main import MainScreen


@pytest.fixture(autouse=True)
def own_preferences(tmp_path, monkeypatch):
    """Keeps the real user's keys and theme out of the tests. Returns the preferences file."""
    monkeypatch.setattr(preferences, "user_config_path", lambda name: tmp_path / "config")
    monkeypatch.setattr(preferences, "user_state_path", lambda name: tmp_path / "state")
    monkeypatch.delenv("NO_COLOR", raising=False)
    preferences.themes_folder().mkdir(parents=True)
    return preferences.path()


@pytest.fixture
def console(desk, monkeypatch):
    """`console(lambda: SomeScreen(...), size=(80, 24))` opens the console on that screen."""
    monkeypatch.setattr(screen, "QUIET_S", 0.02)
    monkeypatch.setattr(preview, "READ_AFTER_S", 0)
    monkeypatch.setattr(preview, "SEARCH_AFTER_S", 0)
    monkeypatch.setattr(recorder, "LULL_S", 0)
    # However slow the machine, no write is pending unless a test makes it so.
    for name in ("INLINE_S", "INLINE_LOCKED_S", "STALLED_S"):
        monkeypatch.setattr(writes, name, 60)
    monkeypatch.setattr(shell, "STALLED_S", 60)
    opened = []

    def start(first=MainScreen, size=(80, 24), on=desk):
        opened.append(Operator(lambda: Console(on, first), size))
        return opened[-1]

    yield start
    for operator in opened:
        operator.close()


TICKETS = (
    ("Checkout crashes with a null pointer", "The cart page crashes with an exception on submit."),
    ("Export gives error 500", "A regression: the CSV export fails with a stack trace."),
    ("Avatar upload is broken", "Uploading a picture throws an error and nothing is saved."),
    ("Sorting by date crashes", "The report crashes when it is sorted by date."),
)


@pytest.fixture
def tickets(desk, add):
    """Four bugs, listed in the order of their ids."""
    for title, body in TICKETS:
        item = add(title, body)
        with desk.store.write():
            Changes(desk.lifecycle).route(item, "bug")
            item.due_at = f"2999-01-0{item.id}T00:00:00Z"
            items.save(desk.store, [item])
    return desk.items.list()


@pytest.fixture
def status_of(desk):
    """The status of every item, by id."""
    return lambda: [item.status for item in desk.items.list("is:any sort:id")]
