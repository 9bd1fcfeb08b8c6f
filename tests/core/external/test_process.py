import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workshop import alive, needs_landlock, until
from triagedesk.core.external import process, supervisor
from triagedesk.core.external.confinement import Policy

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="orphans are adopted only on Linux")
DAEMON = "setsid sh -c 'echo $$ > pid; exec sleep 100' & while [ ! -s pid ]; do sleep 0.02; done"


@pytest.fixture
def sh(tmp_path):
    return lambda script, **more: process.run(["sh", "-c", script], **{"cwd": tmp_path} | more)


def test_input_output_and_status_are_passed_on(sh):
    done = sh("cat /dev/stdin; echo oops >&2; exit 3", stdin=b"hello")
    assert (done.status, done.stdout) == (3, b"hello")
    assert done.problem == "exited with status 3: oops"


def test_a_command_that_never_reads_its_input_does_not_block(sh):
    assert sh("true", stdin=b"x" * 5_000_000).status == 0


def test_a_missing_program_has_no_exit_status(tmp_path):
    done = process.run(["./absent"], cwd=tmp_path)
    assert done.status is None
    assert done.problem.startswith("./absent could not be started: No such file or directory")


@pytest.mark.parametrize(("mode", "advice"), [(0o600, "chmod +x"), (0o700, "#!/bin/sh")])
def test_a_script_that_cannot_start_is_told_how_to(tmp_path, mode, advice):
    (script := tmp_path / "fix.sh").write_text("echo done")
    script.chmod(mode)
    assert advice in process.run(["./fix.sh"], cwd=tmp_path).problem


def test_a_crash_has_no_exit_status(sh):
    assert sh("kill -9 $$").problem == "was killed by signal 9"


def test_a_command_that_closes_its_output_still_times_out(sh):
    assert sh("exec >&- 2>&-; sleep 100", timeout=0.2).problem == "timed out after 0.2 s"


@on_linux
def test_a_daemon_ends_when_its_command_is_stopped(sh, tmp_path):
    done = sh(f"{DAEMON}; touch started; sleep 100", stop=(tmp_path / "started").exists)
    assert done.problem == "was stopped"
    assert not alive((tmp_path / "pid").read_text())


@on_linux
def test_a_daemon_does_not_outlive_a_command_that_succeeds(sh, tmp_path):
    assert sh(DAEMON).status == 0
    assert not alive((tmp_path / "pid").read_text())


@on_linux
def test_the_tree_ends_when_the_caller_is_killed(tmp_path):
    script = f"{DAEMON}; touch started; sleep 100"
    code = f"from {process.__name__} import run; run(['sh', '-c', {script!r}], cwd='.')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as caller:
        until((tmp_path / "started").exists)
        caller.kill()
    assert until(lambda: not alive((tmp_path / "pid").read_text()))


def test_only_allowed_variables_are_passed_on(sh, monkeypatch):
    monkeypatch.setenv("HIDDEN", "1")
    monkeypatch.setenv("GRANTED", "2")
    assert sh('echo "$HIDDEN/$GRANTED"', env=process.environment(["GRANTED"])).stdout == b"/2\n"


def test_long_output_keeps_its_start_and_end(sh):
    kept = sh("seq 200000", limit=1000).stdout
    assert kept.startswith(b"1\n2\n") and kept.endswith(b"200000\n")
    assert len(kept) < 1100 and b"bytes left out" in kept


def test_output_that_is_wanted_whole_fails_past_its_limit(sh):
    assert "more than its limit" in sh("yes", limit=1000, into=io.BytesIO()).problem


@given(st.lists(st.binary(max_size=40)), st.integers(2, 100))
def test_capping_never_rewrites_what_was_already_stored(pieces, limit):
    capped, whole, heads = process.Capped(limit), b"".join(pieces), []
    for piece in pieces:
        capped.add(piece)
        heads.append(bytes(capped.head))
    assert all(bytes(capped).startswith(head) for head in heads)
    assert capped.dropped == max(len(whole) - limit, 0)
    assert capped.dropped or bytes(capped) == whole


@needs_landlock
@pytest.mark.parametrize(
    "script",
    [
        "echo x > ../plain",
        "echo x > ../new",
        "rm ../plain",
        "mv ../plain .",
        "ln -s ../plain link && echo x > link",
        "cat ../secret",
        "ln -s ../secret link && cat link",
        "ln ../secret link && cat link",
        f"{sys.executable} -c 'import os; os.truncate(\"../secret\", 0)'",
    ],
)
def test_the_kernel_refuses_what_the_policy_leaves_out(sh, tmp_path, script):
    (own := tmp_path / "own").mkdir()
    for name in ("plain", "secret"):
        (tmp_path / name).write_text(name)
    policy = Policy(own=(own,), hidden=(tmp_path / "secret",))
    done = sh(f"cat ../plain > copy; {script}", cwd=own, policy=policy)
    assert done.status != 0 and b"secret" not in done.stdout
    assert (own / "copy").read_text() == (tmp_path / "plain").read_text() == "plain"
    assert (tmp_path / "secret").read_text() == "secret"
    assert not (tmp_path / "new").exists()


@needs_landlock
@pytest.mark.skipif(supervisor.landlock_version() < 6, reason="this kernel cannot scope signals")
def test_a_confined_command_cannot_signal_a_process_outside(sh, tmp_path):
    with subprocess.Popen(["sleep", "100"]) as bystander:
        try:
            assert sh(f"kill {bystander.pid}", policy=Policy(own=(tmp_path,))).status != 0
            assert bystander.poll() is None
        finally:
            bystander.kill()
