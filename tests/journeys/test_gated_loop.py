"""The example of docs/gated-fix.md, and what it leaves in git."""

import json

from click.testing import CliRunner

from tests.workshop import git, needs_landlock
from triagedesk.cli.main import cli


@needs_landlock
def test_a_labelled_issue_has_a_checked_fix_on_a_branch_by_morning(tmp_path):
    def triagedesk(*arguments):
        done = CliRunner().invoke(cli, ["-w", str(night), *arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    night = tmp_path / "night"
    triagedesk("example", str(night))
    triagedesk("trust", "--yes")
    triagedesk("--batch")

    report = json.loads(triagedesk("evidence", "1", "--json"))
    attacks = [each for each in report["evidence"] if each["step"] == "adversary"]
    assert [each["verdict"] for each in attacks] == ["broke", "held"]
    assert "'soon'" in attacks[0]["reproduction"]
    assert [each["tests_passed"] for each in report["evidence"] if each["tests_run"]] == [3, 4]
    assert report["receipt"]["verified"] and report["receipt"]["votes"][0]["yes"] == 2

    app = night / "app"
    assert git(app, "rev-parse", report["branch"]) == report["receipt"]["commit"]
    assert "fullmatch" in git(app, "show", f"{report['branch']}:durations.py")
    assert git(app, "rev-list", "--count", report["branch"]) == "2"
    assert "fullmatch" not in (app / "durations.py").read_text()
    assert git(app, "status", "--porcelain") == ""

    assert triagedesk("evidence", "1", "--diff").strip() == git(
        app, "diff", "main", report["branch"]
    )

    lessons = json.loads(triagedesk("observations", "--json"))
    assert {each["category"] for each in lessons} == {"anti-pattern", "pattern", "session-summary"}
    assert "all receipts verify" in triagedesk("verify")
