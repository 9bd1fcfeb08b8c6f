import pytest

from triagedesk.storage import messages, texts

TITLES = ["Сбой оплаты", "Ошибка входа", "The export stops"]


def export(ids=None):
    rows = ["Summary,Description,Отдел", *(f"{each},{each} снова,Касса" for each in TITLES)]
    rows = [f"{name},{row}" for name, row in zip(ids, rows, strict=True)] if ids else rows
    return "\n".join(rows).encode("cp1251")


def held(desk):
    return list(texts.get_many(desk.store, range(1, 20)).values())


@pytest.mark.parametrize("ids", [None, ["ID", 1, 2, 3], ["Issue key", "OF-1", "OF-2", "OF-3"]])
@pytest.mark.parametrize("name", ["export.csv", "-"])
def test_adding_a_file_again_in_its_true_encoding_corrects_its_items(desk, run, write, ids, name):
    path = name if name == "-" else write(name, export(ids))
    for encoding in ("cp1252", "cp1251", "cp1250", "cp1251"):
        tally = run("add", path, "--encoding", encoding, "--json", input=export(ids)).json
    assert (tally["added"], tally["updated"]) == (0, 3)
    assert [each.title for each in held(desk)] == TITLES
    assert all(each.fields == {"Отдел": "Касса"} for each in held(desk))


def test_comments_and_their_authors_are_corrected_too(desk, run, write):
    rows = "Issue key,Summary,Comment\nOF-1,Cart stops,25/Jun/20 12:44;иван;Сбой оплаты снова"
    for encoding in ("cp1252", "cp1251"):
        run("add", write("jira.csv", rows.encode("cp1251")), "--encoding", encoding)
    (said,) = messages.of_ticket(desk.store, 1)
    assert (said.author, said.body) == ("иван", "Сбой оплаты снова")


def test_mail_that_names_no_charset_is_corrected_too(desk, run, write):
    mail = "From: a@example.org\nMessage-ID: <1@x>\nSubject: Сбой\n\nОшибка входа"
    for encoding in ("cp1252", "cp1251"):
        run("add", write("a.eml", mail.encode("cp1251")), "--encoding", encoding)
    assert [(each.title, each.body) for each in held(desk)] == [("Сбой", "Ошибка входа")]


def test_a_guess_is_reported_wherever_a_file_is_read(run, write, caplog):
    path = write("a.csv", "title\nCart stops\nGröße fails".encode("cp1252"))
    said = 'guessed cp1252, which gives "Größe" on line 3'
    assert said in run("add", path, "--dry-run").out
    assert said in run("add", path, "--json").json["guesses"][0] and said in caplog.text


def test_the_word_that_is_shown_is_no_password(run, write):
    path = write("a.txt", "Café is down\nKennwort: Größe4711äü".encode("cp1252"))
    assert "Größe" not in run("add", path, "--json").out


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "title,body\nСбой оплаты,Снова\nОшибка входа,Опять"),
        ("one.csv", "title\nСбой оплаты"),
        ("a.txt", "Сбой оплаты\nСнова и снова"),
        ("a.md", "# Сбой оплаты\nСнова и снова"),
        ("a.eml", "From: a@example.org\nSubject: Сбой оплаты\n\nСнова"),
    ],
)
def test_another_encoding_does_not_bring_back_what_was_purged(desk, run, write, name, text):
    path = write(name, text.encode("cp1251"))
    run("add", path, "--encoding", "cp1252")
    run("purge", 1, "--yes")
    for encoding in ("koi8-r", "cp1251"):
        tally = run("add", path, "--encoding", encoding, "--json").json
        assert (tally["added"], tally["purged"]) == (0, 1)


@pytest.mark.parametrize("named", ["cp866", "koi8-r", "CP1251", "mac-roman", "iso8859-2"])
def test_a_code_page_named_for_a_folder_leaves_its_utf8_alone(desk, run, write, named):
    run("add", write("a.csv", "title\nCafé is down".encode()), "--encoding", named)
    assert held(desk)[0].title == "Café is down"


def test_an_encoding_that_does_not_exist_changes_no_mail(desk, run, write):
    path = write("a.eml", "From: a@example.org\nSubject: Сбой\n\nСнова".encode("cp1251"))
    run("add", path, "--encoding", "cp1251")
    assert 'no encoding "cp1521"' in run("add", path, "--encoding", "cp1521").err
    assert [each.title for each in held(desk)] == ["Сбой"]


def test_another_encoding_does_not_bring_back_a_purged_comment(desk, run, write):
    said = (f"25/Jun/20 12:4{n};иван;{body}" for n, body in enumerate(["Паспорт", "Сбой оплаты"]))
    rows = f"Issue key,Summary,Comment,Comment\nOF-1,Cart stops,{','.join(said)}"
    path = write("jira.csv", rows.encode("cp1251"))
    run("add", path, "--encoding", "cp1252")
    for number in (2, 1):
        run("split", 1, "--message", number)
    run("purge", 3, "--yes")
    for encoding in ("koi8-r", "cp1251"):
        run("add", path, "--encoding", encoding)
    assert [each.body for each in messages.of_ticket(desk.store, 1)] == ["Сбой оплаты"]
