from datetime import UTC, datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tui import snapshot
from triagedesk.core.base import times
from triagedesk.core.entities.graph import Edge, Graph
from triagedesk.core.readers.records import Record
from triagedesk.storage.entities import Entity
from triagedesk.tui.screens.graph import GraphScreen
from triagedesk.tui.screens.graph_layout import Neighbourhood, lay_out
from triagedesk.tui.triage.main import MainScreen

TITLES = [
    "PoolTimeoutError in billing-api on web-01",
    "billing-api returns PoolTimeoutError",
    "billing-api is slow on web-01",
    "billing-api cannot reach db-01",
    "DiskFullError on db-01",
    "DiskFullError on db-01 and db-02",
    "Patch CVE-2031-0001 on web-01",
]


@pytest.fixture
def incidents(desk, monkeypatch):
    monkeypatch.setattr(times, "age", lambda stamped: "4mo")
    records = [
        Record(title, created_at=datetime(2024, month, 1, tzinfo=UTC))
        for month, title in enumerate(TITLES, 1)
    ]
    ids = desk.intake.take(records, source="tests")
    desk.store.execute("update items set type = 'bug'")
    return ids


@pytest.fixture
def ui(console, incidents):
    return console(GraphScreen).type("/billing-api\n")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_neighbourhood_is_drawn_at_both_sizes(ui, size):
    snapshot.check(ui.resize(*size), "graph-over-months")


def test_keys_typed_ahead_walk_the_graph_and_escape_retraces_them(ui):
    ui.type("l\nh\n")
    assert ui.lines[0].strip() == "Graph  All › billing-api › PoolTimeoutError › web-01"
    ui.press("escape", "escape")
    assert ui.lines[0].strip() == "Graph  All › billing-api"
    assert ui.screen.chosen.name == "PoolTimeoutError"


def test_an_edge_lists_the_texts_that_make_it(ui):
    ui.type("l")
    assert "Naming billing-api and PoolTimeoutError" in ui.text
    assert TITLES[1] in ui.text
    assert TITLES[2] not in ui.text


def test_an_item_is_the_centre_of_its_own_entities(console, incidents):
    ui = console(lambda: GraphScreen(incidents[-1]))
    assert "CVE-2031-0001" in ui.text
    assert "billing-api" not in "".join(ui.lines[:11])


def test_the_graph_filters_the_inbox(console, incidents):
    ui = console(MainScreen).type("E/db-01\nf")
    assert "entity:" in ui.text
    assert "DiskFullError on" in ui.text
    assert "Patch CVE" not in ui.text


def test_an_item_opens_from_the_graph_and_leads_back(ui):
    ui.type("\tj\n")
    assert TITLES[2] in ui.text
    assert "Naming" not in ui.text
    assert "Naming billing-api" in ui.press("escape").text


def test_a_new_observation_appears_and_opens(ui, desk):
    desk.observations.add("Restart billing-api gently", "Drain [/the] queue first.")
    ui.do(ui.screen.changed).type("\t\n")
    assert "Drain [/the] queue first." in ui.text
    assert "billing-api" in ui.press("escape").lines[0]


def test_entities_are_edited_in_place(ui, desk):
    ui.type("r[b]Billing\n")
    assert "│ [b]Billing │" in ui.text.replace("┤", "│").replace("├", "│")
    ui.type("/db-02\nmdb-01\n")
    assert desk.entities.named("db-02").name == "db-01"
    ui.type("s\n")
    assert desk.entities.named("db-02").name == "db-02"
    ui.type("tservice\ndThe replica.\nAstandby\n")
    assert (desk.entities.named("standby").type, "The replica." in ui.text) == ("service", True)
    ui.type("/billing\nlx")
    assert "● PoolTimeoutError" not in ui.text
    assert "● PoolTimeoutError" in ui.type("X\n").text


def test_a_refused_edit_says_why(ui):
    assert "merge the two instead" in ui.type("rweb-01\n").status


def test_a_double_click_walks_to_a_node(ui):
    assert ui.click("web-01 ●", times=2).lines[0].endswith("› web-01")


def test_an_empty_graph_says_what_to_do_and_takes_a_first_entity(console, add):
    add("the month end close is late")
    ui = console(GraphScreen)
    assert "No entities yet" in ui.text
    assert "there is no entity here" in ui.type("hjkl\n").status
    assert "1 item (1 open)" in ui.type("aMonth End Close\n").text


def test_any_size_is_survived(ui):
    for size in [(20, 5), (40, 12), (132, 20), (80, 24)]:
        ui.resize(*size).type("ljh\t\t")
    assert "billing-api" in ui.lines[0]


@given(
    st.lists(st.text("ab語", min_size=1, max_size=40), min_size=1, max_size=15),
    st.integers(60, 220),
    st.integers(3, 40),
)
def test_nothing_in_a_drawing_overlaps_or_leaves_the_canvas(names, width, height):
    centre, *ring = (Entity(number, name, "component") for number, name in enumerate(names))
    graph = Graph(branches={e.id: [Edge(e, each, 0.1, 999) for each in ring[:3]] for e in ring})
    branches = [(each, Edge(centre, each, 0.5, 123_456)) for each in ring]
    drawing = lay_out(Neighbourhood(centre.name, centre, branches, graph), width, height)
    spans = [(node.y, node.x, node.x + node.width) for node in drawing.nodes]
    spans += [(y, x, x + c.cell_length) for y, row in drawing.strokes.items() for x, c in row]
    assert all(0 <= y < height and start >= 0 and end <= width for y, start, end in spans)
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in pairwise(sorted(spans)))


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_a_single_day_of_activity_is_not_plotted(console, incidents, size):
    shown = console(GraphScreen, size=size).type("/db-02\n").text
    assert "Seen on 2024-06-01" in shown
    assert shown.count("2024-06-01") == 1
