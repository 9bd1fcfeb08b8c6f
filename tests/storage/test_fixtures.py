"""Databases that earlier versions wrote. `python -m tests.fixtures.build` adds today's.

tickets-010.sqlite is 0.1.0's intake of a Jira CSV and a `gh` listing, with OPS-4 then accepted.
"""

import io
import json
from pathlib import Path

import pytest

from triagedesk import Desk
from triagedesk.core.upkeep import backup
from triagedesk.storage import files, originals
from triagedesk.storage.driver import FORMAT

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.sqlite"))


def by_table(records):
    tables = {}
    for record in records:
        tables.setdefault(record["table"], []).append(record)
    return {name: rows for name, rows in tables.items() if name not in ("export", "facts")}


def schema(desk):
    return set(desk.store.column("select sql from sqlite_schema"))


def test_todays_format_has_a_fixture():
    assert FIXTURES[-1].stem == f"format-{FORMAT:03}"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_it_opens_whole_and_work_goes_on(fixture, desk, add, tmp_path):
    then = by_table(map(json.loads, fixture.with_suffix(".jsonl").read_text("utf-8").splitlines()))
    backup.restore(fixture, tmp_path / "old")
    with Desk.open(tmp_path / "old") as old:
        assert schema(old) == schema(desk), "a released migration was edited; add a new one"
        now = by_table(json.loads(json.dumps(list(old.exports.records()))))
        for table, rows in then.items():
            names = rows[0].keys() - {"due_at"}  # which now stops at triage
            kept, had = (
                [{name: row[name] for name in names} for row in each] for each in (now[table], rows)
            )
            # An upgrade may find more names by which an item can be known.
            kept = [row for row in kept if row in had or table != "identities"]
            assert kept == had, table

        # Its signer has no account here to prove a key with, but every signature matches.
        (unproven,) = [each for each in Desk.examine(old.workspace) if each.status == "problem"]
        assert ["not known to be on-call's" in each for each in unproven.details] == [True] * 2
        assert old.memory.search("dark theme", 1)[0].external_id == "APP-3"
        assert old.items.ids(old.views.get("exports").query + " sort:oldest") == [1, 2]
        assert old.items.detail(6).attachments[0].name == "invoice.csv"
        assert old.briefs.of(1) and old.work.result(1) == "Handled empty reports"
        old.store.actor = "on-call"
        assert old.decisions.undo().items[0].status == "inbox"
        assert add("Something new", into=old).id == 8


def test_format_10_gives_up_its_comments_and_closed_tickets_but_no_decision(tmp_path):
    backup.restore(FIXTURES[0].with_name("tickets-010.sqlite"), tmp_path / "old")
    with Desk.open(tmp_path / "old") as old:
        found = {item.ref: item.status for item in old.items.list("is:any")}
        assert found == {
            "OPS-1": "done",
            "OPS-2": "rejected",
            "OPS-3": "inbox",
            "OPS-4": "active",
            "shop#7": "inbox",
            "shop#8": "active",
        }
        assert old.items.ids("upstream:closed") == old.items.ids("id:OPS-4")
        assert old.items.ids("priority:urgent") == old.items.ids("id:OPS-3")
        assert not old.items.ids("is:unread")
        assert old.items.get("OPS-3").due_at > old.items.get("OPS-3").received_at
        for ref in ("OPS-3", "shop#7"):
            detail = old.items.detail(ref)
            said = [(each.author, each.body) for each in detail.messages]
            assert said == [("reporter", "Still so, on Safari"), ("dba", "Looking at it")]
            assert "Safari" not in str(detail.text.fields)
        assert len(old.items.ids("safari")) == 2
        for file in files.with_status(old.store, "read"):
            again = b"".join(originals.read(old.store, file.digest)) + b"\n"
            tally = old.intake.add_stream(io.BytesIO(again), file.path)
            assert (tally.added, tally.updated, tally.messages) == (0, 0, 0)
