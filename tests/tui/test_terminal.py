import base64
import json
import sys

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
    script = 'exec "$0" -w "$1" 2>"$2"'
    log = tmp_path / "log"
    with Terminal(["sh", "-c", script, COMMAND, desk.workspace.root, log]) as terminal:
        terminal.expect("Checkout crashes")
        terminal.send("q")
        assert terminal.finish() == 0
    assert "\x1b" not in log.read_text()


def test_a_failed_file_is_named_from_the_workspace(desk, write):
    with Terminal([COMMAND, "-w", str(desk.workspace.root)], size=(160, 24)) as terminal:
        terminal.expect("The inbox is clear")
        write("bad.json", '{"title":').rename(desk.workspace.inbox / "bad.json")
        terminal.expect("1 failed. inbox/bad.json")
