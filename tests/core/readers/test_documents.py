import gzip
import subprocess
import sys

import pytest

from tests import formats
from tests.formats import paragraph


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\r\nLogin fails\r\n\r\nSince Monday\r\n"),
        ("a.txt", "Subject: Login fails\n\x1b[31mSince\xa0Monday\x1b[0m"),
        ("a.md", "# Login fails\nSince Monday"),
        ("a.md", "Login fails\n===========\nSince Monday"),
        ("a.md", '+++\ntitle = "Login fails"\n+++\nSince Monday'),
        ("a.md", "---\nid: 7\n---\n# Login fails\nSince Monday"),
        ("a.rtf", r"{\rtf1\ansi {\b Login fails}\par Since Monday}"),
        ("stdin", "Login fails\nSince Monday"),
    ],
)
def test_a_notes_first_line_or_heading_is_its_title(read, name, text):
    (record,) = read(name, text)
    assert (record.title, record.body) == ("Login fails", "Since Monday")


def test_a_first_line_too_long_for_a_title_stays_whole_in_the_body(read):
    text = "word " * 100 + "end"
    (record,) = read("a.txt", text)
    assert (len(record.title) <= 200, record.body) == (True, text)


def test_front_matter_is_read_like_columns(read):
    matter = "title: no\nid: 010\ndate: 2024-03-15\ntags: [ui, auth]\nseverity: high"
    (record,) = read("a.md", f"---\n{matter}\n---\nText")
    assert (record.title, record.external_id, record.labels) == ("no", "010", ("ui", "auth"))
    assert (record.created_at.day, record.fields) == (15, {"severity": "high"})
    assert read("a.md", "---\ntitle: Bug: no login\n---\nText")[0].title == "Bug: no login"


def test_a_log_is_named_after_its_gravest_line_and_dated_by_its_first(read):
    text = "2024-03-15 10:00:00 WARN slow\n2024-03-16 10:00:02,120 ERROR db is gone\n"
    (record,) = read("api.log", text)
    assert (record.title, record.created_at.day) == ("api.log: ERROR db is gone", 15)


def test_a_log_full_of_colour_codes_is_text(read):
    (record,) = read("ci.log", "\x1b[31mERROR\x1b[0m disk full\n\x1b[32mINFO\x1b[0m retrying\n")
    assert record.body == "ERROR disk full\nINFO retrying"


def test_a_page_gives_its_content_without_navigation_or_scripts(read):
    page = """<title>Status</title><nav>Home</nav><script>track()</script>
        <p>Log<b>in</b> <a href="https://example.com/x">fails</a></p><ul><li>web<li>api</ul>
        <table><tr><td>db1<td>down</table><pre>a\n  b</pre><footer>Imprint</footer>"""
    (record,) = read("a.html", page)
    assert (record.title, record.body) == (
        "Status",
        "Login fails (https://example.com/x)\n\n- web\n- api\n\ndb1 | down\n\na\n  b",
    )


def test_a_word_file_gives_tables_comments_and_each_text_box_once(read):
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    body = f"""{paragraph("Plan")}
        <w:tbl><w:tr><w:tc>{paragraph("Left")}</w:tc><w:tc>{paragraph("Right")}</w:tc></w:tr></w:tbl>
        <w:p><w:r><w:commentReference w:id="0"/></w:r><w:r><mc:AlternateContent>
        <mc:Choice Requires="wps">{box}</mc:Choice>
        <mc:Fallback><w:pict><v:shape><v:textbox>{box}</v:textbox></v:shape></w:pict></mc:Fallback>
        </mc:AlternateContent></w:r></w:p>"""
    (record,) = read("a.docx", formats.docx(body, comment="Too risky"))
    assert (record.title, record.body.count("In a box")) == ("Plan", 1)
    assert "Left | Right" in record.body and "Too risky" in record.body


def test_the_text_in_a_word_field_is_kept(read):
    field = '<w:fldSimple w:instr="DOCPROPERTY C"><w:r><w:t>Walrus Ltd</w:t></w:r></w:fldSimple>'
    assert (
        read("a.docx", formats.docx(f"{paragraph('Plan')}<w:p>{field}</w:p>"))[0].body
        == "Walrus Ltd"
    )


def test_a_pdf_is_titled_by_its_largest_line_and_tells_of_pages_without_text(read):
    pages = [[(9, "Page one of three"), (20, "Incident report")], [], [(9, "The end")]]
    (record,) = read("a.pdf", formats.pdf(pages))
    assert record.title == "Incident report"
    assert "The end" in record.body and "No text layer on page 2" in record.body


@pytest.mark.parametrize(("encrypted", "cause"), [(True, "encrypted"), (False, "no text layer")])
def test_a_pdf_that_gives_no_text_is_an_item_that_says_why(read, encrypted, cause):
    data = formats.pdf([[]], encrypted)
    (record,) = read("a.pdf", data)
    assert (record.title, record.attachments[0].data) == (f"a.pdf ({cause})", data)


def test_archives_give_the_records_of_their_members(read):
    members = {"web.csv": "id,title\n1,A", "api.csv": "id,title\n1,B", "__MACOSX/._web.csv": "\0"}
    records = read("a.zip", formats.zipped(members))
    assert [(each.title, each.section) for each in records] == [("A", "web.csv"), ("B", "api.csv")]
    assert read("a.csv.gz", gzip.compress(b"title\nA"))[0].title == "A"


def test_binary_formats_are_known_without_a_name(read):
    files = formats.xlsx(S=[["Title"], ["Plan"]]), formats.docx(paragraph("Plan"))
    for data in (*files, formats.pdf([[(12, "Plan")]])):
        assert read("stdin", data)[0].title == "Plan"


def test_reading_a_csv_imports_no_other_formats_library(write):
    script = """import sys, pathlib
from triagedesk.core.readers.formats import read_file
assert len(list(read_file(pathlib.Path(sys.argv[1])))) == 1
print(*sys.modules)"""
    command = [sys.executable, "-c", script, write("a.csv", "title,created\nA,15/Mar/24 10:00")]
    loaded = set(subprocess.check_output(command, text=True).split())
    libraries = {"pypdfium2", "mammoth", "python_calamine", "selectolax", "ijson", "yaml"}
    assert not loaded & libraries


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('[{"title": "Review"}]', "utf-16"),
        ("<rss><channel><item><title>Review</title></item></channel></rss>", "utf-16"),
        ("<!DOCTYPE html><title>Review</title>", "utf-8-sig"),
        ("From: a@example.com\nSubject: Review\n\nSoon", "utf-8-sig"),
        (r"{\rtf1\ansi Review}", "utf-8-sig"),
        (formats.INVITATION, "utf-8-sig"),
    ],
)
def test_a_byte_order_mark_does_not_hide_the_format(read, text, encoding):
    assert [each.title for each in read("piped", text.encode(encoding))] == ["Review"]


def test_a_marked_mailbox_that_is_named_as_one_mail_gives_them_all(read):
    box = formats.mbox([formats.mail("One", "a"), formats.mail("Two", "b")])
    assert [each.title for each in read("a.eml", b"\xef\xbb\xbf" + box)] == ["One", "Two"]


@pytest.mark.parametrize("name", ["app.log.1", "app.log-20240304", "app.log.2024-03-04"])
def test_a_rotated_log_is_a_log(read, name):
    assert read(name, "INFO up\nERROR down")[0].title == f"{name}: ERROR down"


@pytest.mark.parametrize("suffix", [".xlsx", ".docx", ".zip", ".gz"])
def test_a_login_page_that_was_saved_for_a_download_is_refused(refusal, suffix):
    assert f"is named {suffix}, but is no such file" in refusal(f"a{suffix}", "<html>Log in</html>")


def test_calendars_that_were_joined_or_padded_with_spaces(read):
    padded = formats.INVITATION.replace("\n", " \n").replace("step \n", "step\n", 1)
    first, second = read("a.ics", formats.INVITATION + padded)
    assert first == second


def test_an_event_keeps_the_lines_that_a_script_did_not_escape(read):
    (record,) = read("a.ics", formats.INVITATION.replace("\n  by", "\nby"))
    assert record.body.endswith("step\nby step")


def test_only_a_text_of_a_calendar_takes_a_stray_line(read):
    event = "stray\nSUMMARY:Review\nDTSTART:20240304T090000Z\nstray\nDESCRIPTION:BEGIN:VCALENDAR"
    text = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nis shown\nEND:VEVENT\nEND:VCALENDAR\n"
    (record,) = read("a.ics", text)
    assert record.title == "Review" and record.body.endswith("BEGIN:VCALENDAR\nis shown")


def test_a_calendar_that_is_cut_short_says_so(refusal):
    assert "cut short" in refusal("a.ics", formats.INVITATION + formats.INVITATION[:60])


@pytest.mark.parametrize(
    ("name", "text", "body"),
    [
        ("a.txt", "*****\nCafé down\n*****\nIt stops", "It stops"),
        ("a.md", "<!-- Say why -->\n\n# Café down\nIt stops", "<!-- Say why -->\n\nIt stops"),
        ("a.md", "---\ntitle: Café down\n...\nIt stops", "It stops"),
        ("a.html", "<title>Café down</title><h1>Cafe\u0301&nbsp;down</h1>It stops", "It stops"),
        ("a.html", "<title>Café down</title>Café downloads stop", "Café downloads stop"),
        ("a.html", "<svg><title>Logo</title></svg><h1>Café down</h1>It stops", "It stops"),
    ],
)
def test_a_title_is_told_from_what_surrounds_it(read, name, text, body):
    assert [(each.title, each.body) for each in read(name, text)] == [("Café down", body)]
