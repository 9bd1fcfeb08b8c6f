"""Journeys through the screens that the main one leads to."""

import sys

import pytest

RULE = '[rules.crashes]\nquery = "crashes"\nowner = "sre"\n'


@pytest.mark.parametrize(
    ("keys", "screen"),
    [
        ("b", "brief"),
        ("e", "evidence"),
        ("=2\n", "compare"),
        ("S", "search"),
        ("E", "graph"),
        ("%", "accuracy"),
        ("N", "request"),
    ],
)
def test_each_screen_is_a_key_away_and_escape_comes_back(console, tickets, keys, screen):
    ui = console().type(keys)
    assert type(ui.screen).__module__.endswith(screen)
    assert ui.press("escape", "escape", "escape", "j").status.endswith("2 of 4")


def test_a_failed_file_is_listed_with_its_cause_and_can_be_retried(console, desk, write):
    desk.intake.add([write("odd.csv", "Ref,Wer,Wann\n1,ab,cd\n2,ef,gh\n")])
    ui = console()
    assert "1 failure (F)" in ui.status
    assert "odd.csv" in ui.type("F").text and "title" in ui.text
    assert "Failed again" in ui.type("r").text
    assert "2 added" in ui.type("tWer\n").status
    assert "Nothing has failed" in ui.text


def test_a_failed_hook_is_retried_or_dismissed(console, reopen, tickets, tmp_path):
    check = f"import os, sys; sys.exit(not os.path.exists('{tmp_path}/up'))"
    desk = reopen(f'[hooks.tell]\non = ["reject"]\ncommand = ["{sys.executable}", "-c", "{check}"]')
    desk.decisions.reject([1, 2])
    desk.hooks.run()
    ui = console(on=desk).type("F")
    assert "tell on #1" in ui.text
    (tmp_path / "up").touch()
    assert ui.type("dr").status == "It worked."
    assert desk.failures.all() == []


def test_a_rule_is_previewed_before_it_is_applied(console, reopen, tickets):
    desk = reopen(RULE)
    ui = console(on=desk).type("L")
    assert "2 items in the inbox" in ui.text and "Sorting by date" in ui.text
    assert "When  crashes" in ui.lines[3]
    assert desk.items.count("owner:sre") == 0
    assert "1 of 2" in ui.type("\n").status
    ui.type("Lay")
    assert desk.items.ids("owner:sre") == [1, 4]


def test_the_digest_opens_items_copies_markdown_and_is_marked_read(console, tickets):
    ui = console().type("W")
    assert "New 4" in ui.text
    assert "- #1 T-1 Checkout crashes" in ui.type("y").app.clipboard
    assert "The cart page" in ui.type("\n").text
    assert "Nothing has changed" in ui.press("escape", "m").text
    assert "New 4" in ui.type("s2d\n").text


def test_the_overview_counts_and_leads_to_the_items(console, tickets):
    ui = console().type("cops\nO")
    assert "4 open    4 arrived    1 triaged" in ui.text
    assert "last 30 days" in ui.press("tab").lines[0]
    ui.type("\nops\n")
    assert "Checkout" in ui.lines[2] and ui.lines[1] == ' / is:open type:"ops"'


def test_help_cuts_no_key_short(console, tickets):
    shown = console(size=(200, 100)).type("?").text
    assert "v 1-9" in shown
    assert "…" not in shown
