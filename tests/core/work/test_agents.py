"""Coding agents as roles: what they are given, their presets, and trying one alone."""

import json
import os
import shutil

import pytest

from tests.core.brief.test_model_briefs import server
from tests.workshop import git, sh

__all__ = ["server"]

REVIEWED = {"make": {"must_change": True, "on_pass": "review"}, "review": {"kind": "vote"}}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a script on PATH under an agent's name."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def install(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o700)

    return install


@pytest.mark.parametrize(
    "role",
    [sh("cat", stdin="prompt"), sh("cat $TRIAGEDESK_PROMPT"), {"command": ["cat", "{prompt}"]}],
)
def test_a_role_can_have_its_task_in_plain_words(shop, role):
    shop.configure({"make": role}, {"make": {"instructions": "Be brief."}})
    shop.run(title="The export is cut short ```")
    told = shop.printed(1).decode()
    assert told.startswith("You are the make") and "Be brief." in told
    assert "````text\nThe export is cut short ```" in told and "500 rows" in told


def test_a_role_has_a_home_of_its_own_that_holds_what_it_was_granted(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.outside))
    (shop.outside / ".agent").mkdir()
    (shop.outside / ".other").touch()
    script = "touch ~/.history ~/.agent/state && test ! -e ~/.other"
    shop.configure({"make": sh(script, write=["~/.agent"])}, {"make": {}})
    assert shop.run().state == "completed"
    assert (shop.outside / ".agent/state").exists() and not (shop.outside / ".history").exists()


def test_a_command_that_misses_a_file_of_the_users_home_is_told_why(shop):
    shop.configure({"make": sh("cat ~/.settings")}, {"make": {}})
    assert 'env = ["HOME"]' in shop.run().reason


@pytest.mark.parametrize("grant", [{"env": ["HOME"]}, {"read": ["~"]}])
def test_a_role_may_ask_for_the_users_own_home(shop, grant):
    shop.configure({"make": sh("echo $HOME", **grant)}, {"make": {}})
    assert shop.printed(shop.run().id).decode().strip() == os.environ["HOME"]


def test_a_preset_lets_work_edit_and_keeps_a_judge_from_it(shop, install):
    install("codex", 'echo "$*" | tee args; grep -q "You are the review" && echo Verdict: yes; :')
    desk = shop.configure({"*": {"preset": "codex", "model": "m"}}, REVIEWED)
    made, judged = (each.result for each in desk.work.evidence(shop.run().id))
    assert made.endswith("--sandbox workspace-write --model m") and "read-only" in judged
    assert shop.item(1).state == "completed"


@pytest.mark.parametrize(
    ("said", "gate"), [("Verdict: pass", None), ("I had a look.", "error"), ("", "error")]
)
def test_an_agents_exit_status_is_no_verdict(shop, install, said, gate):
    envelope = {"type": "result", "is_error": False, "result": said, "total_cost_usd": 0.25}
    install("claude", f"echo '{json.dumps(envelope)}'")
    steps = {"make": {"on_pass": "qa"}, "qa": {"kind": "check"}}
    desk = shop.configure({"make": sh("true"), "qa": {"preset": "claude-code"}}, steps)
    assert (shop.run().gate, desk.work.evidence(1)[-1].cost_usd) == (gate, 0.25)


def test_a_local_server_is_bound_by_its_preset(shop, server):
    server.text = "The cursor is reset on each page."
    role = {"preset": "ollama", "model": "m", "base_url": server.url}
    desk = shop.configure({"make": role}, {"make": {}})
    assert desk.work.result(shop.run().id) == server.text


def test_a_role_is_tried_alone_and_nothing_is_kept(shop, run):
    app = shop.repository()
    desk = shop.configure({"make": sh("echo two >> code.txt; echo Added a line")}, REVIEWED)
    number = shop.accept()
    tried = run("task", "try", number, "--role", "make")
    assert (tried.code, "Added a line" in tried.out, "+two" in tried.out) == (0, True, True)
    assert (desk.work.tasks(number), git(app, "branch", "--list", "triagedesk/*")) == ([], "")
    assert "You are the make" in run("task", "try", number, "--role", "make", "--prompt").out
    assert "no command or model" in run("task", "try", number, "--role", "review").err


@pytest.mark.skipif(not shutil.which("aider"), reason="aider is not on PATH")
def test_the_real_aider_takes_a_bug_to_a_checked_branch(shop, server):
    app = shop.repository()
    server.text = "Added the second line.\n\ncode.txt\n```\none\ntwo\n```\n"
    aider = {"preset": "aider", "model": "openai/local", "base_url": server.url, "env": []}
    roles = {"engineer": aider, "qa": sh("grep two code.txt")}
    graph = {"extends": "gated-loop", "drop": ["spec", "review", "adversary"]}
    report = shop.configure(roles, graph=graph).work.report(shop.run().id)
    assert [each.path for each in report.changed] == ["code.txt"]
    assert git(app, "show", f"{report.run.branch}:code.txt") == "one\ntwo"
    assert report.evidence[0].summary == "Added the second line."
