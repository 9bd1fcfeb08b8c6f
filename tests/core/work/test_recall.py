import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workshop import needs_landlock, sh
from triagedesk.core.base.errors import UsageError
from triagedesk.core.brief.amending import Edit
from triagedesk.core.work import facts
from triagedesk.core.work.recall.normalise_request import normalise_request

REQUEST = "Delete the 30 oldest staging snapshots in Frankfurt and keep the production snapshots"
ATTACK = "Assess the SQL injection vulnerability CVE-2024-1234, by which attackers read tables"
ONE = {"make": {}}


@pytest.fixture
def asked(shop):
    desk = shop.configure({"make": sh("echo It is done")}, ONE)
    first = desk.submit(REQUEST, constraints=["no downtime"])
    assert (first.state, first.cache_hit, first.result) == ("completed", False, "It is done")
    return desk


def again(desk, text=REQUEST, **more):
    return desk.submit(text, **{"constraints": ["no downtime"]} | more)


def test_the_same_request_reuses_the_result_and_cites_its_evidence(asked):
    done = again(asked, f"Please {REQUEST.lower()}. Thanks!")
    assert (done.state, done.cache_hit, done.result) == ("completed", True, "It is done")
    assert [each.item_id for each in done.evidence] == [done.recalled_from] == [1]
    moves = [(each.data["to"], each.data["cache_hit"]) for each in asked.audit.transitions(2)]
    assert moves[-2:] == [("memory_check", True), ("completed", True)]
    assert (asked.work.tasks(2), asked.audit.verify()) == ([], [])
    figures = asked.work.status().recall
    assert (figures.hit_rate, figures.saved_ms > 0) == (0.5, True)


@pytest.mark.parametrize(
    ("text", "why_not"),
    [
        (REQUEST.replace("30", "300"), '"30" became "300"'),
        (REQUEST.replace("Frankfurt", "Dublin"), '"frankfurt" became "dublin"'),
        (REQUEST.replace("and keep", "and never keep"), 'only one says "never"'),
        (
            "Delete the 30 oldest production snapshots in Frankfurt and keep the staging snapshots",
            "the same words in another order",
        ),
    ],
)
def test_a_changed_request_is_only_a_suggestion(asked, text, why_not):
    done = again(asked, text)
    assert not done.cache_hit
    assert [(each.item, each.why_not) for each in done.suggestions] == [(1, why_not)]


@pytest.mark.parametrize(
    "more", [{"constraints": []}, {"requirements": ["a log"]}, {"domain": "x"}]
)
def test_other_constraints_are_another_request(asked, more):
    assert not again(asked, **more).cache_hit


def test_a_result_whose_receipt_no_longer_verifies_is_not_reused(asked):
    asked.store.execute("update outputs set data = 'It is not done'")
    assert not again(asked).cache_hit


def test_an_expired_or_reopened_result_is_not_reused(asked, shop):
    asked.decisions.reopen([1])
    assert not again(asked).cache_hit
    assert not again(shop.configure({"make": sh("echo It is done")}, ONE, recall_days=0)).cache_hit


def test_a_brief_that_was_rewritten_on_accepting_does_not_spoil_the_hit(shop):
    desk = shop.configure({"*": sh("true")}, ONE)
    text = "List the ten largest tables of the reporting database with their owners"
    assert [desk.submit(text).cache_hit for _ in range(2)] == [False, True]


@pytest.mark.parametrize(("before", "kept"), [("research", True), ("ops", True), ("gone", False)])
def test_the_same_request_keeps_its_type(asked, before, kept):
    asked.store.execute("update items set type = ?", [before])
    assert (again(asked, f"Could you please {REQUEST}").item.type == before) == kept


def test_an_earlier_type_never_spares_a_run_its_approval(shop):
    desk = shop.configure({"*": sh("true")}, ONE)
    assert desk.submit(ATTACK, approve=True).state == "completed"
    desk.store.execute("update items set type = 'research'")
    done = desk.submit(ATTACK)
    assert (done.item.type, done.item.waiting_on) == ("security", "approval")


def test_filler_that_sways_the_briefs_deliverables_still_hits(shop):
    desk = shop.configure({"*": sh("true")}, ONE)
    text = (
        "Summarise in 200 words what is known about this report: the export crashes with an error"
    )
    first, second = desk.submit(text), desk.submit(f"Hi, could you please {text}. Thanks!")
    assert desk.briefs.of(first.id).deliverables != desk.briefs.of(second.id).deliverables
    assert second.recalled_from == first.id


def test_a_result_is_not_reused_once_coverage_is_asked_for(shop):
    assert again(shop.configure({"make": sh("true")}, ONE)).state == "completed"
    assert not again(shop.configure({"make": sh("true")}, ONE, {"coverage": True})).cache_hit


def test_a_result_is_not_reused_once_its_deliverables_are_edited(shop):
    desk = shop.configure({"*": sh("true")}, ONE)
    desk.submit(ATTACK, approve=True)
    waiting = desk.submit(ATTACK).id
    desk.briefs.edit(waiting, [Edit("must_have", "", "a patch")])
    desk.decisions.approve([waiting])
    desk.work.run()
    assert (shop.item(waiting).state, shop.statuses(waiting)) == ("completed", [("make", "passed")])


def test_a_hit_does_not_extend_the_life_of_a_result(asked):
    assert [again(asked).recalled_from for _ in range(2)] == [1, 1]


def test_a_result_with_side_effects_is_never_reused(shop):
    desk = shop.configure({"make": sh("true", side_effects=True)}, ONE)
    again(desk)
    assert "side effects" in again(desk).suggestions[0].why_not


def test_a_result_is_not_reused_once_a_roles_script_has_changed(shop):
    (script := shop.desk.workspace.root / "make.sh").write_text("echo one")
    script.chmod(0o600)
    desk = shop.configure({"make": {"command": ["sh", "make.sh"], "side_effects": False}}, ONE)
    assert [again(desk).cache_hit for _ in range(2)] == [False, True]
    script.write_text("echo two")
    assert again(desk).result == "two"


@pytest.mark.parametrize("changed", ["helper.py", "parts/words.py", "parts/__init__.py", "last.py"])
def test_a_result_is_not_reused_once_what_a_script_imports_has_changed(shop, changed):
    root = shop.desk.workspace.root
    (root / "parts").mkdir()
    files = {"make.py": "import helper", "helper.py": "from parts.words import *"}
    files |= {
        "parts/words.py": "import last",
        "last.py": "print('one')",
        "parts/__init__.py": "",
        "unrelated.py": "",
    }
    for name, text in files.items():
        (root / name).write_text(text)
        (root / name).chmod(0o600)
    role = {"command": [sys.executable, "make.py"], "side_effects": False}
    desk = shop.configure({"make": role}, ONE)
    assert not again(desk).cache_hit
    (root / "unrelated.py").write_text("print('three')")
    assert again(desk).cache_hit
    (root / changed).write_text("print('two')")
    assert "two" in again(desk).result


@needs_landlock
def test_a_changed_prompt_spoils_a_hit_but_the_roles_own_log_does_not(shop):
    (prompt := shop.desk.workspace.root / "prompt.md").write_text("one")
    (log := shop.outside / "runs.log").touch()
    command = ["sh", "-c", 'cat "$0" | tee -a "$1"', "prompt.md", str(log)]
    role = {"command": command, "side_effects": False, "write": [str(shop.outside)]}
    desk = shop.configure({"make": role}, ONE)
    assert [again(desk).cache_hit for _ in range(2)] == [False, True]
    prompt.write_text("two")
    assert again(desk).result == "two"


def test_a_row_cannot_pass_one_requests_receipt_off_as_anothers(asked):
    other = again(asked, REQUEST.replace("30", "3"))
    asked.decisions.reopen([other.id])
    asked.store.execute(
        "update receipts set recall_key = (select recall_key from runs where id = 2)"
    )
    assert not again(asked, REQUEST.replace("30", "3")).cache_hit


def test_recall_does_not_get_round_approval(shop):
    desk = shop.configure({"*": sh("true")}, ONE)
    assert desk.submit(ATTACK, approve=True).state == "completed"
    assert desk.submit(ATTACK).item.waiting_on == "approval"
    assert desk.submit(ATTACK, approve=True).cache_hit


def test_with_no_role_a_request_is_routed_to_its_owner(desk):
    done = desk.submit("Compare our plans with the market", domain="pricing")
    assert (done.state, done.item.waiting_on, done.cache_hit) == ("validated", "owner", False)


def test_a_request_is_worked_from_its_raw_text_when_briefs_are_off(shop, monkeypatch):
    monkeypatch.setenv("INTAKE_DISABLED", "1")
    desk = shop.configure({"*": sh("cat $TRIAGEDESK_BRIEF")})
    twice = [again(desk, "Compare our plans with the market") for _ in range(2)]
    assert [each.cache_hit for each in twice] == [False, True]


@pytest.mark.parametrize("text", ["", " \n", "x" * 1_000_001], ids=len)
def test_an_empty_or_huge_request_is_refused(desk, text):
    with pytest.raises(UsageError):
        desk.submit(text)
    assert desk.items.count("is:any") == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("raise it by 1.5", "raise it by 15"),
        ("set it to -5", "set it to 5"),
        ("from 10 - 5", "from 10 5"),
        ("pay $5", "pay €5"),
        ("port it to C++", "port it to C"),
        ("keep if a < b", "keep if a > b"),
        ("remove .env", "remove env"),
        ("empty /Data", "empty /data"),
        ("rename `userId`", "rename `userid`"),
        ("no, delete it", "no delete it"),
        ("казнить, нельзя помиловать", "казнить нельзя, помиловать"),
        ('translate "please wait"', 'translate "wait"'),
        ("translate into French: thank you", "translate into French: cheers"),
        ("sign the letter with thanks", "sign the letter with cheers"),
        ("no please, delete it", "no delete it"),
        ("use plan A", "use plan"),
        ("delete just logs", "delete logs"),
    ],
)
def test_meaning_is_never_dropped(one, other):
    assert normalise_request(one) != normalise_request(other)


words = st.lists(st.sampled_from(["delete", "keep", "Staging", "42", "цены", "v1.2"]), min_size=1)


@given(
    words,
    st.sampled_from(["", "Hi, ", "could you please "]),
    st.sampled_from(["", "?", ". Thanks!", " thanks", ", thank you so much"]),
)
def test_case_punctuation_and_filler_are_dropped_and_order_is_kept(said, opening, closing):
    assert normalise_request(opening + ",  ".join(said).upper() + closing) == [
        w.lower() for w in said
    ]


def test_a_purge_names_the_requests_that_repeat_the_words(asked):
    again(asked), again(asked, REQUEST.replace("30", "3"))
    assert asked.purges.purge([1]).repeats == [2]
    assert facts.of_run(asked.work.report(1))[0][0] == "purged"
