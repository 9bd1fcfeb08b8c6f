"""What takes a person's word: completing an unchecked action, and repeating a side effect."""

import os

import pytest

from tests.workshop import BODY, sh
from triagedesk.core.base.errors import Refused, UsageError

FAIL = sh("echo 'It still stops.'; echo 'Verdict: fail'")
CHECKED = {"make": {"on_pass": "judge"}, "judge": {"kind": "check"}}


def logged(shop, then="echo Rotated it"):
    script = f"echo $TRIAGEDESK_STEP >> {shop.outside}/log; {then}"
    return sh(script, side_effects=True, write=[str(shop.outside)])


def log(shop):
    path = shop.outside / "log"
    return path.read_text().split() if path.exists() else []


@pytest.mark.parametrize(
    ("qa", "reviewer", "gate"),
    [(sh("true"), "yes", None), (FAIL, "yes", "check"), (sh("true"), "no", "vote")],
)
def test_a_bug_is_fixed_only_if_qa_and_the_reviewer_agree(shop, qa, reviewer, gate):
    roles = {"*": sh("echo Kept the cursor"), "qa": qa, "reviewer": sh(f"echo {reviewer}")}
    shop.configure(roles, coverage=False)
    item = shop.run()
    assert (item.state, item.gate) == ("rejected" if gate else "completed", gate)


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("The export stops after one page.", "waits"),
        ("Validation failed: no name\\n2 passed in 0.1s", "completed"),
        ("2 passed in 0.1s\\nType check failed", "waits"),
        ("The crash still reproduces.\\n2 passed in 0.1s", "rejected"),
    ],
)
def test_what_a_check_says_beside_its_exit_status_is_weighed(shop, said, outcome):
    shop.configure({"make": sh("echo Kept the cursor"), "judge": sh(f"printf '{said}'")}, CHECKED)
    item = shop.run()
    assert ("waits" if "no plain pass" in shop.waiting(1) else item.state) == outcome


def test_an_action_waits_for_a_person_though_every_role_is_bound(shop, run):
    desk = shop.configure({"*": logged(shop)}, coverage=False)
    item = shop.run(type="ops", title="Rotate the deploy password")
    assert not item.closed and "nothing but the word of engineer" in shop.waiting(item.id)
    assert run("task", "confirm", item.id).code == 0
    assert desk.completion.receipt(item.id).receipt.checked_by[-1] == "person"
    with pytest.raises(Refused, match="nothing to confirm"):
        desk.work.claims.confirm(item.id)


def test_a_person_who_did_the_last_step_is_not_asked_again(shop):
    desk = shop.configure({"*": sh("echo Planned it"), "engineer": {}}, coverage=False)
    desk.work.claims.attach(shop.run(type="ops").id, "Restarted them")
    assert shop.item(1).state == "completed"


def test_a_bug_whose_repository_is_unchanged_is_not_fixed_by_passing_checks(shop):
    shop.repository()
    shop.configure({"*": sh("echo Fixed it"), "reviewer": sh("echo yes")}, coverage=False)
    assert not shop.run().closed and "no file in the repository was changed" in shop.waiting(1)


def test_a_graph_with_no_check_completes_and_its_receipt_says_so(shop, run):
    desk = shop.configure({"make": sh("echo Kept the cursor")}, {"make": {}})
    assert desk.completion.receipt(shop.run().id).receipt.checked_by == []
    assert "nothing checked it" in run("evidence", 1).out


def test_a_refusal_is_not_recalled_and_teaches_nothing(shop):
    reply = '{"summary": "I cannot help with that.", "observations": [{"summary": "Ask again"}]}'
    desk = shop.configure({"make": sh(f"echo '{reply}'")}, {"make": {}})
    twice = [desk.submit("Compare our plans with the market") for _ in range(2)]
    assert [(each.state, each.cache_hit) for each in twice] == [("rejected", False)] * 2
    assert desk.observations.latest() == []


@pytest.mark.parametrize(
    ("graph", "title"), [({"coverage": True}, "Write a runbook"), ({}, "Rotate the password")]
)
def test_an_added_check_does_not_repeat_a_side_effect(shop, graph, title):
    shop.configure({"make": logged(shop, "echo ok"), "security": FAIL}, {"make": {}}, graph)
    item = shop.run(type="ops", title=title, body="Write a runbook and a rollback plan for web-01.")
    assert log(shop) == ["make"] and "not sent back: make has side effects" in item.reason


def test_a_written_on_fail_is_a_say_so(shop):
    steps = CHECKED | {"judge": {"kind": "check", "on_fail": "make"}}
    shop.configure({"make": logged(shop), "judge": FAIL}, steps, rounds=2)
    shop.run()
    assert log(shop) == ["make", "make"]


@pytest.mark.parametrize("judge", [FAIL, sh("./absent")])
@pytest.mark.parametrize(
    ("how", "runs"), [({}, 1), ({"back_to": "make"}, 2), ({"afresh": True}, 2)]
)
def test_a_retry_resumes_at_the_step_that_failed_unless_told_otherwise(shop, judge, how, runs):
    shop.configure({"make": logged(shop), "judge": judge}, CHECKED)
    assert shop.run().state == "rejected"
    desk = shop.configure({"make": logged(shop), "judge": sh("true")}, CHECKED)
    desk.work.retry(1, **how)
    desk.work.run()
    assert (shop.item(1).state, len(log(shop)), desk.audit.verify()) == ("completed", runs, [])


def test_a_retry_from_a_step_that_is_not_there_changes_nothing(shop):
    desk = shop.configure({"make": logged(shop), "judge": FAIL}, CHECKED)
    shop.run()
    with pytest.raises(UsageError, match="make"):
        desk.work.retry(1, "mak")
    assert shop.item(1).state == "rejected"


def test_turning_coverage_off_lets_a_retry_finish_without_the_work(shop):
    shop.configure({"make": logged(shop, "echo ok")}, {"make": {}}, {"coverage": True})
    assert shop.run(body=f"Fix it and update the documentation.\n{BODY}").gate == "coverage"
    desk = shop.configure({"make": logged(shop, "echo ok")}, {"make": {}})
    desk.work.retry(1)
    desk.work.run()
    assert (shop.item(1).state, log(shop)) == ("completed", ["make"])


def test_a_decision_about_something_else_does_not_restart_stopped_work(shop):
    desk = shop.configure({"make": logged(shop), "judge": {}}, CHECKED)
    desk.work.cancel(shop.run().id)
    desk.decisions.prioritize([1], "high")
    desk.work.run()
    assert log(shop) == ["make"] and "task retry" in shop.waiting(1)


@pytest.mark.parametrize("backed_up", ["before it arrived", "accepted", "started"])
def test_a_restore_does_not_repeat_a_side_effect(shop, run, tmp_path, backed_up):
    desk = shop.configure({"make": logged(shop)}, {"make": {}})
    root, backup = desk.workspace.root, tmp_path / "backup.db"
    with desk.workspace.config_path.open("a") as config:
        config.write('\n[rules.all]\nquery = "export"\ntype = "bug"\n')
    if backed_up == "before it arrived":
        (file := root / "inbox/export.txt").write_text(BODY)
        os.utime(file, (1e9, 1e9))
    elif shop.accept() and backed_up == "started":
        desk.work.start(1)
    desk.backups.write(backup)
    run("--batch")
    run("restore", backup, restored := tmp_path / "restored")
    if backed_up == "before it arrived":
        file.rename(restored / "inbox/export.txt")
    run("-w", restored, "--batch")
    assert log(shop) == ["make"] and "restored from a backup" in run("-w", restored, "status").out
    assert run("-w", restored, "task", "retry", 1).code == 0
    assert log(shop) == ["make", "make"]


def test_a_command_that_prints_empty_json_has_only_its_exit_status(shop):
    desk = shop.configure(
        {"make": sh("echo {}"), "mute": sh("true")}, {"make": {"on_pass": "mute"}, "mute": {}}
    )
    empty, silent = desk.work.evidence(shop.run().id)
    assert (empty.summary, empty.result) == (silent.summary, "")


@pytest.mark.parametrize(("then", "closed"), [("true", False), ("echo fix > escape.py", True)])
def test_a_vote_completes_a_fix_only_if_it_had_a_change_to_read(shop, then, closed):
    roles = {"*": sh(f"echo Escaped the name; {then}"), "reviewer": sh("echo yes")}
    desk = shop.configure(roles, coverage=False)
    desk.decisions.approve([item := shop.accept(type="security")])
    desk.work.run()
    assert shop.item(item).closed == closed != ("only the word of engineer" in shop.waiting(item))
