import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from triagedesk.storage.item import Item
from triagedesk.tui.frame import row
from triagedesk.tui.kit.dialogs import Choice, matching
from triagedesk.tui.kit.editing import Line
from triagedesk.tui.kit.widgets import plots

EDITING = ["backspace", "delete", "left", "right", "home", "end", "ctrl+w", "ctrl+k", "ctrl+right"]


@given(st.text(), st.text(max_size=30), st.integers(30, 220))
def test_a_row_is_exactly_as_wide_as_asked(title, name, width):
    item = Item(
        id=7, title=title, type=name, owner=name, assignee=name, created_at="2024-01-01T00:00:00Z"
    )
    drawn = row.draw(item, width, row.columns_for([item]))
    assert drawn.cell_length == width
    assert "\n" not in drawn.plain


@given(st.lists(st.sampled_from([*EDITING, "a", "界", "space"])), st.integers(4, 40))
def test_the_caret_stays_in_the_line_and_in_sight(keys, width):
    line = Line()
    for key in keys:
        line.press(key)
    drawn = line.draw(width)
    assert 0 <= line.caret <= len(line.value)
    assert drawn.cell_length == width
    assert any(span.style == "reverse" for span in drawn.spans)


@given(st.lists(st.from_regex("[a-c]{1,4}", fullmatch=True), min_size=1, unique=True), st.data())
def test_an_exact_name_is_always_the_first_match(names, data):
    wanted = data.draw(st.sampled_from(names))
    assert matching(wanted, [Choice(name, name) for name in names])[0].value == wanted


@given(st.lists(st.integers(0, 10**6), max_size=300), st.integers(20, 200))
def test_plots_fit_their_width(values, width):
    for plot in (plots.columns(values, "then", "now"), plots.bars([("x", v) for v in values])):
        assert all(line.cell_length <= width for line in plot(width).split())


def test_a_small_value_is_never_drawn_as_nothing():
    assert plots.spark([0, 1, 10_000]).plain == " ▁█"


def test_marks_that_do_not_fit_are_shown_to_be_cut(add):
    item = replace(add("Export crashes", ""), assignee="alexandra", likely_duplicate=3012)
    for width in range(30, 80):
        drawn = row.draw(item, width, row.columns_for([item])).plain
        assert not re.search(r"≈#(3|30|301)? ", drawn)
