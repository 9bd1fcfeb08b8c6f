import os
import shutil
import subprocess
import sys

import pytest

from triagedesk import Desk, Refused
from triagedesk.core.readers.records import Record
from triagedesk.core.upkeep import backup
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import FORMAT, Store


def everything(desk):
    return [each for each in desk.exports.records() if each["table"] not in ("export", "facts")]


@pytest.fixture
def saved(desk, add, run, tmp_path):
    add("Checkout fails with a 500")
    path = tmp_path / "monday.db"
    assert run("backup", path).code == 0
    return path


def test_a_backup_taken_during_a_write_restores_whole_and_works(desk, add, reopen, tmp_path):
    desk = reopen('profile = "operations"\n[views]\nours = "is:any"\n')
    (desk.workspace.knowledge / "runbooks").mkdir()
    (desk.workspace.knowledge / "runbooks" / "disk.md").write_text("# Disks\n\nRotate the logs.")
    desk.knowledge.sync()
    first, second = add("Disk is full", into=desk), add("Mail is slow", into=desk)
    desk.decisions.done([first.id], "Rotated the logs")
    desk.decisions.accept([second.id])
    before, colleague = everything(desk), reopen(actor="night-shift")
    with colleague.store.write():
        colleague.decisions.reject([second.id])
        path = desk.backups.write(tmp_path / "backup.db")

    backup.restore(path, tmp_path / "new")

    assert path.stat().st_mode & 0o777 == 0o600
    with Desk.open(tmp_path / "new") as restored:
        assert everything(restored) == before
        assert restored.profile.name == "operations" and restored.views.get("ours")
        assert restored.store.value("pragma journal_mode") == "wal"
        assert {hit.kind for hit in restored.memory.search("rotate logs", 5)} >= {"knowledge"}
        assert restored.decisions.undo().items[0].status == "inbox"
        assert all(each.status != "problem" for each in Desk.examine(restored.workspace))


def test_a_backup_replaces_only_an_earlier_backup(desk, run, saved, write):
    notes = write("notes.txt", "precious")
    assert run("backup", saved).code == 0
    for path in (notes, desk.workspace.database, desk.workspace.inbox / "b.db", notes / "x" / "y"):
        assert run("backup", path).code == 2
    assert notes.read_text() == "precious"


def test_restoring_over_a_database_must_be_asked_for_and_keeps_the_old_one(desk, add, run, saved):
    add("Arrived after the backup")
    desk.close()
    assert "--replace" in run("restore", saved).err
    old = Store(
        desk.workspace.root / run("restore", saved, "--replace", "--json").json["set_aside"]
    )
    assert (old.value("select count(*) from items"), len(run("list", "--json").json)) == (2, 1)
    old.close()


@pytest.mark.parametrize("harm", ["overwritten", "deleted"])
def test_a_lost_database_is_restored_in_place(desk, run, saved, harm):
    desk.close()
    desk.workspace.database.write_bytes(b"not a database" * 999)
    if harm == "deleted":
        desk.workspace.database.unlink()
    assert "restore" in run("list").err
    assert run("restore", saved, "--replace").code == 0
    assert len(run("list", "--json").json) == 1


def test_a_database_that_someone_has_open_is_not_replaced(desk, saved):
    desk.close()
    script = "import triagedesk; desk = triagedesk.Desk.open(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=desk.workspace.root, **pipes
    ) as other:
        other.stdout.readline()
        with pytest.raises(Refused, match="in use"):
            backup.restore(saved, desk.workspace.root, replace=True)
        other.kill()


def test_a_damaged_or_newer_backup_is_refused_and_nothing_is_replaced(desk, add, run, saved, write):
    add("Arrived after the backup")
    desk.close()
    data = saved.read_bytes()
    newer = data[:60] + (FORMAT + 1).to_bytes(4) + data[64:]
    for content, cause in [
        (data[: len(data) // 2], "malformed"),
        (newer, "newer"),
        (b"x", "not a"),
    ]:
        ran = run("restore", write("bad.db", content), "--replace")
        assert ran.code and cause in ran.err and "bad.db" in ran.err
    assert len(run("list", "--json").json) == 2


def test_a_backup_is_taken_without_writing_beside_the_database(desk, add, tmp_path, monkeypatch):
    add("Still only in the log")
    shutil.copytree(desk.workspace.root, stuck := tmp_path / "stuck")
    before = {path: path.stat().st_mtime_ns for path in (stuck, *stuck.iterdir())}
    # No mode stops root, so the system's answer for a read-only disk is stood in for.
    with monkeypatch.context() as patch:
        patch.setattr("os.access", lambda path, mode, **_: not mode & os.W_OK)
        file = Desk.back_up(Workspace(stuck), tmp_path / "b.db")
    assert {path: path.stat().st_mtime_ns for path in (stuck, *stuck.iterdir())} == before
    with Desk.open(backup.restore(file, tmp_path / "new").workspace) as restored:
        assert restored.items.get(1).title == "Still only in the log"


EXPORT = "id,title,body\nOPS-1,Refund for Zanzibar,Card ends 4242\nOPS-2,Disk is full,On db-7\n"
LATER = "id,title,body\nOPS-3,Passport of Quetzal,It is attached\n"


@pytest.fixture
def purged_since(desk, run, write, tmp_path):
    """A backup with OPS-1, which has since been purged, as has the later OPS-3."""
    run("add", write("export.csv", EXPORT))
    run("backup", tmp_path / "monday.db")
    run("add", write("later.csv", LATER))
    assert run("purge", "OPS-1", "OPS-3", "--yes").code == 0
    desk.close()
    return tmp_path / "monday.db"


def test_what_was_purged_since_the_backup_does_not_come_back(desk, run, write, purged_since):
    assert "Purged again: #1." in run("restore", purged_since, "--replace").out
    assert b"anzibar" not in desk.workspace.database.read_bytes()
    again = run("add", write("again.csv", EXPORT + LATER.partition("\n")[2]), "--json").json
    assert (again["added"], again["purged"]) == (0, 2)
    assert [each["title"] for each in run("list", "--json").json] == ["Disk is full"]
    assert run("verify").code == run("doctor").code == 0


def test_a_restore_that_is_cut_short_of_its_purge_shows_nothing_purged(desk, run, purged_since):
    assert backup.restore(purged_since, desk.workspace.root, replace=True).purged == [1]
    assert "Zanzibar" not in run("show", 1).out


def test_a_purge_takes_no_item_of_another_workspaces_backup(desk, run, purged_since, tmp_path):
    with Desk.create(tmp_path / "other") as other:
        other.intake.take([Record("Mail is slow")])
        path = other.backups.write(tmp_path / "other.db")
    assert run("restore", path, "--replace", "--json").json["purged"] == []
    assert run("show", 1, "--json").json["title"] == "Mail is slow"


def test_a_ruined_database_is_replaced_with_a_word_on_its_purges(desk, run, purged_since, caplog):
    desk.workspace.database.write_bytes(b"ruined" * 1000)
    assert run("restore", purged_since, "--replace").code == 0
    assert "too damaged to tell what was purged" in caplog.text


def test_a_purge_outlasts_a_backup_that_lacks_its_item(desk, run, write, tmp_path):
    run("backup", tmp_path / "sunday.db")
    run("add", write("export.csv", EXPORT))
    run("backup", tmp_path / "monday.db")
    run("purge", "OPS-1", "--yes")
    desk.close()
    assert run("restore", tmp_path / "sunday.db", "--replace", "--json").json["purged"] == []
    assert run("doctor").code == 0
    assert run("restore", tmp_path / "monday.db", "--replace", "--json").json["purged"] == [1]
    assert b"anzibar" not in desk.workspace.database.read_bytes()


def thread(*bodies):
    return "".join(
        f"From a@example.org Mon Jan  1 10:0{n}:00 2024\nFrom: a@example.org\nSubject: Refund\n"
        f"Date: Mon, 1 Jan 2024 10:0{n}:00 +0000\nMessage-ID: <{n}@x>\n"
        + ("In-Reply-To: <0@x>\n" if n else "")
        + f"\n{body}\n\n"
        for n, body in enumerate(bodies)
    )


def comments(*bodies):
    said = (f"25/Jun/20 12:4{n};ann;{body}" for n, body in enumerate(bodies[1:]))
    return (
        f"Issue key,Summary,Description,Comment,Comment\nOF-1,Refund,{bodies[0]},{','.join(said)}"
    )


@pytest.mark.parametrize(("name", "written"), [("a.mbox", thread), ("a.csv", comments)])
def test_a_message_that_was_split_off_and_purged_stays_purged(
    desk, run, write, tmp_path, name, written
):
    path = write(name, written("Please refund me", "My card is from Zanzibar", "Any news"))
    run("add", path)
    run("backup", tmp_path / "monday.db")
    for number in (2, 1):
        assert run("split", 1, "--message", number).code == 0
    assert run("purge", 3, "--yes").code == 0
    desk.close()
    assert b"anzibar" not in desk.workspace.database.read_bytes()
    assert run("restore", tmp_path / "monday.db", "--replace").code == 0
    run("add", path)
    shown = run("show", 1).out
    assert "Please refund me" in shown and "Any news" in shown
    assert b"anzibar" not in desk.workspace.database.read_bytes()
    assert run("verify").code == run("doctor").code == 0
