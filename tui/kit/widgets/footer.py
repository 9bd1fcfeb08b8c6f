"""The key hints along the bottom."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from textual.content import Content

from triagedesk.tui.kit.actions import Bound
from triagedesk.tui.kit.dialogs import Dialog, Hints
from triagedesk.tui.kit.widgets.bar import Piece, width_of
from triagedesk.tui.kit.widgets.text import text


@cache
def _worded(key: str, label: str, enabled: bool = True) -> Content:
    if enabled:
        return text((key, "bold $accent"), f" {label}  ")
    return text((f"{key} {label}", "$muted italic"), "  ")


def for_hints(hints: Hints) -> list[Piece]:
    return [Piece(_worded(key, label)) for key, label in hints]


def for_dialog(dialog: Dialog) -> list[Piece]:
    return [*for_hints(dialog.hints), Piece(_worded("esc", "cancel"), dialog.cancel)]


def for_actions(
    actions: Sequence[Bound], invoke: Callable[[Bound], None], width: int, *, typing: bool
) -> list[Piece]:
    """As many of the screen's own hints as fit, with the common ones kept at the right."""
    own: list[Piece] = []
    common: list[Piece] = []
    for bound in sorted(actions, key=lambda bound: bound.action.footer):
        # While a field has the keys, a letter is typed into it, so its hint is left out.
        wanted = bound.action.footer and bound.keys and bound.action.hinted(bound.owner)
        if wanted and not (typing and len(bound.keys[0]) == 1):
            label = bound.action.label[:1].lower() + bound.action.label[1:]
            enabled = not bound.why_not()
            hint = Piece(_worded(bound.key, label, enabled), partial(invoke, bound))
            if bound.action.scope != "common":
                own.append(hint)
            elif enabled:
                common.append(hint)
    if common:
        common[-1] = Piece(common[-1].content.rstrip(), common[-1].clicked)
    while own and width_of(own) + width_of(common) > width:
        own.pop()
    return [*own, Piece(text(" " * (width - width_of(own) - width_of(common)))), *common]
