import random
from itertools import product
from operator import eq
from statistics import fmean

import pytest

from tests.benchmarks import short_queries
from triagedesk.storage.texts import Text


def test_teach_closes_history_and_reports_cross_validation(desk, run, export, tickets):
    path = export(tickets)
    result = run("teach", path, "--label", "label", "--json").json
    assert (result["added"], result["failed"]) == (360, 0)
    assert result["cross_validation"]["tested"] == 360
    assert result["cross_validation"]["accuracy"] > 0.95
    assert desk.items.count() == 0
    again = run("teach", path, "--label", "label")
    assert "0 added, 0 updated, 360 unchanged" in again.out
    assert "Cross-validated accuracy" in again.out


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
