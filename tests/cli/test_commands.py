import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from triagedesk.cli.main import cli

ROOT = Path(__file__).parents[2]
EXPORT = "id,title,body\nSHOP-7,Export crashes,The button throws an error.\n"
ITEM = """id external_id source title status state waiting_on type unsure confidence rationale stage
    owner chain action risk requires_approval created_at"""


def test_a_batch_takes_the_inbox_in_once_and_reports_what_failed(desk, run):
    (desk.workspace.inbox / "tickets.csv").write_text(EXPORT)
    (desk.workspace.inbox / "broken.json").write_text("[{")
    first = run("--batch", "--json")
    assert (first.code, first.json["added"], first.json["failed"]) == (1, 1, 1)
    assert "broken.json" in first.err
    assert run("--batch", "--json").json["added"] == 0
    assert run("status", "--json").json["failures"][0]["name"] == "inbox/broken.json"


def test_items_keep_the_public_contract(run):
    assert run("add", "-", "--json", input=EXPORT).json["added"] == 1
    (listed,) = run("list", "--json").json
    assert set(ITEM.split()) <= set(listed)
    shown = run("show", "shop-7", "--json").json
    assert {"body", "attachments", "brief", "related", "tasks", "evidence", "history"} <= set(shown)
    assert "The button throws an error." in run("show", 1).out
    assert run("done", 1, "--notes", "Fixed.", "--json").json[0]["status"] == "done"
    assert run("list", "--json").json == []
    assert run("verify").code == 0


def test_a_query_selects_for_a_bulk_decision_which_undoes_as_one(run, add):
    for title in ("Crash with an error", "Another crash, an error", "Backup cron needs a runbook"):
        add(title)
    assert len(run("reject", "--where", "type:bug", "--json").json) == 2
    assert len(run("list", "-type:ops", "--json").json) == 0
    assert len(run("undo", "--json").json) == 2


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["accept"], 2),
        (["accept", "99"], 1),
        (["show", "9" * 30], 1),
        (["correct", "1", "--type", "nonsense"], 2),
        (["list", "tpye:bug"], 2),
        (["list", "--jsno"], 2),
        (["snooze", "1", "--until", "whenever"], 2),
        (["add", "missing.csv"], 1),
        ([], 2),
    ],
)
def test_a_mistake_gets_a_message_and_its_exit_status(run, add, arguments, code):
    add("Crash")
    ran = run(*arguments)
    assert ran.code == code
    assert "rror" in ran.err


def test_a_wrong_setting_stops_every_command_and_names_its_key(desk, run):
    desk.workspace.config_path.write_text("[classifier]\nunsure_bellow = 0.5")
    ran = run("list")
    assert ran.code == 2
    assert "classifier.unsure_bellow: no such setting" in ran.err


def test_item_text_sends_nothing_to_the_terminal(run, add):
    add("Red \x1b[31malert\x9b2J \u202eevil", "\x1b]52;c;aGk=\x07body")
    for arguments in (["list"], ["show", 1], ["show", 1, "--json"], ["digest"]):
        assert not set(run(*arguments).out) & set("\x1b\x9b\x07\u202e")


def test_transitions_are_exported_by_day(run, add, tmp_path):
    add("Crash")
    (path,) = run("trace", "--export", tmp_path / "trace", "--json").json
    (line,) = map(json.loads, Path(path).read_text().splitlines())
    assert {"item", "from", "to", "readiness", "cache_hit", "duration_ms"} <= set(line)
    assert run("trace", "--json").json == [line]


def test_the_demo_triages_its_samples(run):
    types = {item["type"] for item in run("demo", "--json").json}
    assert len(types) >= 10


@pytest.mark.parametrize(
    ("command", "unwanted"), [("--batch", {"textual"}), ("list", {"textual", "scipy", "pydantic"})]
)
def test_headless_commands_leave_heavy_libraries_alone(desk, command, unwanted):
    (desk.workspace.inbox / "tickets.csv").write_text(EXPORT)
    python = [sys.executable, "-X", "importtime", "-m", "triagedesk"]
    ran = subprocess.run(
        [*python, "-w", desk.workspace.root, command], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "sqlite_utils" in imported
    assert not imported & unwanted


def test_watch_prints_one_event_a_line_and_stops_cleanly(desk):
    command = [sys.executable, "-m", "triagedesk", "-w", desk.workspace.root, "watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watcher:
        try:
            assert b"Watching" in watcher.stderr.readline()
            (desk.workspace.inbox / "tickets.csv").write_text(EXPORT)
            assert json.loads(watcher.stdout.readline())["kind"] == "received"
        finally:
            watcher.terminate()
        assert watcher.wait() == 0


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = [ROOT / name for name in ("core", "storage", "tui", "profiles", "themes")]
    found = {
        ".".join(["triagedesk", *path.parent.relative_to(ROOT).parts])
        for folder in folders
        for path in folder.rglob("__init__.py")
    }
    assert set(listed) == found | {"triagedesk", "triagedesk.cli"}


def test_a_latin_1_locale_gets_whole_json_and_no_traceback(desk, add):
    add("Café 故障")
    runner, arguments = CliRunner(charset="latin-1"), ["-w", str(desk.workspace.root), "list"]
    assert "Café ??" in runner.invoke(cli, arguments).stdout
    assert json.loads(runner.invoke(cli, [*arguments, "--json"]).stdout)[0]["title"] == "Café 故障"


def test_a_batch_says_why_accepted_work_waits(reopen, add, run):
    desk = reopen('[roles."*"]\ncommand = ["true"]\n')
    desk.decisions.correct([add("Leaked key", into=desk).id], "security")
    assert "approv" in " ".join(run("--batch", "--json").json["waiting"])
    assert "Waiting: " in run("--batch").out


@pytest.mark.parametrize("group", [[], ["entities"], ["feedback"], ["profile"], ["task"]])
def test_help_cuts_no_summary_short_on_a_narrow_terminal(group):
    listed = CliRunner().invoke(cli, [*group, "--help"], terminal_width=78).output
    assert [line for line in listed.splitlines()[1:] if line.endswith("...")] == []


def test_an_exports_columns_hide_none_of_the_desks_own_facts(run, add):
    item = add("The export crashes with an error", fields={"type": "Story", "risk": "tiny"})
    own, _, theirs = run("show", item.id).out.partition("Fields")
    assert f"type      {item.type} (" in own and f"risk      {item.risk}" in own
    assert "Story" in theirs and "tiny" in theirs
