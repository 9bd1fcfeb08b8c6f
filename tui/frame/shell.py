"""The app under the screens: it hands each key to the top one, and notices outside changes."""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rich.console import RenderableType
from textual import events
from textual.app import App, SuspendNotSupported

from triagedesk.core.base.errors import DeskError, Refused
from triagedesk.core.base.text import counted, printable
from triagedesk.core.desk import Desk
from triagedesk.storage.driver import PATIENCE_S
from triagedesk.storage.events import latest_id
from triagedesk.storage.keys import Kind
from triagedesk.tui import preferences, themes
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit import editing, terminal
from triagedesk.tui.kit.actions import key_of
from triagedesk.tui.kit.activity import Activity
from triagedesk.tui.kit.jobs import Jobs, Lane
from triagedesk.tui.kit.writes import STALLED_S, Writes

_POLL_SECONDS = 0.04
_BOOKKEEPING_SECONDS = 1
"""A write with no event, such as each of the encoder's, seldom changes what is shown."""
_TYPED = {"\r": "enter", "\n": "enter", "\t": "tab", " ": "space"}


class Shell(App[None], inherit_bindings=False):
    TITLE = "triagedesk"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, desk: Desk, first: Callable[[], DeskScreen]) -> None:
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        self.animation_level = "none"
        self.desk = desk
        self.preferences = preferences.load()
        self.activity = Activity()
        self.jobs = Jobs(self.failed)
        self.closing = threading.Event()
        """Set as the console ends, for whatever is waiting on the network."""
        self.writes = Writes(PATIENCE_S)
        desk.store.keep_waiting = self.writes.keep_waiting
        self.painted: Callable[[], None] = lambda: None
        """Called once the first screen is up."""
        self._first = first
        self._opening: Awaitable[object] | None = None
        self._seen_version = desk.store.data_version()
        self._seen_event, self._current_at = latest_id(desk.store), time.monotonic()
        self._seen_activity = self.activity.state()
        self._theme_problem = ""
        try:
            self.apply_theme(preferences.chosen_theme())
        except DeskError as error:
            self._theme_problem = str(error)
            self.apply_theme("dark", own=False)

    @property
    def top(self) -> DeskScreen:
        assert isinstance(self.screen, DeskScreen)
        return self.screen

    def get_default_screen(self) -> DeskScreen:
        return self._first()

    def apply_theme(self, theme: str, *, own: bool = True) -> None:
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
        raise NotImplementedError

    def show(self, id: int, kind: Kind = "item", matched: Sequence[str] = ()) -> None:
        """Opens an item, a passage or an observation over the current screen."""
        raise NotImplementedError

    def copy(self, copied: str) -> None:
        """Copies through the terminal (OSC 52), which reaches the user's own machine over SSH."""
        self.copy_to_clipboard(printable(copied))
        self.top.say(f"Copied {counted(len(copied), 'character')}.")

    def edit(self, draft: str) -> str:
        """The draft after a visit to $EDITOR."""
        with self.terminal_handed_over():
            return editing.in_editor(draft)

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
                if self.top.awaits(key):
                    await self.caught_up((self.top, "choices"))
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

    async def caught_up(self, lane: Lane | None = None) -> None:
        """Waits until the screen that the next key is meant for is there, with its rows."""
        while self._opening or self._holding(lane):
            opening, self._opening = self._opening, None
            await (opening or asyncio.sleep(0.001))
            self._deliver_writes()

    def _holding(self, lane: Lane | None) -> bool:
        # Some jobs write too, such as a brief's first load. Keys stop waiting for a slow job
        # while the write lock is stalled, since it may be stuck behind the lock.
        oldest = time.monotonic() - STALLED_S if self.writes.stalled else 0
        reading = any(job.asked_at > oldest for _, job in self.jobs.holding(lane))
        return reading or any(write.hold for write in self.writes.pending)

    def _deliver_writes(self) -> None:
        for write in self.writes.collect():
            if not write.future.exception():
                self.top.attempt(partial(write.then, write.future.result()))
            self.top.attempt(self.top.changed)

    def on_mount(self) -> None:
        if not self.is_headless:
            terminal.guard_resume(lambda: self.is_running)
        if self._theme_problem:
            self.top.complain(self._theme_problem)
        self._poll()

    def on_ready(self) -> None:
        self.painted()

    def _poll(self) -> None:
        # This timer never stops, and asyncio's costs a fraction of Textual's.
        self._next_poll = asyncio.get_running_loop().call_later(_POLL_SECONDS, self._poll)
        if not self.is_headless and terminal.ending():
            self.exit()
        self.notice_changes(patience=_BOOKKEEPING_SECONDS)

    def panic(self, *renderables: RenderableType) -> None:
        """Textual reports a failed read from a lost terminal as a crash."""
        super().panic(*(renderables if self.is_headless or not terminal.hung_up() else ()))

    def notice_changes(self, patience: float = 0) -> None:
        """Reloads at once after a new event, and after other writes only every `patience` s."""
        if not self.screen_stack or not self.top.is_mounted or self._exit:
            return
        self._deliver_writes()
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
        """One action going wrong must not close the console. Under test, a bug is fatal."""
        if isinstance(error, DeskError):
            self.top.complain(str(error))
        elif self.is_headless:
            self._handle_exception(error)
        else:
            self.top.complain(f"unexpected {type(error).__name__}: {error}")
