"""The manual's links, commands and settings are real. journeys/test_guide.py runs its examples."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from tests import reference
from triagedesk.cli.main import cli
from triagedesk.core.config import profile
from triagedesk.storage.driver import FORMAT
from triagedesk.tui.settings import ConsoleFile

ROOT = Path(__file__).parents[1]
README, CHANGELOG = ROOT / "README.md", ROOT / "CHANGELOG.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))


def blocks(language):
    """Each fenced block of the manual in this language."""
    return [
        pytest.param(block, id=page.name)
        for page in (README, *DOCS)
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_references_match_the_code():
    for path, text in reference.pages().items():
        assert path.read_text() == text, "run `make reference`"


@pytest.mark.parametrize("page", [README, CHANGELOG, *DOCS], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", prose(page)))
    for path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = README.read_text()
    assert [page.name for page in DOCS if str(page.relative_to(ROOT)) not in readme] == []


def test_the_changelog_names_the_database_format():
    assert f"from format 10 to {FORMAT}," in CHANGELOG.read_text()


@pytest.mark.parametrize("block", blocks("sh"))
def test_commands_and_their_options_exist(block):
    for line in re.findall(r"^triagedesk\b([^|<\n]*)", block, re.MULTILINE):
        command, words = cli, shlex.split(line, comments=True)
        while words and isinstance(command, click.Group):
            name = words.pop(0)
            command = command.get_command(click.Context(command), name)
            assert command, name
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_are_accepted(block, write, reopen):
    settings = tomllib.loads(block)
    if "extends" in settings:
        path = write("ours.toml", block)
        assert profile.load(path.name, path.parent).name == "ours"
    elif "keys" in settings:
        assert ConsoleFile.model_validate(settings).keys
    else:
        assert reopen(block).config.model_fields_set == set(settings)
