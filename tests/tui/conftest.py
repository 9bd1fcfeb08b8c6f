import pytest

from tests.tui.driver import Operator
from triagedesk.tui import preferences
from triagedesk.tui.app import Console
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
    monkeypatch.setattr(preview, "FACTS_AFTER_S", 0)
    monkeypatch.setattr(preview, "CONTEXT_AFTER_S", 0)
    opened = []

    def start(first=MainScreen, size=(80, 24), on=desk):
        opened.append(Operator(lambda: Console(on, first), size))
        return opened[-1]

    yield start
    for operator in opened:
        operator.close()
