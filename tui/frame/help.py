"""Every key of the screen that it was opened from."""

from collections.abc import Iterator
from itertools import chain, groupby

from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.actions import Bound, shown
from triagedesk.tui.kit.widgets.pane import beside
from triagedesk.tui.kit.widgets.text import Block, Part, cell, fields, heading, text


def _keys(bound: Bound) -> str:
    if bound.keys[1:] == tuple("123456789"):
        return f"{bound.key} 1-9"
    return " ".join(map(shown, bound.keys))


def _entries(group: list[Bound]) -> Iterator[tuple[Part, Part]]:
    widest = max(len(_keys(bound)) for bound in group)
    for bound in group:
        reason = bound.why_not()
        unless = f" Not now: {reason}." if reason else ""
        yield (
            text(cell(_keys(bound), widest, "bold $accent"), "  ", bound.action.label),
            text((bound.action.help, "$muted"), (unless, "italic")),
        )


class HelpScreen(DeskScreen):
    caption = "Help"

    def __init__(self, about: DeskScreen) -> None:
        super().__init__()
        self.subject = about.caption
        self._about = about

    def load(self) -> None:
        sections: list[list[Block]] = []
        for owner, group in groupby(self._about.keymap.actions, lambda bound: bound.owner):
            sections.append([heading(owner.caption), fields(_entries(list(group))), ""])
        if legend := self._about.legend:
            signs = fields((text((sign, "bold")), (meaning, "$muted")) for sign, meaning in legend)
            sections.append([heading("Signs"), signs, ""])
        half = (len(sections) + 1) // 2
        left, right = ([*chain(*side)][:-1] for side in (sections[:half], sections[half:]))
        self.pane.show(beside(left, right, narrowest=76))
