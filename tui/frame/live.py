"""The base of a screen that reads in a thread, and again whenever the workspace changes."""

from typing import Generic, TypeVar

from triagedesk.tui.frame.screen import DeskScreen

T = TypeVar("T")


class LiveScreen(DeskScreen, Generic[T]):
    shown: T
    """What `fetch` last gave. The screen's own actions are disabled until there is one."""
    paced = False

    def fetch(self) -> T:
        """Called in a thread."""
        raise NotImplementedError

    def show(self) -> None:
        """Draws `shown`."""
        raise NotImplementedError

    def load(self) -> None:
        self.background(self.fetch, self._take, lane="fetch", hold=True)

    def changed(self) -> None:
        self.background(self.fetch, self._take, lane="fetch", paced=self.paced)

    def unavailable(self) -> str | None:
        return None if hasattr(self, "shown") else "nothing is shown yet"

    def _take(self, fetched: T) -> None:
        self.shown = fetched
        self.show()
