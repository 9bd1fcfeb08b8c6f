import resource
import signal

import pytest

from tests.journeys import kills, stage


def test_kills_hang_ups_and_interrupts_lose_nothing_and_double_nothing(tmp_path):
    signals = (signal.SIGKILL, signal.SIGHUP, signal.SIGKILL, signal.SIGINT)
    kills.Ordeal(tmp_path, seed=1).run(8, signals)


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
