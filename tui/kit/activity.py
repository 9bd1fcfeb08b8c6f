"""Long jobs in progress, for the status line. Any thread may report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from textual.content import Content

from triagedesk.tui.kit.widgets.plots import meter
from triagedesk.tui.kit.widgets.text import Part, joined, text


class Activity:
    def __init__(self) -> None:
        self._running: dict[str, tuple[int, int]] = {}

    def report(self, label: str, done: int, total: int) -> None:
        self._running[label] = (done, total)

    def finish(self, label: str) -> None:
        self._running.pop(label, None)

    @contextmanager
    def of(self, label: str) -> Iterator[Callable[[int, int], None]]:
        """Shows the job while the block runs, and gives it a progress callback."""
        self.report(label, 0, 0)
        try:
            yield lambda done, total: self.report(label, done, total)
        finally:
            self.finish(label)

    def state(self) -> dict[str, tuple[int, int]]:
        return self._running.copy()

    def describe(self) -> Content:
        parts: list[Part] = []
        for label, (done, total) in self.state().items():
            if total:
                parts.append(text(f"{label} ", meter(done / total), f" {done / total:.0%}"))
            else:
                parts.append(f"{label}… {done:,}" if done else f"{label}…")
        return joined("   ", parts)
