import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.language.outline import Collapsed, in_order, outline

LOG = "\n".join(f"step {n} ok" for n in range(9))


def shape(text):
    return [f"<{p.kind}>" if isinstance(p, Collapsed) else p.text.strip() for p in outline(text)]


@pytest.mark.parametrize(
    "form",
    [
        "### What version are you using?\n```\nv1.2\n```\n",
        "1. Which operating system do you run?\nlinux arm64\n\n",
        "1.What version are you using?\n1.5\n2)Which operating system?\nlinux\n\n",
        "> 1. What version of it are you using?\n\n1.7\n\n",
        "**System information**\n- OS: Ubuntu\n- Python: 3.12\n\n",
        "### Kind\n\nBug\n\n### Built from\n\nsource\n\n### Version\n\n2.1\n\n",
        "### Окружение\nUbuntu 24.04\n\n",
        'HOME="/root"\nCC="gcc"\nARCH="amd64"\nOS="linux"\n\n',
        "### Checklist\n- [x] I searched\n- [ ] I read it\n\n### Version\n4.1\n\n",
    ],
)
def test_the_report_comes_before_the_setup(form):
    said = "The export stops after the first page of any large report."
    assert shape(form + said) == [said, "<environment>"]


@pytest.mark.parametrize(
    "said",
    [
        "### Environment variables are ignored\nSet one and look.",
        "Expected: it saves\nActual: it does not\nWhen: always\nWhere: the cart\nWho: all",
        "### Steps\nPay\n### Expected\nA receipt\n### Actual\nNothing",
        "### Steps\n1. Put this in your app.js:\n```\nrun()\n```",
        "Hello\n### The save button does nothing\n### Steps\nPress it.",
        "Hello\n### Crash after upgrading version\nIt dies.",
        "Wrong one\n### Expected version\n2.0\n### Actual version\n1.0",
        "Totals are off\nExpected: 10\nActual: 12\nOrder: 7001\nAmount: 15",
        "### Steps\nRun:\n```\nmake\n```",
        "It prints:\nerror: no such file",
        "Why is the version wrong?\nIt says 2.",
        "Write `<!-- x -->` in a page.",
        "An opening <!-- is never closed.\nThe rest matters.",
    ],
)
def test_what_only_resembles_a_form_is_not_folded(said):
    assert not any(isinstance(each, Collapsed) for each in outline(said))


def test_a_short_complaint_after_the_setup_stays_in_sight():
    said = "It crashes on save."
    assert shape(f"### Environment\nLinux\n{said}") == [said, "<environment>"]


def test_a_long_log_is_folded_to_its_line_of_trouble_and_a_short_one_is_shown():
    _, fold = outline(f"It fails.\n```\n{LOG}\npanic: nil map\n```")
    assert (fold.gist, fold.size) == ("panic: nil map", 10)
    assert shape("It fails:\n```\npanic: nil map\n```") == ["It fails:", "panic: nil map"]


def test_a_text_with_nothing_else_to_read_is_not_folded():
    assert shape(f"```\n{LOG}\n```") == [LOG]
    assert shape("- [ ] one\n- [ ] two") == ["- [ ] one\n- [ ] two"]


def test_an_authors_checklist_is_folded_where_it_stands():
    text = "We need these.\n- [x] one\n- [ ] two\n\nThen we ship."
    assert shape(text) == ["We need these.", "<checklist>", "Then we ship."]
    assert outline(text)[1].gist == "1 of 2 ticked"


PARTS = [
    "### Version\n",
    "word ",
    "A=1\n",
    "\n",
    "<!--",
    "-->",
    "> ",
    "- [x] ",
    "```\n",
    "    ",
    ":",
]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_no_word_is_lost(text):
    found = outline(text)
    folded = [
        p for each in found for p in (each.portions if isinstance(each, Collapsed) else [each])
    ]
    for portions in (folded, in_order(text)):
        assert sum(each.text.count("word") for each in portions) == text.count("word")
