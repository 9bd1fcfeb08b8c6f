"""The actions that every screen has."""

import sys
from typing import TYPE_CHECKING

from triagedesk.tui import preferences, themes
from triagedesk.tui.kit.actions import Actions, action
from triagedesk.tui.kit.dialogs import Choice, Picker

if TYPE_CHECKING:
    from triagedesk.tui.frame.screen import DeskScreen


class Common(Actions):
    SCOPE = "common"
    caption = "Everywhere"

    def __init__(self, screen: "DeskScreen") -> None:
        self._screen, self._app = screen, screen.app

    def _move(self, lines: int = 0, pages: float = 0) -> None:
        if (active := self._screen.active) is not None:
            active.move(lines + round(pages * active.page))

    @action("Down", "j", "down")
    def action_down(self) -> None:
        """Move down a line."""
        self._move(1)

    @action("Up", "k", "up")
    def action_up(self) -> None:
        """Move up a line."""
        self._move(-1)

    @action("Page down", "pagedown", "ctrl+d", "ctrl+f")
    def action_next_page(self) -> None:
        """Move down a page."""
        self._move(pages=1)

    @action("Page up", "pageup", "ctrl+u", "ctrl+b")
    def action_previous_page(self) -> None:
        """Move up a page."""
        self._move(pages=-1)

    @action("Top", "g", "home")
    def action_top(self) -> None:
        """Go to the first line."""
        self._move(-sys.maxsize)

    @action("Bottom", "G", "end")
    def action_bottom(self) -> None:
        """Go to the last line."""
        self._move(sys.maxsize)

    def _at_the_start(self) -> str | None:
        if self._screen.can_leave():
            return None
        return f"this is the first screen; {self._screen.key_for('common.quit')} quits"

    @action("Back", "escape", footer=True, unless=_at_the_start)
    def action_back(self) -> None:
        """Go back to the screen before, or clear the selection or the filter."""
        self._screen.leave()

    @action("Commands", ":", "ctrl+p")
    def action_palette(self) -> None:
        """Find any action by name and run it."""
        choices = []
        for bound in self._screen.keymap.actions:
            reason = bound.why_not()
            detail = f"unavailable: {reason}" if reason else bound.action.help
            choices.append(Choice(bound, bound.action.label, detail, (bound.key, "bold $accent")))
        self._screen.pick("Commands", choices, self._screen.invoke)

    @action("Help", "?", "f1", footer=True)
    def action_help(self) -> None:
        """Show every key of this screen."""
        from triagedesk.tui.frame.help import HelpScreen

        if isinstance(self._screen, HelpScreen):
            self._app.back()
        else:
            self._app.open(HelpScreen(self._screen))

    @action("Theme", "T")
    def action_theme(self) -> None:
        """Choose a theme, which is kept for you in every workspace."""
        before, apply = self._app.theme, self._app.apply_theme
        names = sorted(themes.available(preferences.themes_folder()), key=lambda n: n != before)

        def keep(name: str) -> None:
            apply(name)
            preferences.keep_theme(name)

        choices = [Choice(name, name, note="current" if name == before else "") for name in names]
        picker = Picker("Theme", choices, keep, moved=lambda name: apply(name or before))
        self._screen.open_dialog(picker)

    @action("Quit", "q", "ctrl+c", "ctrl+q")
    def action_quit(self) -> None:
        """Leave the console. Pending decisions are saved first."""
        self._app.exit()
