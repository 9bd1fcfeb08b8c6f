"""Runs each page of the guide in a shell, and compares what is printed with what the page shows.

In a page's `console` blocks, `…` stands for any text. A `toml` block whose first line names a file
is added to that file.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.journeys import scenes
from tests.workshop import needs_landlock
from triagedesk.core.desk import unix_user

DOCS = Path(__file__).parents[2] / "docs"
COMMAND = re.compile(r"^\$ (.*<<'END'\n(?s:.*?)\nEND|.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
TIMES = re.compile(r"\b\d+(\.\d)?[sm]\b|\b[A-Z][a-z]{2} \d\d:\d\d")
DIVIDER = "\f"


def steps(page):
    """Each command, with the output that is shown for it."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "console":
            yield from COMMAND.findall(block)
        elif named := re.match(r"# (\S+\.toml)\n", block):
            yield f"cat >> {named[1]} <<'END'\n\n{block}END", ""


def plain(text):
    return " ".join(TIMES.sub("TIME", text).split())


@pytest.fixture
def follow(tmp_path):
    def follow(name, real_names=()):
        folder = tmp_path / "shop"
        folder.mkdir()
        page = (DOCS / name).read_text()
        for shown, real in {"/home/operator": tmp_path, **dict(real_names)}.items():
            page = page.replace(shown, str(real))
        commands, outputs = zip(*steps(page.replace("operator", unix_user())), strict=True)
        done = subprocess.run(
            ["bash", "-e"],
            input="".join(f"{{ {each}\n}} </dev/null\necho '{DIVIDER}'\n" for each in commands),
            cwd=folder,
            env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        *printed, _ = done.stdout.split(DIVIDER)
        for command, shown, real in zip(commands, outputs, printed, strict=True):
            pattern = ".*".join(re.escape(plain(part)) for part in shown.split("…"))
            assert re.fullmatch(pattern, plain(real)), f"$ {command}{real}"

    return follow


def test_a_maintainers_morning(follow, gitea_server, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", gitea_server.tokens["maintainer"])
    shop = scenes.shop(gitea_server)
    follow("maintainer.md", {"https://git.example.org": shop.url})
    assert shop.labels(7) == {"enhancement"}
    assert "Which steps reproduce it?" in shop.comments(8)[0][1]


def test_a_night_on_call(follow, alertmanager):
    scenes.night(alertmanager)
    follow("on-call.md", {"https://alerts.example.org": alertmanager.url})


def test_a_support_mailbox(follow, mailbox, smtp):
    scenes.morning_mail(mailbox)
    real_names = {
        "help@example.org": mailbox.address,
        "help:": f"{mailbox.address.partition('@')[0]}:",
        "imaps://mail.example.org": mailbox.url,
        "smtps://mail.example.org": smtp.url,
    }
    follow("support.md", real_names)
    assert sorted(to for to, _ in smtp.delivered) == [["accounts@example.com"], ["it@example.net"]]


@needs_landlock
def test_a_gated_fix(follow):
    follow("gated-fix.md")


def test_starting_from_files(follow):
    follow("files.md")


def test_a_brief_of_any_text(follow):
    follow("reference/briefs.md")
