import base64
import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.intake.test_secrets import KEY
from tests.formats import zipped
from triagedesk.core.readers.records import Attachment
from triagedesk.core.upkeep.export import cell
from triagedesk.storage import dump

DERIVED_OR_INTERNAL = {
    *("secrets", "chunks", "unpacked_originals"),
    *("field_names", "sightings", "model_parts", "lesson_edition", "documents", "spellings"),
    *("term_counts", "vectors", "title_digests", "unembedded", "unmarked", "unlinked", "unsettled"),
    *("encodings", "phrase_encodings", "duplicate_candidates"),
    *("slots", "cursors", "entries", "unindexed", "unmigrated", "bars", "tainted", "carried_files"),
}


def test_every_table_is_exported_unless_it_is_known_to_be_derived(desk):
    sql = "select name from pragma_table_list where type = 'table' and schema = 'main'"
    tables = {
        name
        for name in desk.store.column(sql)
        if not name.startswith(("_", "sqlite_", "vector_signs", "encoding_signs"))
    }
    assert tables - DERIVED_OR_INTERNAL == {"items", "texts", *dump.TABLES}


def test_json_lines_hold_text_decisions_evidence_and_bytes(desk, add, run):
    blob = Attachment("core.bin", "application/octet-stream", bytes(range(256)))
    crash = add("Crash\u2028on save", "Line one\nline two", attachments=(blob,), fields={"os": "é"})
    add("Another")
    desk.decisions.done([crash.id], "Fixed the buffer")

    records = [json.loads(line) for line in run("export").out.splitlines()]

    first = {record["table"]: record for record in reversed(records)}
    assert (first["items"]["body"], first["items"]["fields"]) == ("Line one\nline two", {"os": "é"})
    assert base64.b64decode(first["attachments"]["data"]) == blob.data
    assert first["decisions"]["after"]["state"] == "completed"
    assert "Fixed the buffer" in first["evidence"]["record"] and first["receipts"]["signature"]
    assert run("export", "--json").json[1:] == records[1:]
    narrowed = run("export", "--json", "is:inbox").json[1:]
    assert {each.get("item_id", each.get("id")) for each in narrowed} == {2}


def test_bytes_that_hold_a_credential_are_withheld(desk, add, write):
    rows = f"id,title,body\n1,Deploy fails,{KEY}\n2,Backup is slow,It takes hours\n"
    clean = write("clean.txt", "Printer jams")
    again, broken = (
        write("a (2).csv", f"{rows}\n".encode("utf-16")),
        write("b.csv", f"{KEY},b\n1,2\n"),
    )
    desk.intake.add([clean, write("a.csv", rows), again, broken])
    add("Look", attachments=(Attachment("env.gz", "application/gzip", b"\x1f\x8b", KEY),))
    add(f"Rotate {KEY}", attachments=(Attachment("shot.png", "image/png", b"PNG"),))

    stored = [
        each for each in desk.exports.records() if each["table"] in ("originals", "attachments")
    ]

    kept = [base64.b64decode(each["data"]) for each in stored if not each.get("withheld")]
    assert kept == [b"PNG", clean.read_bytes()]
    assert [each["data"] for each in stored if each.get("withheld")] == [None] * 4


def test_so_are_bytes_that_hold_one_outside_any_items_text(desk, add, write):
    packed = zipped({"a.txt": "Printer jams", ".env": f"A={KEY}"})
    clean = write("clean.zip", zipped({"b.txt": "Backup is slow"}))
    desk.intake.add([write("a.zip", packed), clean])
    add("Look", attachments=(Attachment("a.zip", "application/zip", packed),))

    stored = [e for e in desk.exports.records() if e["table"] in ("originals", "attachments")]

    assert desk.items.ids("is:secret") == [] and len(stored) == 3
    assert [base64.b64decode(each["data"]) for each in stored if each["data"]] == [
        clean.read_bytes()
    ]


def test_an_export_shows_one_moment(desk, add, reopen):
    item = add("Crash on save")
    records = desk.exports.records()
    assert [next(records)["table"], next(records)["status"]] == ["export", "inbox"]
    reopen(actor="night-shift").decisions.reject([item.id])
    assert "decisions" not in {each["table"] for each in records}


def test_a_csv_file_is_private_and_holds_no_formula(add, run, tmp_path):
    add('=HYPERLINK("http://example.com")', "\t+1;=2", author="@cmd", labels=("-x",))
    path = tmp_path / "list.csv"
    assert run("export", "--output", path, "--json").json["records"] == 1
    (row,) = csv.DictReader(io.StringIO(path.read_text()))
    assert [row[name][0] for name in ("title", "body", "author", "labels")] == ["'"] * 4
    assert path.stat().st_mode & 0o777 == 0o600
    assert run("export", "--format", "csv", "-author:@cmd").out.count("\n") == 1


def test_a_bad_query_leaves_an_earlier_export_alone(run, write):
    path = write("old.jsonl", "kept")
    assert run("export", "--output", path, "age:>soon").code == run("export", path).code == 2
    assert path.read_text() == "kept" and len(list(path.parent.iterdir())) == 1


@given(st.text(" \t\r\n\x00\x1b\u200b\ufeff\u00a0"), st.sampled_from("=+-@＝＋"), st.text())
def test_nothing_unseen_smuggles_a_formula(before, sign, rest):
    assert cell(before + sign + rest).startswith("'")


@pytest.mark.parametrize("value", ["Plain words", "a=b", "2024-05-01", 12, 0.5])
def test_other_cells_are_left_as_they_are(value):
    assert cell(value) == str(value)
