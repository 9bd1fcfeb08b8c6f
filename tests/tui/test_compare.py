import pytest

from triagedesk.tui.screens.compare import CompareScreen
from triagedesk.tui.screens.search import SearchScreen


@pytest.fixture
def ui(add, console):
    add("Login fails after a reset", "The session service returns 500 on Firefox.")
    add("Login page is slow", "It takes [bold]ten seconds.")
    add("Login fails after a reset", "The session service returns 500 on Safari.")
    return console(SearchScreen).open(lambda: CompareScreen(3, 1))


def test_two_items_stand_side_by_side_with_their_differences_underlined(ui):
    assert any(line.count("Login fails after a reset") == 2 for line in ui.lines)
    assert "same title" in ui.text
    pieces = [piece for strip in ui.strips for piece in strip if piece.style]
    assert {piece.text for piece in pieces if piece.style.underline} == {"Safari", "Firefox"}


@pytest.mark.parametrize(("key", "duplicate", "original"), [("D", 3, 1), ("<", 1, 3)])
def test_one_key_merges_either_way(desk, ui, key, duplicate, original):
    assert f"Merged #{duplicate} into #{original}" in ui.press(key).status
    assert desk.items.get(duplicate).duplicate_of == original


def test_a_refused_merge_says_why_and_stays(desk, ui):
    desk.decisions.reject([3])
    assert ui.settle().press("D").status.startswith("!")
    assert "Compare" in ui.lines[0]


def test_next_brings_the_next_related_item_and_a_merge_follows_it(desk, ui):
    assert "[bold]ten seconds" in ui.press("n").text
    ui.press("n", "p", "D")
    assert desk.items.get(3).duplicate_of == 2


def test_a_wrong_mark_can_be_dismissed(desk, ui):
    assert desk.items.get(3).likely_duplicate == 1
    ui.press("x")
    assert desk.items.get(3).likely_duplicate is None


@pytest.mark.parametrize(("key", "theirs"), [("D", 3), ("<", 1)])
def test_a_colleagues_decision_is_named_and_overruled_only_by_a_second_key(
    desk, reopen, ui, key, theirs
):
    reopen(actor="night-shift").decisions.accept([theirs])
    assert "night-shift decided it" in ui.settle().press(key).text
    assert desk.items.get(theirs).status == "active"
    assert f"Merged #{theirs}" in ui.press(key).status


def test_a_closed_item_cannot_be_merged_and_the_palette_says_so(desk, ui):
    desk.decisions.reject([3])
    assert (
        "unavailable: item 3 is closed"
        in ui.press("escape").open(lambda: CompareScreen(3, 1)).type(":merge").text
    )
