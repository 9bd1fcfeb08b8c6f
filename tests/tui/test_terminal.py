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
