import json

import pytest

from tests.core.base.test_credentials import GITHUB
from tests.formats import mail
from triagedesk import Desk
from triagedesk.core.base import credentials
from triagedesk.core.intake import arrivals
from triagedesk.core.memory import observations
from triagedesk.storage.messages import Message

KEY = "AKIA" + "Q3ZR7TXW2MPL5VBN"
WORDS = f"It fails with {KEY} at postgres://app:Hunter2Pass@db.example.com/x"
KEPT = ("secrets", "attachments")


def holders(desk, *needles):
    """The tables that have any of these, in any case."""
    return {
        table
        for table in desk.store.db.table_names()
        for row in desk.store.rows(f'select * from "{table}"')
        if any(needle.lower() in repr(row).lower() for needle in needles)
    }


def derive(desk):
    desk.decisions.correct([1], "ops")
    desk.follow_up.run()
    for item in desk.items.list("is:any"):
        json.dumps(desk.pages.of(item.id).to_json(), default=str)


def test_a_credential_in_any_part_of_a_record_is_in_no_table_but_its_own(desk, add, write):
    add(f"Rotate {KEY}", WORDS, fields={"env": WORDS, "DB password": "Zima2024x"}, labels=(KEY,))
    add("Deploy fails", messages=(Message(WORDS),), url=f"https://x.example/?k={KEY}")
    attached = [("env.txt", "text/plain", WORDS.encode())]
    tally = desk.intake.add([write("a.eml", bytes(mail("Look", "Here", attached=attached)))])
    (desk.workspace.knowledge / "deploy.md").write_text(f"# Deploy\n{WORDS}")
    desk.knowledge.sync()
    derive(desk)
    assert holders(desk, KEY, "Hunter2", "Zima2024x") == set(KEPT)
    assert desk.items.ids("is:secret sort:id") == [1, 2, 3] and "1 with credentials" in str(tally)


@pytest.mark.parametrize("decision", ["note", "done", "reject", "accept"])
def test_one_that_is_typed_is_redacted_and_can_be_revealed(desk, add, decision):
    getattr(desk.decisions, decision)([add("Deploy fails").id], WORDS)
    assert holders(desk, KEY, "Hunter2") == {"secrets"}
    assert [each.value for each in desk.items.reveal(1)] == [KEY, "Hunter2Pass"]


def test_an_observation_has_none(desk):
    assert "redacted" in desk.observations.add(WORDS, WORDS, tags=[KEY]).summary
    assert holders(desk, KEY, "Hunter2") == set()


def test_it_can_be_revealed_and_searched_for_and_the_history_says_who_looked(desk, add, run):
    add("Deploy fails", WORDS), add("Nothing here")
    assert KEY not in run("show", 1).out + run("show", 1, "--json").out
    assert [each["value"] for each in run("reveal", 1, "--json").json] == [KEY, "Hunter2Pass"]
    assert desk.items.detail(1).history[-1].kind == "revealed"
    assert desk.items.ids(KEY) == [1] and desk.items.reveal(2) == []


def test_the_same_export_again_is_no_change_and_a_new_password_is_kept(desk, write):
    rows = "id,title,body\n1,Login fails,password: {}\n"
    desk.intake.add([write("a.csv", rows.format("Summer2024"))])
    assert desk.intake.add([write("a.csv", rows.format("Summer2024") + "\n")]).unchanged == 1
    desk.intake.add([write("a.csv", rows.format("Winter2025"))])
    assert [each.value for each in desk.items.reveal(1)] == ["Summer2024", "Winter2025"]


def test_a_title_that_was_cut_within_one_does_not_keep_its_beginning(desk, write):
    desk.intake.add([write("a.txt", f"token={'Zq8x' * 80}")])
    assert desk.items.get(1).title.startswith("token=[redacted token ")


def test_a_failure_does_not_quote_one(desk, write):
    (failure,) = desk.intake.add([write("a.csv", f"{KEY},b\n1,2\n")]).failures
    assert "redacted" in failure.error and KEY not in failure.error


def test_a_purge_takes_its_value_from_every_item_and_names_them(desk, add):
    add("Deploy fails", KEY), add("Backup fails", KEY)
    assert desk.purges.purge([1]).same_secret == [2]
    assert holders(desk, KEY) == set() and desk.items.ids("is:secret") == [2]


def test_it_goes_with_a_message_that_is_split_off(desk, add):
    add("Deploy fails", messages=(Message(f"Another matter entirely, with {KEY}"),))
    _, new = desk.splitter.split(1, 1)
    assert [each.value for each in desk.items.reveal(new.id)] == [KEY]


def test_doctor_redacts_what_was_stored_before_the_rules_knew_it(desk, add, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(arrivals, "redacted", lambda record: (record, []))
        for number in range(4):
            add(f"Deploy {number} fails with {KEY}", WORDS, messages=(Message(WORDS),))
        earlier.setattr(observations, "redact_together", lambda parts: (parts, []))
        desk.observations.add(f"Closed with {KEY}", "It was Hunter2Pass", tags=[KEY])
    derive(desk)
    assert len(holders(desk, KEY)) > 4
    statuses = [
        {each.check: each.status for each in Desk.examine(desk.workspace, repair=repair)}["secrets"]
        for repair in (False, True, False)
    ]
    assert statuses == ["problem", "repaired", "ok"]
    assert holders(desk, KEY, "Hunter2") == {"secrets"}
    assert desk.items.count("deploy is:secret") == 4


@pytest.mark.parametrize("decision", ["note", "done", "reject"])
def test_doctor_redacts_an_earlier_note_and_the_record_still_verifies(
    desk, add, run, monkeypatch, decision
):
    with monkeypatch.context() as earlier:
        earlier.setattr(credentials, "_may_hold_any", lambda *_: False)
        getattr(desk.decisions, decision)([add("Deploy fails").id], WORDS)
    assert {"decisions", "events"} <= holders(desk, KEY)
    Desk.examine(desk.workspace, repair=True)
    assert holders(desk, KEY, "Hunter2") == {"secrets"}
    assert [run(each).code for each in ("verify", "trace", "digest", "doctor")] == [0] * 4
    assert "It fails with [redacted" in desk.store.value("select reason from decisions")
    assert run("show", 1).code == run("undo").code == 0


PLAIN = "The app uses postgres://app:postgres@localhost/app and postgres is down"


def test_doctor_leaves_a_word_that_is_also_someones_password(desk, add, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(arrivals, "redacted", lambda record: (record, []))
        add("Cannot connect", PLAIN, fields={"DB password": "QwErTyUiOp"})
    Desk.examine(desk.workspace, repair=True)
    assert desk.items.detail(1).body == desk.items.detail(add("Again", PLAIN).id).body
    assert holders(desk, "QwErTyUiOp", "app:postgres") == {"secrets"}


def test_a_purge_leaves_that_word_in_other_items_work(desk, add):
    add("Cannot connect", PLAIN), add("Backups are slow")
    desk.decisions.done([2], said := "Upgraded postgres to 17")
    assert desk.purges.purge([1]).quoted_by == []
    assert desk.work.evidence(2)[0].summary == said


def test_one_that_names_a_record_a_field_or_a_writer_is_taken_out_too(desk, write):
    rows = [
        {"key": KEY, "title": "Leaked"},
        {"key": "b", "title": "Filed under it", "project": KEY},
        {"key": "c", "title": "Settings", "env": {KEY: "on"}},
        {"key": "d", "title": "Talk", "comments": [{"body": "Hello", "author": KEY}]},
    ]
    assert desk.intake.add([write("a.json", json.dumps(rows))]).added == 4
    assert holders(desk, KEY) == {"secrets"}
    assert desk.intake.add([write("a.json", json.dumps(rows[::-1]))]).unchanged == 4


PASSWORD = "Tr0ub4dor99xQ"
AGAIN = f"I typed {PASSWORD} again"
REDACTED = "I typed [redacted password] again"


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("subject", ["Re: Login fails", "Another matter entirely"])
def test_a_reply_does_not_bring_a_password_back(desk, write, together, subject):
    head = "From: a@b.example\nMessage-ID: <{}@b>\nSubject: {}\n"
    first = write("a.eml", head.format(1, "Login fails") + f"\nMy password: {PASSWORD}")
    second = write("b.eml", head.format(2, subject) + f"In-Reply-To: <1@b>\n\n{AGAIN}")
    for paths in [[first, second]] if together else [[first], [second]]:
        desk.intake.add(paths)
    last = desk.items.detail(max(desk.items.ids("is:any")))
    assert (last.messages[0].body if last.messages else last.body) == REDACTED
    assert holders(desk, PASSWORD) - {"chunks"} == {"secrets"}
    assert desk.intake.add([second]).unchanged == 1


def test_nor_does_an_edit_or_a_comment_but_another_item_keeps_its_words(desk, write):
    ticket = {"key": "OPS-1", "title": "Login fails", "body": f"password: {PASSWORD}"}
    desk.intake.add([write("a.json", json.dumps([ticket]))])
    ticket |= {"body": AGAIN, "comments": [{"body": f"{AGAIN} today", "author": "a"}]}
    other = {"key": "OPS-2", "title": "Printer jams", "body": AGAIN}
    desk.intake.add([write("a.json", json.dumps([ticket, other]))])
    desk.intake.add([write("a.json", json.dumps([ticket | {"status": "open"}]))])
    detail = desk.items.detail(1)
    assert [detail.body, *(each.body for each in detail.messages)] == [
        REDACTED,
        f"{REDACTED} today",
    ]
    assert desk.items.detail(2).body == AGAIN


@pytest.mark.parametrize("decision", ["note", "done", "reject"])
def test_nor_does_a_note_on_it_or_on_its_original(desk, add, decision):
    add("Login fails", f"password: {PASSWORD}"), add("Nobody can sign in")
    desk.decisions.duplicate([1], 2)
    getattr(desk.decisions, decision)([2], AGAIN)
    assert desk.store.value("select reason from decisions order by id desc") == REDACTED
    assert holders(desk, PASSWORD) == {"secrets"}


@pytest.mark.parametrize("value", [KEY, PASSWORD])
def test_a_label_with_one_is_refused_and_a_brief_gets_a_marker(desk, add, run, value):
    add("Login fails", f"password: {PASSWORD}")
    assert "has a key or password" in desk.decisions.label([1], [value]).refused[0]
    assert run("brief", 1, "--set", f"objective=use {value}").code == 0
    desk.briefs.answer(1, {desk.briefs.questions(1)[0].topic: f"try {value}"})
    assert desk.briefs.get(1).objective.startswith("use [redacted ")
    assert holders(desk, value) == {"secrets"} and desk.items.reveal(1)[-1].value == value


def test_a_syntax_error_quotes_no_part_of_one(desk, write):
    broken = write("a.json", f'[{{"title":"a","body": {GITHUB}}}]')
    (failure,) = desk.intake.add([broken]).failures
    assert 'near [{"title":"a","body": …;' in failure.error


@pytest.mark.parametrize(
    ("name", "content"), [("{}.txt", "Printer jams"), ("{}.csv", "id,title\n1,Jam\n2,Smoke\n")]
)
def test_one_in_a_files_name_stays_in_the_list_of_files(desk, write, name, content):
    desk.intake.add([write(name.format(GITHUB), content)])
    derive(desk)
    assert holders(desk, GITHUB[4:]) == {"files"}
    assert GITHUB[4:] not in json.dumps(list(desk.exports.records()))
