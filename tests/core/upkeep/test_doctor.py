import pytest

from triagedesk import Desk
from triagedesk.storage import upkeep
from triagedesk.storage.driver import FORMAT


@pytest.fixture
def filled(desk, add):
    add("Checkout fails in PaymentService", "PaymentService times out")
    desk.decisions.done([add("Refunds fail in PaymentService").id], "Restarted it")
    return desk


def statuses(ran, wanted):
    return [each["check"] for each in ran.json["checks"] if each["status"] == wanted]


def test_a_sound_workspace_passes_every_check_before_and_after_a_rebuild(filled, run):
    ran = run("doctor", "--json")
    asked_for = {"sqlite", "integrity", "permissions", "index", "model", "confinement"}
    assert ran.code == 0 and {each["check"] for each in ran.json["checks"]} > asked_for
    assert run("doctor", "--rebuild").code == 0 and run("search", "refunds", "--json").json


@pytest.mark.parametrize(
    ("harm", "check"),
    [
        ("delete from words where rowid = 1", "index"),
        ("delete from mentions where rowid = 1", "entities"),
        ("update items set type = 'gone' where id = 1", "classifier"),
        ("update entries set terms = x'28b52ffd00' where key = 1", "index"),
        ("delete from entries where key = 1", "index"),
        (
            "update words_data set block = x'ff' where id = (select max(id) from words_data)",
            "integrity",
        ),
    ],
)
def test_what_is_derived_is_found_wrong_and_repaired(filled, run, harm, check):
    filled.store.execute(harm)
    ran = run("doctor", "--json")
    assert (ran.code, statuses(ran, "problem")) == (1, [check])
    assert statuses(run("doctor", "--repair", "--json"), "repaired") == [check]
    assert run("doctor").code == 0


@pytest.mark.parametrize(
    ("harm", "check"),
    [
        ("update events set data = null where id = 1", "record"),
        ("delete from texts where item_id = 1", "integrity"),
    ],
)
def test_what_is_not_derived_is_never_papered_over(filled, run, harm, check):
    filled.store.execute(harm)
    assert statuses(run("doctor", "--repair", "--json"), "problem") == [check]


@pytest.mark.parametrize("mode", [0o644, 0o666])
def test_a_stray_chmod_is_found_and_taken_back(desk, run, mode):
    desk.workspace.database.chmod(mode)
    assert f"{mode:04o}, and should be 0600" in run("doctor").out
    assert run("doctor", "--repair").code == 0
    assert desk.workspace.database.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("start", [0, 4096, 40960])
def test_a_damaged_file_gets_a_verdict_and_is_not_written_to(filled, run, start):
    filled.close()
    data = bytearray(filled.workspace.database.read_bytes())
    data[start : start + 4096] = b"\xff" * 4096
    filled.workspace.database.write_bytes(data)
    ran = run("doctor", "--repair", "--json")
    assert "integrity" in statuses(ran, "problem") and "restore a backup" in ran.out
    assert filled.workspace.database.read_bytes() == data


def test_a_wrong_configuration_and_an_old_sqlite_are_named(desk, run, monkeypatch):
    monkeypatch.setattr(upkeep, "SQLITE_VERSION", (3, 45, 1))
    desk.workspace.config_path.write_text("profil = 1")
    ran = run("doctor", "--json")
    assert (statuses(ran, "problem"), statuses(ran, "warning")) == (["configuration"], ["sqlite"])


def test_a_file_from_a_newer_version_is_refused_untouched(filled, run, write):
    filled.store.execute(f"pragma user_version = {FORMAT + 1}")
    filled.close()
    files = sorted(filled.workspace.root.iterdir())
    data = filled.workspace.database.read_bytes()
    for command in (["list"], ["add", write("a.txt", "A")], ["doctor", "--rebuild"], ["--batch"]):
        ran = run(*command)
        assert ran.code and "newer triagedesk" in ran.out + ran.err
    assert filled.workspace.database.read_bytes() == data
    assert sorted(filled.workspace.root.iterdir()) == files


def test_unused_room_in_the_file_is_given_back(desk):
    desk.store.execute("insert into chunks values (null, x'00', zeroblob(8000000))")
    desk.store.execute("delete from chunks")
    found = [Desk.examine(desk.workspace, repair=repair) for repair in (False, True, False)]
    statuses = [each.status for findings in found for each in findings if each.check == "disk"]
    assert statuses == ["warning", "repaired", "ok"]
    assert desk.workspace.database.stat().st_size < 2_000_000


@pytest.mark.parametrize(("folder", "status"), [("gone", "problem"), ("inbox", "warning")])
def test_an_encoder_that_cannot_be_used_is_named(reopen, run, folder, status):
    reopen(f'[memory]\nencoder = "./{folder}"')
    assert "encoder" in statuses(run("doctor", "--json"), status)
