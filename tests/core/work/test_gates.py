"""Each gate, letting work through and refusing it."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workshop import BODY, sh
from triagedesk.core.base.errors import Refused, StorageError
from triagedesk.core.readers.records import Record
from triagedesk.core.work.plan.gates import VoteCount
from triagedesk.core.work.proof import replies, suites
from triagedesk.storage import events

MAKE = sh("echo made")
REPORT = (
    '<testsuites><testsuite><testcase name="a"/><testcase name="b"><failure/></testcase>'
    '<testcase name="c"><skipped/></testcase></testsuite></testsuites>'
)


def judged(shop, kind, *judges, **work):
    roles = {f"judge{at}": each for at, each in enumerate(judges)}
    judge = {"kind": kind, "roles": list(roles), "on_fail": "make"}
    steps = {"make": {"on_pass": "judge"}, "judge": judge}
    shop.configure({"make": MAKE, **roles}, steps, **{"rounds": 1} | work)
    return shop.run()


def test_work_passes_through_every_state(shop):
    item = judged(shop, "check", sh("true"))
    moves = [each.data["to"] for each in shop.desk.audit.transitions(item.id)]
    assert moves[-5:] == ["memory_check", "computing", "verifying", "committing", "completed"]
    assert shop.desk.audit.verify() == []


def test_nothing_runs_before_approval(shop):
    desk = shop.configure({"make": MAKE}, {"make": {}})
    item = shop.run(type="security", body=BODY * 3)
    assert (item.waiting_on, desk.work.tasks(item.id)) == ("approval", [])
    with pytest.raises(Refused, match="needs approval"):
        desk.work.start(item.id)
    desk.decisions.approve([item.id])
    desk.work.run()
    assert desk.completion.receipt(item.id).receipt.approved_by == desk.actor


def test_an_edit_voids_the_approval_and_stops_the_work(shop):
    desk = shop.configure({"make": MAKE}, {"make": {}})
    number = shop.accept(type="security", body=BODY * 3, external_id="S-1")
    desk.decisions.approve([number])
    desk.work.start(number)
    edited = Record("The export is cut short", BODY * 3 + " Also drop it.", external_id="S-1")
    desk.intake.take([edited], source="tests")
    desk.work.run()
    assert shop.item(number).waiting_on == "approval"
    assert shop.statuses(number) == [("make", "cancelled")]


def test_an_item_that_says_too_little_is_kept_but_not_started(shop):
    desk = shop.configure({"make": MAKE}, {"make": {}})
    item = shop.run(title="broken", body="")
    assert (item.state, desk.work.tasks(item.id)) == ("validated", [])
    assert "says too little" in shop.waiting(item.id)


def test_a_request_that_says_too_little_is_rejected_with_questions(shop):
    done = shop.configure({"*": MAKE}).submit("fix it")
    assert (done.state, done.item.gate, done.evidence) == ("rejected", "readiness", [])
    assert done.questions


def test_an_error_past_the_retry_limit_rejects(shop):
    shop.configure({"make": sh("echo no disk >&2; exit 4", retries=2)}, {"make": {}})
    item = shop.run()
    assert (item.gate, item.reason) == ("error", "make: exited with status 4: no disk")
    assert shop.verdicts(item.id) == [("make", "error")] * 3


def test_a_role_with_side_effects_is_not_retried_unasked(shop):
    shop.configure({"make": sh("exit 4", side_effects=True)}, {"make": {}})
    assert shop.verdicts(shop.run().id) == [("make", "error")]


def test_a_role_that_overruns_is_ended(shop):
    shop.configure({"make": sh("sleep 100", timeout=0.2, retries=0)}, {"make": {}})
    assert shop.run().reason == "make: timed out after 0.2 s"


def test_a_failing_check_loops_back_until_the_rounds_are_spent(shop):
    item = judged(shop, "check", sh("true"), sh("echo line 3 is too long; exit 1"), rounds=2)
    assert (item.state, item.gate) == ("rejected", "check")
    assert item.reason.endswith("line 3 is too long (round 2 of 2)")
    assert shop.verdicts(item.id).count(("make", "pass")) == 2
    assert "sent back" in [each.kind for each in events.of_item(shop.desk.store, item.id)]


def test_a_failed_test_fails_a_check_that_exits_with_zero(shop):
    item = judged(shop, "check", sh(f"echo '{REPORT}' > report.xml"))
    last = shop.desk.work.evidence(item.id)[-1]
    assert (item.gate, last.tests_run, last.tests_passed) == ("check", 2, 1)


@pytest.mark.parametrize(
    "content", ["", "<pom/>", "<testsuite", '<?xml version="1.0" encoding="x"?><a/>']
)
def test_other_xml_is_no_test_report(write, content):
    assert suites.reported([write("report.xml", content)]) is None


def test_a_check_that_cannot_be_run_is_an_error_and_not_a_reason_to_redo_the_work(shop):
    item = judged(shop, "check", sh("./absent", retries=0), rounds=3)
    assert (item.gate, shop.verdicts(item.id)) == ("error", [("make", "pass"), ("judge", "error")])


def test_a_fail_edge_may_lead_through_a_repair_step(shop):
    steps = {"judge": {"kind": "check", "on_fail": "repair"}, "repair": {"on_pass": "judge"}}
    shop.configure({"judge": sh("test -e mended"), "repair": sh("touch mended")}, steps)
    item = shop.run()
    assert item.state == "completed"
    assert shop.verdicts(item.id) == [("judge", "fail"), ("repair", "pass"), ("judge", "pass")]


@pytest.mark.parametrize(
    ("scripts", "state"),
    [
        (["echo yes", "echo yes", "echo no"], "completed"),
        (["echo yes", "echo yes", "exit 1"], "completed"),
        (["echo yes", "echo no", "echo no"], "rejected"),
        (["echo yes", "true", "echo looks fine to me"], "rejected"),
        (["echo yes", "echo yes; exit 1", "echo yes; kill -9 $$"], "rejected"),
    ],
)
def test_two_of_three_must_say_yes(shop, scripts, state):
    item = judged(shop, "vote", *(sh(each, retries=0) for each in scripts))
    assert (item.state, item.gate) == (state, "vote" if state == "rejected" else None)


def test_the_threshold_follows_the_risk(shop):
    votes = [sh("echo yes"), sh("echo yes"), sh("echo no")]
    assert "3 of 3 needed" in judged(shop, "vote", *votes, votes={"medium": 1}).reason


@pytest.mark.parametrize(
    ("threshold", "seats", "needed"),
    [("2/3", 3, 2), ("0.67", 3, 2), ("0.7", 3, 3), ("3/4", 4, 3), ("1", 25, 25), ("0.001", 3, 1)],
)
def test_votes_needed(threshold, seats, needed):
    assert VoteCount("review", 0, 0, seats, Fraction(threshold)).needed == needed


@pytest.mark.parametrize(
    ("script", "gate"),
    [
        ("echo held", None),
        ("""echo '{"verdict": "broke", "reproduction": "run it twice"}'""", "adversary"),
        ("""echo '{"verdict": "broke"}'""", "error"),
        ("echo held; exit 1", "error"),
        ("true", "error"),
    ],
)
def test_only_held_gets_past_the_adversary(shop, script, gate):
    item = judged(shop, "adversary", sh(script, retries=0))
    assert (item.state, item.gate) == ("rejected" if gate else "completed", gate)


def test_a_step_that_must_change_a_file_fails_without(shop):
    shop.configure({"make": MAKE}, {"make": {"must_change": True}})
    assert shop.run().reason == "make: no file was changed"


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        (
            "Fixed the paging cursor.",
            "coverage: the result is missing documentation (round 1 of 1)",
        ),
        ("Fixed the paging cursor. The README now explains page sizes and limits.", None),
    ],
)
def test_each_must_have_deliverable_is_covered(shop, said, reason):
    shop.configure(
        {"make": sh(f"echo {said}; echo 1 > cursor")}, {"make": {}}, {"coverage": True}, rounds=1
    )
    assert shop.run(body=f"Please fix it and update the documentation.\n\n{BODY}").reason == reason


def test_a_flagged_check_can_refuse(shop):
    shop.configure({"make": MAKE, "security": sh("exit 1")}, {"make": {}}, rounds=1)
    assert shop.run(title="The export leaks a password").reason.startswith("security check:")


def test_storage_lets_no_task_end_without_evidence(shop):
    desk = shop.configure({}, {"make": {}})
    desk.work.start(number := shop.accept())
    with pytest.raises(StorageError, match="without evidence"):
        desk.store.execute("update tasks set status = 'passed'")
    desk.work.claims.attach(number, "Done by hand")
    with pytest.raises(StorageError, match="without evidence"):
        desk.store.execute("delete from evidence")


@pytest.mark.parametrize(
    "output",
    ['{"verdict": "Yes"}', 'thinking\n{"verdict": "approve"}', '```json\n{"verdict": "yes"}\n```'],
)
def test_a_reply_may_follow_other_output(output):
    assert replies.verdict(replies.parse(output, "vote"), "vote", implied=False) == "yes"


@pytest.mark.parametrize("output", ["no", '{"summary": {"rows": 3}}', "[" * 100_000], ids=len)
def test_work_may_print_anything_as_its_result(output):
    reply = replies.parse(output, "work")
    assert (reply.result, replies.verdict(reply, "work", implied=True)) == (output, "pass")


values = st.recursive(st.none() | st.integers() | st.text(st.characters()), st.lists, max_leaves=3)


@given(
    st.text()
    | st.dictionaries(st.sampled_from([*replies.Reply.model_fields]), values).map(json.dumps)
)
def test_no_reply_is_a_yes_without_saying_so(output):
    try:
        verdict = replies.verdict(replies.parse(output, "vote"), "vote", implied=False)
    except replies.Unclear:
        verdict = "error"
    said = any(word in output.casefold() for word in ("yes", "ok", "pass", "approve"))
    assert verdict != "yes" or said


LOOP = {
    "make": {"must_change": True, "on_pass": "review"},
    "review": {"kind": "vote", "on_fail": "make"},
}


def test_a_vote_that_is_lost_to_errors_alone_does_not_send_the_work_back(shop):
    shop.configure({"make": sh("echo 1 > file"), "review": sh("echo Fine", retries=0)}, LOOP)
    item = shop.run()
    assert shop.verdicts(item.id) == [("make", "pass"), ("review", "error")]
    assert (item.gate, "no verdict was given" in item.reason) == ("vote", True)


def test_an_objection_that_goes_unanswered_is_the_reason(shop):
    shop.configure({"make": sh("echo 1 > file"), "review": sh("echo Too slow; echo no")}, LOOP)
    assert shop.run().reason == "make: no file was changed in answer to review: Too slow"


@pytest.mark.parametrize(
    ("request_", "said", "state"),
    [
        ("Compare our plans with the market", "ok", "completed"),
        ("Compare our plans with the market", "Handled: Compare our plans with it", "completed"),
        ("Compare our plans with the market", "It will follow next week", "rejected"),
        ("Compare our plans with the market", "Compare our plans with the market", "rejected"),
        ("Compare our plans with the market", "; cat", "rejected"),
        ("Build a landing page for the shop and write the copy", "ok", "rejected"),
    ],
)
def test_a_commands_exit_status_answers_for_one_deliverable_only(shop, request_, said, state):
    desk = shop.configure({"make": sh(f"echo {said}")}, {"make": {}}, {"coverage": True}, rounds=1)
    item = desk.submit(request_).item
    assert (item.state, item.gate) == (state, "coverage" if state == "rejected" else None)


def test_coverage_can_be_turned_off_for_chains(shop):
    desk = shop.configure({"*": sh("echo ok")}, coverage=False)
    assert desk.submit("Build a landing page for the shop and write the copy").state == "completed"
