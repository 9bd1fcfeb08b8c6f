import base64
import json
import signal
import sys

import pytest

from tests.tui.terminal import COMMAND, Terminal

EDITOR = """\
import pathlib, sys
draft = pathlib.Path(sys.argv[1])
draft.write_text(draft.read_text() + " and then\\nsome more")
"""


def test_the_installed_command_is_triaged_in_a_real_terminal(desk, tickets, write, status_of):
    editor = f"{sys.executable} {write('editor.py', EDITOR)}"
    with Terminal([COMMAND, "-w", str(desk.workspace.root)], VISUAL=editor) as terminal:
        terminal.expect("Checkout crashes")
        terminal.send("y")
        terminal.expect("Copied")
        copied = base64.b64encode(b"T-1 Checkout crashes with a null pointer")
        assert b"\x1b]52;c;" + copied in terminal.output

        terminal.send("cops\ra")
        terminal.expect("Accepted #2")
        terminal.send("nfirst this\x0f")
        terminal.expect("and then↵some more")
        terminal.send("\r")
        terminal.expect("Noted on #")

        late = write("late.json", json.dumps({"title": "Latecomer \x1b]0;owned\x07 rings"}))
        late.rename(desk.workspace.inbox / late.name)
        terminal.expect("Latecomer")
        assert b"\x1b]0;owned" not in terminal.output
        terminal.send("q")
        assert terminal.finish() == 0
        assert b"\x1b[?1049l" in terminal.output[-500:]
    assert status_of()[:3] == ["active", "active", "inbox"]
    notes = [note.text for number in (3, 4) for note in desk.items.detail(number).notes]
    assert notes == ["first this and then\nsome more"]


def test_the_console_is_drawn_when_stderr_goes_to_a_file(desk, tickets, tmp_path):
    with logged(desk, log := tmp_path / "log") as terminal:
        terminal.expect("Checkout crashes")
        terminal.send("q")
        assert terminal.finish() == 0
    assert "\x1b" not in log.read_text()


def test_a_failed_file_is_named_from_the_workspace(desk, write):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)], size=(160, 24)) as terminal:
        terminal.expect("Nothing has come in yet")
        write("bad.json", '{"title":').rename(desk.workspace.inbox / "bad.json")
        terminal.expect("1 failed. inbox/bad.json")


def logged(desk, log, **options):
    """The console, with whatever it says on stderr kept in a file."""
    script = 'exec "$0" -w "$1" 2>"$2"'
    return Terminal(["sh", "-c", script, COMMAND, desk.workspace.root, log], **options)


@pytest.mark.parametrize("controlling", [True, False], ids=["with SIGHUP", "with no signal"])
@pytest.mark.parametrize(
    ("keys", "shown"), [("y", "Copied"), ("n\x0f", "editing")], ids=["list", "editor"]
)
def test_the_console_ends_quietly_when_its_terminal_goes(
    desk, tickets, tmp_path, controlling, keys, shown
):
    log, stubborn = tmp_path / "log", "sh -c 'trap \"\" HUP; echo editing; exec sleep 600'"
    with logged(desk, log, controlling=controlling, VISUAL=stubborn) as terminal:
        terminal.expect("Checkout crashes")
        terminal.send(keys)
        terminal.expect(shown)
        terminal.hang_up()
        assert terminal.process.wait(60) == 129
    assert [line for line in log.read_text().splitlines() if "finishing" not in line] == []


@pytest.mark.parametrize(("number", "status"), [(signal.SIGHUP, 129), (signal.SIGTERM, 0)])
def test_a_signal_gives_the_terminal_back_with_no_traceback(desk, tickets, number, status):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)]) as terminal:
        terminal.expect("Checkout crashes")
        terminal.process.send_signal(number)
        assert terminal.finish() == status
        after = terminal.output.rpartition(b"\x1b[?1049l")
        assert after[1] and b"Traceback" not in terminal.output


def test_the_console_ends_under_a_wrapper_that_passes_no_signal_on(desk, tickets, tmp_path):
    script = 'trap "" HUP; "$0" -w "$1"; echo $? >"$2"'
    status = tmp_path / "status"
    with Terminal(["sh", "-c", script, COMMAND, desk.workspace.root, status]) as terminal:
        terminal.expect("Checkout crashes")
        terminal.hang_up()
        terminal.process.wait(60)
    assert status.read_text() == "129\n"


def test_a_signal_ends_a_console_whose_terminal_has_stopped_reading(desk, tickets):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)]) as terminal:
        terminal.expect("Checkout crashes")
        terminal.freeze()
        terminal.send("?")
        terminal.process.terminate()
        assert terminal.process.wait(60) == 0


def reject_under_the_lock(terminal):
    terminal.expect("Checkout crashes")
    terminal.send("r")
    terminal.expect("Pending: Reject #1")


def test_quitting_waits_for_a_pending_decision(desk, tickets, status_of):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)]) as terminal:
        with desk.store.write():
            reject_under_the_lock(terminal)
            terminal.send("q")
            terminal.expect("(ctrl+c gives up): Reject #1")
        assert terminal.finish() == 0
    assert status_of()[0] == "rejected"


def test_giving_up_names_what_was_not_saved(desk, tickets, status_of):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)]) as terminal, desk.store.write():
        reject_under_the_lock(terminal)
        terminal.send("q")
        terminal.expect("ctrl+c gives up")
        terminal.send("\x03")
        terminal.expect("Reject #1: not saved")
        assert terminal.finish() == 1
    assert status_of()[0] == "inbox"


def test_with_nothing_pending_quitting_does_not_wait_for_the_lock(desk, tickets):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)]) as terminal, desk.store.write():
        terminal.expect("Checkout crashes")
        terminal.send("q")
        assert terminal.finish() == 0


def test_after_a_hang_up_pending_decisions_are_saved_or_reported_at_the_next_visit(
    desk, reopen, tickets, status_of
):
    command, other = [COMMAND, "-w", str(desk.workspace.root)], reopen(actor="night-shift")
    with Terminal(command) as terminal:
        with other.store.write():
            other.decisions.accept([1])
            reject_under_the_lock(terminal)
            terminal.send("r")
            terminal.expect("Pending: Reject #2")
            terminal.process.send_signal(signal.SIGHUP)
            terminal.expect("ctrl+c gives up")
            terminal.hang_up()
        assert terminal.process.wait(60) == 129
    assert status_of()[:2] == ["active", "rejected"]
    with Terminal(command) as terminal:
        terminal.expect("Reject #1: item 1: night-shift decided it")
