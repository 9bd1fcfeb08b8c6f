"""A whole document or observation, with the words that a search matched."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.content import Content

from triagedesk.core.memory import hits
from triagedesk.storage.keys import Kind
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.text import Block, fields, heading, text, when
from triagedesk.tui.screens.base import DeskScreen

HIGHLIGHT = "bold underline $accent"


def marked(content: Content, words: Sequence[str], style: str = HIGHLIGHT) -> Content:
    return content.highlight_regex(hits.pattern(words), style=style) if words else content


class ReadingScreen(DeskScreen):
    """Opens on a passage's id for knowledge, and on its own id for an observation."""

    SCOPE = "reading"

    def __init__(self, kind: Kind, row_id: int, matched: Sequence[str] = ()) -> None:
        super().__init__()
        self.caption = kind.capitalize()
        self._kind, self._row_id, self._matched = kind, row_id, matched
        self._item_id: int | None = None
        self._pane = Pane()

    def body(self) -> ComposeResult:
        yield self._pane

    def load(self) -> None:
        if self._kind == "observation":
            self._pane.show(*self._observation())
        else:
            self.background(self._document, lambda blocks: self._pane.show(*blocks), hold=True)

    def _no_item(self) -> str | None:
        return None if self._item_id else "this did not come from an item"

    @action("Its item", "enter", footer=True, unless=_no_item)
    def action_item(self) -> None:
        """Open the item that this observation came from."""
        assert self._item_id
        self.app.show_item(self._item_id)

    def _observation(self) -> list[Block]:
        lesson = self.desk.observations.get(self._row_id)
        self._item_id = lesson.item_id
        facts = {
            "Category": lesson.category,
            "Confidence": f"{lesson.confidence:.0%}",
            "Tags": ", ".join(lesson.tags),
            "From": f"#{lesson.item_id}" if lesson.item_id else "",
            "Written": f"{when(lesson.created_at)} by {lesson.actor} as {lesson.role}",
        }
        title = marked(text((lesson.summary, "bold")), self._matched)
        return [title, fields(facts.items()), "", marked(text(lesson.content), self._matched)]

    def _document(self) -> list[Block]:
        passage = self.desk.memory.text("knowledge", self._row_id)
        if passage is None:
            return ["This passage has been edited or deleted since. Search again."]
        self.subject = f"knowledge/{passage.file_name}"
        whole = self.desk.knowledge.text(passage.file_name)
        found = [heading(passage.title), marked(text(passage.body), self._matched), ""]
        if whole.strip() == passage.body:
            return found
        return [*found, heading("The whole document"), whole]
