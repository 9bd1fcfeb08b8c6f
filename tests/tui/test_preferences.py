"""Keys, the palette, help, themes and the user's own commands."""

import json
import sys

import pytest
from textual.color import Color

from tests.tui.driver import classes
from triagedesk.core.base.errors import UsageError
from triagedesk.tui import preferences, registry, themes
from triagedesk.tui.kit.actions import Actions, declared
from triagedesk.tui.settings import ThemeFile


def test_a_remapped_key_works_and_shows_everywhere(console, own_preferences, tickets, status_of):
    own_preferences.write_text('[keys]\nmain.accept = "r"\nmain.snooze = []\n')
    ui = console().type("asr")
    assert status_of() == ["active", "inbox", "inbox", "inbox"]
    assert ui.lines[-1].startswith(" r accept  c correct  u undo")
    assert ui.type("?").lines[2].split()[:2] == ["r", "Accept"]


def test_the_palette_runs_an_action_and_explains_a_disabled_one(console, tickets, status_of):
    ui = console().type(":reject\n")
    assert status_of()[0] == "rejected"
    assert "unavailable: item 2 is already open" in ui.type(":reopen").text


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [('main.acept = "y"', "keys.main.accept"), ('main.accept = "ctl+y"', "is not a key")],
)
def test_a_mistake_in_the_keys_is_named(own_preferences, setting, complaint):
    own_preferences.write_text(f"[keys]\n{setting}\n")
    with pytest.raises(UsageError, match=complaint):
        registry.check(preferences.load())


def test_every_class_with_actions_is_in_the_registry():
    owners = {cls for cls in classes() if issubclass(cls, Actions) and declared(cls)}
    assert owners == set(registry.OWNERS)


def test_no_two_actions_of_a_screen_share_a_default_key():
    every = registry.every()
    for scope, actions in every.items():
        keys = [key for action in actions for key in action.keys]
        assert len(keys) == len(set(keys)), scope
    common = {key for action in every["common"] for key in action.keys}
    assert not common & {key for action in every["main"] for key in action.keys}


def test_a_theme_is_previewed_and_kept_only_when_chosen(console):
    ui = console().type("Tlight")
    assert ui.app.theme == "light"
    assert ui.press("escape").app.theme == "dark"
    ui.type("Thigh\n")
    assert console().app.theme == "high-contrast"


def test_a_users_theme_needs_only_what_differs_and_a_broken_one_is_reported(console):
    own = preferences.themes_folder() / "mine.toml"
    own.write_text('accent = "#ff00aa"')
    assert console().type("Tmine\n").app.current_theme.accent == "#ff00aa"
    own.write_text('accent = "pinkish"')
    ui = console(size=(200, 24))
    assert '"pinkish" is not a colour' in ui.text
    assert ui.app.theme == "dark"


@pytest.mark.parametrize("name", ["dark", "light", "high-contrast", "ansi"])
def test_each_built_in_theme_is_valid_and_can_be_applied(console, tickets, name):
    ThemeFile(**themes.read(name, themes.BUILT_IN))
    ui = console().type(f"T{name}\nc")
    assert ui.app.theme == name and "Type of #1" in ui.text


def contrast(one, other):
    def luminance(colour):
        parts = (
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4
            for c in Color.parse(colour).normalized
        )
        return sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), parts, strict=True)) + 0.05

    low, high = sorted([luminance(one), luminance(other)])
    return high / low


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_every_text_colour_is_readable_on_every_ground(name, least):
    theme = ThemeFile(**themes.read(name, themes.BUILT_IN))
    for ground in {theme.background, theme.panel, theme.cursor} - {"reverse"}:
        for ink in ("foreground", "muted", "accent", "secondary", "success", "warning", "error"):
            assert contrast(getattr(theme, ink), ground) >= least, (ink, ground)


def test_without_colour_the_cursor_and_the_selection_still_show(console, tickets, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    ui = console().type("x")
    styles = [segment.style for strip in ui.strips for segment in strip if segment.style]
    assert all(c.is_default for style in styles for c in (style.color, style.bgcolor) if c)
    assert ui.lines[1].startswith(" ●") and ui.lines[2].startswith("›")


def test_a_users_command_gets_the_item_as_data(console, own_preferences, add):
    script = (
        "import json, os, sys\n"
        "print(json.load(sys.stdin)['id'], os.environ['TRIAGEDESK_ITEM_TITLE'])"
    )
    own_preferences.write_text(
        f'[commands.echo]\nkey = "y"\ncommand = {json.dumps([sys.executable, "-c", script])}\n'
        '[commands.broken]\ncommand = ["false"]\n'
    )
    add("$(date); `id`")
    ui = console()
    assert ui.type("y").status.startswith("echo: 1 $(date); `id`")
    assert "broken on #1: exited with status 1" in ui.type(":broken\n").status
