"""docs/scripting.md says only what works."""

import re
import runpy
import signal
import subprocess
import sys
from pathlib import Path

from tests.journeys import stage
from triagedesk import Desk
from triagedesk.core.operations.agent import READING, WRITING

PAGE = (Path(__file__).parents[2] / "docs" / "scripting.md").read_text()


def test_the_python_example_runs(write, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    tickets = write("tickets.csv", "id,title\n7,Export crashes with a stack trace\n8,Add themes\n")
    monkeypatch.chdir(tickets.parent)
    runpy.run_path(write("example.py", example))
    assert "2 new" in capsys.readouterr().out and Path("team-backup.db").exists()
    with Desk.open("team") as desk:
        assert desk.items.get("7").type_by == "rule"


def test_every_method_and_tool_that_it_names_exists(desk):
    table = PAGE.partition("| Part of `Desk`")[2].partition("\n\n")[0].splitlines()[2:]
    for parts, methods in (line.strip("|").split("|") for line in table):
        owners = [getattr(desk, name) for name in re.findall(r"`(\w+)`", parts)]
        for name in re.findall(r"`(\w+)[(.]", methods):
            assert any(hasattr(owner, name) for owner in owners), name
    assert all(f"`{tool.__name__}`" in PAGE for tool in (*READING, *WRITING))


def test_the_watcher_reports_a_file_and_stops_cleanly_as_systemd_stops_it(desk):
    command = [sys.executable, "-m", "triagedesk", "-w", desk.workspace.root, "watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            stage.drop(desk.workspace.inbox, "printer.txt", "The printer jams")
            assert any("printer.txt" in line for line in watcher.stdout)
        finally:
            watcher.send_signal(signal.SIGTERM)
    assert watcher.returncode == 0
