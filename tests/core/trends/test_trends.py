import random
from datetime import UTC, datetime, timedelta
from math import comb, log10

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.notices import ago, alert, fire, pods
from triagedesk.core.readers.records import Record
from triagedesk.core.trends import surprise
from triagedesk.storage.messages import Message

THINGS = [
    "invoice",
    "avatar",
    "calendar",
    "printer",
    "dashboard",
    "export",
    "wiki",
    "laptop",
    "survey",
    "badge",
    "map",
    "font",
]
WRONGS = [
    "is slow",
    "has a typo",
    "needs an owner",
    "looks dated",
    "is misaligned",
    "lacks a label",
]
FAULT = [
    "Cannot log in since this morning",
    "Login page rejects my password",
    "Sign-in fails for our whole team",
    "Locked out of my account, login keeps failing",
    "Unable to sign in with the right password",
]


def reports(desk, titles, hours, **more):
    """Each is created at its own number of hours ago."""
    now = datetime.now(UTC)
    made = zip(titles, (now - timedelta(hours=each) for each in hours), strict=False)
    return desk.intake.take([Record(title, created_at=at, **more) for title, at in made])


def usual(desk, count=200, days=70):
    chance = random.Random(1)
    titles = (f"The {chance.choice(THINGS)} {chance.choice(WRONGS)}" for _ in range(count))
    reports(desk, titles, (chance.uniform(0, days * 24) for _ in range(count)))


def rising(desk, since="7d"):
    report = desk.trends.report(since)
    return [*report.new, *report.growing]


@pytest.mark.parametrize("history", [0, 12, 200])
def test_five_reports_of_one_fault_in_an_hour_are_noticed(desk, history):
    usual(desk, history)
    assert rising(desk) == desk.trends.emerging() == []
    ids = reports(desk, FAULT, [0.9, 0.7, 0.5, 0.3, 0.1])
    for (found,) in (rising(desk), rising(desk, "1h"), desk.trends.emerging()):
        assert (found.items, found.name in FAULT, sum(found.plot)) == (ids, True, 5)
        assert desk.items.ids(f"{found.query} sort:id") == ids
    assert "## Emerging" in desk.digests.since().markdown()


ONE_PRODUCT = [
    "Fix intermittent failure of TestBlockReader",
    "Support PEM keystores in the storage client",
    "Storage client fails to load openssl 3",
    "Replace the tracer with a no-op one",
    "The guide to the copy tool is wrong",
    "Avoid a null pointer in Path.getParent",
    "No ARM binaries in the 3.3 releases",
    "Shut down the token service when it is idle",
    "Default connection timeout is too low",
    "Split duplicates records in compressed files",
    "Remove the exclusion rule from the pom",
    "Improve the committer's statistics",
]


@pytest.mark.parametrize("count", [5, 12])
@pytest.mark.parametrize("apart", [0, 0.07])
def test_a_new_desks_first_tickets_are_no_cluster(desk, count, apart):
    hours = [0.1 + apart * n for n in range(count)]
    reports(desk, ONE_PRODUCT, hours, body="It happens on trunk. See the log of the last build.")
    assert rising(desk) == desk.trends.emerging() == []


@pytest.mark.parametrize("history", [0, 200])
def test_an_export_with_no_dates_is_no_burst(desk, write, history):
    usual(desk, history)
    rows = (f"{n},{title} ({n})" for n, title in enumerate(ONE_PRODUCT * 4 + FAULT[:3]))
    assert desk.intake.add([write("old.csv", "\n".join(["id,title", *rows]))]).added == 51
    assert rising(desk) == desk.trends.emerging() == []


def test_a_busy_week_makes_no_subject_look_busy(desk):
    usual(desk)
    usual(desk, 100, days=7)
    assert rising(desk) == []


def test_an_area_is_measured_against_its_own_rate(desk):
    usual(desk)
    titles = [f"Please review {thing} {n}" for n, thing in enumerate(THINGS * 6)]
    reports(desk, titles, range(5, 1680, 24), fields={"Component": "always"})
    reports(desk, THINGS[:6], range(200, 1680, 240), fields={"Component": "billing"})
    reports(desk, THINGS, range(2, 168, 14), fields={"Component": "billing"})
    (found,) = desk.trends.report().growing
    assert ("billing" in found.name, found.count, round(found.usual)) == (True, 12, 1)


def test_a_storm_is_one_noisy_line_and_no_cluster(desk):
    usual(desk)
    fire(desk, *pods(24), *(alert(began=n * 300) for n in range(1, 5)), alert("Once"))
    report = desk.trends.report()
    assert [(each.name, each.count) for each in report.noisy] == [
        ("CrashLoop", 24),
        ("DiskFull", 4),
    ]
    assert rising(desk) == []
    assert len(desk.items.ids(report.noisy[0].query)) == 24


def test_the_most_discussed_counts_people_in_the_window(desk, add, run):
    def talk(title, minutes, **more):
        said = (Message(f"Word {n}", f"user{n % 2}", ago(n), **more) for n in minutes)
        add(title, messages=tuple(said))

    talk("Hot", [1, 20, 41, 60_000])
    talk("Old", [60_000, 60_010, 60_020])
    talk("Bots", [1, 20, 40], automatic=True)
    (found,) = run("trends", "--json").json["discussed"]
    assert (found["name"], found["count"]) == ("#1 Hot", 3)
    assert "3 messages from 2" in run("trends").out


def test_an_old_export_says_why_nothing_stands_out(desk, run):
    reports(desk, FAULT, [9000] * 5)
    assert "try --until" in run("trends").err
    assert run("trends", "--until", "374d", "--json").json["new"][0]["count"] == 5
    assert [run("trends", "--since", bad).code for bad in ("soon", "2999-01-01", "0h")] == [2] * 3


def test_the_graph_takes_the_same_window(desk, run):
    reports(desk, ["Slow a", "Slow b"], [900, 901], fields={"host": "db-01", "service": "ledger"})
    reports(desk, ["Slow c", "Slow d"], [1, 2], fields={"host": "db-01", "service": "cart"})
    for name in (["db-01"], []):
        assert "ledger" in run("graph", *name).out
        recent = run("graph", *name, "--since", "7d").out
        assert ("cart" in recent, "ledger" in recent) == (True, False)


@given(st.integers(1, 60), st.integers(1, 60), st.floats(0.001, 0.999))
def test_the_tail_never_understates_a_chance(k, more, p):
    n = k + more - 1
    exact = sum(comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k, n + 1))
    assert log10(exact) - 1e-6 <= surprise._tail(k, n, p) <= log10(exact) + 0.7
