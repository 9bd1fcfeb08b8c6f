"""A form for a new request: start from a template, and see its brief as you type."""

from collections.abc import Callable

from textual.containers import Horizontal
from textual.content import Content

from triagedesk.core.base.errors import Refused
from triagedesk.core.brief import briefs, questions
from triagedesk.core.brief.model import Brief
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.field import Field
from triagedesk.tui.kit.widgets.text import lines, text
from triagedesk.tui.screens import brief_page
from triagedesk.tui.screens.brief import BriefScreen

_ADVICE = "Say what you need. Its brief appears here as you type."


class RequestText(Field):
    """A field of many lines. Long ones wrap, and the caret's line stays in view."""

    def press(self, key: str) -> bool:
        value, caret = self.value, self.line.caret
        start, end = value.rfind("\n", 0, caret) + 1, self._line_end(caret)
        if key == "enter":
            self.paste("\n")
        elif key == "up" and start:
            self._go(min(value.rfind("\n", 0, start - 1) + 1 + caret - start, start - 1))
        elif key == "down" and end < len(value):
            self._go(min(end + 1 + caret - start, self._line_end(end + 1)))
        elif key == "tab":
            self._go(self._line_end(end + 1 if end < len(value) else 0))
        elif key in ("home", "ctrl+a", "end", "ctrl+e"):
            self._go(start if key in ("home", "ctrl+a") else end)
        elif key in ("ctrl+u", "ctrl+k"):
            left, right = (start, caret) if key == "ctrl+u" else (caret, end)
            self.fill(value[:left] + value[right:], left)
        else:
            return super().press(key)
        return True

    def fill(self, value: str, caret: int) -> None:
        self.line.set(value, caret)
        self.paste("")

    def _line_end(self, at: int) -> int:
        return (self.value + "\n").index("\n", at)

    def _go(self, caret: int) -> None:
        self.line.caret = caret
        self.refresh()

    def render(self) -> Content:
        value, caret = self.value, self.line.caret
        width, height = max(self.size.width, 2), self.size.height
        room = width * height
        under, after = value[caret : caret + 1].strip("\n"), value[caret : caret + room]
        before = value[max(0, caret - room) : caret]
        whole = text(before, (under or " ", "reverse"), after[len(under) :])
        rows = [row for line in whole.split(allow_blank=True) for row in line.fold(width)]
        carets = (n for n, row in enumerate(rows) if any(s.style == "reverse" for s in row.spans))
        top = max(0, next(carets, 0) - height + 2)
        return lines(rows[top : top + height])


class RequestScreen(DeskScreen):
    SCOPE = "request"
    caption = "New request"
    DEFAULT_CSS = "RequestScreen RequestText { width: 1fr; min-height: 100%; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._template = ""
        self._draft = RequestText(self._edited)
        self.body = [Horizontal(self._draft, self.pane.add_class("left-rule"))]

    def load(self) -> None:
        self.typing = self._draft
        self._edited()

    def _untouched(self) -> str | None:
        same = self._draft.value.strip() in ("", self._template.strip())
        return "write the request first" if same else None

    def _no_templates(self) -> str | None:
        return None if self.desk.profile.brief.templates else "this profile has no templates"

    @action("Add to inbox", "ctrl+s", footer=True, unless=_untouched)
    def action_save(self) -> None:
        """Take the request in as an item, and open its brief."""
        written = self._draft.value

        def saved(item_id: int) -> str:
            if self is self.app.top and written == self._draft.value:
                self.app.back()
                if not briefs.disabled():
                    self.app.open(BriefScreen(item_id))
            return f"Added #{item_id} to the inbox."

        if any(self.caption in write.label for write in self.app.writes.pending):
            raise Refused("a request is already being added")
        self.write(lambda: self.desk.requests.request(written), saved)

    @action("Template", "ctrl+t", footer=True, unless=_no_templates)
    def action_template(self) -> None:
        """Start from one of the profile's templates."""
        templates = self.desk.profile.brief.templates
        choices = [Choice(each.text, name, each.description) for name, each in templates.items()]
        self._discarding(lambda: self.pick("Start from which template?", choices, self._start_from))

    @action("Editor", "ctrl+o", footer=True)
    def action_editor(self) -> None:
        """Write the request in $EDITOR."""
        written = self.app.edit(self._draft.value)
        self._draft.fill(written, len(written))

    @action("Cancel", "escape", footer=True)
    def action_cancel(self) -> None:
        """Leave without adding the request."""
        self._discarding(self.app.back)

    def _discarding(self, then: Callable[[], None]) -> None:
        if self._untouched():
            then()
        else:
            self.confirm("Discard what you have written?", then)

    def _start_from(self, template: str) -> None:
        # The operator finishes each line of a template, so the caret should land after a space.
        self._template = "\n".join(f"{line} " if line else "" for line in template.splitlines())
        self._draft.fill(self._template, len(self._template.partition("\n")[0]))

    def _edited(self) -> None:
        written = self._draft.value
        if written.strip() and not briefs.disabled():
            self.background(lambda: self.desk.briefs.of_text(written), self._show, lane="preview")
        else:
            self.pane.show((_ADVICE, "$muted"))

    def _show(self, brief: Brief) -> None:
        if self._draft.value.strip():
            blocks = brief_page.blocks(brief, questions.open_questions(brief))
            self.pane.show(*blocks, keep_place=True)
