"""One line of text being typed, with the usual readline keys, and long text in $EDITOR."""

import os
import re
import shlex
import tempfile
from pathlib import Path

from textual.content import Content

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.text import printable
from triagedesk.tui.kit import terminal
from triagedesk.tui.kit.widgets.text import fit, text


class Line:
    """Unlike Textual's Input, it has applied a key when `press` returns, and never blinks."""

    def __init__(self, value: str = "", hint: str = "") -> None:
        self.hint = hint
        self.set(value)

    def set(self, value: str, caret: int | None = None) -> None:
        self.value = printable(value)
        self.caret = len(self.value) if caret is None else caret

    def insert(self, typed: str) -> None:
        self._replace(self.caret, self.caret, printable(typed))

    def press(self, key: str) -> bool:
        """Whether the key was one for editing."""
        caret, end = self.caret, len(self.value)
        match key:
            case "space":
                self.insert(" ")
            case _ if len(key) == 1:
                self.insert(key)
            case "backspace":
                self._replace(max(0, caret - 1), caret)
            case "delete":
                self._replace(caret, caret + 1)
            case "ctrl+w" | "ctrl+backspace":
                self._replace(self._word_start(), caret)
            case "ctrl+u":
                self._replace(0, caret)
            case "ctrl+k":
                self._replace(caret, end)
            case "left" | "right":
                self.caret = max(0, caret - 1) if key == "left" else min(end, caret + 1)
            case "ctrl+left":
                self.caret = self._word_start()
            case "ctrl+right":
                self.caret = end - len(re.sub(r"^\s*\S*", "", self.value[caret:]))
            case "home" | "ctrl+a":
                self.caret = 0
            case "end" | "ctrl+e":
                self.caret = end
            case _:
                return False
        return True

    def draw(self, width: int, *, caret: bool = True) -> Content:
        flat = self.value.replace("\n", "↵")
        if not caret:
            return fit(text(flat or (self.hint, "$muted")), width)
        before = text(flat[max(0, self.caret - width) : self.caret])
        while before and before.cell_length >= width - 1:
            before = before[1:]
        rest = flat[self.caret : self.caret + width]
        hint = "" if flat else self.hint
        return fit(text(before, (rest[:1] or " ", "reverse"), rest[1:], (hint, "$muted")), width)

    def _replace(self, start: int, end: int, new: str = "") -> None:
        self.value = self.value[:start] + new + self.value[end:]
        self.caret = start + len(new)

    def _word_start(self) -> int:
        return self.value[: self.caret].rstrip().rfind(" ") + 1


def in_editor(draft: str) -> str:
    """The draft as the user saved it. The terminal must have been handed over first."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="triagedesk-") as folder:
        path = Path(folder, "draft.md")
        path.write_text(draft, encoding="utf-8")
        try:
            problem = terminal.call([*shlex.split(editor), str(path)])
            saved = path.read_text(encoding="utf-8", errors="replace")
        except (OSError, ValueError) as error:
            problem = str(error)
    if problem:
        raise UsageError(f"no text came back from $EDITOR ({editor}): {problem}")
    return saved.rstrip()
