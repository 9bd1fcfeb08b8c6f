"""The console while another process holds the write lock."""

from contextlib import contextmanager

import pytest

from tests.tui.driver import alter
from triagedesk.core.readers.records import Record
from triagedesk.tui.frame import shell
from triagedesk.tui.kit import writes


@pytest.fixture
def locked(console, reopen, monkeypatch):
    """`with locked(ui) as colleague:` holds the lock, and lets the console catch up afterwards."""

    @contextmanager
    def locked(ui):
        other = reopen(actor="night-shift")
        with other.store.write(), monkeypatch.context() as patch:
            patch.setattr(writes, "INLINE_LOCKED_S", 0.003)
            patch.setattr(writes, "STALLED_S", 0.003)
            yield other
        ui.do(lambda: ui.until(lambda: not (ui.app.writes.pending or ui.app.writes.stalled)))

    return locked


def test_decisions_are_pending_and_then_applied_in_order(console, desk, tickets, locked, status_of):
    ui = console()
    with locked(ui):
        assert ui.type("a").status.startswith("Pending: Accept #1")
        ui.type("rcops\n")
        assert "3 pending" in ui.status and ui.status.endswith("1 of 1")
        assert status_of() == ["inbox"] * 4
    assert status_of() == ["active", "rejected", "active", "inbox"]
    assert desk.store.column("select item_id from decisions order by id") == [1, 2, 3]
    assert ui.status.startswith("Corrected #3 to ops") and "pending" not in ui.status


def test_a_pending_decision_that_is_refused_stays_in_sight(console, tickets, locked, status_of):
    ui = console()
    with locked(ui) as colleague:
        ui.type("rr")
        colleague.decisions.accept([1])
    assert status_of()[:2] == ["active", "rejected"]
    assert "Reject #1: item 1: night-shift decided it" in ui.type("jk").text
    assert "night-shift decided it" not in ui.press("escape").text


def test_an_undo_takes_back_the_pending_decision_and_leaves_the_cursor(
    console, tickets, locked, status_of
):
    ui = console()
    with locked(ui):
        assert ui.type("aru").status.startswith("Pending: Undo")
        ui.type("j")
    assert status_of() == ["active", "inbox", "inbox", "inbox"]
    ui.type("r")
    assert status_of() == ["active", "inbox", "inbox", "rejected"]


def test_an_undo_meant_for_a_refused_decision_takes_back_no_other(
    console, tickets, locked, status_of
):
    ui = console().type("a")
    with locked(ui) as colleague:
        ui.type("ru")
        colleague.decisions.accept([2])
    assert status_of()[:2] == ["active", "active"]
    assert "nothing was undone" in ui.text


def test_an_item_that_still_matches_comes_back_without_taking_the_cursor(
    console, tickets, locked, status_of
):
    ui = console()
    with locked(ui):
        ui.type("nasked for logs\n")
    assert "Checkout" in ui.lines[1]
    ui.type("r")
    assert status_of()[:2] == ["inbox", "rejected"]


def test_a_late_result_does_not_let_a_key_overrule_a_colleague(console, tickets, locked, status_of):
    ui = console()
    with locked(ui) as colleague:
        ui.type("a")
        colleague.decisions.accept([2])
    assert "night-shift decided it" in ui.type("r").text
    assert status_of()[:2] == ["active", "active"]


def test_a_bulk_action_waits_its_turn(console, desk, locked):
    desk.intake.take([Record(f"Noise {n}", external_id=str(n)) for n in range(30)], source="noisy")
    ui = console()
    with locked(ui):
        assert "still being saved" in ui.type("a*r").text
    assert (
        desk.store.column("select kind from decisions order by id") == ["accept"] + ["reject"] * 29
    )


def test_a_write_outlasts_the_patience_of_other_threads(
    console, tickets, locked, status_of, monkeypatch
):
    monkeypatch.setattr(shell, "PATIENCE_S", 0)
    ui = console()
    with locked(ui):
        assert "1 pending" in ui.type("r").status
    assert status_of()[0] == "rejected"


@pytest.mark.parametrize(
    ("before", "keys", "saved"),
    [
        ("r", "u", lambda desk: not desk.items.count("is:rejected")),
        ("/crashes\n", "+mine too\n", lambda desk: desk.views.get("mine too")),
        ("/crashes\n+gone\n", "-y", lambda desk: not desk.views.all()[-1].own),
        ("W", "m", lambda desk: desk.store.fact(f"visit of {desk.actor}")),
        ("=", "D", lambda desk: desk.items.get(1).duplicate_of == 4),
        ("=", "x", lambda desk: desk.items.get(1).likely_duplicate is None),
        ("l3\n", "r", lambda desk: desk.items.get(3).closed),
        ("e", "Dfixed\n", lambda desk: desk.items.get(1).closed),
        ("b", "eadd timeline\nFriday\n", lambda desk: desk.briefs.of(1).timeline == "Friday"),
        ("E", "aCart Page\n", lambda desk: desk.entities.named("Cart Page")),
        ("F", "d", lambda desk: not desk.failures.all()),
        ("NWe need a page", ["ctrl+s", "ctrl+s"], lambda desk: desk.items.count("is:any") == 5),
    ],
    ids=[
        "undo",
        "save-view",
        "remove-view",
        "visit",
        "merge",
        "unmark",
        "item",
        "done",
        "brief",
        "entity",
        "dismiss",
        "request",
    ],
)
def test_no_key_that_writes_freezes_the_console(
    console, desk, tickets, write, locked, before, keys, saved
):
    alter(desk.store, 1, likely_duplicate=4)
    desk.intake.add([write("odd.csv", "Ref,Wer,Wann\n1,ab,cd\n2,ef,gh\n")])
    ui = console(size=(160, 40)).type(before)
    with locked(ui):
        ui.type(keys) if isinstance(keys, str) else ui.press(*keys)
        assert "1 pending" in ui.status
        assert "Help" in ui.press("f1").lines[0]
    assert saved(desk)
    assert "Help" in ui.lines[0]


@pytest.mark.parametrize("keys", ["b", "E", "/entity:cart\n"])
def test_a_screen_that_must_write_before_it_shows_takes_keys_but_decides_nothing(
    console, desk, tickets, locked, status_of, monkeypatch, keys
):
    ui = console()
    monkeypatch.setattr(shell, "STALLED_S", 0)
    desk.entities.stale([1])
    with locked(ui):
        assert "Help" in ui.type(f"{keys}r").press("f1").lines[0]
    assert status_of() == ["inbox"] * 4
