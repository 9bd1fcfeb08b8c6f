"""Questions asked over a screen: pick one, type a line, yes or no.

A dialog is plain state that the screen's overlay draws. Opening one mounts nothing, so the very
next key already belongs to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Generic, TypeVar

from textual.content import Content

from triagedesk.tui.kit.editing import Line
from triagedesk.tui.kit.widgets.text import Part, cell, folded, spread, text

T = TypeVar("T")
Hints = Sequence[tuple[str, str]]
_STEPS = {"down": 1, "ctrl+n": 1, "up": -1, "ctrl+p": -1, "pagedown": 10, "pageup": -10}
_CLOSE_ENOUGH = 70


class Dialog:
    title: str
    hints: Hints = ()
    is_open = True
    cursor_line: int | None = None

    def press(self, key: str) -> None:
        raise NotImplementedError

    def draw(self, width: int, height: int) -> list[Content]:
        raise NotImplementedError

    def awaits(self, key: str) -> bool:
        """Whether this key's meaning depends on choices that are still being ranked."""
        return False

    def paste(self, pasted: str) -> None:
        """Text pasted while the dialog is open."""

    def click(self, line: int) -> None:
        """A click on one of the lines that `draw` gave."""

    def cancel(self) -> None:
        self.is_open = False


@dataclass(frozen=True)
class Choice(Generic[T]):
    value: T
    label: str
    detail: str = ""
    note: Part = ""
    """Shown at the right edge: a key, a share, a count."""


def _closeness(typed: str, choice: Choice[T]) -> float:
    """An exact name always wins, so that a name typed blind picks the same thing every time."""
    label = choice.label.casefold()
    if label == typed:
        return 500
    if label.startswith(typed):
        return 400
    if typed in label:
        return 300
    from rapidfuzz import fuzz

    near = (fuzz.partial_ratio if len(typed) < len(label) else fuzz.ratio)(typed, label)
    if near >= _CLOSE_ENOUGH:
        return 100 + near
    return 100 if typed in choice.detail.casefold() else 0


def matching(typed: str, choices: Sequence[Choice[T]]) -> list[Choice[T]]:
    """The choices that fit what was typed, best first, and otherwise in their given order."""
    typed = typed.strip().casefold()
    scored = [(_closeness(typed, choice), choice) for choice in choices]
    return [choice for score, choice in sorted(scored, key=lambda pair: -pair[0]) if score]


@dataclass
class Picker(Dialog, Generic[T]):
    """Type to filter, enter to choose."""

    title: str
    choices: Sequence[Choice[T]]
    then: Callable[[T], None]
    _: KW_ONLY
    other: Callable[[str], Choice[T] | None] = lambda typed: None
    """Turns the typed text into one more choice."""
    other_first: bool = False
    tab: tuple[str, Callable[[T], None]] | None = None
    """A second way to choose, with its label."""
    moved: Callable[[T | None], None] = lambda value: None
    """Follows the cursor, and is given None when the picker is cancelled."""
    hint: str = "type to filter"

    def __post_init__(self) -> None:
        second = [("tab", self.tab[0])] if self.tab else []
        self.hints = [("enter", "choose"), *second, ("↑↓", "move")]
        self._matches, self._line = self.choices, Line(hint=self.hint)
        self._cursor = self._top = 0

    def awaits(self, key: str) -> bool:
        return not self._line.value and key in ("enter", "tab", *_STEPS)

    def offer(self, choices: Sequence[Choice[T]]) -> None:
        """Replaces the choices, without moving the highlight once typing has begun."""
        self.choices = choices
        if not (self._line.value and self._matches):
            self._filter()

    def press(self, key: str) -> None:
        if key == "enter":
            self._choose(self.then)
        elif key == "tab" and self.tab:
            self._choose(self.tab[1])
        elif key in _STEPS:
            self._move_to(self._cursor + _STEPS[key])
        elif self._line.press(key):
            self._filter()

    def paste(self, pasted: str) -> None:
        self._line.insert(pasted.strip())
        self._filter()

    def click(self, line: int) -> None:
        if 0 < line <= len(self._matches) - self._top:
            self._cursor = self._top + line - 1
            self._choose(self.then)

    def cancel(self) -> None:
        super().cancel()
        self.moved(None)

    def _filter(self) -> None:
        typed = self._line.value.strip()
        found = matching(typed, self.choices) if typed else list(self.choices)
        extra = self.other(typed) if typed else None
        if extra and self.other_first:
            found = [extra, *(choice for choice in found if choice.value != extra.value)]
        elif extra and all(extra.value != choice.value for choice in found):
            # What was typed is more likely meant than a name that merely resembles it.
            close = sum(typed.casefold() in choice.label.casefold() for choice in found)
            found.insert(close, extra)
        self._matches = found
        self._move_to(0)

    def _move_to(self, index: int) -> None:
        self._cursor = max(0, min(index, len(self._matches) - 1))
        if self._matches:
            self.moved(self._matches[self._cursor].value)

    def _choose(self, then: Callable[[T], None]) -> None:
        if self._matches:
            self.is_open = False
            then(self._matches[self._cursor].value)

    def draw(self, width: int, height: int) -> list[Content]:
        room = max(1, min(height - 1, len(self.choices) + 1))
        self._top = min(max(self._top, self._cursor - room + 1), self._cursor)
        self.cursor_line = 1 + self._cursor - self._top if self._matches else None
        visible = self._matches[self._top : self._top + room]
        longest = max((text(choice.label).cell_length for choice in visible), default=0)
        names = min(longest, width * 2 // 3 if any(each.detail for each in visible) else width)
        rows = [
            spread(
                text(cell(choice.label, names), "  ", cell(choice.detail, width, "$muted")),
                text(choice.note),
                width,
            )
            for choice in visible
        ] or [text(("Nothing matches.", "$muted"))]
        count = f"{self._cursor + 1}/{len(self._matches)}" if len(self._matches) > room else ""
        prompt = text(("> ", "bold $accent"), self._line.draw(width - 3 - len(count)))
        return [text(prompt, " ", (count, "$muted")), *rows, *[Content()] * (room - len(rows))]


@dataclass
class Prompt(Dialog):
    """One line of text. `editor` takes the draft to $EDITOR and returns what was saved."""

    title: str
    then: Callable[[str], None]
    line: Line
    required: bool
    editor: Callable[[str], str]
    tab: tuple[str, Callable[[str], None]] | None = None
    """Another thing to do with the draft, with its label."""

    def __post_init__(self) -> None:
        second = [("tab", self.tab[0])] if self.tab else []
        self.hints = [("enter", "confirm"), *second, ("^o", "open in $EDITOR")]

    def press(self, key: str) -> None:
        if key == "ctrl+o":
            self.line.set(self.editor(self.line.value))
        elif key == "tab" and self.tab:
            self.tab[1](self.line.value)
        elif key != "enter":
            self.line.press(key)
        elif self.line.value.strip() or not self.required:
            # Closed only afterwards, so that a refusal does not lose what was typed.
            self.then(self.line.value.strip())
            self.is_open = False

    def paste(self, pasted: str) -> None:
        self.line.insert(pasted)

    def draw(self, width: int, height: int) -> list[Content]:
        """A text that its line cannot show is also shown whole, as far as there is room."""
        typed = self.line.value
        fits = "\n" not in typed and len(typed) < width - 3
        whole = [] if fits else [*folded(text(typed[-width * height :]), width), Content()]
        return [*whole, text(("> ", "bold $accent"), self.line.draw(width - 2))][-height:]


@dataclass
class Notice(Dialog):
    words: str
    title = "Not done"

    def draw(self, width: int, height: int) -> list[Content]:
        return folded(text(self.words), width)[:height]


@dataclass
class Confirmation(Notice):
    then: Callable[[], None]
    title = "Are you sure?"
    hints = (("y", "yes"), ("n", "no"))

    def press(self, key: str) -> None:
        if key in ("y", "enter", "n"):
            self.is_open = False
            if key != "n":
                self.then()
