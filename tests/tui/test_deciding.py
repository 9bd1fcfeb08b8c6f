"""Decisions by keyboard. Every `type` and `press` is one burst, with no pause between keys."""

import threading

from tests.tui.driver import alter
from triagedesk.core.readers.records import Record
from triagedesk.storage.messages import Message


def test_each_decision_is_one_key_and_moves_on(console, desk, tickets, status_of):
    ui = console().type("ar")
    assert ui.status.startswith("Rejected #2")
    ui.type("s4h\ndfixed in 4.2\n")
    assert status_of() == ["active", "rejected", "snoozed", "done"]
    assert "fixed in 4.2" in str(desk.items.detail(4).history)
    assert "The inbox is clear" in ui.text


def test_a_correction_and_an_accept_in_one_burst_land_on_consecutive_items(console, desk, tickets):
    console().type("cops\na")
    first, second, third = desk.items.get_many([1, 2, 3])
    assert (first.type, second.type, second.type_by, third.type_by) == (
        "ops",
        "bug",
        "person",
        None,
    )


def test_a_held_key_decides_each_item_once_and_then_says_why_not(console, tickets, status_of):
    ui = console().type("a" * 9)
    assert status_of() == ["active"] * 4
    assert "Accept: there is no item here" in ui.status


def test_the_picker_forgives_a_typo_and_takes_a_reason(console, desk, tickets):
    console().type("csecuirty\tit leaks a token\n")
    assert desk.items.get(1).type == "security"
    assert "it leaks a token" in str(desk.items.detail(1).history)


def test_enter_alone_corrects_to_the_likeliest_other_type(console, desk, tickets):
    others = [each for each in desk.classifier.alternatives(1) if each[0] != "bug"]
    console().type("c\n")
    assert desk.items.get(1).type == max(others, key=lambda each: each[1])[0]


def test_a_correction_says_how_many_suggestions_it_changed(console, desk, add):
    for city in ("Oslo", "Lima", "Pune", "Cork"):
        add(f"Quarterly zorblat rotation for {city}", "The zorblat rotation is due this quarter.")
    ui = console().type("clegal\n")
    changed = desk.items.count("is:inbox type:legal-compliance")
    assert changed and f"{changed} other suggestion" in ui.status


def test_assigning_takes_a_role_a_person_or_oneself(console, desk, tickets):
    console().type("osre\no@night-shift\nm")
    first, second, third = desk.items.get_many([1, 2, 3])
    assert (first.owner, second.assignee, third.assignee) == ("sre", "night-shift", desk.actor)


def test_a_note_is_kept_and_shown(console, tickets):
    ui = console(size=(160, 40)).type("nasked for logs\nk")
    assert "asked for logs" in ui.text


def test_nothing_is_completed_without_a_note(console, tickets, status_of):
    ui = console().type("d \n")
    assert "Complete #1" in ui.text
    ui.press("escape")
    assert status_of() == ["inbox"] * 4


def test_the_likely_duplicate_merges_with_one_key_and_any_other_by_number(console, desk, tickets):
    alter(desk.store, 1, likely_duplicate=3)
    ui = console()
    assert "likely a duplicate of #3" in ui.text
    ui.type("DM4\n")
    assert [item.duplicate_of for item in desk.items.get_many([1, 2])] == [3, 4]


def test_an_items_own_duplicate_is_not_offered_as_its_original(console, desk, add):
    add("Export crashes on large invoices", "The export button throws an error.")
    add("Export crashes on large invoices again", "The export button throws an error for me.")
    add("Export of invoices is slow", "The export takes a minute.")
    desk.decisions.duplicate([2], 1)
    ui = console().type("/id:1\nM")
    assert "#3 Export of invoices" in ui.text
    ui.press("enter")
    assert desk.items.get(1).duplicate_of == 3


def test_undo_returns_to_the_item_even_after_a_restart(console, tickets, status_of):
    console().type("jr")
    ui = console().type("u")
    assert status_of() == ["inbox"] * 4
    assert ui.status.startswith("Undid reject of #2")
    ui.type("a")
    assert status_of()[1] == "active"


def test_approval_and_reopening_say_why_when_they_do_not_apply(console, desk, tickets):
    ui = console().type("A")
    assert "item 1 is of type bug, which needs no approval" in ui.status
    assert "item 1 is already open" in ui.type("R").status
    ui.type("csecurity\nvneeds\nA")
    assert desk.items.get(1).approved_by == desk.actor
    ui.type("1Xspam\n/is:rejected\nR")
    assert desk.items.count("is:rejected") == 0
    assert ui.status.startswith("Reopened")


def test_a_selection_is_decided_and_undone_as_one(console, tickets, status_of):
    ui = console().type("xjx")
    assert "2 selected" in ui.status
    ui.type("r")
    assert status_of() == ["rejected", "inbox", "rejected", "inbox"]
    ui.type("ugxjVr")
    assert status_of() == ["rejected", "rejected", "rejected", "inbox"]


def test_keys_do_not_wait_for_a_bulk_action_nor_land_on_its_items(console, desk, add, monkeypatch):
    desk.intake.take([Record(f"Noise {n}", external_id=str(n)) for n in range(130)], source="noisy")
    kept = add("Printer jams", "The tray sticks.")
    ui = console().type("/source:noisy\n*r")
    assert "Reject: 130 items at once?" in ui.text

    carry_on, reporting = threading.Event(), desk.decisions.reporting
    monkeypatch.setattr(desk.decisions, "reporting", lambda p: carry_on.wait(60) and reporting(p))
    accept = desk.decisions.accept
    rejected_by_then = []

    def accept_then_release(targets):
        rejected_by_then.append(desk.items.count("is:rejected"))
        outcome = accept(targets)
        carry_on.set()
        return outcome

    monkeypatch.setattr(desk.decisions, "accept", accept_then_release)
    ui.press("y", "escape", "a")
    assert rejected_by_then == [0]
    assert desk.items.ids("is:active") == [kept.id]
    assert desk.items.count("is:rejected") == 130


def test_a_bulk_action_is_undone_whole(console, desk):
    desk.intake.take([Record(f"Noise {n}", external_id=str(n)) for n in range(30)], source="noisy")
    ui = console().type("*r").type("u")
    assert desk.items.count("is:inbox") == 30
    assert "inbox 30" in ui.text


def test_pasted_text_is_run_as_keys_only_after_asking(console, desk, tickets, status_of):
    ui = console().paste("a card was declined").type("n")
    assert status_of() == ["inbox"] * 4
    ui.paste("cops\na").type("y")
    assert status_of()[:3] == ["active", "active", "inbox"]


def test_escape_followed_at_once_by_a_key_is_both_keys(console, tickets, status_of):
    console().press("c", "alt+r")
    assert status_of()[0] == "rejected"


def test_a_priority_reorders_the_inbox_and_triages_nothing(console, desk, tickets):
    assert console().type("jPurg\n").status.startswith("Made #2 urgent")
    assert desk.items.ids("is:inbox")[0] == 2


def test_a_message_is_split_off_from_a_list_of_them(console, desk, add):
    add("Cart crashes", messages=(Message("Same here"), Message("The printer is on fire")))
    assert console().type("|\n").status.startswith("Split #2 from #1")
    assert desk.items.get(2).title == "The printer is on fire"
