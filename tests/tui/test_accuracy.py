import pytest

from triagedesk.tui.screens.accuracy import AccuracyScreen


@pytest.fixture
def waiting(desk, add):
    """An item that the suggested cue would move."""
    titles = [
        "Payroll ledger crashes for March",
        "Wrong totals after midnight in the payroll ledger",
        "A clerk says that our payroll ledger is broken",
    ]
    desk.decisions.correct([add(title) for title in titles], "ops")
    desk.decisions.accept([add("The calendar crashes")])
    desk.classifier.refresh()
    return add("Thursday [/x]", "See the market desk about lunch, chairs and the payroll ledger.")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_it_shows_the_trend_the_matrix_and_the_suggestions(console, waiting, size):
    shown = console(AccuracyScreen, size).text
    for words in ("25% right over 4 reviews", "Trend", "Confusion", 'Add "payroll ledger"'):
        assert words in shown


def test_one_key_previews_one_applies_and_one_takes_back(desk, console, waiting):
    ui = console(AccuracyScreen)
    ui.type("p")
    assert "research → ops" in ui.text
    assert desk.items.get(waiting.id).type == "research"
    ui.type("a")
    assert "1 item re-suggested" in ui.status
    assert desk.items.get(waiting.id).type == "ops"
    ui.type("x\n")
    assert desk.items.get(waiting.id).type == "research"


def test_with_nothing_reviewed_it_says_what_to_do(console):
    ui = console(AccuracyScreen)
    assert "Nothing reviewed yet" in ui.text
    ui.type("a")
    assert "no cue change is suggested" in ui.status
