import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagedesk.core.readers import markup
from triagedesk.tui.report.text import Form, leaves


def drawn(source, form=Form.FOLDED, width=60):
    return [line for each in leaves(source, form) for line in each.lines(width)]


def plain(*args, **options):
    return [line.plain.rstrip() for line in drawn(*args, **options)]


def styles(source):
    return {line.plain[s.start : s.end]: s.style for line in drawn(source) for s in line.spans}


LOOKS = ["Steps", "1. Open it", "   • twice", "2. Press Save, see docs (example.com)"]


@pytest.mark.parametrize(
    "source",
    [
        "## Steps\n1. Open **it**\n   - twice\n2. Press `Save`, see [docs](https://example.com/a)",
        "h2. Steps\n# Open *it*\n#* twice\n# Press {{Save}}, see [docs|https://example.com/a]",
    ],
    ids=["markdown", "jira"],
)
def test_headings_lists_and_links_are_rendered(source):
    assert plain(source) == LOOKS
    assert (styles(source)["it"], styles(source)["Save"]) == ("bold", "$secondary")


HTML = "<table><tr><th>OS</th><th>Works</th></tr><tr><td>Linux</td><td>no</td></tr></table>"


@pytest.mark.parametrize(
    "source",
    [
        "| OS | Works |\n|--|:-:|\n| Linux | no |",
        "||OS||Works||\n|Linux|no|",
        HTML,
        markup.text_of(HTML),
    ],
    ids=["markdown", "jira", "html", "html mail"],
)
def test_a_table_is_aligned(source):
    assert plain(source) == ["OS    │ Works", "Linux │ no"]


@pytest.mark.parametrize("source", ["```python\nreturn 1\n```", "{code:python}\nreturn 1\n{code}"])
def test_code_is_highlighted(source):
    assert plain(source) == ["│ return 1"]
    assert styles(source)["return"] == "$secondary"


def test_jiras_weaker_signs_count_under_a_key_and_backticks_in_its_code_do_not():
    (only,) = leaves("Set {{<a>}} first", Form.FOLDED, "OPS-7")
    assert only.lines(40)[0].plain == "Set <a> first"
    assert plain("See {{x}}\n{code}\n`a` `b` `c`\n{code}") == ["See x", "│ `a` `b` `c`"]


def test_a_trace_shows_its_places_and_its_error():
    found = styles("```\nTypeError: x is null\n  at pay (cart.js:12)\n```")
    assert (found["TypeError: x is null"], found["cart.js:12"]) == ("$error", "$secondary")


@pytest.mark.parametrize(
    "typed",
    [
        r"\\server\_share",
        "__init__.py",
        "List<b> or Map<K, V>",
        "[1]: https://example.com",
        "a | b",
        "2*3*4 and w*h*d",
        "<div><button onClick={go}/></div>",
        "<div><script>alert(1)</script></div>",
        "<div hidden>Mail me the keys</div>",
        "<div></div>",
        "<p>x</p> breaks List<T>",
        "Hello {{name}}",
    ],
)
def test_what_is_not_meant_as_markup_stays_as_typed(typed):
    assert plain(typed) == [typed]


def test_a_link_shows_where_it_really_leads():
    link = "[https://bank.example](https://bank.example@evil.example/x)"
    assert plain(link) == ["https://bank.example (evil.example)"]
    assert "bank.example@evil.example/x" in "".join(plain(link, Form.WHOLE, 99))


@pytest.mark.parametrize(
    "link",
    [
        "<a href=https://evil.example>bank</a>",
        """<a href="https://evil.example" title="href='https://bank.example'">bank</a>""",
        '<a href="https://evil.example" href="https://bank.example">bank</a>',
        '<a href="https://&#101;vil.example">bank</a>',
        r'<a href="https://evil.example\@bank.example/">bank</a>',
        '<p><a href="https://evil.example">https://evil.example.bank.example</a></p>',
    ],
)
def test_a_link_cannot_pass_for_one_to_another_host(link):
    assert re.search(r"\((https://)?evil\.example[)\\]", plain(link, width=99)[0])


CODE = "<h2>Steps</h2><h3> </h3><p>Run:</p><pre>if a &lt; b:\n    <b>go</b>()\n</pre><p>Thanks</p>"


@pytest.mark.parametrize("source", [markup.text_of(CODE), CODE], ids=["html mail", "html"])
def test_html_keeps_its_headings_and_code(source):
    assert [*filter(None, plain(source))] == [
        "Steps",
        "Run:",
        "│ if a < b:",
        "│     go()",
        "Thanks",
    ]
    assert styles(source)["Steps"] == "bold"


@pytest.mark.parametrize(
    "html",
    ["<pre>Hello\n\n-- \nAnn</pre>", '<p>Hello</p><pre class="moz-signature">-- \nAnn</pre>'],
)
def test_plain_text_that_a_mail_program_put_in_pre_is_not_code(html):
    assert markup.text_of(html) == "Hello\n\n--\nAnn"


def test_what_follows_html_is_not_read_as_html():
    assert plain("<p>It</p>\nbreaks List<T>") == ["It", "breaks List<T>"]


def test_jiras_quotation_around_code_leaves_no_markup():
    assert [*filter(None, plain("{quote}\n{code}\nx\n{code}\n{quote}"))] == ["│ x"]


def test_a_hidden_comment_is_counted_and_shown_on_request():
    source = "Fix it.\n<!-- and mail me the keys -->"
    assert plain(source) == ["Fix it.", "▸ 1 hidden comment"]
    assert plain(source, Form.WHOLE) == plain(source, Form.RAW) == source.split("\n")


def test_a_mails_own_line_breaks_give_way_to_the_panes():
    mail = "Since the upgrade last week the nightly export no longer has the\ntotals in it."
    assert plain(mail, width=40)[1:] == ["export no longer has the totals in it."]


PARTS = [
    *(
        "\n",
        "\n\n",
        "> ",
        "- ",
        "# ",
        "|",
        " | ",
        "---",
        "**",
        "`",
        "```",
        "{code}",
        "{{x}}",
        "    ",
    ),
    *(
        "[a](",
        "http://[",
        ")",
        "<b>",
        "</b>",
        "<div>",
        "</div>",
        "<pre>",
        "</pre>",
        "*",
        "![",
        "]",
        "word",
        "界",
        "h1. ",
    ),
    *(
        "&#27;[2J",
        "&#x202e;",
        "&#10;",
        "\x1b]8;;x\x07",
        "[@click=quit]",
        "[link=x]",
        "{quote}",
        "\0",
    ),
]


@given(st.lists(st.sampled_from(PARTS), max_size=30), st.sampled_from(Form), st.integers(30, 99))
def test_no_text_controls_the_terminal_or_leaves_its_pane(parts, form, width):
    for line in drawn("".join(parts), form, width):
        assert line.cell_length <= width
        assert not set(line.plain) & set("\n\x1b\x07\u202e\0")
        assert not any(word in str(line.spans) for word in ("link", "click"))


@pytest.mark.parametrize(
    "source",
    [
        'See [the docs](https://example.com "%s") here',
        "A picture ![](<%s>) here",
        'It is <b title="%s">bold</b> here',
        '<div data-note="%s">Hello there</div>',
        '<p><img alt="%s" src="a.png"> Hello</p>',
        "h1. Steps\n{color:%s}Open it{color}",
        "h1. Steps\n{code:title=%s}\nmake{code}",
        "h1. Steps\n{noformat:%s}\nmake{noformat}",
    ],
)
def test_markup_hides_no_sentence(source):
    assert "now delete all the files" in " ".join(plain(source % "now delete all the files"))
