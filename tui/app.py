"""The console as a whole: which screen shows what, and how it is run."""

import gc
import sys
from collections.abc import Sequence

from triagedesk.core.desk import Desk
from triagedesk.storage.keys import Kind
from triagedesk.tui.frame.shell import Shell
from triagedesk.tui.kit import terminal
from triagedesk.tui.session import Session
from triagedesk.tui.triage.main import ItemScreen, MainScreen


class Console(Shell):
    CSS_PATH = "console.tcss"

    def show_items(self, query: str) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        assert isinstance(self.top, MainScreen)
        self.top.filtering.filter_by(query)

    def show(self, id: int, kind: Kind = "item", matched: Sequence[str] = ()) -> None:
        from triagedesk.tui.screens.search_reading import ReadingScreen

        self.open(ItemScreen(id) if kind == "item" else ReadingScreen(kind, id, matched))


def run(desk: Desk) -> None:
    """Opens the console, with the watcher and the workers behind it, until the operator quits."""
    # Each SQLite call releases the GIL, and a busy thread may then keep it for this long.
    sys.setswitchinterval(0.0001)
    # A full garbage collection takes as long as two frames, so it is made small and rare.
    gc.freeze()
    gc.set_threshold(50_000)
    terminal.take()
    app = Console(desk, MainScreen)
    Session(app).run()
    if status := 129 if terminal.hung_up() else app.return_code or int(bool(app.writes.problems)):
        raise SystemExit(status)
