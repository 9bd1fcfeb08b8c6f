"""The app holds the desk, hands each key to the top screen, and notices outside changes."""

from __future__ import annotations

import asyncio
import gc
import os
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from textual import events
from textual.app import App, SuspendNotSupported

from triagedesk.core.base.errors import DeskError, Refused
from triagedesk.core.base.text import counted, printable
from triagedesk.storage.events import latest_id
from triagedesk.tui import preferences, themes
from triagedesk.tui.kit import editing
from triagedesk.tui.kit.actions import key_of
from triagedesk.tui.kit.activity import Activity
from triagedesk.tui.kit.jobs import Jobs
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.session import Session
from triagedesk.tui.triage.main import ItemScreen, MainScreen

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

_POLL_SECONDS = 0.04
_BOOKKEEPING_SECONDS = 0.3
_TYPED = {"\r": "enter", "\n": "enter", "\t": "tab", " ": "space"}


class Console(App[None], inherit_bindings=False):
    TITLE = "triagedesk"
    CSS_PATH = "console.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, desk: Desk, first: Callable[[], DeskScreen] = MainScreen) -> None:
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        self.animation_level = "none"
        self.desk = desk
        self.preferences = preferences.load()
        self.activity = Activity()
        self.jobs = Jobs(self.failed)
        self.painted: Callable[[], None] = lambda: None
        """Called once the first screen is up."""
        self._first = first
        self._opening: Awaitable[object] | None = None
        self._seen_version = desk.store.data_version()
        self._seen_event, self._current_at = latest_id(desk.store), time.monotonic()
        self._seen_activity = self.activity.state()
        self._theme_problem = ""
        try:
            self.wear(preferences.chosen_theme())
        except DeskError as error:
            self._theme_problem = str(error)
            self.wear("dark", own=False)

    @property
    def top(self) -> DeskScreen:
        assert isinstance(self.screen, DeskScreen)
        return self.screen

    def get_default_screen(self) -> DeskScreen:
        return self._first()

    def wear(self, theme: str, *, own: bool = True) -> None:
        name = "ansi" if self.no_color else theme
        folder = preferences.themes_folder() if own else themes.BUILT_IN
        self.register_theme(themes.load(name, folder))
        self.theme = name

    def open(self, screen: DeskScreen) -> None:
        self._opening = self.push_screen(screen)

    def back(self) -> None:
        if len(self.screen_stack) > 1:
            self.pop_screen()
            self.top.attempt(self.top.load)

    def show_items(self, query: str) -> None:
        """Goes back to the main screen, filtered by a query."""
        while len(self.screen_stack) > 1:
            self.pop_screen()
        if isinstance(self.top, MainScreen):
            self.top.finding.filter_by(query)
        else:
            self.open(MainScreen(query))

    def show_item(self, item_id: int) -> None:
        """Opens one item on a screen of its own, over the current one."""
        self.open(ItemScreen(self.desk.items.get(item_id).id))

    def copy(self, copied: str) -> None:
        """Copies through the terminal (OSC 52), which reaches the user's own machine over SSH."""
        self.copy_to_clipboard(printable(copied))
        self.top.say(f"Copied {counted(len(copied), 'character')}.")

    def edit(self, draft: str, suffix: str = ".md") -> str:
        """The draft after a visit to $EDITOR."""
        with self.terminal_handed_over():
            return editing.in_editor(draft, suffix)

    @contextmanager
    def terminal_handed_over(self) -> Iterator[None]:
        # `suspend` takes the terminal back only if its block ends normally.
        failure = None
        try:
            with self.suspend():
                try:
                    yield
                except DeskError as error:
                    failure = error
                except KeyboardInterrupt:
                    failure = Refused("interrupted")
        except SuspendNotSupported as error:
            raise Refused("there is no terminal to hand over") from error
        if failure:
            raise failure

    def type_keys(self, typed: str) -> None:
        for character in typed:
            self.post_message(events.Key(_TYPED.get(character, character), None))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            for key in self._keys_in(key_of(event)):
                await self.caught_up()
                if self.top.dialog and self.top.dialog.awaits(key):
                    await self.jobs.finished((self.top, "choices"))
                if not self._exit:
                    self.top.press(key)
        elif isinstance(event, events.Paste):
            await self.caught_up()
            self.top.paste(event.text)
        else:
            await super().on_event(event)

    def _keys_in(self, key: str) -> list[str]:
        """A terminal sends escape followed quickly by a key just as it sends alt with that key."""
        if not key.startswith("alt+") or key in self.top.keymap.by_key:
            return [key]
        key = key.removeprefix("alt+")
        return ["escape", key[-1].upper() if key[:-1] == "shift+" else key]

    async def caught_up(self) -> None:
        """Waits until the screen that the next key is meant for is there, with its rows."""
        await self.jobs.released()
        while opening := self._opening:
            self._opening = None
            await opening
            await self.jobs.released()

    def on_mount(self) -> None:
        if self._theme_problem:
            self.top.complain(self._theme_problem)
        self._poll()

    def on_ready(self) -> None:
        self.painted()

    def _poll(self) -> None:
        # The loop's own timer costs a fraction of Textual's, and this one never stops.
        self._next_poll = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._poll)
        self.notice_changes(patience=_BOOKKEEPING_SECONDS)

    def notice_changes(self, patience: float = 0) -> None:
        """A write that logs no event can wait. Reading again for it would delay one that does."""
        if not self.screen_stack or not self.top.is_mounted or self._exit:
            return
        store, now = self.desk.store, time.monotonic()
        if (version := store.data_version()) == self._seen_version:
            self._current_at = now
        elif (event := latest_id(store)) != self._seen_event or now >= self._current_at + patience:
            self._seen_version, self._seen_event, self._current_at = version, event, now
            self.top.attempt(self.top.changed)
        if (activity := self.activity.state()) != self._seen_activity:
            self._seen_activity = activity
            self.top.redraw()

    def on_unmount(self) -> None:
        self._next_poll.cancel()
        self.jobs.close()

    def failed(self, error: Exception) -> None:
        """One action going wrong must not end an operator's shift. Under test, a bug is fatal."""
        if isinstance(error, DeskError):
            self.top.complain(str(error))
        elif self.is_headless:
            self._handle_exception(error)
        else:
            self.top.complain(f"unexpected {type(error).__name__}: {error}")


def run(desk: Desk) -> None:
    """Opens the console, and keeps the desk going behind it until the operator quits."""
    # Each SQLite call lets go of the interpreter, and a busy thread then keeps it this long.
    sys.setswitchinterval(0.0005)
    # A full collection takes two frames' time, so it is made small and rare.
    gc.freeze()
    gc.set_threshold(50_000)
    # Textual draws on stderr, so `triagedesk 2>log` would show a blank screen.
    if not sys.stderr.isatty():
        sys.__stderr__ = sys.__stdout__  # type: ignore[misc]
    app = Console(desk)
    with Session(app):
        app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
