import json

import pytest

from triagedesk.storage.messages import Message


@pytest.fixture
def areas(add):
    for title, area in (("One", "web"), ("Two", "api"), ("Three", ""), ("Four", "web")):
        more = {"labels": ("triage", *["slow"] * (title == "Two")), "author": "support"}
        add(title, fields={"Area": area}, messages=(Message("Me too"),) * (title == "Two"), **more)


def test_a_narrow_list_has_refs_labels_and_messages_but_nothing_that_all_share(console, areas):
    ui = console().type("p/sort:id\n")
    assert all(part in ui.lines[3] for part in ("Two", "slow", "T-2", "»1"))
    rows = "".join(ui.resize(200, 50).lines[2:6])
    assert "slow" in rows and "triage" not in rows and "support" not in rows


def test_a_view_chooses_its_columns_and_groups_its_rows(console, desk, areas):
    desk.views.save("areas", "columns:author,ref group-by:area sort:id")
    ui = console().type("vareas\n")
    assert [line[1:].replace("↓", "").split() for line in ui.lines[1:5]] == [
        ["api", "2", "Two", "support", "T-2"],
        ["web", "1", "One", "support", "T-1"],
        ["│", "4", "Four", "support", "T-4"],
        ["none", "3", "Three", "support", "T-3"],
    ]


def test_a_key_groups_the_rows_and_a_wrong_column_is_named(console, areas):
    ui = console().type(";area\n")
    assert ui.lines[2].startswith("▌api")
    assert 'there is no "aera"' in ui.type("/columns:aera\n").text


def test_the_command_lists_the_same_columns(desk, areas, run):
    header, first, *_ = run("list", "columns:messages", "group-by:area").out.splitlines()
    assert (header.split(), first.split()) == (
        ["ID", "AREA", "MESSAGES", "TITLE"],
        ["2", "api", "1", "Two"],
    )
    assert json.loads(run("list", "group-by:area", "--json").out)[0]["id"] == 2


def test_choosing_columns_selects_nothing_for_a_decision(desk, areas, run):
    assert "tests nothing" in run("reject", "--where", "columns:ref group-by:area").err


def test_what_now_ranks_higher_comes_next_and_only_an_arrival_goes_above(
    console, reopen, tickets, add
):
    ui, other = console().type("ja"), reopen()
    other.decisions.prioritize([4], "urgent")
    assert ui.settle().screen.listing.items[4].priority == "urgent"
    assert ui.screen.listing.ids == [1, 3, 4]
    other.decisions.prioritize([add("Checkout is down", into=other)], "urgent")
    assert ui.settle().screen.listing.ids == [5, 1, 3, 4]
    assert ui.type("O").press("escape").screen.listing.ids == [5, 1, 3, 4]
    assert ui.type("a").screen.current.id == 4


def test_a_decision_moves_past_what_is_already_decided(console, desk, tickets):
    desk.decisions.reject([2, 3])
    assert console().type("/is:any sort:id\na").screen.current.id == 4
