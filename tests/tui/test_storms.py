from dataclasses import replace

import pytest

from tests.core.trends.test_trends import FAULT, reports
from tests.notices import alert, fire, pods
from triagedesk.tui.frame import row


@pytest.fixture
def storm(desk):
    """A page, 24 pods and a disk: items 1, 2 to 25, and 26."""
    fire(desk, alert("Burn", severity="page", service="cart"), *pods(24), alert(severity="info"))


def rows(ui):
    return len(ui.screen.listing)


def test_a_group_is_one_row_that_opens_in_place(console, storm):
    ui = console(size=(120, 40))
    assert (rows(ui), "inbox 26" in ui.lines[0]) == (3, True)
    assert "▸ CrashLoop" in ui.lines[2] and "24 alerts, by pod" in ui.lines[2]
    assert "Happening together" in ui.text and "24 alerts · also cart" in ui.text
    assert rows(ui.type("j\n")) == 26 and "▾ CrashLoop (cart-0)" in ui.lines[2]
    assert rows(ui.type("jjr")) == 25
    assert rows(ui.type("z")) == 3 and ui.screen.current.id == 2 and "23 alerts" in ui.lines[2]


@pytest.mark.parametrize("count", [3, 600])
def test_one_key_decides_a_group_and_one_undoes_it(console, desk, count):
    fire(desk, *pods(count), alert(severity="info"))
    ui = console()
    assert rows(ui) == 2
    assert (rows(ui.type("r")), desk.items.count("is:rejected")) == (1, count)
    assert (rows(ui.type("u")), desk.items.count("is:inbox")) == (2, count + 1)


def test_selecting_a_group_selects_its_items(console, desk, storm):
    assert "25 selected" in console().type("xx").status


def test_the_cursor_stays_on_a_group_whose_first_alert_resolves(console, desk, reopen, storm):
    ui = console(size=(120, 40)).type("j")
    fire(reopen(), *pods(4, ended=1))
    assert rows(ui.settle()) == 3 and "20 alerts, 4 resolved" in ui.lines[2]
    ui.type("r")
    assert desk.items.ids("is:inbox sort:id") == [1, 26]


def test_a_group_is_muted_listed_and_unmuted(console, desk, storm):
    ui = console().type("jZ\n\n")
    assert rows(ui) == 2 and "hid 24 items" in ui.status
    assert "24 alerts" in ui.type("H").text
    assert rows(ui.type("u").press("escape")) == 3


def test_flapping_is_marked(console, desk):
    fire(desk, *(alert(began=began) for began in (50, 30, 10)))
    assert "flapping ×3" in console().lines[1]


def test_a_burst_is_announced_and_leads_to_its_items(console, reopen, storm):
    ui = console(size=(120, 30))
    ids = reports(reopen(), FAULT, [0.5] * 5)
    assert "▲ 5 similar (t)" in ui.settle().status
    assert sorted(ui.type("t\n").screen.listing.ids) == ids


@pytest.mark.parametrize("label", ["service", "namespace", "pod"])
def test_an_opened_groups_rows_say_what_sets_each_apart(console, desk, label):
    names = ["cart", "search", "billing", "login", "mail", "export"]
    fire(desk, *(alert("HighLatency" * 6, **{label: name}) for name in names))
    ui = console()
    assert rows(ui) == 1
    shown = ui.type("z").lines[1:7]
    assert [sum(line.count(name) for line in shown) for name in names] == [1] * 6


def test_a_groups_title_comes_before_the_marks_of_its_first_alert(desk):
    fire(desk, *(alert("KubePodCrashLooping", pod=f"cart-{n}") for n in range(24)))
    (fold,) = desk.items.folds([desk.items.ids("is:inbox")])
    fold = replace(fold, lead=replace(fold.lead, unread=True, regression=True, repeats=2))
    narrow, wide = (row.draw_folds([fold], width).plain for width in (56, 120))
    assert "▸ KubePodCrashLooping" in narrow and "24 alerts" in narrow
    assert "24 alerts, by pod unread again ×2" in wide
