import pytest

from triagedesk.storage import numbers


@pytest.mark.parametrize(
    ("cell", "readings"),
    [
        *((cell, {1200}) for cell in ("1200", "1 200", "1\u202f200", "1'200", "1.2E+03", "$1200")),
        *((cell, {1200.5}) for cell in ("1,200.5", "1.200,50 €")),
        *((cell, {1.2, 1200}) for cell in ("1,200", "1.200")),
        ("1,5", {1.5}),
        ("−0.125", {-0.125}),
        ("12,34,567", {1234567}),
        ("2 - High", {2}),
        ("1.200.000.000", {1.2e9}),
        *((cell, set()) for cell in ("192.168.100.200", "+49 170 123 456")),
        *((cell, set()) for cell in ("", "n/a", "10k", "1.2.3", "2024-03-04", "3 hours", "1, 2")),
    ],
)
def test_a_cell_is_the_number_that_it_is_or_none(cell, readings):
    assert numbers.readings(cell) == readings


def test_a_query_matches_a_cell_only_if_each_reading_does(desk, add):
    for points in ("1,200", "1,5", "1 200", "2.500", "40%"):
        add(f"Costs {points}", fields={"points": points})
    assert desk.items.ids("points:<3") == [2]
    assert desk.items.ids("points:>1.1 sort:id") == [1, 2, 3, 4, 5]
    assert desk.items.ids("points:>=1000") == [3]
    add("A column that has decimal points", fields={"points": "7.25"})
    assert desk.items.ids("points:<3 sort:id") == [2, 4]
