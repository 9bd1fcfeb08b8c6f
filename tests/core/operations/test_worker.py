import fcntl
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from triagedesk import Desk
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.entities import entities
from triagedesk.core.operations import follow_up, worker_loop
from triagedesk.core.readers.records import Record
from triagedesk.core.workspace import worker
from triagedesk.storage import items, learning

TWINS = [f"The payment webhook from Stripe fails with an error, order {n}" for n in (17, 52, 96)]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc")


@pytest.fixture
def twins(desk):
    return desk.intake.take([Record(title) for title in TWINS])


@pytest.fixture
def no_learning_here(monkeypatch):
    monkeypatch.setattr(Classifier, "refresh", lambda *_: pytest.fail("it learned by itself"))
    monkeypatch.setattr(worker, "HURRIED_S", 120)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def workers(desk):
    wanted = f"{desk.workspace.root}\0catch-up\0--background".encode()
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [int(path.parent.name)] if wanted in path.read_bytes() else []
    return found


def types(run):
    return [each["type"] for each in run("list", "sort:id", "--json").json]


def test_a_correction_leaves_learning_to_the_worker_and_the_next_list_shows_it(
    run, twins, with_worker, no_learning_here
):
    assert types(run) == ["bug"] * 3
    assert run("correct", 1, "--type", "ops").code == 0
    assert types(run) == ["ops"] * 3
    run("undo")
    assert run("show", 2, "--json").json["type"] == "bug"


@pytest.mark.parametrize(
    "command",
    [
        *((name, 2) for name in ("show", "accept", "snooze", "reject", "read")),
        ("note", 2, "Seen before"),
        ("accept", "--where", "is:inbox"),
        ("list", "is:inbox"),
    ],
)
def test_with_no_worker_the_debt_stays_in_the_file_until_a_command_needs_it(
    desk, run, twins, command
):
    run("correct", 1, "--type", "ops")
    assert desk.items.get(2).type == "bug" and "decisions to learn from" in run("status").out
    shown = run(*command, "--json").json
    assert {each["type"] for each in (shown if isinstance(shown, list) else [shown])} == {"ops"}
    assert not desk.workspace.worker_lock.exists()


def test_a_script_starts_from_fresh_suggestions(desk, run, twins):
    run("correct", 1, "--type", "ops")
    with Desk.open(desk.workspace.root) as script:
        assert script.items.get(2).type == "ops"


def test_a_run_of_decisions_waits_for_no_learning(run, twins, no_learning_here):
    for command in (("accept", 1), ("show", 1), ("accept", 2), ("correct", 3, "--type", "ops")):
        assert run(*command).code == 0
    assert run("assign", 3, "--to", "me").code == run("note", 3, "Mine").code == 0


def test_a_list_is_not_held_up_by_a_writer_and_says_what_it_lacks(
    desk, run, twins, monkeypatch, caplog
):
    monkeypatch.setattr(follow_up, "LOCK_PATIENCE_S", 0.05)
    run("correct", 1, "--type", "ops")
    with desk.store.write():
        assert types(run) == ["ops", "bug", "bug"]
    assert "do not follow the latest decisions yet" in caplog.text


def test_a_console_leaves_learning_to_a_worker_that_is_slow(
    desk, twins, with_worker, no_learning_here, monkeypatch
):
    monkeypatch.setattr(worker, "HURRIED_S", 0)
    desk.decisions.correct([1], "ops")
    assert desk.follow_up.delegate() == 0
    until(lambda: desk.items.get(2).type == "ops")


@on_linux
def test_one_worker_serves_everyone_and_a_killed_one_is_replaced(desk, run, twins, with_worker):
    for each in twins[:2]:
        run("accept", each)
    (first,) = workers(desk)
    os.kill(first, signal.SIGKILL)
    until(lambda: not desk.worker.is_running())
    with closing(Desk.open(desk.workspace.root)) as other:
        other.decisions.correct([1], "ops")
        assert other.background.delegate()
    until(lambda: not learning.is_behind(desk.store))
    assert workers(desk) not in ([], [first])


@on_linux
def test_a_stopped_worker_is_not_waited_for(desk, run, twins, with_worker, monkeypatch):
    monkeypatch.setattr(worker, "HURRIED_S", 0.2)
    run("correct", 1, "--type", "ops")
    (stopped,) = workers(desk)
    os.kill(stopped, signal.SIGSTOP)
    try:
        assert types(run) == ["ops"] * 3
    finally:
        os.kill(stopped, signal.SIGKILL)


@on_linux
def test_it_encodes_at_low_priority_and_stays_only_while_a_console_is_open(
    desk, twins, with_worker
):
    desk.presence.at(None)
    assert desk.background.delegate()
    until(lambda: str(desk.background.outstanding()) == "3 of 3 items encoded")
    (pid,) = workers(desk)
    assert os.getpriority(os.PRIO_PROCESS, pid) == max(os.nice(0), worker_loop.NICENESS)
    desk.presence.leave()
    until(lambda: not workers(desk))
    assert not desk.background.delegate()


def test_entities_shows_a_first_look_and_says_what_is_left(desk, run, with_worker, monkeypatch):
    monkeypatch.setattr(entities, "AT_ONCE", 10)
    monkeypatch.setattr("triagedesk.core.entities.linking._ENTRIES_A_WRITE", 5)
    monkeypatch.setattr("triagedesk.core.entities.linking._GLIMPSE", 5)
    desk.intake.take([Record(f"Disk {n} is full on db-7.example.org") for n in range(30)])
    monkeypatch.setattr(worker.BackgroundWorker, "_start", lambda *_: None)  # it would race
    ran = run("entities", "--json")
    assert {each["mentions"] for each in ran.json} == {5} and "Still linking 25 texts" in ran.err
    assert len(run("list", "entity:db-7.example.org", "--json").json) == 30


def test_the_worker_links_a_long_backlog(desk, with_worker, monkeypatch):
    monkeypatch.setattr(entities, "AT_ONCE", 10)
    desk.intake.take([Record(f"Disk {n} is full on db-7.example.org") for n in range(30)])
    assert desk.entities.backlog() == 30 and desk.background.delegate()
    until(lambda: not desk.entities.backlog())
    assert desk.entities.named("db-7.example.org").mentions == 30


@on_linux
def test_it_ends_when_its_workspace_is_deleted_or_restored(tmp_path, with_worker):
    def command(*words):
        base = [sys.executable, "-m", "triagedesk", "-w", desk.workspace.root]
        subprocess.run([*base, *map(str, words)], check=True, capture_output=True, timeout=120)

    with closing(Desk.create(tmp_path / "other")) as desk:
        desk.intake.take([Record(title) for title in TWINS])
    command("backup", tmp_path / "backup.db")
    command("accept", 1)
    assert workers(desk)
    command("restore", tmp_path / "backup.db", desk.workspace.root, "--replace")
    until(lambda: not workers(desk))
    command("accept", 2)
    desk.workspace.root.rename(tmp_path / "gone")
    until(lambda: not workers(desk))
    shutil.rmtree(tmp_path / "gone")
    assert not desk.workspace.root.exists()


def test_a_missing_encoder_starts_no_worker_after_each_command(desk, reopen, twins, with_worker):
    (desk.workspace.root / "empty").mkdir()
    other = reopen('[memory]\nencoder = "./empty"')
    assert other.background.finish().encoder == "unavailable"
    assert not other.background.delegate()


def test_corrections_learned_together_each_reach_past_the_limit(reopen):
    desk = reopen("[classifier]\nrefresh_limit = 1")
    others = [f"Kubernetes ingress certificate renewal crashes, cluster {n}" for n in range(400)]
    desk.intake.take([Record(title) for title in ("Outage in the east", *TWINS, *others)])
    desk.decisions.correct([2], "ops")
    desk.decisions.correct([5], "security")
    desk.follow_up.settle()
    assert [desk.items.get(n).type for n in (3, 4)] == ["ops"] * 2


def test_it_follows_an_edited_profile_and_so_does_a_console(desk, run, twins, with_worker):
    profile = desk.workspace.root / "own.toml"
    profile.write_text('extends = ["rnd"]\n')
    desk.workspace.config_path.write_text('profile = "own.toml"\n')
    with Desk.open(desk.workspace.root) as console:
        console.presence.at(None)
        run("accept", console.intake.take([Record("How do I export a report?")])[0])
        until(lambda: not learning.is_behind(desk.store))
        profile.write_text('extends = ["rnd"]\n[types.billing]\nowner = "finance"\n')
        assert run("correct", 1, "--type", "billing").code == 0
        assert [each["owner"] for each in run("list", "sort:id", "--json").json[:3]] == [
            "finance"
        ] * 3
        console.follow_up.delegate()
        assert "billing" in console.profile.types


def test_the_history_does_not_put_its_work_down_to_whoever_started_it(
    desk, run, twins, with_worker, no_learning_here
):
    run("correct", 1, "--type", "ops")
    assert "(worker)  the classifier now suggests ops" in run("show", 2).out


def test_none_is_started_under_a_made_up_clock(desk, run, twins, with_worker, monkeypatch):
    monkeypatch.setenv("FAKETIME", "2030-01-01 00:00:00")
    run("correct", 1, "--type", "ops")
    assert not desk.worker.is_running() and types(run) == ["ops"] * 3


def test_catch_up_runs_under_flock_on_the_workspace(desk, twins):
    folder = os.open(desk.workspace.root, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    command = [sys.executable, "-m", "triagedesk", "-w", desk.workspace.root, "catch-up"]
    try:
        assert b"3 of 3 items encoded" in subprocess.check_output(command, timeout=120)
    finally:
        os.close(folder)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_command_under_sudo_leaves_the_lock_to_the_owner(desk, with_worker):
    os.chown(desk.workspace.database, 54321, -1)
    assert desk.worker.summon() and desk.workspace.worker_lock.stat().st_uid == 54321


@pytest.mark.parametrize("command", [("duplicate", 4, "--of", 3), ("undo",)])
def test_what_a_merge_teaches_is_owed_until_a_command_shows_a_mark(desk, run, command):
    def chance():
        return run("show", 2, "--json").json["duplicate_chance"]

    for title in ("Printer jams", "Printer jams", "Kettle leaks", "Kettle leaks"):
        desk.intake.take([Record(title, f"{title} daily.", author=str(items.next_id(desk.store)))])
    if command == ("undo",):
        run("duplicate", 4, "--of", 3)
    before = chance()
    assert run(*command).code == 0 and desk.background.outstanding().to_learn
    assert chance() != before and not desk.background.outstanding().to_learn


def test_asking_whether_one_runs_does_not_keep_one_from_starting(desk, with_worker):
    desk.workspace.worker_lock.touch()
    with desk.workspace.worker_lock.open("rb") as asking:
        fcntl.flock(asking, fcntl.LOCK_SH)
        threading.Timer(0.1, fcntl.flock, [asking, fcntl.LOCK_UN]).start()
        assert desk.worker.summon()
    assert desk.worker.is_running()


def test_a_rebuild_has_everything_encoded_again(desk, run, twins, with_worker):
    desk.background.finish()
    desk.presence.at(None)
    assert run("doctor", "--rebuild").code == 0 and desk.worker.is_running()
    until(lambda: str(desk.background.outstanding()) == "3 of 3 items encoded")
