"""Ways of seeing the current item's text, and of moving within it."""

import os
import re
import subprocess
import sys

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import one_line
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.document import Spot
from triagedesk.tui.triage.group import Group

_ADDRESS = re.compile(r"https?://(?:[^\s<>()\[\]|\"'`]|\([^\s()]*\))+(?<![.,:;!?*])")
_LINKS = 200
_SCANNED = 100_000


class Viewing(Group):
    caption = "Text"

    def _not_sought(self) -> str | None:
        key = self.screen.key_for("main.find")
        return None if self.screen.preview.sought else f"find something first, with {key}"

    @action("Unfold", ".", unless=Group.no_item)
    def action_unfold(self) -> None:
        """Open what is folded, with hidden comments and whole links, or fold it again."""
        preview = self.screen.preview
        preview.change(unfolded=not preview.showing.unfolded, raw=False, details=False)

    @action("Raw text", "\\", unless=Group.no_item)
    def action_raw(self) -> None:
        """Show the text as it was typed, or rendered again."""
        self.screen.preview.change(raw=not self.screen.preview.showing.raw, details=False)

    @action("Details", "i", footer=2, unless=Group.no_item)
    def action_details(self) -> None:
        """Show every field, the state and the history, or the text again."""
        self.screen.preview.change(details=not self.screen.preview.showing.details)

    @action("Find", "f", footer=True, hinted=Group.opened, unless=Group.no_item)
    def action_find(self) -> None:
        """Find words in the text and the messages. In an open item, the filter's key does too."""
        screen, preview = self.screen, self.screen.preview

        def find(words: str) -> None:
            preview.sought = words
            preview.change(unfolded=True, details=False)
            if words:
                self._seek(1, here=True)
            else:
                preview.move(0)

        screen.ask(f"Find in #{self.item.id}", find)

    @action("Next match", ">", unless=_not_sought)
    def action_next_match(self) -> None:
        """Go to the next place of what you found."""
        self._seek(1)

    @action("Previous match", "<", unless=_not_sought)
    def action_previous_match(self) -> None:
        """Go to the place before."""
        self._seek(-1)

    def _seek(self, step: int, here: bool = False) -> None:
        screen, sought = self.screen, self.screen.preview.sought
        if not screen.preview.seek(step, here=here):
            screen.preview.move(0)
            raise Refused(f'"{sought}" is not in #{self.item.id}')
        later, earlier = screen.key_for("main.next_match"), screen.key_for("main.previous_match")
        screen.say(f'Found "{sought}". {later} goes to the next, {earlier} to the one before.')

    @action("Next message", "}", unless=Group.no_item)
    def action_next_message(self) -> None:
        """Go to the start of the next message."""
        preview = self.screen.preview
        preview.change()
        if preview.top.chapter + 1 < len(preview.chapters):
            preview.go_to(Spot(preview.top.chapter + 1))

    @action("Previous message", "{", unless=Group.no_item)
    def action_previous_message(self) -> None:
        """Go to the start of this message, or of the one before."""
        preview = self.screen.preview
        preview.change()
        preview.go_to(Spot(preview.before(preview.top, 1).chapter))

    @action("Open link", "ctrl+o", unless=Group.no_item)
    def action_open_link(self) -> None:
        """Open the item's page, or a link in its text, in a browser. Over SSH, copy the link."""
        detail = self.desk.items.detail(self.item.id)
        texts = [detail.item.url or "", detail.body, *(each.body for each in detail.messages)]
        found = (one_line(url) for text in texts for url in _ADDRESS.findall(text[:_SCANNED]))
        choices = [
            Choice(url, url, note="this item" * (url == detail.item.url))
            for url in list(dict.fromkeys(found))[:_LINKS]
        ]
        self.screen.pick("Open link", choices, self._open, f"#{self.item.id} has no links")

    def _open(self, address: str) -> None:
        if "SSH_CONNECTION" in os.environ and "BROWSER" not in os.environ:
            self.screen.app.copy(address)
            self.screen.say(f"Copied {address}")
            return
        self.screen.background(lambda: _browse(address), lambda opened: self._told(address, opened))

    def _told(self, address: str, opened: bool) -> None:
        if not opened:
            self.screen.app.copy(address)
        self.screen.say(f"{'Opened' if opened else 'There is no browser here. Copied'} {address}")


def _browse(address: str) -> bool:
    """In a process with no terminal, so that no browser can draw over the console."""
    script = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"
    process = subprocess.Popen(
        [sys.executable, "-I", "-c", script, address],
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return process.wait(2) == 0
    except subprocess.TimeoutExpired:  # it lasts as long as the browser that it started
        return True
