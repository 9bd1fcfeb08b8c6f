import os
import subprocess
import sys

import click
import pytest
from click.shell_completion import ZshComplete

from tests.benchmarks.kills.migration import Migration
from tests.benchmarks.kills.part import rows
from triagedesk.cli import completion
from triagedesk.cli.main import cli


@pytest.fixture
def offered(desk):
    completion.prepare(click.Context(cli))

    def offered(line, workspace=desk.workspace.root):
        *words, typed = line.split(" ")
        shell = ZshComplete(cli, {}, "triagedesk", completion.VARIABLE)
        found = shell.get_completions(["-w", str(workspace), *words], typed)
        return {each.value: each.help for each in found}

    return offered


def test_it_knows_commands_items_types_views_queries_and_profiles(offered, add):
    add("Export crashes")
    assert list(offered("doc")) == ["doctor"]
    assert offered("accept ") == {"1": "Export crashes"}
    assert list(offered("correct 1 --type sec")) == ["security"]
    assert list(offered("list --view ov")) == ["overdue"]
    assert list(offered("list risk:cr")) == ["risk:critical"]
    assert list(offered("init team --profile op")) == ["operations"]


def test_a_press_of_tab_starts_no_upgrade(offered, tmp_path):
    Migration(0).set_up(old := tmp_path / "old")
    assert offered("accept ", old) == {}
    assert rows(old, "pragma user_version") == [(10,)]


def test_other_peoples_text_never_reaches_the_command_line_as_code(offered, add):
    add("Title with \x1b[31m\nescapes", labels=("$(reboot)", "a;b", "ui"))
    assert list(offered("list label:")) == ["label:ui"]
    assert offered("show ") == {"1": "Title with escapes"}


def test_outside_a_workspace_it_offers_nothing_and_says_nothing(offered, tmp_path):
    assert offered("accept ", tmp_path / "nowhere") == {}


def test_bash_completes_after_the_colon_of_a_query(desk, run, write):
    program = write("triagedesk", f'#!/bin/sh\nexec "{sys.executable}" -m triagedesk "$@"\n')
    program.chmod(0o700)
    script = f"""{run("completion", "bash").out}
        COMP_LINE='triagedesk list is:inbox type:secu' COMP_POINT=34
        _triagedesk_completion {program} secu; echo "${{COMPREPLY[@]}}" """
    environment = os.environ | {"TRIAGEDESK_WORKSPACE": str(desk.workspace.root)}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout == "security\n"


def test_retry_is_offered_failures_and_not_items(offered, add, desk, write):
    add("Export crashes")
    desk.intake.add([write("empty.csv", "")])
    assert list(offered("retry ")) == ["file:1"]
