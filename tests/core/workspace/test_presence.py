import os
import subprocess
import sys
import time

from triagedesk.core.workspace import presence
from triagedesk.core.workspace.presence import Colleague


def test_colleagues_see_each_other_move_and_leave_but_not_themselves(desk, reopen):
    other = reopen(actor="night-shift")
    desk.presence.at(3)
    other.presence.at(1234)
    other.presence.at(7)
    assert desk.presence.others() == [Colleague("night-shift", 7)]
    assert other.presence.others() == [Colleague(desk.actor, 3)]
    other.presence.at(None)
    assert desk.presence.others() == [Colleague("night-shift", None)]
    other.presence.leave()
    assert desk.presence.others() == []


def test_moving_neither_waits_for_a_writer_nor_looks_like_a_change(desk, reopen):
    other = reopen(actor="night-shift")
    version = desk.store.data_version()
    with desk.store.write():
        other.presence.at(7)
    assert desk.presence.others() == [Colleague("night-shift", 7)]
    assert desk.store.data_version() == version


def test_a_killed_console_is_gone_at_once(desk, reopen):
    script = "import triagedesk; triagedesk.Desk.open().presence.at(5); print(flush=True); input()"
    other = reopen(actor="night-shift")
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=desk.workspace.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ,
    ) as console:
        console.stdout.readline()
        assert other.presence.others() == [Colleague(desk.actor, 5)]
        console.kill()
    assert other.presence.others() == []


def test_someone_who_walked_away_holds_no_item_and_abandoned_seats_are_cleared(desk, reopen):
    reopen(actor="night-shift").presence.at(7)
    folder = desk.workspace.root / ".presence"
    (folder / "abandoned").write_text("9 day-shift")
    for seat in folder.iterdir():
        os.utime(seat, (time.time() - presence.IDLE_S - 1,) * 2)
    assert desk.presence.others() == [Colleague("night-shift", None)]
    assert not (folder / "abandoned").exists()
