import random

import numpy as np
import pytest

from triagedesk import Desk
from triagedesk.core.classify.model.fitting import Fitted
from triagedesk.core.readers.records import Record
from triagedesk.storage.texts import Text

ALIKE = [
    (
        "Stripe webhook retries fail with an error",
        "The Stripe webhook for invoices is retried all night.",
    ),
    (
        "Stripe webhook retry error for invoices",
        "Invoices from the Stripe webhook are retried again.",
    ),
    ("Error: Stripe invoice webhook retries", "The webhook from Stripe keeps being retried."),
]
UNRELATED = [
    ("Avatar upload fails with an error", "Choosing a photo shows a red message."),
    ("Calendar crashes on the last day of the month", ""),
    ("Thursday", "See you at lunch."),
    ("Draft the release notes", ""),
    ("Приложение вылетает при открытии профиля", ""),
]


@pytest.fixture(params=["fresh", "with history", "without a model"])
def team(request, desk, reopen, taught, tickets):
    if request.param == "with history":
        taught(tickets)
    return reopen('[memory]\nmodel = "none"') if request.param == "without a model" else desk


def test_a_correction_moves_similar_items_and_no_others(team, add, inbox):
    first, *similar = (add(*each, into=team) for each in ALIKE)
    others = [add(*each, into=team) for each in UNRELATED]
    assert {each.type for each in similar} == {"bug"}
    team.decisions.correct([first.id], "ops")
    assert team.classifier.refresh() == 2
    for each in team.items.get_many(item.id for item in similar):
        assert (each.type, each.owner, each.action) == ("ops", "operations", "create-runbook")
        assert f"#{first.id}" in each.rationale
        assert "stripe" in each.rationale or "webhook" in each.rationale
    assert [inbox(team)[each.id][0] for each in others] == [each.type for each in others]
    assert team.classifier.refresh() == 0


def test_corrections_that_share_a_word_teach_that_word(team, add):
    titles = [
        "Payroll run failed for the Berlin office",
        "Wrong tax code in payroll",
        "Payroll export to the bank is broken",
        "Overtime missing from payroll",
        "Payroll sync error with the HR system",
    ]
    team.decisions.correct([add(title, into=team) for title in titles], "ops")
    item = add("Bonus for contractors not paid in the March payroll", into=team)
    assert (item.type, '"payroll"' in item.rationale) == ("ops", True)
    assert add(*UNRELATED[1], into=team).type == "bug"


def test_undo_unlearns_exactly(team, add, inbox):
    first, *_ = [add(*each, into=team) for each in ALIKE + UNRELATED]
    before = inbox(team)
    team.decisions.correct([first.id], "ops", "payments")
    assert team.classifier.refresh()
    team.decisions.undo()
    team.classifier.refresh()
    assert inbox(team) == before


def test_the_owner_is_learned_apart_from_the_type(team, add):
    first, *_ = (add(*each, into=team) for each in ALIKE)
    other = add(*UNRELATED[1], into=team)
    team.decisions.correct([first.id], "bug", "payments")
    team.classifier.refresh()
    again = add(*ALIKE[1], into=team)
    assert (again.type, again.owner) == ("bug", "payments")
    assert team.items.get(other.id).owner == "debugger"


def test_one_russian_correction_does_not_move_all_russian_items(desk, add):
    first = add("Ошибка выгрузки накладных в бухгалтерию")
    similar, other = add("Выгрузка накладных в бухгалтерию, ошибка"), add("Ошибка на экране входа")
    desk.decisions.correct([first.id], "ops")
    desk.classifier.refresh()
    assert [desk.items.get(each.id).type for each in (similar, other)] == ["ops", "bug"]


def test_a_persons_choice_is_never_overwritten(desk, add):
    first, second, third = (add(*each) for each in ALIKE)
    desk.decisions.accept([third.id])
    desk.decisions.correct([first.id, second.id], "ops")
    desk.classifier.refresh(thorough=True)
    assert desk.items.get(third.id).type == "bug"


@pytest.mark.parametrize("via", ["rule", "agent"])
def test_only_people_teach(desk, add, inbox, via):
    first, second, _ = (add(*each) for each in ALIKE)
    desk.decisions.by(via).correct([first.id], "ops")
    assert desk.classifier.refresh(thorough=True) == 0
    assert inbox()[second.id][:3] == ("bug", "debugger", second.confidence)


def test_the_order_of_decisions_does_not_matter(tmp_path_factory):
    def after(order):
        with Desk.create(tmp_path_factory.mktemp("order")) as desk:
            ids = desk.intake.take([Record(*each) for each in ALIKE + UNRELATED])
            for number in order:
                desk.decisions.correct([ids[number]], ["ops", "bug", "research"][number % 3])
                desk.classifier.refresh()
            return desk.classifier.alternatives(ids[-1])

    assert after([4, 2, 5, 0, 3, 1]) == after(range(6))


def test_another_process_loads_the_model_and_does_not_fit_it(
    desk, reopen, taught, tickets, monkeypatch
):
    taught(tickets)
    texts = [Text(*each) for each in ALIKE + UNRELATED]
    expected = desk.classifier.classify(texts)
    monkeypatch.delattr(Fitted, "fit")
    assert reopen().classifier.classify(texts) == expected


def test_a_damaged_stored_model_is_fitted_again(desk, reopen, taught, tickets):
    taught(tickets[:60])
    texts = [Text(*each) for each in UNRELATED]
    expected = desk.classifier.classify(texts)
    desk.store.execute("update model_parts set data = substr(data, 1, 100)")
    assert reopen().classifier.classify(texts) == expected


def test_forgetting_an_item_drops_the_model_that_was_made_from_it(desk, taught, tickets):
    taught(tickets[:30])
    assert desk.store.value("select count(*) from model_parts")
    desk.classifier.forget(1)
    assert not desk.store.value("select count(*) from model_parts")


@pytest.mark.parametrize(
    "examples", [[], [("Session cookie can be forged by an attacker", "security")]]
)
def test_a_flood_of_common_types_does_not_drown_a_risky_one(add, taught, tickets, examples):
    taught(tickets + examples)
    assert add("SQL injection in the search crashes the report for guests").type == "security"
    assert add("The search crashes the report for guests").type == "bug"


def test_alternatives_rank_every_type_with_the_suggestion_first(desk, add, taught, tickets):
    taught(tickets[:90])
    item = add("Customers say the export crashes")
    names, odds = zip(*desk.classifier.alternatives(item.id), strict=True)
    assert set(names) == set(desk.classifier.types())
    assert set(names[:2]) == {"bug", "user-signal"}
    assert (names[0], round(odds[0], 2)) == (item.type, item.confidence)
    assert sum(odds) == pytest.approx(1, abs=1e-4)


def test_similar_items_are_revised_even_past_the_refresh_limit(reopen, add):
    desk = reopen("[classifier]\nrefresh_limit = 1")
    add("Outage in the east", into=desk)
    first, *_ = [add(*each, into=desk) for each in ALIKE]
    desk.decisions.correct([first.id], "ops")
    assert desk.classifier.refresh() == 2


def shuffled_labels(tickets):
    labels = [label for _, label in tickets]
    random.Random(0).shuffle(labels)
    return [(title, label) for (title, _), label in zip(tickets, labels, strict=True)]


def test_confidence_follows_how_well_the_examples_can_be_predicted(add, taught, tickets):
    taught(tickets)
    assert add("The inbox crashes on mobile").confidence >= 0.95
    taught(shuffled_labels(tickets))
    assert add("The inbox crashes on mobile").unsure


AUTO = "[classifier]\nauto_accept = 0.95"


def test_a_type_that_was_never_tried_does_not_borrow_the_others_confidence(add, taught, tickets):
    taught(tickets)
    item = add("Outage: SEV1, site down")
    assert (item.type, item.confidence) == ("incident", 0.89)


def test_auto_accept_is_off_until_it_is_asked_for(add, taught, tickets):
    taught(tickets)
    assert add("The inbox crashes on mobile").status == "inbox"


def test_auto_accept_takes_sure_items_and_does_not_learn_from_them(reopen, add, taught, tickets):
    desk = reopen(AUTO)
    taught(tickets, into=desk)
    model = desk.classifier.learner().model()
    sure, vague = add("The upload crashes on tablets", into=desk), add("Thursday", into=desk)
    assert (sure.type_by, sure.status, vague.status) == ("auto", "active", "inbox")
    assert desk.classifier.learner().model() is model
    assert "bug" in desk.feedback.accuracy().auto_accept.from_confidence


@pytest.mark.parametrize(
    "examples", [lambda rows: rows[:30], shuffled_labels], ids=["few", "noisy"]
)
def test_auto_accept_waits_until_the_precision_is_shown(reopen, add, taught, tickets, examples):
    desk = reopen(AUTO)
    taught(examples(tickets), into=desk)
    assert add("The upload crashes on mobile", into=desk).status == "inbox"


def test_a_type_that_needs_approval_is_never_auto_accepted(reopen, taught, tickets):
    desk = reopen(AUTO)
    taught(
        [(title, "incident" if label == "bug" else label) for title, label in tickets], into=desk
    )
    (suggestion,) = desk.classifier.classify([Text("The upload crashes on mobile")])
    assert (suggestion.type, suggestion.auto_accept) == ("incident", False)
    assert "incident" not in desk.feedback.accuracy().auto_accept.from_confidence
    assert suggestion.confidence > 0.95


def test_nothing_is_auto_accepted_while_a_type_that_needs_approval_is_plausible(
    reopen, taught, tickets
):
    desk = reopen(AUTO)
    taught(tickets, into=desk)
    model = desk.classifier.learner().model()
    names = model.taxonomy.names
    model.thresholds[names.index("bug")] = 0.5

    def accepted(rival):
        odds = np.full((1, len(names)), 1e-6, np.float32)
        odds[0, names.index("bug")], odds[0, names.index(rival)] = 0.85, 0.15
        scores = model.cues_alone(np.log(odds) / model.fitted.plain.inverse_temperature)
        return model.judge(scores).acceptable

    assert (accepted("requirement"), accepted("security")) == ([True], [False])


def test_deciding_the_top_of_the_inbox_does_not_make_the_rest_like_it(desk, tickets):
    form = "Our team uses the hosted edition every day, and has done since the spring."
    wanted = dict(tickets[:240])
    desk.intake.take([Record(title, form) for title in wanted])
    top = [item for item in desk.items.list() if wanted[item.title] == "bug"][:30]

    def right():
        rest = [item for item in desk.items.list() if wanted[item.title] != "bug"]
        return sum(item.type == wanted[item.title] for item in rest)

    before = right()
    desk.decisions.correct(top, "ops")
    desk.classifier.refresh()
    assert right() >= 0.95 * before
    assert desk.items.count("type:ops") > 30 + 25


def test_the_accuracy_report_says_what_the_inbox_is_likely_to_score(desk, add, taught, tickets):
    assert desk.feedback.accuracy().inbox.accuracy is None
    taught(shuffled_labels(tickets))
    desk.decisions.accept([add("The inbox crashes on mobile").id])
    add("The inbox freezes for guests")
    report = desk.feedback.accuracy()
    assert (report.overall.accuracy, report.inbox.undecided) == (1, 1)
    assert report.inbox.accuracy < 0.5
