import pytest

CONFUSED = [
    "Payroll ledger crashes for March",
    "Wrong totals after midnight in the payroll ledger",
    "A clerk says that our payroll ledger is broken",
]


@pytest.fixture
def reviewed(desk, add):
    """Three bugs corrected to ops, one accepted, and one left alone."""
    wrong = [add(title) for title in CONFUSED]
    right = add("The calendar crashes")
    add("Customers like the new menu")
    desk.decisions.correct(wrong, "ops", reason="upkeep")
    desk.decisions.accept([right])
    return wrong


def test_accuracy_counts_reviewed_items_only(run, reviewed, taught, tickets):
    taught(tickets[:20])
    report = run("feedback", "accuracy", "--json").json
    assert report["overall"] == {"total": 4, "corrected": 3, "accuracy": 0.25}
    assert report["by_type"]["bug"]["corrected"] == 3
    assert report["by_type"]["ops"]["recall"] == 0
    assert report["confusions"] == [{"suggested": "bug", "decided": "ops", "count": 3}]
    assert "bug corrected to ops: 3 times" in run("feedback", "accuracy").out


def test_with_nothing_reviewed_there_is_no_accuracy(run):
    report = run("feedback", "accuracy", "--json").json
    assert (report["overall"]["accuracy"], report["suggestions"]) == (None, [])
    assert "Nothing reviewed" in run("feedback", "accuracy").out


def test_an_item_counts_once_by_its_first_suggestion_and_last_decision(desk, add):
    item = add("The calendar crashes")
    desk.decisions.correct([item.id], "ops")
    desk.decisions.correct([item.id], "bug")
    overall = desk.feedback.accuracy().overall
    assert (overall.total, overall.corrected) == (1, 0)


def test_history_is_newest_first_without_undone_decisions(desk, run, reviewed):
    assert run("feedback", "history", "--json").json[0]["corrected"] == "bug"
    desk.decisions.undo()
    (entry,) = run("feedback", "history", "--limit", 1, "--json").json
    expected = {"item": reviewed[-1].id, "original": "bug", "corrected": "ops", "reason": "upkeep"}
    assert entry.items() >= (expected | {"actor": desk.actor}).items()
    assert "bug -> ops" in run("feedback", "history").out


def test_a_repeated_confusion_suggests_the_phrase_behind_it(desk, reviewed):
    (advice,) = desk.feedback.accuracy().suggestions
    assert (advice.type, advice.phrase, advice.list) == ("ops", "payroll ledger", "strong_cues")


def test_a_cue_that_keeps_misleading_is_offered_for_dropping(desk, add):
    ships = [add(f"Ship the {thing}") for thing in ("chairs", "monitors", "desks")]
    desk.decisions.correct(ships, "ops")
    changes = [(each.type, each.phrase, each.list) for each in desk.feedback.accuracy().suggestions]
    assert ("launch-asset", "ship", "false_cues") in changes


def test_a_preview_shows_what_applying_does_and_reverting_undoes(desk, run, add, reviewed, inbox):
    item = add("Thursday", "See the market desk about lunch, chairs and the payroll ledger.")
    desk.classifier.refresh()
    before = inbox()
    moves = run("feedback", "apply", 1, "--preview", "--json").json["moves"]
    assert inbox() == before
    assert item.id in [each["item"] for each in moves]
    assert run("feedback", "apply", 1, "--json").json["resuggested"] == len(moves)
    assert all(inbox()[each["item"]][0] == each["after"] for each in moves)
    assert desk.feedback.accuracy().suggestions == []
    assert "payroll ledger" in run("feedback", "cues").out
    assert run("feedback", "revert", "ops", "payroll ledger").code == 0
    assert inbox() == before


def test_naming_a_change_that_does_not_exist_is_an_error(run):
    assert run("feedback", "apply", 1).code == 2
    assert "feedback cues" in run("feedback", "revert", "ops", "nothing").err
