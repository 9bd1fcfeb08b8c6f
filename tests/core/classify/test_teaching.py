import random
from datetime import date, timedelta
from itertools import product
from operator import eq
from statistics import fmean

import pytest

from tests.benchmarks import short_queries
from triagedesk.core.intake.feed import Feed
from triagedesk.storage.texts import Text


def test_teach_closes_history_and_reports_cross_validation(desk, run, export, tickets):
    path = export(tickets)
    result = run("teach", path, "--label", "label", "--json").json
    assert (result["added"], result["failed"]) == (360, 0)
    assert result["cross_validation"]["tested"] == 216
    assert result["cross_validation"]["accuracy"] > 0.95
    assert desk.items.count() == 0
    again = run("teach", path, "--label", "label")
    assert "0 added, 0 updated, 360 unchanged" in again.out
    assert "Accuracy on later items" in again.out


@pytest.mark.parametrize("column", ["label", "repo"])
def test_the_taught_column_cannot_leak_into_its_own_score(reopen, run, export, tickets, column):
    reopen("[classifier]\nlabel_hints = true")
    chance = random.Random(0)
    rows = [(title, chance.choice(["bug", "security"])) for title, _ in tickets]
    result = run("teach", export(rows, ("title", column)), "--label", column, "--json").json
    assert result["cross_validation"]["accuracy"] < 0.62


def test_teach_re_suggests_the_inbox(desk, add, taught, tickets):
    item = add("The upload crashes on tablets")
    result = taught([(title, "ops" if label == "bug" else label) for title, label in tickets[:90]])
    assert (result.resuggested, desk.items.get(item.id).type) == (1, "ops")


def test_a_trackers_usual_names_for_types_are_understood(desk, taught):
    labels = ["Bug", "enhancement", "p2, kind/defect", "Legal Compliance"]
    taught([(f"Ticket {number}", label) for number, label in enumerate(labels)])
    types = [desk.items.get(number).type for number in range(1, 5)]
    assert types == ["bug", "requirement", "bug", "legal-compliance"]


def test_unknown_labels_are_skipped_and_named(desk, run, export):
    path = export([("Crash", "bug"), ("Invoice", "billing"), ("Hello", "")])
    ran = run("teach", path, "--label", "label", "--json")
    assert (ran.code, ran.json["added"], ran.json["skipped"]) == (1, 1, 2)
    assert '"billing"' in ran.err
    assert "--add-types" in ran.err


@pytest.mark.parametrize(
    ("rows", "options", "complaint"),
    [
        ([("Invoice", "billing")], ["--label", "label"], "--add-types"),
        ([("Invoice", "bug")], ["--label", "kind"], 'no column "kind"'),
        ([("Invoice", "bug")], ["--label", "label", "--owner", "team"], 'no column "team"'),
        ([("Invoice", "")], ["--label", "label"], "no record has a value"),
        ([(n, n) for n in range(600)], ["--label", "label", "--add-types"], "at most 500"),
    ],
)
def test_a_file_that_cannot_teach_changes_nothing(desk, run, export, rows, options, complaint):
    ran = run("teach", export(rows), *options)
    assert (ran.code, desk.items.count("is:any"), len(desk.classifier.types())) == (2, 0, 12)
    assert complaint in ran.err


def test_added_types_keep_their_spelling_and_their_usual_owner(desk, add, run, export):
    rows = [(f"Charged twice for order {n}", "Billing, refunds", "finance") for n in range(6)]
    rows += [(f"Parcel {n} never arrived", "delivery", "depot") for n in range(6)]
    rows += [("Parcel is late", "Delivery", ""), ("Parcel lost", "urgent; delivery", "")]
    path = export(rows, ("title", "queue", "team"))
    result = run("teach", path, "--label", "queue", "--owner", "team", "--add-types", "--json").json
    assert result["new_types"] == ["Billing, refunds", "delivery"]
    item = add("My parcel has not arrived")
    assert (item.type, item.owner) == ("delivery", "depot")
    assert (
        run("correct", item.id, "--type", "Billing, refunds", "--json").json[0]["owner"]
        == "finance"
    )


def test_owners_are_learned_from_history(add, run, export, tickets):
    rows = [(title, label, "apps" if "mobile" in title else "web") for title, label in tickets]
    run("teach", export(rows, ("title", "label", "team")), "--label", "label", "--owner", "team")
    assert [add(f"The inbox crashes {where}").owner for where in ("on mobile", "in Safari")] == [
        "apps",
        "web",
    ]


def test_a_taxonomy_of_many_types_is_learned(taught):
    topics = ["card", "loan", "refund", "transfer", "statement", "pension", "cheque", "mortgage"]
    topics += ["passport", "voucher", "invoice", "deposit"]
    needs = [
        "late",
        "declined",
        "expensive",
        "missing",
        "frozen",
        "doubled",
        "expired",
        "stolen",
        "small",
    ]
    wordings = [
        "my {} is {}",
        "why is the {} {}?",
        "hi, {} seems {}",
        "{} {} again",
        "help: {} was {}",
    ]
    rows = [(w.format(t, n), f"{t}_{n}") for t, n, w in product(topics, needs, wordings)]
    result = taught(rows, add_types=True)
    assert len(result.new_types) == 108
    assert result.cross_validation.accuracy > 0.85


def test_many_types_are_told_apart_through_typos(desk, taught):
    queries = short_queries.generate(each=30)
    taught(queries[:1700], add_types=True)
    texts, labels = zip(*((Text(query), label) for query, label in queries[1700:]), strict=True)
    guesses = [each.type for each in desk.classifier.classify(texts)]
    assert fmean(map(eq, guesses, labels)) > 0.74


def test_a_teach_that_was_cut_short_is_finished_by_the_next_batch(
    desk, add, export, tickets, monkeypatch
):
    item = add("The upload crashes on tablets")
    rows = [(title, "ops" if label == "bug" else label, "night") for title, label in tickets]
    path, queue = export([*rows, ("Unlabelled", "", "")], ("title", "label", "team")), Feed.queue

    def killed_midway(feed, arrival):
        if arrival.record.title == tickets[300][0]:
            raise KeyboardInterrupt
        queue(feed, arrival)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Feed, "queue", killed_midway)
        desk.teacher.teach(path, "label", "team")
    assert desk.items.count("is:any") < 300
    path.unlink()
    desk.service.batch()
    assert (desk.items.count("is:any"), desk.items.count()) == (361, 1)
    assert (desk.items.get(item.id).type, desk.items.get(item.id).owner) == ("ops", "night")


def test_accuracy_is_measured_on_later_items_whatever_the_order_of_the_file(desk, export, tickets):
    swapped = {"bug": "requirement", "requirement": "user-signal", "user-signal": "bug"}
    rows = [
        (title, swapped[label] if day > 215 else label, date(2024, 1, 1) + timedelta(day))
        for day, (title, label) in enumerate(tickets)
    ]
    random.Random(0).shuffle(rows)
    taught = desk.teacher.teach(export(rows, ("title", "label", "created")), "label")
    assert taught.cross_validation.accuracy < 0.4


def test_an_undated_export_that_is_sorted_by_label_is_not_taken_for_drift(taught, tickets):
    assert taught(sorted(tickets, key=lambda row: row[1])).cross_validation.accuracy > 0.9


AREAS = ["net/http", "net/mail", "crypto/tls", "image/png", "archive/zip", "database/sql"]


@pytest.mark.parametrize("column", ["type", "owner"])
def test_an_area_is_told_by_its_name_in_a_stack_trace(desk, export, tickets, column):
    rows = [(title, AREAS[n % 6], "bug") for n, (title, _) in enumerate(tickets[:18])]
    path = export(rows, ("title", "area", "label"))
    columns = ("area",) if column == "type" else ("label", "area")
    desk.teacher.teach(path, *columns, add_types=True)
    traces = [Text("Panic", f"```\n/usr/lib/go/src/{area}/reader.go:41\n```") for area in AREAS]
    assert [getattr(each, column) for each in desk.classifier.classify(traces)] == AREAS


def test_once_encoded_an_item_is_routed_by_its_meaning(desk, add, taught):
    said = {
        "alpha": ["The parcel never came", "Courier left the box outside", "Shipment is late"],
        "beta": ["I was billed twice", "The invoice total is wrong", "Refund my payment"],
        "gamma": ["My password is refused", "Cannot sign in", "Login code never works"],
    }
    rows = [
        (f"{text}{end}", name) for end in ("", " again") for name in said for text in said[name]
    ]
    taught(rows, add_types=True)
    texts = ["Where has my delivery got to?", "You overcharged me", "Locked out of my account"]
    ids = [add(text).id for text in texts]
    before = desk.items.get_many(ids)
    desk.background.finish()
    after = desk.items.get_many(ids)
    assert [each.type for each in after] == list(said)
    assert [each.confidence for each in after] != [each.confidence for each in before]


def test_history_is_fitted_again_only_once_nearly_all_of_it_is_encoded(desk, taught, tickets):
    def fitted():
        return desk.classifier.new_learner(desk.types.taxonomy()).model().fitted

    taught(tickets[:120])
    before = desk.store.rows("select * from model_parts")
    assert desk.index.encodings.claim()
    desk.index.encodings.encode_phrases(desk.types.taxonomy().phrases)
    desk.index.encodings.encode(range(1, 81))
    assert not len(fitted().types.head.meaning.centre)
    assert desk.store.rows("select * from model_parts") == before
    desk.index.encodings.encode(range(81, 121))
    assert len(fitted().types.head.meaning.centre)
