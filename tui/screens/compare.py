"""Two items side by side, to decide whether one repeats the other."""

from textual.app import ComposeResult

from triagedesk.core.memory.comparison import Comparison, Side
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import Pane, beside
from triagedesk.tui.kit.widgets.plots import meter
from triagedesk.tui.kit.widgets.text import Block, Part, fields, heading, text, when
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.screens.search_reading import marked

DIFFERENT = "underline $warning"
NARROWEST = 24
OTHERS = 10


def _title(side: Side) -> list[Block]:
    title = marked(text((side.item.title, "bold")), side.own_words, DIFFERENT)
    return [heading(f"#{side.item.id}", side.item.external_id or ""), title]


def _facts(side: Side) -> list[Block]:
    item = side.item
    facts = {
        "Status": f"{item.status} of #{item.duplicate_of}" if item.duplicate_of else item.status,
        "Type": f"{item.type} → {item.owner}",
        "Created": f"{item.created_at[:10]}, {when(item.created_at)}",
        "From": " · ".join(filter(None, [item.author, item.source])),
        "Lesson": side.observation,
    }
    return [fields(facts.items(), 7)]


def _body(side: Side) -> list[Block]:
    body = (
        marked(text(side.body), side.own_words, DIFFERENT) if side.body else ("No text.", "$muted")
    )
    return [body, ("… open the item for the rest", "$muted") if side.is_cut else ""]


class CompareScreen(DeskScreen):
    SCOPE = "compare"
    caption = "Compare"

    def __init__(self, item_id: int, other_id: int) -> None:
        super().__init__()
        self._item_id, self._other_id = item_id, other_id
        self._others = [other_id]
        self._shown: Comparison | None = None
        self._pane = Pane()

    def body(self) -> ComposeResult:
        yield self._pane

    def load(self) -> None:
        self.background(self._compare, self._show, lane="compare", hold=True)

    def changed(self) -> None:
        self.background(self._compare, self._show, lane="compare")

    def summary(self) -> Part:
        place = self._others.index(self._other_id) + 1
        return f"underlined words are on one side only · {place} of {len(self._others)}", "$muted"

    def _alone(self) -> str | None:
        return "no other item is related" if len(self._others) == 1 else None

    def _unmarked(self) -> str | None:
        marked_with = self._shown and self._shown.left.item.likely_duplicate
        return None if marked_with == self._other_id else "the two are not marked as duplicates"

    @action("Merge →", "D", ">", footer=True)
    def action_merge(self) -> None:
        """Close the left item as a duplicate of the right one."""
        self._merge(self._item_id, self._other_id)

    @action("Merge ←", "<", footer=True)
    def action_merge_other(self) -> None:
        """Close the right item as a duplicate of the left one."""
        self._merge(self._other_id, self._item_id)

    @action("Different", "x", footer=True, unless=_unmarked)
    def action_different(self) -> None:
        """Take the likely-duplicate mark off the left item, for good."""
        self.desk.index.dismiss(self._item_id)
        self._leave(f"#{self._item_id} is no longer marked as a duplicate of #{self._other_id}.")

    @action("Next", "n", "right", "tab", footer=True, unless=_alone)
    def action_next(self) -> None:
        """Put the next related item on the right."""
        self._step(1)

    @action("Previous", "p", "left", "shift+tab", unless=_alone)
    def action_previous(self) -> None:
        """Put the previous related item on the right."""
        self._step(-1)

    @action("Open", "enter", footer=True)
    def action_open(self) -> None:
        """Open the right item."""
        self.app.show_item(self._other_id)

    def _step(self, by: int) -> None:
        self._other_id = self._others[(self._others.index(self._other_id) + by) % len(self._others)]
        self.load()

    def _merge(self, duplicate: int, original: int) -> None:
        outcome = self.desk.decisions.duplicate([duplicate], original)
        for refusal in outcome.refused:
            self.complain(refusal)
            return
        self._leave(f"Merged #{duplicate} into #{original}. Undo splits them again.")

    def _leave(self, message: str) -> None:
        self.app.back()
        self.app.top.say(message)

    def _compare(self) -> tuple[Comparison, list[int]]:
        others = self._others
        if self._shown is None:
            related = self.desk.memory.related(self._item_id, OTHERS, ["item"])
            others = list(dict.fromkeys([*others, *(hit.id for hit in related)]))
        return self.desk.pages.compare(self._item_id, self._other_id), others

    def _show(self, result: tuple[Comparison, list[int]]) -> None:
        shown, self._others = result
        same_pair = self._shown is not None and self._shown.right.item.id == shown.right.item.id
        self._shown = shown
        self.subject = f"#{shown.left.item.id} with #{shown.right.item.id}"
        verdict = text(meter(shown.score), (f" {shown.score:.2f} ", "bold"), (shown.why, "$muted"))
        titles, facts, bodies = (
            beside(draw(shown.left), draw(shown.right), narrowest=NARROWEST)
            for draw in (_title, _facts, _body)
        )
        self._pane.show(verdict, "", titles, facts, "", bodies, keep_place=same_pair)
