import threading
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workshop import BODY, sh, shop, until
from triagedesk.core.work.plan.waits import NextStep
from triagedesk.tui import registry
from triagedesk.tui.screens.evidence import EvidenceScreen
from triagedesk.tui.screens.evidence_log import Folded

__all__ = ["shop"]

ONE = {"make": {}}


@pytest.fixture
def look(shop, console):
    return lambda size=(80, 24): console(lambda: EvidenceScreen(1), size, on=shop.desk)


def shows(ui, words):
    return until(lambda: (ui.settle(), words in ui.text)[1])


def test_a_finished_run_shows_its_states_votes_receipt_and_diff(shop, look):
    roles = {"make": sh("echo new line > notes"), "a": sh("echo yes"), "b": sh("echo no")}
    steps = {"make": {"on_pass": "review"}, "review": {"kind": "vote", "roles": ["a", "a", "b"]}}
    shop.configure(roles, steps)
    shop.run()
    ui = look()
    for words in ("✓ completed", "2 yes, 1 no; 2 of 3 needed", "It verifies", "└✗ review b"):
        assert words in ui.text
    ui.type("j")
    assert "added notes" in ui.text
    ui.press("shift+tab")
    assert "+new line" in ui.text


def test_an_altered_result_is_named(shop, look):
    desk = shop.configure({"make": sh("echo forty")}, ONE)
    shop.run()
    ui = look((120, 30))
    desk.store.execute("update outputs set data = 'fifty'")
    ui.type("v")
    assert "does not verify" in ui.status and "the output of evidence 1" in ui.text


def test_output_streams_while_it_runs_and_a_key_cancels_it(shop, look, reopen):
    wait = f"until [ -e {shop.outside}/go ]; do sleep 0.05; done"
    shop.configure(
        {"make": sh(rf"printf '[/x]\033[2J early\n'; {wait}; seq 50000; sleep 100")}, ONE
    )
    shop.accept()
    ui, stop = look(), threading.Event()
    (worker := threading.Thread(target=reopen().work.run, args=[stop])).start()
    try:
        shows(ui, "▶ make")
        ui.press("j", "tab")
        shows(ui, "[/x] early")
        (shop.outside / "go").touch()
        shows(ui, "50000")
        ui.press("enter", "g")
        assert "[/x] early" in ui.text
        ui.type("xy")
        assert shop.statuses(1) == [("make", "cancelled")]
    finally:
        stop.set()
        worker.join()


def test_a_key_approves(shop, look):
    shop.configure({}, ONE)
    shop.accept(type="security", body=BODY * 3)
    ui = look()
    assert "needs approval" in ui.text and "Approve (A)" in ui.text
    assert ui.type("A").status.startswith("Approved #1")
    assert shop.item(1).approved_by


def test_a_colleagues_decision_stops_the_first_approval(shop, look, reopen):
    shop.configure({}, ONE)
    shop.accept(type="security", body=BODY * 3)
    ui = look()
    reopen(actor="night-shift").decisions.assign([1], "sre")
    assert "night-shift decided it" in ui.settle().type("A").text
    assert not shop.item(1).approved_by
    assert ui.type("A").status.startswith("Approved #1")


def test_every_next_step_has_a_key():
    keyed = {action.name for action in registry.every()["evidence"] if action.keys}
    assert set(get_args(NextStep)) <= keyed


def test_the_keys_that_the_summary_names_work_from_there(shop, look):
    shop.configure({}, ONE)
    shop.accept()
    ui = look((160, 30))
    assert "close it with Done (D)" in ui.text
    assert "take it with Claim (c)" in ui.type("s").text
    assert ui.type("c").status.startswith("Claimed")
    assert ui.type("DRaised the limit\n").status.startswith("Completed #1")
    assert "It verifies" in ui.text


def test_retrying_work_with_side_effects_asks_first(shop, look):
    shop.configure({"make": sh("exit 1", side_effects=True)}, ONE)
    shop.run()
    ui = look()
    assert "at the error gate" in ui.text
    ui.type("r")
    assert "side effects" in ui.text and shop.item(1).state == "rejected"
    ui.type("y")
    assert shop.item(1).state == "computing"


def test_a_person_starts_and_finishes_a_task_by_key(shop, look):
    shop.configure({}, ONE)
    shop.accept()
    ui = look()
    ui.type("sjd\nRaised the limit\n")
    assert shop.item(1).state == "completed" and "Raised the limit" in ui.text


def test_a_closing_note_is_shown_with_its_receipt(shop, look):
    shop.desk.decisions.done([shop.accept()], "Raised [bold] the limit")
    ui = look()
    assert "Raised [bold] the limit" in ui.text and "receipt verifies" in ui.status
    ui.type("x")
    assert "no work is under way" in ui.status


@given(st.text("ab \n界é"), st.integers(0, 50))
def test_output_folds_the_same_however_it_arrives(words, cut):
    data, whole, parts = words.encode(), Folded(4, False), Folded(4, False)
    whole.feed(data)
    parts.feed(data[:cut])
    parts.feed(data[cut:])
    rows = [whole.row(at) for at in range(len(whole))]
    assert [parts.row(at).plain for at in range(len(parts))] == [row.plain for row in rows]
    assert "".join(row.plain for row in rows) == words.replace("\n", "")
    assert all(row.cell_length <= 4 for row in rows)


def test_one_key_confirms_an_action_that_nothing_checked(shop, look):
    shop.configure({"*": sh("echo Restarted the workers")}, coverage=False)
    shop.run(type="ops")
    ui = look((140, 30))
    assert "Confirm (C)" in ui.text and "nothing checked it" in ui.text
    ui.type("C")
    shows(ui, "✓ completed")


def test_a_step_can_be_done_again_from_the_screen(shop, look):
    steps = {"make": {"on_pass": "judge"}, "judge": {"kind": "check"}}
    shop.configure({"make": sh("true"), "judge": sh("false")}, steps)
    shop.run()
    ui = look()
    ui.type("R")
    ui.press("enter")
    until(lambda: (ui.settle(), ("make", "ready") in shop.statuses(1))[1])
