"""A program in a real pseudo-terminal, and what it writes there."""

import os
import re
import select
import subprocess
import sys
import termios
import time
from contextlib import suppress
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("triagedesk"))
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07")
_FRAME_END = b"\x1b[?2026l"


class Terminal:
    def __init__(self, command, size=(80, 24), controlling=True, **env):
        """Unless the terminal is `controlling`, its loss sends no signal."""
        self._ours, theirs = os.openpty()
        self._name = os.ttyname(theirs)
        termios.tcsetwinsize(theirs, size[::-1])
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")
        }
        attached = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
        self.process = subprocess.Popen(
            command,
            env=inherited | {"TERM": "xterm-256color", "PYTHONUTF8": "1"} | env,
            **({"preexec_fn": lambda: os.login_tty(theirs)} if controlling else attached),
        )
        os.close(theirs)
        self.output = bytearray()
        self._mark = 0

    def send(self, keys):
        """Types in one write. `expect` then looks only at what comes after."""
        self._mark = len(self.output)
        os.write(self._ours, keys.encode())

    def mark_frames(self):
        """Claims synchronised output, so that the end of each frame can be seen."""
        self.send("\x1b[?2026;2$y")

    def expect(self, words, *, whole_frame=False, patience=90):
        deadline = time.monotonic() + patience
        while True:
            fresh = self.output[self._mark :]
            if whole_frame:
                fresh = fresh.rpartition(_FRAME_END)[0]
            shown = _ESCAPES.sub("", fresh.decode(errors="replace"))
            if words in shown:
                return
            if not self._read(deadline - time.monotonic()):
                raise AssertionError(f"{words!r} did not appear; the end was:\n{shown[-2000:]}")

    def drain(self, quiet):
        """Reads until nothing has been written for this many seconds."""
        while self._read(quiet):
            pass

    def read_for(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def hang_up(self):
        """Closes our end, as sshd does when the connection drops."""
        ours, self._ours = self._ours, os.open(os.devnull, os.O_RDONLY)
        os.close(ours)

    def freeze(self):
        """Takes no more output, as over a connection that has died and is not yet closed."""
        theirs = os.open(self._name, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        while select.select([], [theirs], [], 0.5)[1]:
            with suppress(BlockingIOError):
                os.write(theirs, b"x" * 1000)
        os.close(theirs)

    def finish(self):
        self.drain(60)
        return self.process.wait(60)

    def _read(self, patience):
        if not select.select([self._ours], [], [], max(0, patience))[0]:
            return False
        try:
            data = os.read(self._ours, 1 << 16)
        except OSError:  # Linux's way of saying that the other end has closed
            return False
        self.output += data
        return bool(data)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
