import pytest

WISH = "Feature request: please add a dark theme"


@pytest.fixture
def desk(reopen):
    return reopen('profile = "maintainer"')


def risk(desk, item):
    return desk.items.get(item.id).risk


def test_a_guess_is_never_of_low_risk_and_keeps_its_place(desk, add):
    wish, bug = add(WISH, into=desk), add("Bug: the export crashes with an error", into=desk)
    assert (wish.type, wish.unsure, wish.risk, wish.priority) == (
        "feature",
        False,
        "unknown",
        "low",
    )
    assert [each.id for each in desk.items.list()] == [bug.id, wish.id]
    assert desk.readiness.strictness(wish.risk) == desk.readiness.strictness("low")


def test_a_person_makes_it_low_and_undo_takes_that_back(desk, add):
    item = add(WISH, into=desk)
    desk.decisions.accept([item.id])
    assert risk(desk, item) == "low"
    desk.decisions.undo()
    assert risk(desk, item) == "unknown"
    desk.decisions.correct([item.id], "question")
    assert risk(desk, item) == "low"


@pytest.mark.parametrize("via", ["auto", "rule", "agent"])
def test_nothing_automatic_makes_it_low(desk, add, via):
    item = add(WISH, into=desk)
    desk.decisions.by(via).accept([item.id])
    assert risk(desk, item) == "unknown"
    desk.decisions.by(via).correct([item.id], "docs")
    assert risk(desk, item) == "unknown"


def test_a_trackers_label_does_not_make_it_low(desk, add):
    item = add(WISH, into=desk)
    with desk.lifecycle.changing() as changes:
        changes.take_label(item, "question", None)
    assert risk(desk, item) == "unknown"
    desk.decisions.accept([item.id])
    assert risk(desk, item) == "low"


def test_a_query_tells_unknown_from_low(desk, add):
    guessed, decided = add(WISH, into=desk), add("Feature request: add an emoji picker", into=desk)
    desk.decisions.accept([decided.id])

    def found(query):
        return {each.id for each in desk.items.list(f"is:any {query}")}

    assert (found("risk:low"), found("risk:unknown")) == ({decided.id}, {guessed.id})
    assert (found("risk:<medium"), found("risk:>=medium")) == ({guessed.id, decided.id}, set())


def test_unknown_sorts_before_low(desk, add):
    decided, guessed = add(WISH, into=desk), add("Feature request: add an emoji picker", into=desk)
    desk.decisions.accept([decided.id])
    for order, wanted in (("risk", [guessed.id, decided.id]), ("-risk", [decided.id, guessed.id])):
        assert [each.id for each in desk.items.list(f"sort:{order}")] == wanted
