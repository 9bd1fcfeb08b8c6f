"""Real Unix users, as the kernel sees them: child processes with ids that no account has."""

import grp
import json
import os
import pwd
import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

import pytest
import sqlite_utils

import triagedesk
from tests.conftest import Ran
from tests.journeys import stage
from triagedesk import Desk
from triagedesk.core.workspace.presence import Colleague

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become other users")

_TAKEN = {each.pw_uid for each in pwd.getpwall()} | {each.gr_gid for each in grp.getgrall()}
TEAM, FIRST, SECOND, OUTSIDER = islice((n for n in range(61_000, 65_000) if n not in _TAKEN), 4)
SECRET = "The payroll export crashes"


class Box:
    """A folder that every user can reach, holding their homes and the place for a workspace."""

    def __init__(self, folder):
        self.folder, self.root = folder, folder / "srv" / "team"
        folder.chmod(0o755)
        for name, owner in (
            ("srv", FIRST),
            *((str(uid), uid) for uid in (FIRST, SECOND, OUTSIDER)),
        ):
            (folder / name).mkdir()
            (folder / name).chmod(0o755 if name == "srv" else 0o700)
            os.chown(folder / name, owner, owner)

    def home(self, uid):
        return self.folder / str(uid)

    def start(self, uid, job, umask=0o077):
        def become():
            os.setgroups([] if uid == OUTSIDER else [TEAM])
            os.setgid(uid)
            os.setuid(uid)
            os.umask(umask)
            for name in [name for name in os.environ if name.startswith("XDG_")]:
                del os.environ[name]
            os.environ["HOME"] = tempfile.tempdir = str(self.home(uid))
            os.chdir(self.home(uid))
            job()

        return stage.start(become)

    def do(self, uid, job, umask=0o077):
        (process := self.start(uid, job, umask)).join()
        assert process.exitcode == 0

    def run(self, uid, *arguments, umask=0o077):
        log = self.home(uid) / "log"
        log.unlink(missing_ok=True)
        process = self.start(uid, lambda: stage.command(log, "-w", self.root, *arguments), umask)
        process.join()
        return Ran(process.exitcode, log.read_text(), log.read_text())

    def init(self, *options, umask=0o077):
        assert self.run(FIRST, "init", self.root, *options, umask=umask).code == 0
        with (self.root / "triagedesk.toml").open("a") as settings:
            settings.write('[memory]\nmodel = "none"\n[inbox]\nsettle = 0\n')

    def readable_by(self, uid):
        """Tried path by path, since knowing a name must not help."""
        paths, seen = [self.root, *self.root.rglob("*")], self.home(uid) / "seen"
        self.do(
            uid, lambda: seen.write_text("\n".join(str(p) for p in paths if os.access(p, os.R_OK)))
        )
        return seen.read_text().split()


@pytest.fixture
def box(run, desk, write):
    """The interpreter may be in a folder that is closed to others, so root rehearses first."""
    stage.drop(desk.workspace.inbox, "a.txt", SECRET)
    stage.drop(desk.workspace.inbox, "a.csv", stage.export(["A-1"]))
    rehearsal = [["--batch"], ["correct", 1, "--type", "bug"], ["done", 1, "--notes", "Fixed"]]
    rehearsal += [["doctor"], ["purge", 2, "--yes"], ["verify"], ["share", "--private"]]
    rehearsal += [["init", desk.workspace.root.with_name("other"), "--profile", own_profile(write)]]
    assert [run(*each).code for each in rehearsal] == [0] * len(rehearsal)
    desk.close()
    with tempfile.TemporaryDirectory(prefix="triagedesk-users-") as folder:
        box = Box(Path(folder))
        needed = (triagedesk.__file__, sqlite_utils.__file__, folder)
        probe = box.start(
            OUTSIDER, lambda: sys.exit(not all(os.access(p, os.R_OK) for p in needed))
        )
        probe.join()
        if probe.exitcode:
            pytest.skip("triagedesk is installed where other users cannot read it")
        yield box


def own_profile(write):
    write("base.toml", 'extends = "rnd"\n[types.payroll]\ncues = ["payroll"]\n')
    return write("ours.toml", 'extends = "base.toml"\n')


@pytest.mark.parametrize("umask", [0o077, 0o000])
def test_two_users_work_together_and_a_third_can_read_nothing(box, write, umask):
    original = shutil.copytree(own_profile(write).parent, box.home(FIRST) / "profiles")
    box.init("--shared", TEAM, "--profile", original / "ours.toml", umask=umask)
    shutil.rmtree(original)
    holding, done = stage.forking.Event(), stage.forking.Event()

    def sit():
        with Desk.open(box.root) as desk:
            desk.presence.at(1)
            holding.set()
            done.wait(120)

    def look():
        with Desk.open(box.root) as desk:
            assert desk.presence.others() == [Colleague(f"uid-{SECOND}", 1)]

    console = box.start(SECOND, sit, umask)  # so the -wal and -shm files are the second user's
    try:
        assert holding.wait(60)
        box.do(SECOND, lambda: stage.drop(box.root / "inbox", "a.txt", SECRET), umask)
        box.do(FIRST, lambda: stage.drop(box.root / "inbox", "b.txt", "Lift is slow"), umask)
        box.do(FIRST, look)
        assert box.run(FIRST, "--batch", "--json", umask=umask).json["added"] == 2
        assert box.run(SECOND, "correct", 1, "--type", "payroll", umask=umask).code == 0
        assert f"uid-{SECOND} decided it" in box.run(FIRST, "done", 1, "--notes", "Fixed").out
        assert box.run(SECOND, "done", 2, "--notes", "Oiled", umask=umask).code == 0

        assert box.readable_by(OUTSIDER) == []
        refused = box.run(OUTSIDER, "list", "is:any")
        assert refused.code == 2 and "ask its owner" in refused.err and SECRET not in refused.out
    finally:
        done.set()
        console.join()
    assert [box.run(uid, "doctor", umask=umask).code for uid in (FIRST, SECOND)] == [0, 0]
    history = json.loads(box.run(SECOND, "export", "--json", "id:1").out)
    actors = {each["kind"]: each["actor"] for each in history if each["table"] == "events"}
    assert (actors["correct"], actors["done"]) == (f"uid-{SECOND}", f"uid-{FIRST}")


def test_a_workspace_is_private_until_its_owner_shares_it_and_again_afterwards(box):
    box.init(umask=0o000)
    box.do(FIRST, lambda: stage.drop(box.root / "inbox", "a.txt", SECRET))
    assert box.run(FIRST, "--batch", umask=0o000).code == 0
    assert box.readable_by(SECOND) == []
    assert "not in the group" in box.run(FIRST, "share", OUTSIDER).err

    assert box.run(FIRST, "share", TEAM).code == 0
    assert box.run(SECOND, "done", 1, "--notes", "Fixed").code == 0
    assert "only the owner" in box.run(SECOND, "share", "--private").err
    assert box.readable_by(OUTSIDER) == []

    box.run(FIRST, "share", "--private")
    assert box.readable_by(SECOND) == [] and box.run(FIRST, "doctor").code == 0


def test_a_user_who_may_only_read_is_told_so_and_locks_nobody_out(box):
    box.init("--shared", TEAM)
    (box.root / "triagedesk.db").chmod(0o640)
    before = sorted(box.root.iterdir())

    refused = box.run(SECOND, "list")

    assert refused.code == 2 and f"uid-{SECOND} cannot write here" in refused.err
    assert sorted(box.root.iterdir()) == before
    assert box.run(FIRST, "doctor").code == 1 and box.run(FIRST, "doctor", "--repair").code == 0
    assert box.run(SECOND, "list").code == 0


def test_a_closed_file_that_is_moved_in_fails_visibly_until_its_owner_repairs_it(box):
    box.init("--shared", TEAM)

    def move_in():
        stage.drop(box.home(SECOND), "a.txt", SECRET)
        Path("a.txt").rename(box.root / "inbox" / "a.txt")

    box.do(SECOND, move_in)
    assert "a.txt: Permission denied" in box.run(FIRST, "--batch").err
    assert "a.txt: the group" in box.run(FIRST, "doctor").out
    box.run(SECOND, "doctor", "--repair")
    assert box.run(FIRST, "--batch", "--json").json["added"] == 1
