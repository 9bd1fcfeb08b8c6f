"""What the console does while files arrive and colleagues decide."""

from tests.tui.driver import alter
from triagedesk.core.readers.records import Record
from triagedesk.tui.triage.listing import AHEAD


def cursor_line(ui):
    return next(line for line in ui.lines if line.startswith("▌"))


def test_an_arrival_appears_without_taking_the_cursor(console, reopen, add, tickets):
    ui = console().type("j")
    add("Outage: the site is down", "P0 outage, SLO breach.", into=reopen())
    ui.settle()
    assert "Outage" in ui.lines[1]
    assert "Export gives error 500" in cursor_line(ui)
    assert "inbox 5" in ui.lines[0]


def test_a_colleagues_decision_leaves_the_list(console, reopen, tickets):
    ui = console()
    reopen(actor="night-shift").decisions.reject([3])
    assert "Avatar upload" not in "".join(ui.settle().lines[:9])


def test_the_second_person_is_told_and_their_key_hits_no_other_item(
    console, reopen, tickets, status_of
):
    ui = console()
    reopen(actor="night-shift").decisions.accept([1])
    assert "night-shift has just decided: accept" in ui.settle().text
    ui.type("r")
    assert "night-shift decided it" in ui.text
    assert status_of() == ["active", "inbox", "inbox", "inbox"]
    ui.type("r")
    assert status_of() == ["rejected", "inbox", "inbox", "inbox"]


def test_an_item_that_a_colleague_closed_goes_once_the_cursor_leaves_it(console, reopen, tickets):
    ui = console()
    reopen(actor="night-shift").decisions.reject([1])
    assert "rejected" in cursor_line(ui.settle())
    ui.type("j")
    assert ui.lines[1] == cursor_line(ui) and "Export" in ui.lines[1]


def test_a_re_ranked_item_keeps_its_place_under_the_cursor(console, reopen, tickets):
    ui, other = console(), reopen()
    for confidence in (0.5, 0.6):
        alter(other.store, 1, risk="low", confidence=confidence)
        assert "Checkout" in ui.settle().lines[1]
    assert "Export" in cursor_line(ui.type("j"))


def test_colleagues_see_who_is_on_what(console, reopen, tickets):
    other = reopen(actor="night-shift")
    other.presence.at(2)
    ui = console()
    assert "◆ night-shift" in ui.lines[2]
    assert "night-shift is looking at this too" in ui.type("j").text
    assert [each.item_id for each in other.presence.others()] == [2]


def test_a_long_list_is_read_only_as_far_as_it_is_looked_at(console, desk):
    count = AHEAD + 150
    desk.intake.take([Record(f"Row {n}", external_id=str(n)) for n in range(count)], source="bulk")
    ui = console()
    assert len(ui.screen.listing.ids) < count
    assert ui.status.endswith(f"1 of {count}")
    last = desk.items.ids("is:inbox")[-1]
    ui.type("Gr")
    assert desk.items.ids("is:rejected") == [last]
