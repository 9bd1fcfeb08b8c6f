"""The filter bar: the list follows the typing, and tab completes fields and their values."""

from collections.abc import Callable

from textual.content import Content

from triagedesk.core.base.errors import UsageError
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.widgets.field import Field
from triagedesk.tui.kit.widgets.text import fit, text

_SHOWN = 40


class FilterBar(Field):
    """`apply(query, final)` shows a query's items, or raises UsageError."""

    hints = (("enter", "keep"), ("tab", "complete"), ("↑↓", "move"), ("esc", "cancel"))

    def __init__(self, screen: DeskScreen, apply: Callable[[str, bool], None]) -> None:
        super().__init__(self._follow, "words, or type:bug age:>2d -label:wontfix is:any")
        self.display = False
        self._owner, self._apply = screen, apply
        self._before = self._problem = ""
        self._completions: list[str] = []
        self._chosen: int | None = None

    def set(self, query: str) -> None:
        self.line.set(query)
        self._owner.typing = None
        self.display = bool(query)
        self.refresh()

    def begin(self) -> None:
        self._before = self.value
        self.line.set(f"{self.value} " if self.value else "")
        self.display = True
        self._owner.typing = self
        self._problem = ""
        self._suggest()

    def on_click(self) -> None:
        if not self.has_caret and not self._owner.dialog:
            self._owner.attempt(self.begin)

    def press(self, key: str) -> bool:
        if key == "enter":
            self._finish(self.value.strip())
        elif key in ("escape", "ctrl+c"):
            self._finish(self._before)
        elif key in ("tab", "shift+tab"):
            self._complete(1 if key == "tab" else -1)
        else:
            return super().press(key)
        return True

    def _finish(self, query: str) -> None:
        self._apply(query, True)
        self.set(query)

    def _follow(self) -> None:
        self._try()
        self._suggest()

    def _try(self) -> None:
        """A half-typed query is often invalid, and then the list stays as it was."""
        try:
            self._apply(self.value, False)
            self._problem = ""
        except UsageError as error:
            self._problem = str(error)

    def _suggest(self) -> None:
        query = self.value
        self._chosen = None

        def take(completions: list[str]) -> None:
            if query == self.value and self._chosen is None:
                self._completions = completions
                self.refresh()

        complete = self._owner.desk.items.complete
        self._owner.background(lambda: complete(query), take, lane="complete")

    def _complete(self, step: int) -> None:
        if self._chosen is None:
            self._completions = self._owner.desk.items.complete(self.value)
        if not self._completions:
            return
        start = min(0, step) if self._chosen is None else self._chosen + step
        self._chosen = start % len(self._completions)
        self.line.set(self._completions[self._chosen])
        self._try()
        if len(self._completions) == 1:
            self._suggest()
        self.refresh()

    def render(self) -> Content:
        width = self.size.width
        if not self.has_caret:
            return super().render()
        room = min(width, max(text(self.value or self.line.hint).cell_length + 6, 24))
        return fit(text(self.prompt(room), self._offers() or (self._problem, "$warning")), width)

    def _offers(self) -> Content:
        first = max(0, (self._chosen or 0) - 2)
        words = [
            text((_ending(query), "reverse" if number == self._chosen else "$muted"))
            for number, query in enumerate(self._completions[first : first + _SHOWN], first)
        ]
        return Content("  ").join(words)


def _ending(query: str) -> str:
    """The field or the value that a completion ends with."""
    if query.endswith('"'):
        return query[:-1].rpartition('"')[2]
    word = query.rpartition(" ")[2]
    return word if word.endswith(":") else word.partition(":")[2].rpartition(",")[2]
