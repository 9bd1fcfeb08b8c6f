"""A workspace with shell scripts for roles, and what the tests of work ask of it."""

import os
import subprocess
import time

import pytest
import tomlkit

from triagedesk.core.external import confinement
from triagedesk.core.readers.records import Record

BODY = """The export stops after the first page and prints an error.
Steps to reproduce: run the export on a list of 500 rows.
Expected: all 500 rows. Actual: 100 rows. Version 2.1.0"""

needs_landlock = pytest.mark.skipif(bool(confinement.unavailable()), reason="no Landlock here")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def sh(script, **more):
    return {"command": ["sh", "-c", script], "side_effects": False, **more}


def git(folder, *arguments):
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def alive(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


class Workshop:
    def __init__(self, desk, reopen, outside):
        self._reopen = reopen
        self._repository = None
        self.outside = outside
        """A folder of the test's own, for roles that are granted it."""
        outside.mkdir()
        self.desk = desk

    def configure(self, roles, steps=None, graph=None, **work):
        """With `steps` or `graph`, every accepted item takes that graph."""
        work = {"confine": not confinement.unavailable(), **work}
        if self._repository:
            work["repository"] = str(self._repository)
        config = {"roles": roles, "work": work}
        if steps or graph:
            table = {"query": "", "coverage": False, "steps": steps or {}, **(graph or {})}
            config["graphs"] = {"main": table}
        self.desk = self._reopen(tomlkit.dumps(config))
        return self.desk

    def repository(self):
        self._repository = folder = self.outside.with_name("app")
        folder.mkdir()
        (folder / "code.txt").write_text("one\n")
        git(folder, "init", "--initial-branch=main")
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Start")
        return folder

    def accept(self, title="The export is cut short", body=BODY, type="bug", **more):
        more.setdefault("external_id", f"W-{self.desk.items.count('is:any') + 1}")
        (number,) = self.desk.intake.take([Record(title, body, **more)], source="tests")
        self.desk.decisions.correct([number], type)
        return number

    def run(self, **more):
        """Accepts one item, runs all work, and gives the item as it then is."""
        number = self.accept(**more)
        self.desk.work.run()
        return self.item(number)

    def item(self, number):
        return self.desk.items.get(number)

    def verdicts(self, number):
        return [(each.step, each.verdict) for each in self.desk.work.evidence(number)]

    def statuses(self, number):
        return [(each.step, each.status) for each in self.desk.work.tasks(number)]

    def printed(self, number):
        return b"".join(self.desk.work.output(task.id)[0] for task in self.desk.work.tasks(number))

    def waiting(self, number):
        return " ".join(map(str, self.desk.work.report(number).waiting))


@pytest.fixture
def shop(desk, reopen, tmp_path):
    return Workshop(desk, reopen, tmp_path / "outside")
