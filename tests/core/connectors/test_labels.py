"""Types, owners and priorities, between a tracker's words and ours."""

import tomllib
from unittest.mock import patch

import pytest

from triagedesk.core.connectors import mapping
from triagedesk.core.connectors.services.forge import Forge

HOLE = "Remote code execution: an attacker can bypass authentication by SQL injection"


def test_connect_writes_the_mapping_and_labels_give_types_and_owners(forge, ok, item, desk):
    forge.open("Dark mode", labels=["enhancement", "area/search"])
    forge.open("Invoices are doubled", labels=["bug", "area/billing"], closed=True)
    ok("connect", *forge.arguments)
    (written,) = tomllib.loads(desk.workspace.config_path.read_text())["connections"].values()
    assert written["mapping"]["types"]["feature"] == ["enhancement"]
    assert written["mapping"]["owners"] == {"billing": ["area/billing"], "search": ["area/search"]}
    assert written["mapping"]["priorities"] == {"urgent": ["P0"], "normal": ["P3"]}
    routes = [(e.status, e.type, e.owner, e.type_by) for e in (item(1), item(2))]
    assert routes == [
        ("inbox", "feature", "search", "history"),
        ("done", "bug", "billing", "history"),
    ]


@pytest.mark.parametrize(
    ("labels", "found"),
    [
        (
            ["bug", "kind/bug", "kind/cleanup"],
            {"types": {"bug": ["kind/bug", "bug"], "cleanup": ["kind/cleanup"]}},
        ),
        (
            ["🐛 bug", "Type: Question :grey_question:"],
            {"types": {"bug": ["🐛 bug"], "question": ["Type: Question :grey_question:"]}},
        ),
        (
            ["C-bug", "T-compiler", "A-parser"],
            {"types": {"bug": ["C-bug"]}, "owners": {"parser": ["A-parser"]}},
        ),
        (
            ["area/docs", "area/api", "sig/node"],
            {"owners": {"docs": ["area/docs"], "api": ["area/api"]}},
        ),
        (
            ["priority: high", "good first issue", "error", "1"],
            {"priorities": {"high": ["priority: high"]}},
        ),
    ],
)
def test_labels_are_found_as_projects_spell_them(desk, labels, found):
    taxonomy = desk.types.taxonomy()
    assert mapping.discover({"labels": labels}, Forge.FIELDS, taxonomy, desk.interpreter) == found


def test_history_teaches_what_no_cue_says_and_connect_reports_its_score(github, run, item):
    github.add_label("kind/translation")
    for number in range(30):
        github.open(
            f"Catalan strings for screen {number}", labels=["kind/translation"], closed=True
        )
        github.open(f"Crash {number} on start", "A stack trace.", labels=["bug"], closed=True)
    fresh = github.open("Catalan strings for the settings")
    ran = run("connect", *github.arguments)
    assert "Learned from 60 labelled tickets" in ran.out
    assert (item(fresh).type, item(fresh).type_by) == ("translation", None)


def test_an_edited_mapping_applies_to_what_is_here(github, ok, item, configure):
    github.open("It does not start", labels=["kaputt"])
    ok("connect", *github.arguments)
    configure(mapping={"types": {"docs": "kaputt"}})
    ok("sync")
    assert (item(1).type, item(1).type_by) == ("docs", "history")


def test_a_correction_replaces_the_earlier_label_and_undo_brings_it_back(forge, ok, item):
    forge.open("Dark mode", labels=["bug", "area/search", "P3"])
    ok("connect", *forge.arguments, "--write")
    ok("correct", 1, "--type", "feature")
    ok("sync", "--now")
    assert forge.labels(1) == {"enhancement", "area/search", "P3"}
    ok("assign", 1, "--owner", "billing")
    ok("prioritize", 1, "--level", "urgent")
    ok("sync", "--now")
    assert forge.labels(1) == {"enhancement", "area/billing", "P0"}
    for _ in range(3):
        ok("undo")
    ok("sync", "--now")
    assert forge.labels(1) == {"bug", "area/search", "P3"}
    assert (item(1).type, item(1).owner, item(1).unread) == ("bug", "search", False)


def test_accepting_adds_the_label_and_its_undo_leaves_no_example(forge, ok, item):
    forge.open("It crashes with a stack trace")
    ok("connect", *forge.arguments, "--write")
    ok("accept", 1)
    ok("sync", "--now")
    assert forge.labels(1) == {"bug"}
    ok("undo")
    ok("sync", "--now")
    assert (forge.labels(1), item(1).type_by) == (set(), None)


def test_the_digest_counts_a_colleagues_label_as_an_update_and_not_our_own(forge, ok, desk, item):
    forge.open("It crashes with a stack trace")
    forge.open("Dark mode")
    ok("connect", *forge.arguments, "--write")
    desk.digests.mark_visit()
    ok("accept", item(1).id)
    forge.set_labels(2, "enhancement")
    ok("sync", "--now")
    ok("sync")
    (updated,) = (each for each in desk.digests.since().sections if each.heading == "Updated")
    assert [each.lead.id for each in updated.folds] == [item(2).id]


def test_a_label_that_a_colleague_adds_during_our_write_is_an_update(github, ok, desk, item):
    github.open("It crashes with a stack trace")
    ok("connect", *github.arguments, "--write")
    desk.digests.mark_visit()
    ok("accept", item(1).id)
    with patch.object(Forge, "update", lambda *_: github.set_labels(1, "bug", "P0")):
        ok("sync", "--now")
    assert "Updated" in [each.heading for each in desk.digests.since().sections]


def test_two_corrections_in_a_row_end_at_the_second(forge, ok):
    forge.open("Dark mode", labels=["bug"])
    ok("connect", *forge.arguments, "--write")
    ok("correct", 1, "--type", "question")
    ok("correct", 1, "--type", "feature")
    ok("sync", "--now")
    assert forge.labels(1) == {"enhancement"}


def test_a_label_changed_upstream_meanwhile_stands_until_the_entry_is_named(forge, ok, run):
    forge.open("Dark mode", labels=["bug"])
    ok("connect", *forge.arguments, "--write")
    ok("correct", 1, "--type", "feature")
    forge.set_labels(1, "question")
    assert "made it question there" in run("sync", "--now").err
    ok("retry")
    assert forge.labels(1) == {"question"}
    ok("retry", "outbox:1")
    assert forge.labels(1) == {"enhancement"}


def test_a_type_that_needs_approval_is_published_only_if_the_mapping_says_so(
    forge, ok, item, configure
):
    forge.open("Invoices of others", labels=["bug"])
    forge.open("Orders of others", labels=["bug"])
    ok("connect", *forge.arguments, "--write")
    ok("correct", item(1).id, "--type", "security", "--owner", "billing")
    assert ok("outbox") == []
    configure(mapping={"publish": ["security"]})
    ok("correct", item(2).id, "--type", "security")
    ok("sync", "--now")
    assert (forge.labels(1), forge.labels(2)) == ({"bug"}, {"security"})


def test_a_templates_bug_label_does_not_hide_a_security_report(github, ok, item):
    github.open(HOLE)
    ok("connect", *github.arguments)
    github.set_labels(1, "bug")
    ok("sync")
    assert item(1).type == "security"


def test_an_unknown_label_that_gitea_would_drop_is_a_listed_failure(gitea, ok, run):
    gitea.open("Dark mode")
    ok("connect", *gitea.arguments, "--write")
    ok("label", 1, "--add", "someday")
    assert 'no label "someday"' in run("sync", "--now").err
    gitea.add_label("someday")
    ok("retry")
    assert gitea.labels(1) == {"someday"}


def test_gitea_is_told_in_a_comment_what_a_duplicate_repeats(gitea, ok, item):
    gitea.open("It crashes")
    gitea.open("It dies")
    ok("connect", *gitea.arguments, "--write")
    ok("duplicate", item(2).id, "--of", item(1).id)
    ok("sync", "--now")
    assert (gitea.comments(2), gitea.labels(2)) == (
        [("maintainer", "Duplicate of #1")],
        {"duplicate"},
    )


def test_rules_and_agents_send_only_what_they_were_allowed_to(github, ok, desk, reopen, configure):
    rules = (
        '[rules.spam]\nquery = "casino"\nreject = "spam"\n[rules.old]\nquery = "v1"\nreject = "old"'
    )
    reopen(f'profile = "maintainer"\n{rules}\n')
    ok("connect", *github.arguments, "--write")
    configure(send_rules=["spam"])
    for title in ("Best casino", "Broken in v1", "Slow search"):
        github.open(title)
    ok("sync")
    reopen().decisions.by("agent").reject(desk.items.ids("slow"))
    ok("sync", "--now")
    assert [github.state(number) for number in (1, 2, 3)] == ["closed", "open", "open"]


def test_what_an_interrupted_sync_kept_from_the_rules_is_shown_to_them_by_the_next(
    github, ok, run, desk, reopen
):
    reopen('profile = "maintainer"\n[rules.spam]\nquery = "casino"\nreject = "spam"\n')
    ok("connect", *github.arguments)
    github.open("Best casino")
    with patch("triagedesk.core.automation.rules.Rules.apply", side_effect=KeyboardInterrupt):
        run("sync")
    assert desk.items.get(1).status == "inbox"
    ok("sync")
    assert desk.items.get(1).status == "rejected"


def test_auto_accept_sends_only_when_allowed_and_never_teaches_itself(
    github, ok, item, desk, configure
):
    for number in range(60):
        body = "A stack trace." * (number % 2)
        github.open(f"Crash {number} with an exception", body, ["bug"], closed=True)
        github.open(f"Please add option {number}", "A wish.", ["enhancement"], closed=True)
    with desk.workspace.config_path.open("a") as file:
        file.write("[classifier]\nauto_accept = 0.8\n")
    ok("connect", *github.arguments, "--write")
    before = github.open("Crash 60 with an exception", "A stack trace.")
    ok("sync")
    assert (item(before).type_by, ok("sync", "--now")["sent"]) == ("auto", 0)
    configure(send_auto_accept=True)
    after = github.open("Crash 61 with an exception", "A stack trace.")
    ok("sync")
    ok("sync", "--now")
    assert (github.labels(after), item(after).type_by) == ({"bug"}, "auto")


def test_undo_does_not_overwrite_what_someone_has_made_it_since(forge, ok, run):
    forge.open("Dark mode", labels=["bug"])
    ok("connect", *forge.arguments, "--write")
    ok("correct", 1, "--type", "feature")
    ok("sync", "--now")
    forge.set_labels(1, "security")
    ok("sync")
    ok("undo")
    assert ("theirs stands" in run("sync", "--now").err, forge.labels(1)) == (True, {"security"})


@pytest.mark.parametrize("later", ["bug", "question"])
def test_of_two_colleagues_the_later_decision_stands_whoever_syncs_first(github, ok, reopen, later):
    github.open("Dark mode", labels=["bug"])
    ok("connect", *github.arguments, "--write")
    colleague = reopen(actor="colleague")
    colleague.decisions.correct([1], "feature")
    ok("correct", 1, "--type", later)
    ok("sync", "--now")
    assert (colleague.connections.send().sent, github.labels(1)) == (0, {later})


@pytest.mark.parametrize("query", ["id:shop#1", "shop#1", "id:2"])
def test_naming_one_ticket_never_reaches_another_with_that_number(github, ok, item, query):
    github.open("Dark mode")
    github.open("The export stops")
    ok("connect", *github.arguments)
    assert (item(1).id, item(2).id) == (2, 1)
    ok("reject", "--where", query)
    assert (item(1).status, item(2).status) == ("rejected", "inbox")


@pytest.mark.parametrize(
    "title",
    [
        "Question: why does my dashboard list orders that are not mine?",
        "I can see another company's invoices",
        "Why did my colleague's medical notes come up in my search?",  # only the encoder sees it
    ],
)
def test_no_label_takes_a_security_warning_away(github, ok, item, title):
    github.open(title, labels=["question"])
    ok("connect", *github.arguments)
    ok("catch-up")
    for label in ("question", "bug", "enhancement"):
        github.set_labels(1, label)
        ok("sync")
        assert item(1).risk in ("high", "critical") and item(1).priority in ("high", "urgent")
        assert item(1).type == "security" or item(1).rationale.count("security matter") == 1
