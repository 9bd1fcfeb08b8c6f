import resource
import signal
from functools import partial

import pytest

from tests.benchmarks.kills import trial
from tests.benchmarks.kills.background import Background
from tests.benchmarks.kills.connections import Sending, Servers, Sync
from tests.benchmarks.kills.decisions import Decisions
from tests.benchmarks.kills.intake import Intake
from tests.benchmarks.kills.migration import Migration
from tests.benchmarks.kills.purge import Purge
from tests.benchmarks.kills.work import Work
from tests.journeys import stage
from triagedesk.storage import decisions


@pytest.mark.parametrize("part", [Intake, Decisions, Migration, Work, Background, Purge])
def test_kills_hang_ups_and_interrupts_lose_nothing_and_double_nothing(part, tmp_path):
    signals = (signal.SIGKILL, signal.SIGKILL, signal.SIGHUP, signal.SIGINT)
    assert trial.run(part, tmp_path, kills=4, signals=signals).faults == []


@pytest.mark.parametrize("part", [Sync, Sending])
def test_kills_leave_both_sides_in_agreement(part, tmp_path, gitea_server, dovecot, smtp):
    with (servers := Servers(gitea_server, dovecot, smtp)).in_use():
        assert trial.run(partial(part, servers=servers), tmp_path, kills=4).faults == []


def test_a_decision_that_a_kill_could_tear_is_found_out(tmp_path, monkeypatch):
    def add_too_late(store, made, add=decisions.add):
        store.execute("commit")
        store.execute("begin immediate")
        add(store, made)

    monkeypatch.setattr(decisions, "add", add_too_late)
    monkeypatch.setattr(trial, "LONGEST_LAG_S", 0)
    assert any("doubled" in each for each in trial.run(Decisions, tmp_path, kills=6).faults)


@pytest.mark.parametrize("room", [40_000, 150_000, 900_000])
def test_a_full_disk_leaves_a_sound_file_and_the_next_run_finishes(desk, tmp_path, room):
    """No file may grow past `room` bytes, so writes fail as they do on a full disk."""
    root, log, rows = desk.workspace.root, tmp_path / "log", [f"ROW-{n}" for n in range(500)]
    stage.drop(desk.workspace.inbox, "export.csv", stage.export(rows))
    desk.embedder.encode(["fetched and cached before the disk fills"])
    desk.close()

    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        stage.command(log, "-w", root, "--batch")

    (first := stage.start(cramped)).join()

    assert first.exitcode == 1 and "error: " in log.read_text()
    assert "Traceback" not in log.read_text() and stage.ailments(root) == []
    (second := stage.start(stage.command, log, "-w", root, "--batch")).join()
    assert (second.exitcode, stage.external_ids(root)) == (0, sorted(rows))
