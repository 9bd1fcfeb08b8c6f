"""Two items side by side, to decide whether one repeats the other."""

from collections.abc import Sequence
from functools import partial

from triagedesk.core.memory.comparison import Comparison, Side
from triagedesk.storage.item import Item
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.frame.recorder import Targets
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.plots import meter
from triagedesk.tui.kit.widgets.text import Block, Part, fields, heading, text, when
from triagedesk.tui.screens.search_reading import marked

DIFFERENT = "underline $warning"
NARROWEST = 24
OTHERS = 10


def _title(side: Side) -> list[Block]:
    title = marked(text((side.item.title, "bold")), side.own_words, DIFFERENT)
    return [heading(f"#{side.item.id}", side.item.ref or ""), title]


def _facts(side: Side) -> list[Block]:
    item = side.item
    facts = {
        "Status": f"{item.status} of #{item.duplicate_of}" if item.duplicate_of else item.status,
        "Type": f"{item.type} → {item.owner}",
        "Created": f"{item.created_at[:10]}, {when(item.created_at)}",
        "From": " · ".join(filter(None, [item.author, item.source])),
        "Observation": side.observation,
    }
    return [fields(facts.items())]


def _body(side: Side) -> list[Block]:
    body = marked(text(side.body), side.own_words, DIFFERENT) or ("No text.", "$muted")
    return [body, ("… open the item for the rest", "$muted") if side.is_cut else ""]


class CompareScreen(LiveScreen[Comparison]):
    SCOPE = "compare"
    caption = "Compare"

    def __init__(self, item_id: int, other_id: int) -> None:
        super().__init__()
        self._item_id, self._other_id = item_id, other_id
        self._others = [other_id]

    def fetch(self) -> Comparison:
        if self.unavailable():
            related = self.desk.memory.related(self._item_id, OTHERS, ["item"], least=0)
            self._others = list(dict.fromkeys([*self._others, *(hit.id for hit in related)]))
        return self.desk.pages.compare(self._item_id, self._other_id)

    def show(self) -> None:
        shown, before = self.shown, self.subject
        self.seen = {side.item.id: self.as_seen(side.item) for side in (shown.left, shown.right)}
        self.subject = f"#{shown.left.item.id} with #{shown.right.item.id}"
        verdict = text(meter(shown.score), (f" {shown.score:.2f} ", "bold"), (shown.why, "$muted"))
        titles, facts, bodies = (
            beside(draw(shown.left), draw(shown.right), narrowest=NARROWEST)
            for draw in (_title, _facts, _body)
        )
        self.pane.show(verdict, "", titles, facts, "", bodies, keep_place=self.subject == before)

    def decided(self, asked: Sequence[int], made: Sequence[Item] | None) -> None:
        if made == []:
            super().decided(asked, made)
        else:
            self.app.back()

    def summary(self) -> Part:
        place = self._others.index(self._other_id) + 1
        return f"underlined words are on one side only · {place} of {len(self._others)}", "$muted"

    def _alone(self) -> str | None:
        return "no other item is related" if len(self._others) == 1 else None

    def _unmarked(self) -> str | None:
        marked_with = self.shown.left.item.likely_duplicate
        return None if marked_with == self._other_id else "the two are not marked as duplicates"

    def _obstacle(self, side: Side) -> str | None:
        return self.obstacle("duplicate", side.item)

    @action("Merge →", "D", ">", footer=True, unless=lambda self: self._obstacle(self.shown.left))
    def action_merge(self) -> None:
        """Close the left item as a duplicate of the right one."""
        Targets(self, [self.shown.left.item]).merge(self.shown.right.item.id)

    @action("Merge ←", "<", footer=True, unless=lambda self: self._obstacle(self.shown.right))
    def action_merge_other(self) -> None:
        """Close the right item as a duplicate of the left one."""
        Targets(self, [self.shown.right.item]).merge(self._item_id)

    @action("Different", "x", footer=True, unless=_unmarked)
    def action_different(self) -> None:
        """Take the likely-duplicate mark off the left item, for good."""
        said = f"#{self._item_id} is no longer marked as a duplicate of #{self._other_id}."
        self.app.back()
        self.app.top.last_action = f"Unmark #{self._item_id}"
        self.app.top.write(partial(self.desk.index.dismiss, self._item_id), lambda _: said)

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
        self.app.show(self._other_id)

    def _step(self, by: int) -> None:
        self._other_id = self._others[(self._others.index(self._other_id) + by) % len(self._others)]
        self.load()
