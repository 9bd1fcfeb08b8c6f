import os
import shutil
import sys

import pytest

from tests.workshop import needs_root, sh
from triagedesk import Desk
from triagedesk.core.base.errors import Refused
from triagedesk.core.external import process
from triagedesk.core.upkeep.backup import restore
from triagedesk.core.workspace import private

ONE = {"make": {}}


def share(desk):
    desk.workspace.root.chmod(0o2770)


def script(desk, text, name="make.sh"):
    (path := desk.workspace.root / name).write_text(text)
    path.chmod(0o700)
    return path


def test_a_private_workspace_needs_no_trust(shop):
    script(shop.desk, "#!/bin/sh\necho mine")
    desk = shop.configure({"make": {"command": ["./make.sh"]}}, ONE)
    assert (desk.trust.pending(), shop.run().state) == ([], "completed")


@pytest.mark.parametrize(
    "expose",
    [
        lambda root: root.chmod(0o2770),
        lambda root: (root / "triagedesk.toml").chmod(0o606),
        lambda root: (root / "make.sh").chmod(0o707),
        pytest.param(lambda root: os.chown(root / "make.sh", 54321, -1), marks=needs_root),
    ],
)
def test_what_others_can_write_waits_for_trust(shop, expose):
    script(shop.desk, "#!/bin/sh\necho shared")
    desk = shop.configure({"make": {"command": ["./make.sh"]}}, ONE)
    expose(desk.workspace.root)
    item = shop.run()
    assert shop.printed(item.id) == b"" and "triagedesk trust" in shop.waiting(item.id)
    desk.trust.grant(desk.trust.pending())
    desk.work.run()
    assert shop.printed(item.id) == b"shared\n"


@pytest.mark.parametrize("way", ["share --private", "restore"])
def test_what_others_wrote_still_waits_once_the_workspace_is_private(shop, run, tmp_path, way):
    script(shop.desk, "#!/bin/sh\necho shared")
    root = shop.configure({"make": {"command": ["./make.sh"]}}, ONE).workspace.root
    assert "is shared" in run("share", os.getegid()).out
    if way == "restore":
        root = restore(shop.desk.backups.write(tmp_path / "backup.db"), tmp_path / "mine").workspace
    else:
        assert run("share", "--private").code == 0
    with Desk.open(root) as desk:
        with pytest.raises(Refused, match="triagedesk trust"):
            desk.trust.require(["./make.sh"], "roles.make")
        desk.trust.grant(desk.trust.pending())
        assert desk.trust.require(["./edited.sh"], "roles.make").folder == root


def test_a_link_is_as_exposed_as_the_way_to_its_target(tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (tmp_path / "own").touch(mode=0o600)
    (shared / "hop").symlink_to(tmp_path / "own")
    (tmp_path / "link").symlink_to(shared / "hop")
    shared.chmod(0o700)
    assert not private.exposed(tmp_path / "link")
    shared.chmod(0o777)
    assert private.exposed(tmp_path / "link")


@pytest.mark.parametrize(
    ("role", "work"),
    [
        (sh("false"), {}),
        (sh("true", env=["TOKEN"]), {}),
        (sh("true", write=["~"]), {}),
        (sh("true"), {"confine": False}),
    ],
)
def test_any_edit_to_a_roles_powers_needs_trust_again(shop, role, work):
    share(desk := shop.configure({"make": sh("true")}, confine=True))
    desk.trust.grant(desk.trust.pending())
    assert shop.configure({"make": sh("true")}, confine=True, rounds=5).trust.pending() == []
    edited = shop.configure({"make": role}, **{"confine": True} | work)
    assert [each.what for each in edited.trust.pending()] == ["roles.make"]


def test_trust_is_for_the_script_as_it_was_shown(shop):
    script(shop.desk, "echo shown")
    share(desk := shop.configure({"make": {"command": ["sh", "make.sh"]}}))
    shown = desk.trust.pending()
    script(desk, "echo swapped")
    desk.trust.grant(shown)
    with pytest.raises(Refused, match="not trusted"):
        desk.roles.permit("make")


def test_neither_a_late_swap_nor_a_planted_module_is_run(shop):
    script(shop.desk, "import json; print('trusted')", "make.py")
    share(desk := shop.configure({"make": {"command": [sys.executable, "make.py"]}}))
    desk.trust.grant(desk.trust.pending())
    permit = desk.roles.permit("make")
    script(desk, "print('swapped')", "make.py")
    script(desk, "print('planted')", "json.py")
    assert process.run(permit.command, cwd=permit.folder).stdout == b"trusted\n"


def test_one_users_trust_is_not_anothers(shop, monkeypatch, tmp_path):
    share(desk := shop.configure({"make": sh("true")}))
    desk.trust.grant(desk.trust.pending())
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "colleague"))
    assert len(desk.trust.pending()) == 1


def test_sources_hooks_and_addresses_are_covered(desk, reopen):
    share(desk)
    shared = reopen(
        '[sources.feed]\ncommand = ["true"]\n[hooks.tell]\non = ["done"]\ncommand = ["true"]\n'
        '[brief]\nbase_url = "https://models.example.com"'
    )
    for what in ("sources.feed", "hooks.tell"):
        with pytest.raises(Refused):
            shared.trust.require(["true"], what)
    shared.trust.grant(shared.trust.pending())
    shared.trust.require_address("https://models.example.com")
    assert shared.trust.require(["true"], "hooks.tell").folder != desk.workspace.root
    with pytest.raises(Refused):
        shared.trust.require(["false"], "hooks.tell")


def test_a_repository_whose_configuration_others_can_write_waits_for_trust(shop):
    (shop.repository() / ".git/config").chmod(0o666)
    shop.configure({"make": sh("true")}, ONE)
    assert "the repository" in shop.waiting(shop.run().id)


def test_a_row_in_the_database_cannot_name_a_command(shop):
    desk = shop.configure({"make": sh("true")}, ONE)
    desk.work.start(number := shop.accept())
    desk.store.execute("update tasks set role = ?", [shutil.which("date")])
    desk.work.run()
    assert shop.printed(number) == b"" and "is for a person" in shop.waiting(number)


def test_a_colleagues_files_are_set_aside_from_where_commands_run(
    shop, reopen, write, monkeypatch, tmp_path
):
    look = sh('ls; ls "$TRIAGEDESK_HANDED" | sed s/^/handed:/')
    desk = shop.configure({"look": look}, {"make": {"on_pass": "look"}, "look": {}})
    with monkeypatch.context() as colleague:
        colleague.setenv("XDG_STATE_HOME", str(tmp_path / "colleague"))
        reopen().work.claims.attach(
            number := shop.accept(), "Mine", files=[write("conftest.py", "")]
        )
    desk.work.run()
    assert (shop.printed(number), shop.item(number).state) == (b"handed:conftest.py\n", "completed")
