import json

import pytest
from click.testing import CliRunner

from triagedesk.cli.main import cli

CONTRACT = """raw_query received_at intent intent_confidence topic target_audience geography
monetization_model budget_constraints timeline deliverables ambiguities objective requirements
in_scope out_of_scope acceptance intake_model intake_cost_usd intake_duration_s"""


def test_a_text_is_briefed_with_no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = CliRunner().invoke(
        cli, ["brief", "--text", "-", "--profile", "research", "--json"], input="Нужен TAM"
    )
    brief = json.loads(ran.stdout)
    assert set(CONTRACT.split()) <= set(brief)
    assert brief["deliverables"] == [
        {"name": "market_sizing", "raw_phrase": "Нужен TAM", "priority": "must_have"}
    ]
    assert "tests" in CliRunner().invoke(cli, ["brief", "--text", "Add unit tests"]).stdout
    assert list(tmp_path.iterdir()) == []


def test_an_item_is_answered_edited_and_compared(run, add):
    add("Export crashes \x1b[31m[/red]", external_id="E-1")
    page = run("brief", "E-1").out
    assert "version: Which version shows it?" in page
    assert "\x1b" not in page
    assert "1. " in run("brief", "E-1", "--reply").out
    run(
        "brief",
        "E-1",
        "--answer",
        "version=4.2",
        "--answer",
        "steps",
        "--set",
        "timeline=by Friday",
    )
    assert [each["change"] for each in run("brief", "E-1", "--versions", "--json").json] == [
        "written by rules",
        "answered version, steps",
        "edited timeline",
    ]
    assert run("brief", "E-1", "--compare", 2).out == "Timeline\n  + by Friday\n"
    assert run("brief", "E-1", "--version", 1, "--json").json["timeline"] is None


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "either"),
        (["--text", " "], "empty"),
        (["--text", "x", "--versions"], "give its ID"),
        (["--text", "x", "--model"], "no model is set up"),
        (["1", "--answer", "colour=red"], "answer one of"),
        (["1", "--set", "timeline"], "FIELD=TEXT"),
        (["1", "--compare", "9"], "no version 9"),
    ],
)
def test_wrong_usage_says_what_to_do(run, add, arguments, complaint):
    add("Export crashes")
    ran = run("brief", *arguments)
    assert (ran.code, ran.out) == (2, "")
    assert complaint in ran.err


def test_templates_are_listed_and_printed(run):
    assert "bug" in [each["name"] for each in run("templates", "--json").json]
    assert "Steps to reproduce:" in run("templates", "bug").out
    assert run("templates", "poem").code == 2
