def test_keys_typed_after_a_filter_act_on_its_first_match(console, tickets, status_of):
    ui = console().type("/avatar\nr")
    assert status_of() == ["inbox", "inbox", "rejected", "inbox"]
    assert "Nothing matches this filter" in ui.text
    assert "1 of 3" in ui.press("escape").status


def test_the_list_follows_the_typing_and_escape_restores_it(console, tickets):
    ui = console().type("jj/export")
    assert "1 of 1" in ui.status
    assert "3 of 4" in ui.press("escape").status


def test_tab_completes_a_field_and_then_its_value(console, tickets):
    ui = console().type("/ris\t")
    assert "critical  high  medium  unknown  low" in ui.lines[1]
    assert ui.type("me\t\n").lines[1].strip() == "/ risk:medium"


def test_a_wrong_query_says_why_and_keeps_the_keys(console, tickets, status_of):
    ui = console().type("/risk:hihg\n")
    assert 'there is no "hihg"' in ui.status
    ui.type("a")
    assert status_of() == ["inbox"] * 4


def test_tabs_count_and_switch_by_key_digit_and_click(console, desk, tickets):
    ui = console(size=(120, 30)).type("m")
    assert "inbox 3" in ui.lines[0] and "mine 1" in ui.lines[0]
    assert "Checkout" in ui.type("3").lines[1]
    assert "1 of 3" in ui.click("inbox").status
    assert "Nothing in snoozed" in ui.type("7").text
    assert ui.lines[0].split() == ["inbox", "3", "mine", "1", "active", "1", "snoozed"]
    assert "snoozed" not in ui.press("shift+tab").lines[0]


def test_a_filter_becomes_a_tab_that_outlives_the_console(console, desk, tickets):
    console().type("/crashes\n+crashing\n")
    ui = console().press("shift+tab")
    assert "crashing 2" in ui.lines[0] and ui.status.endswith("1 of 2")
    ui.type("-y")
    assert "crashing" not in [view.name for view in desk.views.all()]
    assert "not one that you saved" in ui.type("-").status


def test_the_sort_picker_reorders_the_list(console, tickets):
    assert "Avatar" in console().type(",title\n").lines[2]


def test_the_mouse_moves_opens_and_decides(console, tickets, status_of):
    ui = console().click("Avatar upload").click("reject")
    assert status_of()[2] == "rejected"
    ui.type("s").click("tomorrow")
    assert status_of()[3] == "snoozed"
    assert ui.click("Export gives", times=2).screen.reading


def test_a_view_keeps_its_count_when_it_is_left_right_after_saving(console, tickets):
    ui = console(size=(160, 24)).type("/crashes\n").type("+crashing\n").type("1")
    assert "crashing 2" in ui.lines[0]
