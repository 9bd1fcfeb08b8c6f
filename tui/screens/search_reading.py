"""A whole document or observation, with the words that a search matched."""

from collections.abc import Sequence

from textual.content import Content

from triagedesk.core.memory import hits
from triagedesk.storage.keys import Kind
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.text import Block, fields, heading, section, text, when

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

    def load(self) -> None:
        if self._kind == "observation":
            self.pane.show(*self._observation())
        else:
            self.background(self._document, lambda blocks: self.pane.show(*blocks), hold=True)

    def _no_item(self) -> str | None:
        return None if self._item_id else "this did not come from an item"

    @action("Its item", "enter", footer=True, unless=_no_item)
    def action_item(self) -> None:
        """Open the item that this observation came from."""
        assert self._item_id
        self.app.show(self._item_id)

    def _observation(self) -> list[Block]:
        found = self.desk.observations.get(self._row_id)
        self._item_id = found.item_id
        facts = {
            "Category": found.category,
            "Confidence": f"{found.confidence:.0%}",
            "Tags": ", ".join(found.tags),
            "From": f"#{found.item_id}" if found.item_id else "",
            "Written": f"{when(found.created_at)} by {found.actor} as {found.role}",
        }
        title = marked(text((found.summary, "bold")), self._matched)
        return [title, fields(facts.items()), "", marked(text(found.content), self._matched)]

    def _document(self) -> list[Block]:
        passage = self.desk.memory.text("knowledge", self._row_id)
        if passage is None:
            return ["This passage has been edited or deleted since. Search again."]
        self.subject = f"knowledge/{passage.file_name}"
        whole = self.desk.knowledge.text(passage.file_name)
        rest = [] if whole.strip() == passage.body else [whole]
        found = marked(text(passage.body), self._matched)
        return [heading(passage.title), found, *section("The whole document", rest)]
