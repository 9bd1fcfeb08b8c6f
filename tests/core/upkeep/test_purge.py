import base64
import json
import subprocess
from email.message import EmailMessage
from unittest.mock import patch

import pytest
import zstandard

from triagedesk import Desk, InputError, Record, Refused
from triagedesk.core.workspace import private
from triagedesk.storage import events, originals, purges, rewording, upkeep, vectors
from triagedesk.storage.evidence import digest

# Lower case and its own stem, so that it is found in an index as readily as in a text.
MARKER = "zqxleak7731k"
WORK = """
[graphs.echo]
query = "is:any"
coverage = false
flags = false
steps.copy = { on_pass = "inspect" }
steps.inspect = {}

[roles.copy]
command = ["tee", "copy.json"]
confine = false
"""


def traces(desk, needle=MARKER, *more_folders):
    """The files that hold it. Another process reads them, since closing one drops our locks."""
    folders = [desk.workspace.root, *more_folders]
    command = ["grep", "-rilaF", "--exclude-dir=inbox", needle, *map(str, folders)]
    found = subprocess.run(command, capture_output=True, text=True).stdout.split()
    chunks = map(zstandard.decompress, desk.store.column("select data from chunks"))
    return found + ["a chunk" for each in chunks if needle.lower().encode() in each.lower()]


def ailments(desk):
    return [each for each in Desk.examine(desk.workspace) if each.status == "problem"]


def export(secret=f"the key is {MARKER}", rows=6, status="open"):
    lines = [f"{n},Ticket {n} about invoices,Totals are off by {n},open" for n in range(1, rows)]
    leak = f"900,Leaked {MARKER},{secret},{status}"
    return "\n".join(["id,title,body,status", *lines[:2], leak, *lines[2:]]) + "\n"


def mail(number=1, **headers):
    message = EmailMessage()
    message["From"] = f"{MARKER}@example.com"
    message["Subject"] = f"Erase {MARKER}"
    message["Message-ID"] = f"<{MARKER}.{number}@example.com>"
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(f"My customer number is {MARKER}, mail {number}.")
    message.add_attachment(f"account {MARKER}\n", filename=f"{MARKER}.txt")
    message.add_attachment(MARKER.encode() * 3000, "application", "octet-stream", filename="a.bin")
    return message.as_bytes()


def test_its_words_go_from_what_the_tasks_of_a_related_item_left(reopen, add):
    desk = reopen(WORK.replace('{ on_pass = "inspect" }\nsteps.inspect = {}', "{}"))
    add("Export crashes on save", f"Größe is {MARKER} and the export crashes on save", into=desk)
    other = add("Export crashes on saving a report", "Steps: open it, click save. " * 9, into=desk)
    desk.decisions.accept([other.id])
    desk.work.run()
    assert MARKER in desk.work.result(other.id)
    assert desk.purges.purge([1]).quoted_by == [other.id]
    assert traces(desk) == [] and ailments(desk) == []
    assert "click save" in desk.work.result(other.id)


@pytest.fixture
def quoting(reopen, add):
    """A desk in which the work on item 3 has copied from items 1 and 2."""
    desk = reopen(WORK.replace('{ on_pass = "inspect" }\nsteps.inspect = {}', "{}"))
    add("Export crashes on save", f"{MARKER} says kind work verdict pass result", into=desk)
    add("Export crashes on saving twice", "The export crashes when saved again", into=desk)
    add("Export crashes on saving a report", "Steps: open it, click save. " * 9, into=desk)
    desk.decisions.accept([3])
    desk.work.run()
    return desk


def test_starring_keeps_the_verdict_and_the_receipt_names_who_did_it(quoting):
    assert [quoting.purges.purge([each]).quoted_by for each in (1, 2)] == [[3], [3]]
    checked, first = quoting.completion.receipt(3), quoting.work.evidence(3)[0]
    assert (checked.problems, first.role, first.verdict) == ([], "copy", "pass")
    assert f"{checked.receipt.signer} starred" in checked.since[0]


@pytest.mark.parametrize("when", ["before", "after", "with an unsigned event"])
@pytest.mark.parametrize(
    "alteration",
    [
        "update evidence set record = replace(record, 'click', 'press')",
        "update outputs set data = cast(replace(data, 'click', 'press') as blob)",
        "update contents set data = cast(replace(data, 'click', 'press') as blob)",
    ],
)
def test_starring_hides_no_other_alteration(quoting, alteration, when):
    store = quoting.store
    if when == "after":
        quoting.purges.purge([1])
    old = [digest(data) for *_, data in rewording.left_by_work(store)]
    store.execute(alteration)
    new = [digest(data) for *_, data in rewording.left_by_work(store)]
    if when == "before":
        quoting.purges.purge([1])
    elif when != "after":
        events.append(store, [(rewording.STARRED, 3, {"hashes": list(zip(old, new, strict=True))})])
    assert "was altered" in quoting.completion.verify()[0]


def test_work_that_only_has_the_same_words_by_chance_is_left_whole(desk, add):
    passage = "assert total == price * quantity"
    doomed, other = add("Passed", f"See {passage}"), add("Totals are off")
    desk.decisions.done([other.id], said := f"Passed: {passage}")
    purged = desk.purges.purge([doomed.id])
    assert (purged.quoted_by, purged.alike_work) == ([], [other.id])
    assert desk.work.evidence(other.id)[0].summary == said


def test_a_file_that_could_not_be_read_is_dropped_if_it_spells_the_item_and_else_listed(
    desk, add, write
):
    item = add("Leak", body := f'Größe "{MARKER}" was pasted')
    cut_short = json.dumps([{"body": body}])[:-2]
    desk.intake.add([write("a.json", cut_short.encode("utf-16")), other := write("b.json", "[{")])
    purged = desk.purges.purge([item.id])
    assert (purged.originals, purged.unread) == (1, [str(other)])
    desk.failures.dismiss()
    again = desk.purges.purge([item.id])
    assert (again.originals, again.unread) == (1, [])


def test_it_clears_what_a_kill_left_and_lists_the_backups(desk, add, tmp_path, monkeypatch):
    item = add("Leak", f"my number is {MARKER}")
    backup = desk.backups.write(tmp_path / "b.db")
    for home in (desk.workspace.root, tmp_path):
        (home / ".triagedesk-killed").mkdir()
        (home / ".triagedesk-killed/draft").write_text(MARKER)
    originals.keep(desk.store, "never listed", [MARKER.encode()])
    (left := tmp_path / "triagedesk-old/files/e.csv").parent.mkdir(parents=True)
    left.write_text(f"1,Leak,my number is {MARKER}")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert [each.check for each in ailments(desk)] == ["leftovers"]
    assert desk.purges.purge([item.id]).files == [backup, left]
    assert traces(desk) == [] and not list(tmp_path.glob(".triagedesk-*"))


def test_a_row_goes_from_every_export_that_held_it_and_its_neighbours_stay(desk, write):
    desk.intake.add([write("tracker.csv", export(f"first {MARKER}"))])
    desk.intake.add([write("tracker.csv", export())])
    desk.intake.add([write("tracker-2024-05-01.csv", export(rows=9))])  # repeats it unchanged
    desk.intake.add([write("other.csv", "id,title\n70,Printer jams\n71,Lift is slow\n")])
    item = desk.items.get("900")
    desk.briefs.of(item.id)
    desk.decisions.correct([item.id], "security", reason=f"it shows {MARKER}")
    desk.decisions.note([item.id], f"rotate {MARKER}")
    desk.classifier.refresh()
    desk.decisions.done([item.id], f"rotated {MARKER}")
    assert traces(desk)

    purged = desk.purges.purge(["900"], "leaked credential")

    assert traces(desk) == []
    assert purged.originals == 3
    assert [path.name for path in purged.files] == ["tracker-2024-05-01.csv", "tracker.csv"]
    assert [file.path[-9:] for file in purges.stored_files(desk.store)] == ["other.csv"]
    assert desk.items.count("invoices") == 8
    assert desk.memory.search("Printer jams", 1)[0].title == "Printer jams"
    last = desk.items.detail(item.id).history[-1]
    assert (last.kind, last.actor, last.data) == (
        "purge",
        desk.actor,
        {"reason": "leaked credential"},
    )
    assert ailments(desk) == []


@pytest.mark.parametrize("rebuilt", [False, True])
def test_what_was_edited_or_undone_before_the_purge_goes_too(desk, add, rebuilt):
    names = f"{MARKER}@example.com {MARKER}.example.com {MARKER.title()}Service /srv/{MARKER}.py"
    item = add("Leaked key", names, external_id="L-1", fields={MARKER: MARKER}, labels=(MARKER,))
    desk.briefs.of(item.id)
    desk.decisions.done([item.id], f"Rotated {MARKER}x at {MARKER}.example.org")
    desk.entities.link()
    desk.decisions.undo()
    add("Leaked key", "Redacted", external_id="L-1")
    if rebuilt:
        Desk.examine(desk.workspace, rebuild=True)
    desk.purges.purge([item.id])
    assert traces(desk) == []


def test_a_thread_goes_with_its_attachments_its_addresses_and_its_file_names(desk, write):
    first = write(f"{MARKER}.eml", mail())
    reply = write("reply.eml", mail(2, In_Reply_To=f"<{MARKER}.1@example.com>"))
    forwarded = write("again.eml", b"Received: from example.com\n" + mail())
    for path in (first, reply, forwarded):
        desk.intake.add([path])
    (item,) = desk.items.list()
    encoded = base64.b64encode(MARKER.encode() * 3).decode()
    assert traces(desk, encoded)

    assert desk.purges.purge([item.id]).originals == 3

    assert traces(desk) == traces(desk, encoded) == []
    assert ailments(desk) == []


def test_a_worked_item_goes_from_its_evidence_and_from_every_run_folder(desk, add, reopen):
    item = add(
        f"Export crashes for {MARKER}",
        f"Steps to reproduce: export the report of {MARKER} in version 2.3 on Linux. "
        "Expected a file. It fails with KeyError: 'rows' instead.",
    )
    desk.decisions.correct([item.id], "bug")
    desk = reopen(WORK)
    desk.work.run()
    desk.work.claims.attach(item.id, f"Checked {MARKER}")
    assert desk.items.get(item.id).status == "done"
    desk.decisions.reopen([item.id])
    desk.decisions.accept([item.id])
    desk.work.run()
    desk.work.claims.claim(item.id)
    places = " ".join(traces(desk, MARKER, private.root()))
    assert "/runs/" in places and "/tasks/" in places

    desk.purges.purge([item.id])

    assert traces(desk, MARKER, private.root()) == []
    assert ailments(desk) == [] and desk.work.claims.open() == []


def test_its_vector_and_the_model_that_learned_from_it_go(desk, add):
    item = add(f"Leaked {MARKER}", "The deploy key is in the public log")
    if not (kept := vectors.get_many(desk.store, [item.id])):
        pytest.skip("there is no embedding model here")
    signs = desk.store.value("select signs from vector_signs where rowid = ?", [item.id])
    desk.decisions.correct([item.id], "ops")
    desk.classifier.refresh()
    assert "Learned" in add(f"About {MARKER}").rationale

    desk.purges.purge([1, 2])

    assert desk.store.value("select count(*) from model_parts") == 0
    assert "Learned" not in add(f"More about {MARKER}", "in other words").rationale
    desk.close()
    data = desk.workspace.database.read_bytes()
    assert kept[0][1] not in data and signs not in data


@pytest.mark.parametrize(
    ("name", "again", "source"),
    [
        ("tracker.csv", export(rows=8), None),
        ("tracker.csv", export(status="closed"), None),
        ("renamed.csv", export(), "elsewhere"),
    ],
)
def test_the_record_does_not_come_back_and_intake_says_so(desk, write, name, again, source):
    desk.intake.add([write("tracker.csv", export())])
    desk.purges.purge(["900"])
    assert desk.intake.add([write("tracker.csv", export())]).added == 0

    tally = desk.intake.add([write(name, again)], source=source)

    assert tally.purged == 1 and "1 left out as purged" in str(tally)
    assert traces(desk) == []


def test_with_allow_edits_the_cleaned_ticket_comes_in_but_no_earlier_version(desk, write):
    versions = [export(f"first {MARKER}"), export()]
    for version in versions:
        desk.intake.add([write("tracker.csv", version)])
    desk.purges.purge(["900"], allow_edits=True)
    assert desk.intake.add([write("tracker.csv", versions[0])]).purged == 1
    assert desk.intake.add([write("tracker.csv", export().replace(MARKER, "x"))]).added == 1
    assert traces(desk) == []


def test_a_purged_alert_is_heard_when_it_fires_anew(desk, write):
    def firing(day, summary):
        alert = {"status": "firing", "labels": {"alertname": "DiskFull"}, "fingerprint": "f1"}
        alert |= {"annotations": {"summary": summary}, "startsAt": f"2024-05-0{day}T00:00:00Z"}
        return write(f"alerts-{day}.json", json.dumps({"alerts": [alert]}))

    desk.intake.add([firing(1, MARKER)])
    desk.purges.purge([1])
    assert desk.intake.add([firing(1, MARKER)], source="again").purged == 1
    assert desk.intake.add([firing(2, "Disk is full")]).added == 1
    assert traces(desk) == []


def test_a_file_that_failed_to_parse_goes_too_if_it_holds_the_text(desk, add, write):
    item = add(f"Leaked {MARKER} in the log")
    broken = write("cut.json", f'[{{"title": "Leaked {MARKER} in the log", "body": "cut sh')
    assert desk.intake.add([broken]).failed == 1
    desk.purges.purge([item.id])
    assert traces(desk) == []
    desk.intake.add([broken])
    assert traces(desk) == []


def test_a_purged_item_cannot_be_decided_undone_or_taken_again(desk, add):
    item, twin = add(f"Leaked {MARKER}", external_id="L-1"), add("The same again")
    desk.decisions.duplicate([twin.id], of=item.id)
    desk.decisions.accept([item.id])
    assert desk.purges.purge([item.id]).duplicates == [twin.id]
    assert "was purged" in desk.decisions.reopen([item.id]).refused[0]
    assert [each.id for each in desk.decisions.undo().items] == [twin.id]
    with pytest.raises(Refused, match="purged as item 1"):
        add(f"Leaked {MARKER}", external_id="L-1")


def test_a_purge_that_was_cut_short_is_finished_by_the_next_run(desk, write, monkeypatch):
    desk.intake.add([write("tracker.csv", export())])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(upkeep, "vacuum", lambda store: (_ for _ in ()).throw(KeyboardInterrupt))
        desk.purges.purge(["900"])
    assert traces(desk) and [each.check for each in ailments(desk)] == ["purges"]
    desk.service.take_in()
    assert traces(desk) == ailments(desk) == []


def test_the_command_does_nothing_unconfirmed_and_names_the_copies_left(desk, run):
    note = desk.workspace.inbox / "note.md"
    note.write_text(f"# Leaked {MARKER}\n\nIt is in the public log.\n")
    run("--batch")
    assert run("purge", 1).code == 2 and run("purge", 1, 99, "--yes").code == 1
    assert MARKER in run("show", 1).out
    assert str(note) in run("purge", 1, "--yes").out
    assert run("--batch", "--json").json["added"] == 0
    assert run("show", 1, "--json").json["title"] == "(purged)"
    assert run("verify").code == run("trace").code == run("purge", 1, "--yes").code == 0
    assert traces(desk) == []


def test_it_lists_the_file_where_the_archive_has_put_it(desk, reopen):
    desk = reopen('[inbox]\narchive = "old"\nsettle = 0\n')
    for text in ("# The export stops", f"# Leaked {MARKER}"):
        (desk.workspace.inbox / "note.md").write_text(text)
        desk.inbox.scan()
    (leaked,) = desk.items.ids(MARKER)
    assert desk.purges.purge([leaked]).files == [desk.workspace.root / "old" / "note (2).md"]


def test_it_lists_a_mail_that_quotes_the_item_and_not_those_with_its_footer(desk, write):
    own = "I live at 12 Harbour Row and my card ends in 4417."
    footer = "This mail is meant only for those to whom it was sent."
    bodies = [own, f"Is this new?\n\nOn Monday, a customer wrote:\n> {own[:31]}\n> {own[31:]}"]
    for n, body in enumerate([*bodies, *(f"Report {n}" for n in range(12))]):
        head = f"From: {n}@example.com\nSubject: Matter {n}"
        desk.intake.add([write(f"{n}.eml", f"{head}\n\n{body}\n\n{footer}\n")])
    assert desk.purges.purge([1]).same_words == [2]


@pytest.mark.parametrize(
    ("own", "quoted"),
    [
        ('Hello. My card, which ends in 4417, is "lost".', "My card, which ends in 4417, is lost"),
        ("The file is C:\\temp\\new\\report-of-march.txt", None),
        ("12 Harbour Row\nFlat 4\nKingsport\nKP1 2AB", None),
        ("我的信用卡号码被显示在订单页面上。请删除。", "他说我的信用卡号码被显示在订单页面上"),
        ("मेरा कार्ड नंबर ऑर्डर पेज पर दिख रहा है", None),
    ],
)
def test_it_lists_an_item_that_quotes_any_passage_in_any_script(desk, own, quoted):
    records = [Record("One", own), Record("Two", quoted or own), Record("Three", "Nothing alike")]
    desk.intake.take(records, source="t")
    assert desk.purges.purge([1]).same_words == [2]


def test_a_stored_file_that_is_no_longer_readable_goes_only_if_it_spells_the_item(desk, write):
    for name, text in (("a", export()), ("b", export(rows=7)), ("c", "id,title\n1,Other\n")):
        desk.intake.add([write(f"{name}.csv", text)], source="t" if name < "c" else "u")
    with patch("triagedesk.core.readers.delimited.read", side_effect=InputError("is refused")):
        assert desk.purges.purge(desk.items.ids(MARKER)).originals == 2
    assert traces(desk) == []


def test_a_reply_to_a_duplicate_of_a_purged_item_brings_back_the_duplicate(desk, run, write):
    said = "From: a@example.org\nMessage-ID: <{}@x>\n{}\n\n{}".format
    run("add", write("1.eml", mail()))
    run("add", write("2.eml", said(2, "Subject: Erase my data", "Please do")))
    desk.decisions.duplicate([2], 1)
    run("purge", 1, "--yes")
    run("add", write("3.eml", said(3, "In-Reply-To: <2@x>\nSubject: Re: Erase my data", "Well?")))
    assert [each.id for each in desk.items.list()] == [2]
