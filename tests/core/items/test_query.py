import time
from datetime import UTC, datetime, timedelta

import pytest

from triagedesk import UsageError


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


@pytest.fixture
def found(desk, add):
    fields = {"Affects Version/s": "3.1\n3.2", "Points": "10", "Parts": "api, web"}
    add(
        "Crash with an error on save",
        labels=("Needs Repro",),
        created_at=ago(days=3),
        fields=fields,
    )
    add("Leaked secret: a vulnerability", created_at=ago(hours=1), fields={"Points": "9"})
    add(
        "Nightly backup cron needs a runbook",
        labels=("Срочно",),
        source="infra",
        fields={"Points": "n/a"},
    )
    desk.decisions.reject([add("Crash in the old importer, an error")])
    return desk.items.ids


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", {1, 2, 3}),
        ("is:any", {1, 2, 3, 4}),
        ("status:rejected", {4}),
        ("type:BUG", {1}),
        ("type:bug,security", {1, 2}),
        ("-type:bug", {2, 3}),
        ("-assignee:me", {1, 2, 3}),
        ("risk:>=high", {2}),
        ('label:"needs repro"', {1}),
        ("label:срочно", {3}),
        ("source:inf*", {3}),
        ("age:>2d", {1}),
        ("age:<2h", {2, 3}),
        ("affects_version_s:3.2", {1}),
        ("affects_version_s:3", set()),
        ("points:>9", {1}),
        ("points:<10", {2}),
        ("parts:web", {1}),
        ('parts:"api, web"', {1}),
        ("-id:2", {1, 3}),
        ("crash is:any", {1, 4}),
        ("-crash", {2, 3}),
        ("id:T-4", {4}),
        ("title:[", set()),
        ("secret: vulnerability", {2}),
        ("can't C++ 100% ' ; --", set()),
    ],
)
def test_a_query_finds_what_it_says(found, query, expected):
    assert set(found(query)) == expected


def test_risk_comes_first_unless_another_order_is_asked(found):
    assert found()[0] == 2
    assert found("sort:oldest") == [1, 2, 3]
    assert found("sort:-id") == [3, 2, 1]


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("tpye:bug", 'try "type"'),
        ("is:unsur", 'try "unsure"'),
        ("age:>soon", "age:>2d"),
        ("repeats:1,2", "no list"),
        ("risk:>high,low", "no list"),
    ],
)
def test_a_mistake_is_named_with_its_fix(desk, query, advice):
    with pytest.raises(UsageError, match=advice):
        desk.items.ids(query)


def test_completion_offers_fields_and_the_values_in_use(desk, found):
    assert desk.items.complete("type:bug aff") == ["type:bug affects_version_s:"]
    assert desk.items.complete("-label:ne") == ['-label:"Needs Repro"']
    assert desk.items.complete("type:bug,sec") == ["type:bug,security"]


def test_own_views_are_private_and_the_workspaces_are_shared(desk, found, reopen):
    desk.views.save("bugs", "type:bug")
    assert desk.views.counts()["bugs"] == 1
    theirs = reopen('[views]\nold = "age:>2d"', actor="colleague").views.counts()
    assert (theirs["old"], "bugs" in theirs) == (1, False)


def test_a_wrong_view_names_its_key(reopen):
    with pytest.raises(UsageError, match=r"views\.old: age"):
        reopen('[views]\nold = "age:>x"')


def test_a_day_is_the_local_one(desk, add, monkeypatch):
    add("Crash on save", created_at=datetime(2024, 5, 31, 23, tzinfo=UTC))
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "JST-9")
            time.tzset()
            assert desk.items.ids("created:2024-06-01") == [1]
    finally:
        time.tzset()


def test_a_purged_item_has_not_failed(run, found):
    assert run("purge", 1, "--yes").code == 0
    assert found("is:failed") == []


@pytest.mark.parametrize("term", ["-author:bot", "-kind:mail", "-owner:nobody", "-is:done"])
def test_a_negated_term_is_not_taken_for_an_option(run, add, term):
    add("Crash on save")
    assert [item["id"] for item in run("list", term, "--json").json] == [1]


@pytest.mark.parametrize("query", ['""', "sort:id", "is:inbox -label:", 'is:inbox ""'])
def test_a_query_with_an_empty_variable_decides_nothing(run, found, query):
    assert run("reject", "--where", query).code == 2
    assert len(found()) == 3


def test_a_refused_decision_still_prints_its_json(run):
    ran = run("undo", "--json")
    assert (ran.code, ran.json) == (1, [])


@pytest.mark.parametrize("value", ["10k", "100ms", "$5M", '"3 hours"'])
def test_a_number_with_a_unit_is_refused_and_not_compared_as_text(desk, add, value):
    add("The export stops", fields={"amount": "9", "version": "2024Q2"})
    assert desk.items.ids("version:>2024Q1") == [1]
    with pytest.raises(UsageError, match="without a unit"):
        desk.items.ids(f"amount:>{value}")


def test_the_case_of_a_turkish_i_does_not_matter(desk, add):
    add("İSTANBUL ışık arızası")
    assert desk.items.ids("title:istanbul title:IŞIK") == [1]
