"""Runs real servers on loopback. One that is not installed skips its tests, except in CI."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

NOBODY = 65534


def missing(what):
    (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(f"{what} is not installed")


def program(*names):
    path = f"{os.environ['PATH']}:/usr/sbin"
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or missing(names[0])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Server:
    """It has a folder of its own, which a server that refuses to be root can enter."""

    process = None

    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="server-"))
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder.chmod(0o755)

    def launch(self, command, **options):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, start_new_session=True, **options
            )
        eventually(self._is_listening)

    def _is_listening(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def close(self):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
