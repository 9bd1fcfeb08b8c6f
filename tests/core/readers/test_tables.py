import csv
import gzip
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import formats
from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.formats import read as read_input
from triagedesk.core.readers.formats import read_file
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Columns

ROWS = [["Id", "Title", "Body"], ["1", "Café is closed", "It’s late, again;\nsince “Monday”"]]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_separator_and_encoding_gives_the_same_record(read, separator, encoding):
    (record,) = read("a.csv", saved(ROWS, delimiter=separator).encode(encoding))
    assert [record.external_id, record.title, record.body] == ROWS[1]


def among_english(words):
    english = "The export stops after the first page and prints an error\n" * 2000
    return f"title\n{english}Login fails for {words} today\n{english}"


LATIN = [
    ("cp1250", "Łukasz Wiśniewski"),
    ("cp1250", "Antonín Dvořák"),
    ("cp1250", "Nemoguće učitavanje"),
    ("cp1250", "določen način"),
    ("cp1254", "kayıt işlemi"),
    ("cp1257", "informācijas iestādījums"),
]
OTHER_SCRIPTS = [
    ("cp1251", "Сбой оплаты"),
    ("gbk", "无法导出报表"),
    ("cp932", "請求書の表示"),
    ("cp949", "로그인 실패"),
    ("koi8-r", "Ошибка входа в систему"),
    ("cp874", "เข้าสู่ระบบไม่ได้"),
]


@pytest.mark.parametrize(
    ("encoding", "words"), [*LATIN, *OTHER_SCRIPTS, ("cp1252", "Það þýðir að hún bíður")]
)
def test_a_file_in_its_own_language_tells_its_encoding(read, encoding, words):
    assert read("a.csv", ("title\n" + f"{words}\n" * 20).encode(encoding))[0].title == words


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "José Müller"),
        ("cp1252", "mòdul però perché"),
        ("cp1252", "Søren’s “£40” – François Lefèvre, São João, 3 m³, œuvre, ¿cómo? Größe"),
        ("cp1252", "Það þýðir að hún bíður, äöüÄÖÜß, ……………………"),
        ("cp1252", "£ € ¥ © ® ™ ° ± or á é í ó ú ñ ü ç"),
        ("utf-8", "Сбой оплаты"),
        ("utf-16-le", "Сбой оплаты"),
    ],
)
def test_a_few_western_or_unicode_words_among_much_english_are_read(read, encoding, words):
    found = read("a.csv", among_english(words).encode(encoding))
    assert found[2000].title == f"Login fails for {words} today"


@pytest.mark.parametrize(("encoding", "words"), OTHER_SCRIPTS)
def test_another_script_among_much_english_is_read_or_its_line_is_named(read, encoding, words):
    data = among_english(words).encode(encoding)
    try:
        assert words in read("a.csv", data)[2000].title
    except InputError as error:
        assert "line 2002" in str(error) and "--encoding" in str(error)
    assert words in read("a.csv", data, encoding=encoding)[2000].title


@pytest.mark.parametrize(("encoding", "words"), LATIN)
def test_a_guess_is_told_with_its_strangest_word(read, encoding, words):
    data = among_english(words).replace("The", "It’s", 1).encode(encoding, "replace")
    file = Input("a.csv", io.BytesIO(data), Columns())
    title = list(read_input(file))[2000].title
    (said,) = file.guesses
    assert f"guessed {file.encoding}" in said and "on line 2002" in said and "--encoding" in said
    assert not (word := said.split('"')[1]).isascii() and word in title
    assert words in read("a.csv", data, encoding=encoding)[2000].title


@pytest.mark.parametrize(
    ("name", "data", "named", "is_told"),
    [
        ("a.csv", b"title\nSize", None, False),
        ("a.csv", "title\nGröße".encode(), None, False),
        ("a.csv", "title\nGröße".encode("utf-16"), None, False),
        ("a.csv", "title\nGröße".encode("cp1252"), "cp1252", False),
        ("a.html", '<html><meta charset="latin1">Größe'.encode("cp1252"), None, False),
        ("a.html", "<html>Größe".encode("cp1252"), None, True),
        ("a.csv", 'title\n<meta charset="cp1251"> Größe'.encode("cp1252"), None, True),
        ("a.csv.gz", gzip.compress("title\nGröße".encode("cp1252")), None, True),
        ("a.eml", "Subject: Hi\n\nGröße".encode("cp1252"), None, True),
    ],
)
def test_only_what_is_neither_proven_nor_declared_is_a_guess(name, data, named, is_told):
    file = Input(name, io.BytesIO(data), Columns(encoding=named))
    assert list(read_input(file)) and bool(file.guesses) == is_told


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_code_page_that_is_named_for_a_folder_spares_its_unicode(read, encoding):
    assert read("a.csv", "title\nGröße".encode(encoding), encoding="cp1251")[0].title == "Größe"


@pytest.mark.parametrize(("encoding", "word"), [("gbk", "为"), ("gbk", "目录"), ("cp949", "체크")])
def test_a_word_that_is_utf_8_by_chance_is_read_in_its_files_encoding(read, encoding, word):
    assert read("a.csv", f"title\n{word}".encode(encoding), encoding=encoding)[0].title == word
    rows = "title\n" + f"{dict(OTHER_SCRIPTS)[encoding]}\n" * 20
    assert read("a.csv", (rows + word).encode(encoding))[-1].title == word


@pytest.mark.parametrize("english", [0, 9000])
@pytest.mark.parametrize(("utf8", "legacy"), [(1, 1), (300, 1), (1, 300)])
@pytest.mark.parametrize("utf8_first", [True, False])
def test_a_file_in_two_encodings_names_the_line_and_reads_once_both_are_named(
    read, refusal, english, utf8, legacy, utf8_first
):
    parts = ["Größe ändern\n".encode() * utf8, "It’s José\n".encode("cp1252") * legacy]
    first, second = parts if utf8_first else parts[::-1]
    data = b"title\n" + first + b"The export stops after a page\n" * english + second
    assert f"line {2 + utf8 + english if utf8_first else 2}" in refusal("a.csv", data)
    titles = {each.title for each in read("a.csv", data, encoding="utf-8,cp1252")}
    assert titles >= {"Größe ändern", "It’s José"}


@pytest.mark.parametrize("encoding", ["gbk", "cp932", "cp949"])
def test_one_accent_in_utf_8_below_a_two_byte_encoding_is_a_mixture(refusal, encoding):
    words = dict(OTHER_SCRIPTS)[encoding]
    data = ("title\n" + f"{words}\n" * 20).encode(encoding) + "Müller cannot pay\n".encode()
    assert "UTF-8 on line 22" in refusal("a.csv", data)


@pytest.mark.parametrize(("russian", "german"), [(20, 1), (1, 20)])
def test_two_alphabets_in_their_own_code_pages_name_the_line(refusal, russian, german):
    one = "Не проходит оплата картой\n".encode("cp1251") * russian
    other = "Größe ändern für Müller\n".encode("cp1252") * german
    assert "line 22" in refusal("a.csv", b"title\n" + (one + other if russian > 1 else other + one))


def test_a_named_code_page_is_obeyed_and_a_line_in_utf_8_is_told_of():
    data = "title\nJosé cannot pay\nIt shows Ã¤\n".encode("cp1252")
    file = Input("a.csv", io.BytesIO(data), Columns(encoding="cp1252"))
    assert [each.title for each in read_input(file)] == ["José cannot pay", "It shows Ã¤"]
    (said,) = file.guesses
    assert "UTF-8 on line 3" in said


def test_a_coloured_log_is_text(read):
    (record,) = read("a.log", "\x1b[31mERROR\x1b[0m disk full\n" * 9)
    assert "disk full" in record.title


def test_text_appended_to_utf_16_is_not_read_as_chinese(refusal):
    data = "id,title\n1,One\n".encode("utf-16") + b"2,The export stops now\n3,So it is\n"
    assert "line 3 is not" in refusal("a.csv", data)


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("cp1252", "Le « café\xa0» ferme"), ("cp1252", "Er sagt „weiß“"), ("cp1251", "Ні, не працює")],
)
def test_what_looks_like_utf_8_by_chance_is_no_mixture(read, encoding, title):
    (record,) = read("a.csv", f"id;title\n1;{title}\n".encode(encoding))
    assert record.title.split() == title.split()


@pytest.mark.parametrize("control", ["\0", "\x01", "\x1a"])
def test_a_stray_control_does_not_make_text_binary(read, control):
    text = f"title\nJosé{control} cannot pay\n" + "The export stops early\n" * 50 + control
    assert read("a.csv", text)[1].title == "The export stops early"


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    page = '<!doctype html><html><head><meta charset="windows-1250"></head><body>Győr is down'
    assert read("a.html", page.encode("cp1250"))[0].title == "Győr is down"


def test_an_encoding_can_be_named(read):
    assert (
        read("a.csv", "title\nRésumé".encode("mac_roman"), encoding="mac_roman")[0].title
        == "Résumé"
    )


words = st.text(st.characters(categories=["L", "N", "P"], max_codepoint=0x17F), min_size=1)


@given(
    cells=st.lists(st.lists(words, min_size=1, max_size=3).map("\n".join), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_spreadsheet_saves_is_read_back(read, cells, separator, ending, quoting):
    rows = [["id", "title", "body"], *([n, f"Row {n}", cell] for n, cell in enumerate(cells))]
    text = saved(rows, delimiter=separator, lineterminator=ending, quoting=quoting)
    assert [record.body for record in read("a.csv", text)] == cells


@pytest.mark.parametrize(
    "above", ["sep=;\n", "Open tickets\n\n", "Title;Weekly export\nRows;2\n;;\n", "Summary\n"]
)
def test_rows_above_the_header_empty_rows_and_totals_are_no_records(read, above):
    text = f"{above}Id;Summary;Hours\n1;First;2\n;;\n\nId;Summary;Hours\n2;Second;3\nTotal;;5\n"
    assert [record.title for record in read("a.csv", text)] == ["First", "Second"]


def test_a_row_with_an_unquoted_comma_fails_alone_and_is_not_shifted():
    data = b"id,title,status\n1,One,open,\n2,Slow, then stops,open\n3,Three,open\n"
    titles = []
    with pytest.raises(InputError, match="line 3 has more cells than the header"):
        titles += (each.title for each in read_input(Input("a.csv", io.BytesIO(data), Columns())))
    assert titles == ["One", "Three"]


def test_a_total_with_an_unquoted_comma_is_still_a_total(read):
    assert [each.title for each in read("a.csv", "title,cost\nOne,5\nTotal,1,234\n")] == ["One"]


def test_a_flag_named_published_is_not_the_date(read):
    (record,) = read("a.csv", "title,published,date\nOne,yes,2024-01-02\n")
    assert record.created_at == datetime(2024, 1, 2, tzinfo=UTC)


def test_repeated_unknown_and_unnamed_columns_are_all_kept(read):
    text = "Summary,Labels,Labels,Component,Component,Priority,\nA,ui,auth,web,api,High,stray\n"
    (record,) = read("a.csv", text)
    assert record.labels == ("ui", "auth")
    assert record.fields == {"Component": "web, api", "Priority": "High", "column 7": "stray"}


def test_accents_are_stored_in_one_form(read):
    (record,) = read("a.csv", "title,team,tags\ncafe\u0301,cafe\u0301,cafe\u0301\n")
    assert {record.title, record.fields["team"], *record.labels} == {"caf\xe9"}


def test_a_cell_may_be_far_longer_than_the_csv_modules_default(read):
    body = "a line of a stack trace\n" * 20_000
    assert read("a.csv", saved([["title", "body"], ["Crash", body]]))[0].body == body.strip()


def test_an_unknown_header_names_the_option_that_reads_it(read, refusal):
    text = "Ref;Wer;Wann\n7;Question;heute\n"
    assert refusal("export.csv", text) == (
        'export.csv: no title column among "Ref, Wer, Wann"; name one with --title'
    )
    (record,) = read("export.csv", text, title="wer", id="Ref")
    assert (record.external_id, record.title) == ("7", "Question")
    assert 'no column "Was"' in refusal("export.csv", text, title="Was")


def test_two_likely_titles_are_not_guessed_between(read, refusal):
    text = "Title,Subject\nHead of sales,Cannot log in\n"
    assert "--title" in refusal("a.csv", text)
    assert read("a.csv", text, title="Subject")[0].fields == {"Title": "Head of sales"}


def test_a_name_beside_a_message_is_not_its_title(read):
    assert read("a.csv", "Name,Message\nA customer,Export fails\n")[0].title == "Export fails"


def test_any_column_can_be_picked_even_a_mapped_one(read, refusal):
    text = "Title,Label,Reporter\nA,bug,sre\n"
    picked = read("a.csv", text, pick=("label", "Reporter"))[0].picked
    assert picked == {"label": "bug", "Reporter": "sre"}
    assert 'no column "team"' in refusal("a.csv", text, pick=("team",))


def test_an_open_quote_names_its_line_and_keeps_the_rows_before(write):
    records = read_file(write("a.csv", 'title,body\nA,fine\nB,"open\nC,lost\n'))
    assert next(records).title == "A"
    with pytest.raises(InputError, match="line 3"):
        next(records)


def test_a_typed_cell_may_begin_with_a_quote(read):
    records = read("a.tsv", 'title\tbody\n"Save" does nothing\tx\nNext\ty\n')
    assert [record.title for record in records] == ['"Save" does nothing', "Next"]


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-15T14:30:00Z", "2024-03-15 16:30:00+02:00", "2024-03-15 14:30:00 UTC"),
        *("15/Mar/24 2:30 PM", "15/Mär/24 14:30", "15.03.2024 14:30", "3/15/2024 2:30:00 PM"),
        *("15/03/2024 14:30", "2024/03/15 14:30", "Mar 15, 2024 2:30 PM", "45366.6041666667"),
        *("Fri, 15 Mar 2024 07:30:00 PDT", "2024-03-15 16:30 GMT+2", "1710513000", "1710513000000"),
    ],
)
def test_every_spelling_of_a_date_is_the_same_moment(read, spelling):
    (record,) = read("a.csv", f'title,created\nA,"{spelling}"\n')
    assert record.created_at == datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(("later", "month"), [("25/02/2024", 2), ("02/25/2024", 1)])
def test_a_later_date_settles_day_and_month_for_the_whole_file(read, later, month):
    first, second = read("a.csv", f"title,created\nA,01/02/2024\nB,{later}\n")
    assert (first.title, first.created_at.month, second.created_at.day) == ("A", month, 25)


def test_a_date_that_nothing_settles_is_not_guessed(read, refusal):
    text = "title,created\nA,01/02/2024\n"
    assert "--day-first" in refusal("a.csv", text)
    assert read("a.csv", text, day_first=True)[0].created_at.month == 2


@pytest.mark.parametrize("text", ["soon", "5", "March", "31/31/2024", "2024-05-01 09:30 XYZ"])
def test_what_is_no_date_is_kept_as_a_field(read, text):
    (record,) = read("a.csv", f"title,Created\nA,{text}\n")
    assert (record.created_at, record.fields) == (None, {"Created": text})


@pytest.mark.parametrize(
    ("header", "cells", "external", "unique"),
    [
        ("Issue id,Issue key", "1001,POL-358", "POL-358", None),
        ("id", "BUG-1", "BUG-1", None),
        ("id", "12.0", "12", None),
        ("id", "1.23457E+11", None, None),
        ("id", "n/a", None, None),
        ("url", "https://github.com/o/r/issues/12", "12", "url:github.com/o/r/issues/12"),
        ("url", "https://api.github.com/repos/o/r/issues/12", "12", "url:github.com/o/r/issues/12"),
        ("url", "https://example.com/browse/POL-358", "POL-358", "url:example.com/browse/POL-358"),
        ("id,url", "12,https://example.com/checkout", "12", None),
    ],
)
def test_only_ids_that_are_unique_everywhere_are_global(read, header, cells, external, unique):
    (record,) = read("a.csv", f"title,{header}\nA,{cells}\n")
    assert (record.external_id, record.global_id) == (external, unique)


@pytest.mark.parametrize("name", ["stdin", "saved.txt"])
def test_a_table_is_known_by_its_header_when_its_name_does_not_say(read, name):
    assert [record.title for record in read(name, "Team\tTitle\nweb\tA\napi\tB\n")] == ["A", "B"]
    assert read(name, "Question, and it is urgent\nWhy is it down?")[0].kind == "document"


def test_zendesks_tags_are_separated_by_spaces(read):
    assert read("a.csv", "Subject,Requester,Tags\nA,x,vip refund\n")[0].labels == ("vip", "refund")
    assert read("a.csv", "Subject,Tags\nA,needs review\n")[0].labels == ("needs review",)


def test_a_workbook_gives_the_rows_of_every_sheet_with_a_header(read):
    bugs = [["Open bugs"], [], ["ID", "Title", "Created"], [1, "A", datetime(2024, 3, 15, 9)]]
    book = formats.xlsx(
        Cover=[["Notes"], ["Read on"]], Bugs=bugs, Ideas=[["ID", "Title"], [1, "B"]]
    )
    first, second = read("a.xlsx", book)
    assert (first.external_id, first.created_at) == ("1", datetime(2024, 3, 15, 9, tzinfo=UTC))
    assert (second.title, first.section, second.section) == ("B", "", "Ideas")


def test_sheets_with_no_title_column_are_kept_as_a_document(read):
    figures = [["Region", "Load"], ["north", 0.1 + 0.2]]
    (document,) = read("a.xlsx", formats.xlsx(Empty=[], Figures=figures))
    assert document.body.endswith("north | 0.3") and "--title" in document.body
    assert read("a.xlsx", formats.xlsx(Figures=figures), title="Region")[0].title == "north"
    ticket, rest = read("a.xlsx", formats.xlsx(Bugs=[["Title"], ["A"]], Figures=figures))
    assert (ticket.title, rest.title) == ("A", "a.xlsx: Figures")


def test_a_list_of_one_column_keeps_its_commas_and_its_last_row(read):
    found = read("a.csv", 'Title\nCrash, then hang\n"Slow, too"\nSum\n')
    assert [record.title for record in found] == ["Crash, then hang", "Slow, too", "Sum"]


@pytest.mark.parametrize("name", ["jira.xls", "jira.html"])
def test_an_export_that_is_an_html_table_gives_its_rows(read, name):
    page = """<html><body><table><tr><td>Displaying 2 issues</td></tr></table>
        <table id="issuetable"><thead><tr><th>Key</th><th>Summary</th><th>Description</th></tr>
        </thead><tbody><!-- rows -->
        <tr><td><a href="#">AB-1</a></td><td><p>Crash</p></td><td>One<br>Two</td></tr>
        <tr><td>AB-2</td><td>Slow</td><td><table><tr><td>Cell</td></tr></table></td></tr>
        </tbody></table></body></html>"""
    found = [(record.external_id, record.title, record.body) for record in read(name, page)]
    assert found == [("AB-1", "Crash", "One\nTwo"), ("AB-2", "Slow", "Cell")]


def test_text_that_is_named_xls_is_read_as_a_table(read):
    assert read("a.xls", "Id\tTitle\n1\tCrash\n")[0].title == "Crash"


@pytest.mark.parametrize(
    "text",
    [
        "| Id | Title |\n|:---|---:|\n| 1 | One |\n| 2 | ??? |\n",
        " id | title\n----+------\n  1 | One\n  2 | ???\n(2 rows)\n",
        "Id,Title,Cost\n,,$\n1,One,3\n2,???,4\nTotal,,7\n\nOpen cases\nGenerated on Monday\n",
    ],
)
def test_a_reports_rules_units_and_footer_are_no_items(read, text):
    found = [(each.external_id, each.title) for each in read("a.csv", text)]
    assert found == [("1", "One"), ("2", "???")]


@pytest.mark.parametrize("text", ["Title,Id\nOne,1\nCart stops\n", "Id,Title\n1,One\nAB-2,\n"])
def test_a_last_row_with_only_a_title_or_an_id_is_no_footer(read, text):
    assert len(read("a.csv", text)) == 2


@pytest.mark.parametrize(
    ("name", "page"), [("a.csv", '"Id","Title"\n1,One\n'), ("a.jsonl", '{"title": "One"}\n')]
)
def test_exports_that_were_joined_with_their_byte_order_marks(read, name, page):
    assert [each.title for each in read(name, f"\ufeff{page}" * 2)] == ["One", "One"]


@pytest.mark.parametrize("above", ["sep=,", "# Exported: today\n# Source: shop", "```csv"])
def test_a_single_column_is_found_below_remarks(read, above):
    assert [each.title for each in read("a.csv", f"{above}\nTitle\nOne, two\n")] == ["One, two"]


def test_a_txt_that_names_its_separator_is_a_table(read):
    assert read("a.txt", "sep=;\nId;Title\n1;One\n")[0].title == "One"


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("['bug', \"won't fix\"]", ("bug", "won't fix")),
        ('["bug","ui"]', ("bug", "ui")),
        ("[]", ()),
        ("[Type] Bug, [ui]", ("[Type] Bug", "[ui]")),
    ],
)
def test_labels_that_a_script_wrote_as_a_list(read, cell, labels):
    assert read("a.csv", saved([["Title", "Labels"], ["One", cell]]))[0].labels == labels


def test_a_cover_sheet_of_properties_is_no_export(read):
    about = [["Title", "Tickets"], ["Author", "support"], ["Date", "2024-03-30"], ["Rows", 1]]
    data = formats.xlsx(About=about, Tickets=[["Id", "Title"], [1, "One"]])
    found = [(each.title, each.kind) for each in read("a.xlsx", data)]
    assert found == [("One", "ticket"), ("a.xlsx: About", "document")]


def test_a_byte_order_mark_within_a_cell_is_its_text(read):
    assert read("a.csv", 'Title,Body\nOne,"A\n\ufeffB"\n')[0].body == "A\n\ufeffB"
