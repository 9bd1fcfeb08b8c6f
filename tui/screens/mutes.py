"""The mutes, each with what it has hidden."""

from dataclasses import dataclass
from functools import partial

from textual.content import Content

from triagedesk.core.base.text import counted
from triagedesk.core.decisions.mutes import Muting
from triagedesk.core.items.groups import Fold
from triagedesk.tui.frame import row
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.widgets.rows import Rows
from triagedesk.tui.kit.widgets.text import cell, fields, heading, text, when

_MUTES, _ROWS = 50, 50


@dataclass(frozen=True)
class MuteRow:
    muting: Muting
    hidden: list[Fold]


def _draw(each: MuteRow, width: int) -> Content:
    mute, style = each.muting.mute, "" if each.muting.mute.active else "$muted"
    lasts = min(40, width // 3)
    return text(
        cell(str(mute.id), 4, "$muted"),
        cell(mute.query, width - 18 - lasts, style or "bold"),
        cell(counted(len(each.muting.items), "item"), 12, style or "$accent", right=True),
        "  ",
        cell(each.muting.span, lasts, style),
    )


class MutesScreen(LiveScreen[list[MuteRow]]):
    SCOPE = "mutes"
    caption = "Mutes"
    paced = True
    DEFAULT_CSS = "MutesScreen Pane { height: 3fr; }"

    def __init__(self) -> None:
        super().__init__()
        self._rows = Rows(_draw, moved=self._preview)
        self.body = [self._rows, self.pane.add_class("top-rule")]

    def fetch(self) -> list[MuteRow]:
        every = enumerate(self.desk.mutes.all(ended=True))
        return [
            MuteRow(each, self.desk.items.folded(f"mute:{each.mute.id}", _ROWS))
            for place, each in every
            if each.mute.active or place < _MUTES
        ]

    def show(self) -> None:
        self._rows.empty = (
            "Nothing has been muted. Mute an item from the list, or run `triagedesk mute`."
        )
        self._rows.show_keeping(self.shown, lambda each: each.muting.mute.id)
        self._rows.styles.max_height = len(self.shown) or None
        self.pane.display = bool(self.shown)
        self._preview()

    def _preview(self) -> None:
        if not (each := self._rows.current):
            return
        muting, mute = each.muting, each.muting.mute
        through = muting.let_through and f"{counted(muting.let_through, 'item')} since"
        facts = [("By", f"{mute.actor}, {when(mute.at)}"), ("Why", mute.reason or "")]
        tally = f"{counted(len(muting.items), 'item')}, {counted(muting.times, 'time')}"
        self.pane.show(
            fields([("Query", mute.query), *facts, ("Let through", through or "")]),
            "",
            heading("Has hidden", tally),
            partial(row.draw_folds, each.hidden),
        )

    def _no_mute(self) -> str | None:
        return None if self._rows.current else "there is no mute"

    def _not_in_force(self) -> str | None:
        return self._no_mute() or (None if self._rows.chosen.muting.mute.active else "it has ended")

    @action("List hidden", "enter", footer=True, unless=_no_mute)
    def action_open(self) -> None:
        """List all that this mute has hidden."""
        self.app.show_items(f"mute:{self._rows.chosen.muting.mute.id}")

    @action("Unmute", "u", "d", footer=True, unless=_not_in_force)
    def action_unmute(self) -> None:
        """End this mute. What it hid and is still open returns to the inbox."""
        mute = self._rows.chosen.muting.mute
        self.write(partial(self.desk.mutes.remove, mute.id), lambda _: f"Unmuted {mute.query}.")
