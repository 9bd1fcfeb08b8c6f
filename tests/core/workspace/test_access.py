import os
import re
import stat
import tomllib

import pytest

from triagedesk import Desk, UsageError
from triagedesk.core.workspace import access


def modes(root):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in (root, *root.rglob("*"))}


@pytest.fixture(params=[0o000, 0o027, 0o077])
def any_umask(request):
    before = os.umask(request.param)
    yield
    os.umask(before)


@pytest.fixture
def on_nfs(tmp_path, monkeypatch):
    """Has the mount table say that the test's folder is on NFS."""

    def mount():
        device, table = tmp_path.stat().st_dev, tmp_path / "mountinfo"
        place = f"{os.major(device)}:{os.minor(device)} / /mnt/our\\040share"
        table.write_text(
            f"1 0 0:0 / / rw - ext4 /dev/a rw\n2 1 {place} rw shared:1 - nfs4 a:/b rw\n"
        )
        monkeypatch.setattr(access, "MOUNTS", table)

    return mount


@pytest.mark.parametrize(
    ("group", "wanted"), [(None, {0o700, 0o600}), (str(os.getegid()), {0o2770, 0o660})]
)
def test_every_file_has_the_same_permissions_under_any_umask(tmp_path, any_umask, group, wanted):
    with Desk.create(tmp_path / "above" / "team", shared=group) as desk:
        desk.presence.at(1)
        found = modes(tmp_path / "above")
    assert "triagedesk.db-shm" in found and set(found.values()) == wanted


def test_a_projects_folder_keeps_its_permissions_around_a_private_workspace(write):
    project = write("README.md", "A project").parent
    project.chmod(0o755)
    Desk.create(project).close()
    found = modes(project)
    assert (found[project.name], found["triagedesk.db"], found["inbox"]) == (0o755, 0o600, 0o700)


def test_a_home_folder_an_unknown_group_and_a_second_init_are_refused(desk, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    before = modes(tmp_path)
    for folder, group, cause in [
        (tmp_path, str(os.getegid()), "a folder of its own"),
        (tmp_path / "new", "no-such-group", "no Unix group"),
        (desk.workspace.root, None, "already a workspace"),
        (desk.workspace.config_path, None, "is a file"),
    ]:
        with pytest.raises(UsageError, match=cause):
            Desk.create(folder, shared=group)
    assert modes(tmp_path) == before


def test_a_database_on_a_network_file_system_is_refused_with_the_reason(desk, tmp_path, on_nfs):
    on_nfs()
    with pytest.raises(UsageError, match=r"network file system \(nfs4\).*locks"):
        Desk.open(desk.workspace.root)
    with pytest.raises(UsageError, match="network file system"):
        Desk.create(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_the_inbox_may_be_a_link_to_a_folder_elsewhere(desk, run, write):
    desk.workspace.inbox.rmdir()
    desk.workspace.inbox.symlink_to(write("remote/a.txt", "Printer jams").parent)
    assert run("--batch", "--json").json["added"] == 1 and run("doctor").code == 0


def test_a_profile_is_copied_in_with_all_that_it_extends(tmp_path, write):
    base = write("shared/ours.toml", 'extends = "rnd"\n[types.payroll]\ncues = ["payslip"]\n')
    own = write("ours.toml", '# Ask finance first.\nextends = ["shared/ours.toml"]\n')
    Desk.create(tmp_path / "team", str(own)).close()
    base.unlink()
    own.unlink()
    with Desk.open((tmp_path / "team").rename(tmp_path / "moved")) as desk:
        assert {"payroll", "bug"} <= set(desk.profile.types)
        assert "# Ask finance first." in (desk.workspace.root / desk.config.profile).read_text()


def test_the_starter_configuration_is_valid_with_its_examples_turned_on(desk, reopen):
    text = re.sub(r"(?m)^# (?=\[|[\w-]+ = )", "", desk.workspace.config_path.read_text())
    assert set(tomllib.loads(text)) == {"profile", "views", "inbox", "roles"}
    assert reopen(text).config.roles["engineer"].command
