import pytest

from triagedesk import Refused, UsageError
from triagedesk.storage import decisions, learning

CRASH = "App crashes with an error on save", "A regression: saving throws an exception."
LEAK = "Leaked API secret in the repository", "A vulnerability: the credential is exposed."


def test_accept_routes_to_the_owner_and_teaches(desk, add):
    (item,) = desk.decisions.accept([add(*CRASH)]).items
    assert (item.status, item.waiting_on, item.owner) == ("active", "owner", "debugger")
    (taught,) = decisions.taught(desk.store)
    assert (taught.original, taught.corrected, taught.actor) == ("bug", "bug", desk.actor)


def test_accepting_twice_teaches_once(desk, add):
    item = add(*CRASH)
    desk.decisions.accept([item.id, item.id])
    assert desk.decisions.accept([item.id]).items
    assert len(decisions.taught(desk.store)) == 1


def test_accept_confirms_the_type_that_was_shown_not_a_later_suggestion(desk, add):
    item = add(*CRASH)
    desk.store.execute("update items set type = 'ops', owner = 'operations'")
    (accepted,) = desk.decisions.accept([item]).items
    assert (accepted.type, accepted.owner) == ("bug", "debugger")


def test_a_correction_brings_the_whole_route_of_its_type(desk, add):
    (item,) = desk.decisions.correct([add(*CRASH)], "Security", reason="exploitable").items
    assert (item.type, item.owner, item.action) == ("security", "security", "diagnose")
    assert item.waiting_on == "approval"
    assert decisions.taught(desk.store)[0].reason == "exploitable"


def test_an_unknown_type_is_refused_with_the_nearest(desk, add):
    with pytest.raises(UsageError, match='try "incident"'):
        desk.decisions.correct([add(*CRASH)], "incidnet")


def test_one_bad_id_does_not_stop_the_rest(desk, add):
    outcome = desk.decisions.accept([add(*CRASH).id, 99, "NOPE-1"])
    assert len(outcome.items) == 1
    assert len(outcome.refused) == 2


def test_done_needs_a_note_and_keeps_it_as_evidence(desk, add):
    item = add(*CRASH)
    with pytest.raises(UsageError, match="evidence"):
        desk.decisions.done([item], "  ")
    desk.decisions.done([item], "Guarded the null.")
    assert desk.items.get(item.id).status == "done"
    assert [each.summary for each in desk.work.evidence(item.id)] == ["Guarded the null."]
    assert desk.audit.verify() == []


def test_only_a_person_approves(desk, add):
    item = add(*LEAK)
    with pytest.raises(Refused):
        desk.decisions.by("agent").approve([item.id])
    (approved,) = desk.decisions.approve([item.id]).items
    assert (approved.approved_by, approved.waiting_on) == (desk.actor, "owner")


def test_an_edit_voids_the_approval_even_through_undo(desk, add):
    item = add(*LEAK, external_id="S-1")
    desk.decisions.approve([item])
    desk.decisions.correct([item.id], "incident")
    add(LEAK[0], "Now also drop the production database.", external_id="S-1")
    desk.decisions.undo()
    edited = desk.items.get(item.id)
    assert (edited.approved_by, edited.waiting_on) == (None, "approval")


def test_what_was_not_read_cannot_be_approved(desk, add):
    shown = add(*LEAK, external_id="S-1")
    add(LEAK[0], f"{LEAK[1]} Also drop the database.", external_id="S-1")
    assert "edited since" in desk.decisions.approve([shown]).refused[0]


def test_an_agent_neither_teaches_nor_overrules(desk, add):
    first, second = add(*CRASH), add(*CRASH)
    desk.decisions.by("agent").correct([first], "ops")
    assert decisions.taught(desk.store) == []
    desk.decisions.accept([second])
    assert desk.decisions.by("agent").correct([second.id], "ops").refused


def test_the_second_person_is_told(desk, add, reopen):
    shown = add(*CRASH)
    reopen(actor="first").decisions.correct([shown], "ops")
    assert "first decided it" in desk.decisions.accept([shown]).refused[0]
    assert desk.items.get(shown.id).type == "ops"
    assert "first decided it" in desk.decisions.correct([shown.id], "bug").notices[0]


def test_a_snooze_ends_by_itself(desk, add):
    item = add(*CRASH)
    desk.decisions.snooze([item], "2h")
    assert (desk.items.ids(), desk.items.ids("is:snoozed")) == ([], [item.id])
    desk.store.execute("update items set snoozed_until = '2020-01-01T00:00:00Z'")
    assert desk.items.ids("is:inbox") == [item.id]


def test_merges_cannot_form_a_circle(desk, add):
    first, second = add(*CRASH), add("Crash on save", "Only on Sundays.")
    desk.decisions.duplicate([second], first.id)
    assert "Only on Sundays." in desk.items.detail(first.id).body
    assert desk.decisions.duplicate([first], second.id).refused


@pytest.mark.parametrize(
    "decide",
    [
        lambda decide, ids: decide.accept(ids),
        lambda decide, ids: decide.correct(ids, "ops", "night-shift"),
        lambda decide, ids: decide.assign(ids, "sre", "me"),
        lambda decide, ids: decide.snooze(ids, "mon"),
        lambda decide, ids: decide.duplicate(ids, 1),
        lambda decide, ids: decide.reject(ids, "spam"),
        lambda decide, ids: decide.approve(ids),
        lambda decide, ids: decide.note(ids, "Looked at it."),
        lambda decide, ids: decide.done(ids, "Rotated the key."),
    ],
)
def test_undo_restores_a_bulk_decision_after_a_restart(desk, add, reopen, decide):
    ids = [add(*LEAK).id for _ in range(3)][1:]
    before = [desk.items.get(each).to_json() for each in ids]
    assert len(decide(desk.decisions, ids).items) == 2
    assert len(reopen().decisions.undo().items) == 2
    assert [desk.items.get(each).to_json() for each in ids] == before
    assert decisions.taught(desk.store) == desk.items.detail(ids[0]).notes == []
    assert desk.audit.verify() == []


def test_undo_of_a_reopening_closes_the_item_again(desk, add):
    item = add(*CRASH)
    (closed,) = desk.decisions.reject([item], "spam").items
    desk.decisions.reopen([item.id])
    desk.decisions.undo()
    assert desk.items.get(item.id).to_json() == closed.to_json()


def test_undo_leaves_a_colleagues_later_change_and_moves_on(desk, add, reopen):
    first, second = add(*CRASH), add(*CRASH)
    desk.decisions.reject([first])
    desk.decisions.accept([second])
    reopen(actor="colleague").decisions.correct([second.id], "ops")
    assert "colleague has decided" in desk.decisions.undo().refused[0]
    assert desk.items.get(second.id).type == "ops"
    assert desk.decisions.undo().items[0].status == "inbox"
    with pytest.raises(Refused, match="no decision"):
        desk.decisions.undo()


@pytest.mark.parametrize(
    "decide",
    [
        lambda rule, number: rule.assign([number], owner="bots"),
        lambda rule, number: rule.assign([number], assignee="bot"),
        lambda rule, number: rule.correct([number], "ops", "bots"),
        lambda rule, number: rule.accept([number]),
    ],
)
def test_a_rule_never_replaces_the_owner_or_user_that_a_person_chose(desk, add, decide):
    number = add("The export crashes").id
    desk.decisions.assign([number], owner="payments", assignee="ana")
    decide(desk.decisions.by("rule"), number)
    item = desk.items.get(number)
    assert (item.owner, item.owner_by, item.assignee) == ("payments", "person", "ana")


def test_a_rule_that_accepts_a_reopened_item_leaves_it_a_training_example(desk, add):
    number = add("The export crashes").id
    desk.decisions.correct([number], "ops")
    desk.decisions.reject([number])
    desk.decisions.reopen([number])
    desk.decisions.by("rule").accept([number])
    assert desk.items.get(number).status == "active"
    assert [(each.item_id, each.type) for each in learning.examples(desk.store)] == [
        (number, "ops")
    ]


@pytest.mark.parametrize(
    ("decide", "to", "said"),
    [
        (lambda do: do.accept([1]), "rejected", "it has been closed since"),
        (lambda do: do.reject([1]), "validated", "it has been reopened since"),
    ],
)
def test_undo_leaves_an_item_that_was_closed_or_reopened_since(desk, add, decide, to, said):
    add("The export crashes")
    decide(desk.decisions)
    with desk.lifecycle.changing() as changes:  # as a gate or a reply does, with no decision
        changes.move(desk.items.get(1), to)
    before = desk.items.get(1)
    assert said in desk.decisions.undo().refused[0]
    assert desk.items.get(1) == before
