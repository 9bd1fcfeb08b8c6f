import pytest

from tests.benchmarks.briefs import requests, vocabulary
from triagedesk.core.brief import coverage

REQUEST = "Give me the TAM, unit economics and a hiring plan for the bakery. A CJM is optional."
ALL = ["market_sizing", "unit_economics", "hiring_plan"]


@pytest.fixture
def missing(ask):
    def missing(result, request=REQUEST, profile="research"):
        checked = coverage.check(ask(request, profile), result, vocabulary(profile))
        return [each.name for each in checked.missing]

    return missing


def test_a_full_result_passes_without_its_optional_part(missing):
    result = (
        "# Market size\nAbout 40 million euros a year.\n\nLTV is 310 "
        "and CAC is 45.\n\nHiring: two bakers by May."
    )
    assert missing(result) == []


def test_the_forgotten_half_is_named(missing):
    assert missing("The TAM is about 40 million euros.") == ALL[1:]


def test_a_result_may_be_in_the_other_language(missing):
    assert missing("Объём рынка — 40 млн евро в год.", "Give me the TAM") == []


@pytest.mark.parametrize(
    "result",
    [
        "",
        REQUEST,
        f"You asked: {REQUEST}\nDone, thanks for waiting.",
        "Here are the TAM, unit economics and a hiring plan for the bakery.",
        "## TAM\n\n## Unit economics\n\n## Hiring plan\n",
        "1. TAM\n2. Unit economics\n3. Hiring plan",
        "## TAM\nTODO\n## Unit economics\nNot done yet.\n## Hiring "
        "plan\nWe ran out of time for this part.",
    ],
)
def test_repeating_the_request_or_putting_it_off_addresses_nothing(missing, result):
    assert missing(result) == ALL


def test_no_request_is_addressed_by_itself_or_by_its_own_brief(ask):
    for request in requests("regression")[::4]:
        name = request.get("profile", "research")
        brief = ask(request["text"], name)
        for echo in (request["text"], brief.model_dump_json(), brief.model_dump_json(indent=2)):
            assert coverage.check(brief, echo, vocabulary(name)).addressed == [], echo


def test_a_single_open_ended_request_is_addressed_by_any_answer_but_not_by_an_echo(missing):
    request = "Compare our plans with the market"
    assert missing("Ours cost a fifth less.", request, "rnd") == []
    assert missing(f"Task: {request}", request, "rnd") == ["compare_plans_market"]


@pytest.mark.parametrize(
    "result", ["ok", "Done.", "Task completed successfully!", "Sure, all good", "Готово"]
)
def test_an_acknowledgement_addresses_nothing(missing, result):
    assert missing(result, "Compare our plans with the market", "rnd") == ["compare_plans_market"]


def test_a_diff_shows_a_fix_and_its_tests(missing):
    request = "Fix the crash in the importer and add a regression test"
    diff = "+++ b/importer.py\n+    if not rows:\n+        return []\n"
    assert missing(diff, request, "rnd") == ["tests"]
    assert (
        missing(diff + "+def test_empty_file():\n+    assert load('') == []", request, "rnd") == []
    )


def test_a_guess_beside_the_one_thing_asked_for_does_not_make_its_coverage_harder(ask):
    brief = ask("Compare our plans with the market. I need a CJM.")
    plans = ask("Compare our plans with the market", "rnd").deliverables
    guessed = [each for each in brief.deliverables if each.name == "customer_journey_map"]
    brief = brief.model_copy(
        update={"deliverables": [*plans, *guessed], "inferred": ["customer_journey_map"]}
    )
    assert coverage.check(brief, "Ours cost a fifth less.", vocabulary("rnd")).missing == guessed
