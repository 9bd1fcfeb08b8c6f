import pytest

from triagedesk.tui.screens.brief import BriefScreen
from triagedesk.tui.screens.request import RequestScreen


@pytest.fixture
def bug(desk, add):
    item = add("Export crashes on [/tmp] paths")
    desk.decisions.correct([item.id], "bug")
    return item.id


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_brief_shows_readiness_deliverables_and_questions(console, bug, size):
    ui = console(lambda: BriefScreen(bug), size)
    for words in (
        "Fix: Export crashes on [/tmp] paths",
        "Readiness",
        "bug_fix",
        "Which version shows it?",
    ):
        assert words in ui.text


def test_an_answer_makes_a_version_that_can_be_compared(console, desk, bug):
    ui = console(lambda: BriefScreen(bug))
    ui.type("aversion\n4.2\n")
    assert "version 2" in ui.status
    assert desk.briefs.of(bug).bug.version == "4.2"
    ui.type("v")
    assert "from v1 to v2" in ui.text
    assert "+  4.2" in ui.text


def test_defaults_close_every_question(console, desk, bug):
    ui = console(lambda: BriefScreen(bug))
    ui.type("d")
    assert desk.briefs.questions(bug) == []
    ui.type("a")
    assert "no question is open" in ui.status


def test_the_questions_are_copied_as_a_reply(console, desk, bug):
    ui = console(lambda: BriefScreen(bug))
    ui.type("y")
    assert ui.app.clipboard == desk.briefs.reply(bug) != ""


def test_an_entry_is_edited_and_a_priority_changed(console, desk, bug):
    console(lambda: BriefScreen(bug)).type("eadd timeline\nby Friday\np\n")
    brief = desk.briefs.of(bug)
    assert (brief.timeline, brief.deliverables[0].priority) == ("by Friday", "nice_to_have")


def test_with_no_model_the_key_says_what_to_set(console, bug):
    ui = console(lambda: BriefScreen(bug), (120, 24))
    ui.type("m")
    assert "no model is set up" in ui.status


def test_a_new_request_is_filled_in_from_a_template(console, desk, bug):
    ui = console(lambda: BriefScreen(bug), (120, 40)).open(RequestScreen)
    ui.press("ctrl+t").type("bug\n").press("ctrl+s")
    assert "write the request first" in ui.status
    ui.type("Import drops rows\t\t\tLoad a file\t\t\tEvery row")
    assert "Fix: Import drops rows" in ui.text
    ui.press("ctrl+s")
    brief = desk.briefs.of(bug + 1)
    assert (brief.bug.steps, brief.bug.expected, brief.bug.version) == (
        ["Load a file"],
        "Every row",
        None,
    )
    assert f"Added #{bug + 1}" in ui.status


def test_a_draft_is_not_discarded_without_asking(console, bug):
    ui = console(lambda: BriefScreen(bug)).open(RequestScreen)
    ui.type("quit the job queue\nsecond").press("up", "end").type("!").press("escape")
    assert "Discard" in ui.text
    ui.press("escape")
    assert "quit the job queue!" in ui.text


def test_a_section_that_only_repeats_what_is_above_is_left_out(console, add):
    item = add("Wanted", "We need a landing page.")
    shown = console(lambda: BriefScreen(item.id)).text
    assert "landing page" in shown.partition("Deliverables")[2]
    assert "In scope" not in shown
