import csv
import io
from itertools import product

import pytest

PARTS = ["export", "search", "calendar", "upload", "sidebar", "report", "editor", "login page"]
PLACES = ["on mobile", "for guests", "in Safari", "with large files", "in dark mode"]
WORDINGS = {
    "bug": ["The {} crashes {}", "Wrong totals in the {} {}", "The {} freezes {}"],
    "requirement": [
        "Add shortcuts to the {} {}",
        "Allow filters in the {} {}",
        "Support the {} {}",
    ],
    "user-signal": [
        "Customers find the {} confusing {}",
        "Feedback on the {} {}",
        "Users love the {} {}",
    ],
}


@pytest.fixture
def tickets():
    """360 titles with their types, in an order that mixes the types."""
    return [
        (WORDINGS[label][wording].format(part, place), label)
        for place, part, wording, label in product(PLACES, PARTS, range(3), WORDINGS)
    ]


@pytest.fixture
def export(write):
    def export(rows, header=("title", "label"), name="history.csv"):
        text = io.StringIO()
        csv.writer(text).writerows([header, *rows])
        return write(name, text.getvalue())

    return export


@pytest.fixture
def taught(desk, export):
    def taught(rows, into=desk, **options):
        return into.teacher.teach(export(rows), "label", **options)

    return taught


@pytest.fixture
def inbox(desk):
    """What each undecided item shows."""

    def inbox(of=desk):
        return {
            item.id: (item.type, item.owner, item.confidence, item.unsure, item.risk)
            for item in of.items.list("is:any")
            if item.type_by is None
        }

    return inbox
