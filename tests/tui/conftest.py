import pytest

from tests.tui.driver import Operator
from triagedesk.tui import preferences
from triagedesk.tui.app import Console


@pytest.fixture(autouse=True)
def own_preferences(tmp_path, monkeypatch):
    """Keeps the real user's keys and theme out of the tests. Returns the preferences file."""
    monkeypatch.setattr(preferences, "user_config_path", lambda name: tmp_path / "config")
    monkeypatch.setattr(preferences, "user_state_path", lambda name: tmp_path / "state")
    monkeypatch.delenv("NO_COLOR", raising=False)
    preferences.themes_folder().mkdir(parents=True)
    return preferences.path()


@pytest.fixture
def console(desk):
    """`console(lambda: SomeScreen(...), size=(80, 24))` opens the console on that screen."""
    opened = []

    def start(first, size=(80, 24)):
        opened.append(Operator(lambda: Console(desk, first), size))
        return opened[-1]

    yield start
    for operator in opened:
        operator.close()
