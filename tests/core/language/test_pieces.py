import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from triagedesk.core.language import pieces

EVERY_TAG = frozenset(pieces.KINDS)


def tagged(text, wanted=pieces.USUAL):
    return [(tag, piece.strip()) for tag, piece in pieces.split(text, wanted) if piece.strip()]


def test_a_report_splits_into_its_parts_in_order():
    report = (
        "<!-- Fill in every part. -->\n### What happened\nExport fails.\n"
        "```sh\n# not a heading\n```\n"
        "> It worked before.\n> Really.\n### Logs\n\n_No response_\n- [x] I searched first"
    )
    assert [(pieces.KINDS[tag], piece) for tag, piece in tagged(report)] == [
        ("template", "<!-- Fill in every part. -->"),
        ("template", "### What happened"),
        ("prose", "Export fails."),
        ("code", "```sh\n# not a heading\n```"),
        ("quote", "> It worked before.\n> Really."),
        ("template", "### Logs"),
        ("template", "_No response_"),
        ("template", "- [x] I searched first"),
    ]


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("{code:java}\nint rows;{code}", "block"),
        ("~~~\nrows\n~~~", "block"),
        ("```\nnever closed", "block"),
        (
            "at org.example.Export.run(Export.java:12)\n\tat org.example.Main.main(Main.java:3)",
            "trace",
        ),
        ("2031-04-01 10:00:00 INFO started", "log"),
        ("rows = load(path)", "source"),
        ("| rows | 5 |", "table"),
        ("Is this a regression? No", "denied"),
        ("Version:", "empty"),
        ("Sent from my phone", "footer"),
        ("Please make sure that totals match.", "stock"),
        ("Run ```make``` and then `ls`.", "text"),
        ("A stray ``` opens nothing.", "text"),
        ("# Open the page\n# Press Export", "text"),
        ("- анализ рынка (TAM);", "text"),
    ],
)
def test_a_piece_is_known_by_its_form(text, tag):
    assert tagged(text) == [(tag, text)]


@pytest.mark.parametrize(
    "line",
    [
        "Sent from my iPhone",
        "Sent from my Samsung Galaxy smartphone.",
        "Sent from my mobile device, please excuse typos",
        "Get Outlook for iOS",
        "Copyright (c) 2014-present, Examplia Ltd and its affiliates. All rights reserved.",
        "// Copyright 2016 The Ledger Authors <team@example.com>",
        "This e-mail and any attachments are strictly confidential.",
        "If you have received this message in error, delete it.",
        "To unsubscribe from this group, send an email to leave@example.com.",
    ],
)
def test_a_notice_is_a_footer(line):
    assert tagged(line) == [("footer", line)]


@pytest.mark.parametrize(
    "line",
    [
        "Sent from my work account, the invoice never arrives.",
        "Sent from my iPhone the form is empty",
        "Get Outlook to sync and it hangs",
        "Copyright 2019 is still shown on the login page",
        "This message is not shown as intended",
        "This email went to another customer and contains confidential data, but why?",
        "If you received this error, the upload is lost.",
        "To unsubscribe I have to log in first",
        "Licensed under MIT, but the package says GPL",
    ],
)
def test_a_report_that_opens_like_a_notice_is_prose(line):
    assert tagged(line) == [("text", line)]


def test_a_block_may_open_in_the_middle_of_a_line():
    assert [tag for tag, _ in tagged("It says {code}no{code} twice")] == ["text", "block", "text"]


def test_a_field_is_empty_only_if_nothing_but_hints_follow_it():
    form = "### Steps\n<!-- Number them. -->\n1.\n### Version\n<!-- Exactly. -->\n4.2"
    tags = ["empty", "comment", "blank", "heading", "comment", "text"]
    assert [tag for tag, _ in tagged(form)] == tags


def test_details_hide_output_but_not_a_report_with_headings():
    assert ("details", "GPU on") in tagged("<details>GPU on</details>")
    assert ("text", "It fails.") in tagged("<details>\n### Problem\nIt fails.\n</details>")


def test_a_signature_is_found_only_when_it_is_wanted():
    mail = "It fails.\nRegards,\nA. Buyer"
    assert tagged(mail) == [("text", mail)]
    assert tagged(mail, EVERY_TAG) == [("text", "It fails."), ("courtesy", "Regards,\nA. Buyer")]


FRAGMENTS = """``` ~~~ ` <!-- --> {code} {noformat} <details> </details> # ## ** > | - [x] 1. : ? No
Version: at a.b( $ x = } ; Thanks Hi , -- word слово 語"""
TEXTS = st.lists(st.sampled_from([*FRAGMENTS.split(), " ", " ", "\n", "\n", "\r\n"])).map("".join)


@seed(13)
@given(TEXTS | st.text(), st.sampled_from([pieces.USUAL, EVERY_TAG, frozenset()]))
def test_the_pieces_joined_are_the_text(text, wanted):
    found = list(pieces.split(text, wanted))
    assert "".join(piece for _, piece in found) == text
    assert all(piece and tag in pieces.KINDS for tag, piece in found)
