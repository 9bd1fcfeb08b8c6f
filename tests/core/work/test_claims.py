import pytest

from tests.workshop import git, sh
from triagedesk.core.base.errors import Refused, UsageError

THEN_VOTE = {"make": {"on_pass": "review"}, "review": {"kind": "vote"}}


def test_an_unbound_role_waits_for_a_person_whose_evidence_completes_the_item(shop):
    desk = shop.configure({"make": sh("echo draft > plan.md")}, THEN_VOTE)
    item = shop.run()
    assert (item.state, item.waiting_on) == ("verifying", "owner")
    assert [task.step for task in desk.work.claims.open()] == ["review"]
    assert (desk.work.claims.claim(item.id).folder / "plan.md").read_text() == "draft\n"
    left = desk.work.claims.attach(item.id, "Reads well", verdict="yes", via="agent")
    assert (left.via, shop.item(item.id).state) == ("agent", "completed")
    assert desk.audit.verify() == []


def test_the_evidence_names_who_voted(shop, run):
    desk = shop.configure({"make": sh("echo draft > plan.md")}, THEN_VOTE)
    desk.work.claims.attach(number := shop.run().id, "Reads well", verdict="yes")
    assert f"review, by {desk.actor} (yes): Reads well" in run("evidence", number).out


def test_what_a_person_leaves_in_the_worktree_is_committed(shop):
    app = shop.repository()
    desk = shop.configure({}, {"make": {}})
    held = desk.work.claims.claim(number := shop.accept())
    desk.work.run()
    (held.folder / "code.txt").write_text("two\n")
    desk.work.claims.attach(number, "Counted up")
    assert git(app, "show", f"{desk.work.report(number).run.branch}:code.txt") == "two"


def test_an_attached_report_gives_the_test_counts(shop, write):
    desk = shop.configure({}, {"make": {}})
    report = write("junit.xml", '<testsuite><testcase name="a"/></testsuite>')
    left = desk.work.claims.attach(shop.accept(), "Tested", files=[report])
    assert (left.tests_run, left.tests_passed, left.files[0].path) == (1, 1, "junit.xml")


def test_a_colleagues_claim_holds_until_it_is_released(shop, reopen):
    desk = shop.configure({}, {"make": {}})
    reopen(actor="colleague").work.claims.claim(number := shop.accept())
    with pytest.raises(Refused, match="colleague has claimed make"):
        desk.work.claims.attach(number, "Mine now")
    desk.work.claims.release(number)
    assert desk.work.claims.claim(number).task.actor == desk.actor


def test_a_person_cannot_answer_for_a_bound_role(shop):
    desk = shop.configure({"make": sh("true")}, THEN_VOTE)
    with pytest.raises(Refused, match="no task is waiting for a person"):
        desk.work.claims.attach(shop.accept(), "Trust me")


@pytest.mark.parametrize(
    ("summary", "verdict", "complaint"),
    [
        (" ", "held", "without evidence"),
        ("Tried", None, "held or broke"),
        ("Tried", "broke", "reproduction"),
    ],
)
def test_a_person_is_held_to_the_same_rules_of_evidence(shop, summary, verdict, complaint):
    desk = shop.configure({}, {"attack": {"kind": "adversary"}})
    with pytest.raises(UsageError, match=complaint):
        desk.work.claims.attach(shop.accept(), summary, verdict=verdict)
    assert desk.work.evidence(1) == []
