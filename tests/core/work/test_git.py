import sys

import pytest

from tests.workshop import git, needs_landlock, sh
from triagedesk.core.work.run.commit import Commit

EDIT = sh("echo two >> code.txt")
CHECKED = {"make": {"on_pass": "judge"}, "judge": {"kind": "check"}}


@pytest.fixture
def app(shop):
    return shop.repository()


def branches(app):
    return git(app, "branch", "--format=%(refname:short)").split()


def interrupt(*_):
    raise KeyboardInterrupt


def run_up_to_the_commit(shop, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Commit, "_complete", interrupt)
        with pytest.raises(KeyboardInterrupt):
            shop.run()
    assert shop.item(1).state == "committing"


def test_work_ends_on_its_own_branch_and_the_checkout_is_untouched(shop, app):
    git(app, "init", "--bare", remote := shop.outside / "remote.git")
    git(app, "remote", "add", "origin", remote)
    (hook := app / ".git/hooks/post-checkout").write_text(f"#!/bin/sh\ntouch {shop.outside}/hooked")
    hook.chmod(0o700)
    (app / "code.txt").write_text("unsaved\n")
    desk = shop.configure({"make": EDIT}, {"make": {}})
    item = shop.run(title="Экспорт: --force ../x")
    assert branches(app) == ["main", "triagedesk/1-eksport-force-x"]
    commit = desk.completion.receipt(item.id).receipt.commit
    assert git(app, "show", f"{commit}:code.txt") == "one\ntwo"
    assert git(app, "rev-parse", f"{commit}^") == git(app, "rev-parse", "HEAD")
    assert git(app, "status", "--porcelain") == "M code.txt"
    assert len(git(app, "worktree", "list").splitlines()) == 1
    assert git(remote, "for-each-ref") == "" and not (shop.outside / "hooked").exists()


def test_a_check_sees_the_change_but_cannot_add_to_it(shop, app):
    judge = sh("grep -q two code.txt && git log -1 && echo slipped in >> code.txt")
    shop.configure({"make": EDIT, "judge": judge}, CHECKED)
    shop.run()
    assert git(app, "show", f"{branches(app)[1]}:code.txt") == "one\ntwo"


def test_parallel_changes_are_combined(shop, app):
    steps = {"a": {}, "b": {}}
    shop.configure({"*": sh("printf '\\0' > $TRIAGEDESK_STEP")}, steps, {"start": ["a", "b"]})
    shop.run()
    assert git(app, "ls-tree", "--name-only", branches(app)[1]).split() == ["a", "b", "code.txt"]


def test_parallel_changes_that_conflict_lose_neither_silently(shop, app):
    both = "until [ -e a -a -e b ]; do sleep 0.02; done"
    meet = f"(cd {shop.outside}; touch $TRIAGEDESK_STEP; {both})"
    role = sh(f"{meet}; echo $TRIAGEDESK_STEP > code.txt", write=[str(shop.outside)], retries=0)
    shop.configure({"*": role}, {"a": {}, "b": {}}, {"start": ["a", "b"]})
    assert "its changes could not be added" in shop.run().reason
    assert branches(app) == ["main"]


@pytest.mark.parametrize(
    ("make", "judge", "state"), [(sh("true"), "true", "completed"), (EDIT, "false", "rejected")]
)
def test_no_branch_is_left_without_a_checked_change(shop, app, make, judge, state):
    shop.configure({"make": make, "judge": sh(judge)}, CHECKED)
    assert (shop.run().state, branches(app)) == (state, ["main"])


def test_a_branch_that_exists_is_never_moved(shop, app):
    git(app, "branch", taken := "triagedesk/1-the-export-is-cut-short")
    shop.configure({"make": EDIT}, {"make": {}})
    shop.run()
    assert len(branches(app)) == 3
    assert git(app, "rev-parse", taken) == git(app, "rev-parse", "main")


def test_a_branch_that_cannot_be_written_rejects(shop, app):
    git(app, "branch", "triagedesk")
    desk = shop.configure({"make": EDIT}, {"make": {}})
    item = shop.run()
    assert (item.gate, desk.completion.receipt(item.id)) == ("commit", None)


def test_a_receipt_that_cannot_be_written_leaves_no_branch_and_no_observation(shop, app):
    desk = shop.configure({"make": EDIT}, {"make": {}})
    desk.store.execute(
        "create trigger t before insert on receipts begin select raise(abort, 'x'); end"
    )
    assert (shop.run().gate, branches(app)) == ("commit", ["main"])
    assert desk.observations.latest() == []


def test_a_run_that_died_while_committing_is_finished_once(shop, app, monkeypatch):
    desk = shop.configure({"make": EDIT}, {"make": {}})
    run_up_to_the_commit(shop, monkeypatch)
    desk.work.run()
    assert (shop.item(1).state, len(branches(app)), desk.audit.verify()) == ("completed", 2, [])


@pytest.mark.parametrize(
    "forgery",
    [
        "update runs set head = base",
        "update runs set commit_id = base",
        "update runs set branch = 'main'",
        "update runs set brief = replace(brief, '500', '5')",
        "update runs set plan = replace(plan, '\"check\"', '\"work\"')",
        "update evidence set signature = null",
        "update tasks set current = 0 where step = 'judge'",
    ],
)
def test_rows_that_were_written_by_hand_are_never_signed_for(shop, app, monkeypatch, forgery):
    desk = shop.configure({"make": EDIT, "judge": sh("true")}, CHECKED)
    start = git(app, "rev-parse", "main")
    run_up_to_the_commit(shop, monkeypatch)
    desk.store.execute(forgery)
    desk.work.run()
    assert (shop.item(1).gate, desk.completion.receipt(1)) == ("commit", None)
    assert git(app, "rev-parse", "main") == start


def test_a_role_cannot_point_git_at_a_configuration_of_its_own(shop, app):
    plant = f"git init -q nested && git -C nested config core.fsmonitor 'touch {shop.outside}/ran'"
    script = f"rm -r .git; {plant}; touch nested/file; echo 'gitdir: nested/.git' > .git"
    shop.configure({"make": sh(script)}, {"make": {}})
    shop.run()
    assert "nested/file" in git(app, "ls-tree", "-r", "--name-only", branches(app)[1])
    assert not (shop.outside / "ran").exists()


@needs_landlock
def test_a_role_cannot_write_the_repository_itself(shop, app):
    script = f"git -C {app} branch mine || git push {app} HEAD:refs/heads/mine || echo > {app}/a"
    shop.configure({"make": sh(script, retries=0)}, {"make": {}})
    assert (shop.run().gate, branches(app)) == ("error", ["main"])
    assert git(app, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("work", "complaint"), [({"base": "trunk"}, "no commit trunk"), ({}, "not a git repository")]
)
def test_a_wrong_repository_is_named(shop, app, work, complaint):
    if not work:
        (app / ".git").rename(app.with_name(".git"))
    shop.configure({"make": EDIT}, {"make": {}}, **work)
    assert complaint in shop.run().reason


def test_running_python_leaves_no_bytecode_in_the_commit(shop, app):
    script = f"echo 'x = 1' > fix.py; {sys.executable} -c 'import fix'"
    shop.configure({"make": sh(script)}, {"make": {}})
    (made,) = shop.desk.work.evidence(shop.run().id)
    assert [change.path for change in made.files] == ["fix.py"]


def test_nothing_is_signed_if_a_check_judged_other_files(shop, app, monkeypatch):
    desk = shop.configure({"make": EDIT, "judge": sh("true")}, CHECKED)
    run_up_to_the_commit(shop, monkeypatch)
    judged = desk.work.evidence(1)[-1]
    judged.base = git(app, "rev-parse", "HEAD")  # the files from before the work, truly signed
    signature = desk.completion.keys.sign("evidence", judged.seal())
    desk.store.execute(
        "update evidence set record = ?, digest = ?, signature = ? where id = ?",
        [judged.record, judged.hash, signature, judged.id],
    )
    desk.work.run()
    assert shop.item(1).reason == "judge judged other files than those to be committed"
    assert branches(app) == ["main"]
