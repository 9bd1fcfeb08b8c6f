import json

import pytest

from triagedesk.core.intake import batch
from triagedesk.storage import files, originals

HEADER = "id,title,body,created\n"
ROWS = "12,Crash on save,It throws.,2024-03-01\n13,Slow search,It takes a minute.,2024-03-02\n"


def counts(tally):
    return tally.added, tally.updated, tally.unchanged, tally.failed


def said(desk, item_id):
    detail = desk.items.detail(item_id)
    return [detail.text.body, *(each.body for each in detail.messages)]


def mail(number, body, replying=None):
    reply = f"In-Reply-To: <{replying}@example.com>\n" if replying else ""
    head = f"From: support@example.com\nSubject: Printer\nMessage-ID: <{number}@example.com>\n"
    return f"{head}{reply}Date: Mon, 4 Mar 2024 10:0{number}:00 +0000\n\n{body}\n"


def alert(day, status="firing", fingerprint="a1"):
    each = {"status": status, "fingerprint": fingerprint, "labels": {"alertname": "DiskFull"}}
    return json.dumps(
        {"alerts": [each | {"annotations": {}, "startsAt": f"2024-03-{day:02}T00:00:00Z"}]}
    )


def test_the_same_bytes_under_any_name_add_nothing(desk, write):
    assert counts(desk.intake.add([write("a.csv", HEADER + ROWS)])) == (2, 0, 0, 0)
    assert counts(desk.intake.add([write("b.csv", HEADER + ROWS)])) == (0, 0, 2, 0)


def test_a_newer_export_keeps_the_revision_and_the_decision(desk, write):
    desk.intake.add([write("export-2024-03-02.csv", HEADER + ROWS)])
    desk.decisions.correct([1], "ops")
    newer = write("whatever.csv", HEADER + ROWS.replace("It throws.", "It crashes."))
    assert counts(desk.intake.add([newer])) == (0, 1, 1, 0)
    detail = desk.items.detail(1)
    assert (detail.item.type, detail.body) == ("ops", "It crashes.")
    assert [revision.body for revision in detail.revisions] == ["It throws."]


def test_issue_12_of_two_repositories_is_two_items_even_in_files_of_one_name(desk, write):
    api = write("api/issues.csv", HEADER + "12,Crash on save,It throws.,2024-03-01\n")
    web = write("web/issues.csv", HEADER + "12,Dark mode,Please add it.,2023-01-01\n")
    assert counts(desk.intake.add([api, web])) == (2, 0, 0, 0)
    write("web/issues.csv", HEADER + "12,Dark mode,Please add it soon.,2023-01-01\n")
    assert counts(desk.intake.add([web])) == (0, 1, 0, 0)
    assert desk.items.detail(1).body == "It throws."


def test_equal_rows_stay_separate(desk, write):
    assert desk.intake.add([write("a.csv", "id,title\n1,Help\n2,Help\n")]).added == 2
    assert desk.intake.add([write("b.csv", "title,body\nHelp,Now\nHelp,Now\n")]).added == 2


def test_a_file_read_while_growing_ends_as_the_whole_file(desk, write):
    whole = "title,body\nCrash on save,It throws\nSlow search,It takes a minute\nDark mode,Please\n"
    for end in (whole.index("takes"), len(whole)):
        desk.intake.add([write("growing.csv", whole[:end])])
    bodies = [desk.items.detail(each).body for each in desk.items.ids("is:any sort:id")]
    assert bodies == ["It throws", "It takes a minute", "Please"]


def test_an_edited_note_is_revised_but_another_in_its_place_is_new(desk, write):
    desk.intake.add([write("note.txt", "Login is broken\n\nThe form rejects everyone.")])
    edited = write("note.txt", "Login is broken again\n\nThe form rejects every user.")
    assert counts(desk.intake.add([edited])) == (0, 1, 0, 0)
    assert desk.intake.add([write("note.txt", "Buy a kettle\n\nOurs has no lid.")]).added == 1


def test_replies_join_their_thread_in_any_order_and_wake_it(desk, write):
    desk.intake.add([write("2.eml", mail(2, "Still jammed.", replying=1))])
    desk.intake.add([write("1.eml", mail(1, "It is jammed."))])
    desk.decisions.snooze([1])
    desk.intake.add([write("3.eml", mail(3, "Now on fire.", replying=2))])
    assert desk.items.ids("is:any") == desk.items.ids("is:inbox") == [1]
    assert said(desk, 1) == ["It is jammed.", "Still jammed.", "Now on fire."]


def test_a_reply_follows_a_merge_until_it_is_undone(desk, write, add):
    desk.intake.add([write("1.eml", mail(1, "It is jammed."))])
    original = add("Printer jams")
    desk.decisions.snooze([original])
    desk.decisions.duplicate([1], original.id)
    desk.intake.add([write("2.eml", mail(2, "Now on fire.", replying=1))])
    assert desk.items.get(original.id).status == "inbox"
    assert "Now on fire." in said(desk, original.id)
    desk.decisions.undo()
    assert "Now on fire." not in said(desk, original.id)
    assert "Now on fire." in said(desk, 1)


def test_firings_are_counted_and_a_recurrence_is_a_regression(desk, write):
    desk.intake.add([write(f"{day}.json", alert(day)) for day in range(1, 6)])
    desk.decisions.done([1], "Freed the disk.")
    desk.intake.add([write("other.json", alert(5, "resolved", "b2"))])
    assert not desk.items.get(1).resolved
    desk.intake.add([write("over.json", alert(5, "resolved"))])
    item = desk.items.get(1)
    assert (item.repeats, item.resolved, item.status) == (5, True, "done")
    desk.intake.add([write("again.json", alert(9))])
    item = desk.items.get(1)
    assert (item.repeats, item.resolved, item.status, item.regression) == (6, False, "inbox", True)


def test_an_unreadable_file_is_stored_listed_and_retried(desk, write):
    broken = write("broken.json", '[{"title": "Crash"')
    assert counts(desk.intake.add([broken, write("fine.txt", "All is well")])) == (1, 0, 0, 1)
    (failure,) = files.with_status(desk.store, "failed")
    assert b"".join(originals.read(desk.store, failure.digest)) == broken.read_bytes()
    write("broken.json", '[{"title": "Crash"}]')
    assert counts(desk.failures.retry()) == (1, 0, 0, 0)
    assert desk.failures.all() == []


def test_an_interrupted_file_is_finished_from_its_stored_bytes(desk, write, monkeypatch):
    path = write("export.csv", HEADER + ROWS)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batch.Batch, "commit", interrupt)
        desk.intake.add([path])
    path.unlink()
    assert counts(desk.service.take_in()) == (2, 0, 0, 0)


def test_half_a_surrogate_pair_does_not_lose_the_record(desk, write):
    path = write("odd.json", r'[{"id": "a\ud83d", "title": "Half \ud83d", "x": "\udc00"}]')
    assert counts(desk.intake.add([path])) == (1, 0, 0, 0)


def export(numbers, created="2024-03-01T10:00:00Z", body="It throws.", url=None):
    issues = [
        {"number": n, "title": f"Bump library {n}", "body": body, "createdAt": created}
        | ({"url": f"https://example.com/{url}/issues/{n}"} if url else {})
        for n in numbers
    ]
    return json.dumps(issues)


@pytest.mark.parametrize("name", ["web.json", "api (1).json"])
def test_repositories_with_the_same_titles_are_told_apart_by_their_dates(desk, write, name):
    desk.intake.add([write("api.json", export(range(1, 6)))])
    other = export(range(1, 6), "2024-06-01T10:00:00Z", "It throws there.")
    assert counts(desk.intake.add([write(name, other)])) == (5, 0, 0, 0)


def test_repositories_with_the_same_titles_and_no_dates_are_told_apart_by_bodies(desk, write):
    desk.intake.add([write("api.json", export(range(1, 6), None))])
    other = export(range(1, 6), None, "Needed for the new checkout page")
    assert counts(desk.intake.add([write("web.json", other)])) == (5, 0, 0, 0)


def test_another_issue_12_from_a_pipe_does_not_replace_the_first(run):
    for title, body in [("Crash on save", "It throws."), ("Add a dark theme", "For the night")]:
        issue = json.dumps({"number": 12, "title": title, "body": body})
        assert run("add", "-", "--json", input=issue).json["added"] == 1
    edited = issue.replace("the night", "late shifts")
    assert run("add", "-", "--json", input=edited).json["updated"] == 1


def test_an_export_that_spans_earlier_ones_doubles_nothing(desk, write):
    desk.intake.add([write("monday.json", export([1, 2])), write("friday.json", export([3, 4]))])
    whole = export(range(300, 0, -1), body="It crashes.")
    assert counts(desk.intake.add([write("all.json", whole)])) == (296, 4, 0, 0)


def test_an_export_that_gains_or_loses_its_urls_doubles_nothing(desk, write):
    desk.intake.add([write("a.json", export([1, 2]))])
    assert desk.intake.add([write("b.json", export([1, 2, 3], url="org/shop"))]).added == 1
    assert desk.intake.add([write("c.json", export([3]))]).added == 0
    assert desk.intake.add([write("d.json", export([1, 3], url="org/fork"))]).added == 2


def test_named_sources_stay_apart_however_alike(desk, write):
    for name in ("api", "web"):
        assert desk.intake.add([write("a.json", export([1, 2]))], source=name).added == 2


def test_an_export_without_descriptions_leaves_them(desk, write):
    desk.intake.add([write("a.csv", "key,summary,description\nAB-1,Crash,It throws.\n")])
    desk.intake.add([write("b.csv", "key,summary,status\nAB-1,Crash on save,Open\n")])
    detail = desk.items.detail(1)
    assert (detail.item.title, detail.body) == ("Crash on save", "It throws.")


def test_an_export_without_titles_leaves_them(desk, write):
    desk.intake.add([write("a.csv", "key,summary,description\nAB-1,Crash,It throws.\n")])
    desk.intake.add([write("b.csv", "key,description,status\nAB-1,It throws.,Done\n")])
    assert [(item.title, item.status) for item in desk.items.list("is:any")] == [("Crash", "done")]


def test_an_older_export_loses_even_to_one_that_only_changed_the_date(desk, write):
    for day, body in [(1, "It throws."), (3, "It throws."), (2, "Fixed.")]:
        row = f"AB-1,Crash,{body},2024-03-0{day}\n"
        desk.intake.add([write(f"{day}.csv", f"key,summary,description,updated\n{row}")])
    assert desk.items.detail(1).body == "It throws."


def test_a_ticket_from_the_api_and_from_a_csv_without_seconds_is_one_item(desk, write):
    desk.intake.add([write("api.json", export([7], "2024-03-01T10:00:29Z", url="org/shop"))])
    rows = "Id,Subject,Created at\n7,Bump library 7,2024-03-01 10:00\n"
    assert desk.intake.add([write("export.csv", rows)]).added == 0


@pytest.mark.parametrize("slow", [1, 2, 3])
def test_a_message_read_while_growing_leaves_the_rest_of_its_thread(desk, write, slow):
    bodies = {1: "It jams at page two.", 2: "Which tray is it?", 3: "The lower tray."}
    mails = {n: mail(n, body, replying=1 if n > 1 else None) for n, body in bodies.items()}
    for number, text in mails.items():
        desk.intake.add([write(f"{number}.eml", text[:-8] if number == slow else text)])
    desk.intake.add([write(f"{slow}.eml", mails[slow])])
    assert said(desk, 1) == [*bodies.values()]
    assert [item.external_id for item in desk.items.list()] == ["1@example.com"]


@pytest.mark.parametrize("first", ["AB-1", "AB-7"])
def test_a_file_cut_inside_its_last_id_ends_as_the_whole(desk, write, first):
    whole = f"summary,key\nCrash,{first}\nSlow search,AB-12\n"
    for text in (whole[:-2], whole):
        desk.intake.add([write("a.csv", text)])
    found = [(item.external_id, item.title) for item in desk.items.list("sort:id")]
    assert found == [(first, "Crash"), ("AB-12", "Slow search")]


@pytest.mark.parametrize("news", ["FATAL cannot write\n", "ERROR the gateway is down\n"])
def test_a_done_log_reopens_when_it_tells_of_something_else(desk, write, news):
    log = "ERROR disk full\n"
    desk.intake.add([write("app.log", log)])
    desk.decisions.done([1], "Freed some space")
    for line, status in [("INFO started\n", "done"), (news, "inbox")]:
        desk.intake.add([write("app.log", log := log + line)])
        assert desk.items.get(1).status == status


def test_numbers_that_meet_only_far_down_a_file_overwrite_nothing(desk, write):
    desk.intake.add([write("issues.json", export([2, 1]))])
    other = export(range(203, 0, -1), "2024-06-01T10:00:00Z").replace("Bump", "Drop")
    assert counts(desk.intake.add([write("issues.json", other)])) == (203, 0, 0, 0)
    newer = other.replace('library 1"', 'library one"')
    assert counts(desk.intake.add([write("issues.json", newer)])) == (0, 1, 202, 0)
    assert desk.items.get(1).title == "Bump library 2"
