from concurrent.futures import ThreadPoolExecutor

import pytest

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.brief import sections
from triagedesk.core.brief.amending import Edit
from triagedesk.storage import briefs


@pytest.fixture
def bug(desk, add):
    item = add("Export crashes")
    desk.decisions.correct([item.id], "bug")
    return item.id


def test_intake_writes_no_brief_and_looking_writes_one(desk, bug):
    assert briefs.of_item(desk.store, bug) == []
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(desk.briefs.of, [bug] * 4))
    assert seen == [seen[0]] * 4
    assert len(briefs.of_item(desk.store, bug)) == 1


def test_answers_make_a_version_and_raise_readiness_as_promised(desk, bug):
    before = desk.briefs.readiness(desk.items.get(bug))
    promised = next(each.gain for each in desk.briefs.questions(bug) if each.topic == "version")
    brief = desk.briefs.answer(bug, {"version": "4.2"})
    assert (brief.version, brief.bug.version) == (2, "4.2")
    assert "version" not in [each.topic for each in brief.ambiguities]
    assert desk.briefs.readiness(desk.items.get(bug)).value == pytest.approx(
        before.value + promised, abs=0.01
    )
    assert desk.items.get(bug).needs_info
    brief = desk.briefs.answer(bug, {"steps": "", "expected": "a file"})
    assert "Behaves as expected: A file" in brief.acceptance
    assert not desk.items.get(bug).needs_info


def test_saying_what_a_vague_request_is_about_makes_it_ready(desk, add):
    item = add("fix it")
    with pytest.raises(UsageError, match="no default"):
        desk.briefs.answer(item.id, {"subject": ""})
    brief = desk.briefs.answer(item.id, {"subject": "Fix the invoice export and add tests"})
    assert brief.objective == "Fix the invoice export and add tests"
    assert {"bug_fix", "tests"} <= {each.name for each in brief.must_haves}
    after = desk.items.get(item.id)
    assert (after.needs_info, after.waiting_on) == (False, "triage")


def test_a_yes_settles_a_contradiction(desk):
    number = desk.requests.request("Update the documentation. No need for documentation.")
    assert desk.briefs.of(number).deliverables == []
    brief = desk.briefs.answer(number, {"documentation": "Yes, please"})
    assert ([each.name for each in brief.must_haves], brief.out_of_scope) == (["documentation"], [])


def test_versions_can_be_compared(desk, bug):
    desk.briefs.edit(
        bug, [Edit("timeline", new="by Friday"), Edit("out_of_scope", old="narrowest")]
    )
    changes = sections.compare(desk.briefs.get(bug, 1), desk.briefs.get(bug, 2))
    assert [(c.field, len(c.removed), c.added) for c in changes] == [
        ("timeline", 0, ["by Friday"]),
        ("out_of_scope", 1, []),
    ]


def test_scope_and_acceptance_follow_a_deliverable(desk, bug):
    added = desk.briefs.edit(bug, [Edit("must_have", new="update the docs")])
    assert "Done: Update the docs" in added.acceptance
    assert added.must_haves[-1].name == "documentation"
    desk.briefs.edit(bug, [Edit("must_have", old="documentation")])
    assert sections.compare(desk.briefs.get(bug, 1), desk.briefs.get(bug)) == []


def test_an_edit_that_changes_nothing_or_is_wrong_makes_no_version(desk, bug):
    assert desk.briefs.edit(bug, [Edit("timeline")]).version == 1
    for wrong in (
        Edit("colour", new="red"),
        Edit("requirements", old="absent"),
        Edit("topic", new="x" * 20_000),
    ):
        with pytest.raises(UsageError):
            desk.briefs.edit(bug, [Edit("timeline", new="soon"), wrong])
    assert len(desk.briefs.versions(bug)) == 1


def test_answers_and_edits_outlive_a_change_to_the_item(desk, add):
    item = add("Export crashes", external_id="E-1")
    desk.briefs.answer(item.id, {"version": "4.2"})
    desk.briefs.edit(item.id, [Edit("constraints", new="No new dependency")])
    add("Export crashes", "Expected: a file", external_id="E-1")
    brief = desk.briefs.of(item.id)
    assert (brief.version, brief.bug.expected, brief.bug.version) == (4, "A file", "4.2")
    assert brief.constraints == ["No new dependency"]


def test_a_corrected_type_reshapes_the_brief(desk, add):
    item = add("Export of hidden columns")
    assert desk.briefs.of(item.id).bug is None
    desk.decisions.correct([item.id], "bug")
    assert desk.briefs.of(item.id).objective == "Fix: Export of hidden columns"


def test_an_edit_voids_an_approval(desk, add):
    item = add("Leaked token in the build logs")
    desk.decisions.correct([item.id], "security")
    desk.decisions.approve([item.id])
    desk.briefs.edit(item.id, [Edit("must_have", new="delete the logs")])
    after = desk.items.get(item.id)
    assert (after.approved_by, after.waiting_on) == (None, "approval")


def test_the_brief_of_finished_work_cannot_change(desk, bug):
    desk.decisions.done([bug], "Guarded the empty case")
    with pytest.raises(Refused, match="reopen"):
        desk.briefs.edit(bug, [Edit("timeline", new="soon")])


def test_the_reply_asks_each_open_question_in_the_requesters_language(desk, add):
    item = add("Падает экспорт отчёта")
    reply = desk.briefs.reply(item.id)
    assert "В какой версии это происходит?\n   Если не уточните: Последний выпуск." in reply


def test_briefs_can_be_switched_off(desk, bug, monkeypatch):
    monkeypatch.setenv("INTAKE_DISABLED", "1")
    assert desk.briefs.of(bug) is desk.briefs.for_submit(bug) is None
    assert briefs.of_item(desk.store, bug) == []


def test_purging_an_item_removes_every_version(desk, bug):
    desk.briefs.answer(bug, {"version": "4.2"})
    desk.purges.purge([bug])
    assert briefs.of_item(desk.store, bug) == []
