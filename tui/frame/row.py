"""One item as one line of the list. Columns are added as the width allows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.core.items.groups import Fold
from triagedesk.storage import clock
from triagedesk.storage.items import PRIORITIES, Item
from triagedesk.tui.kit.widgets.text import Part, age, cell, joined, lines, spread, text

RISK_STYLES = {"critical": "bold $error", "high": "$warning", "medium": "", "low": "$muted"}
PRIORITY_STYLES = dict(zip(PRIORITIES, RISK_STYLES.values(), strict=True))
_PRIORITY_SIGNS = dict(zip(PRIORITIES, ("!!", " !", " ·", "  "), strict=True))
_EXTRAS = {"ref": 44, "owner": 80, "source": 80, "author": 80}
"""A wide list's columns, the most useful first, each with the room it leaves the title."""
_HANDLED = ("silenced", "inhibited", "acknowledged")
_WIDEST_COLUMN, _NARROW = 20, 80
LEGEND = (
    ("!!  !  ·", "Urgent, high and normal priority."),
    ("bug?  bug ✓", "A type that the classifier is unsure of, and one that a person confirmed."),
    ("×12", "It has arrived this many times."),
    ("≈#7", "Likely a duplicate of that item."),
    ("unread", "It has news that you have not seen."),
    ("again", "It was closed, and has come back."),
    ("flapping", "It has fired three times within two hours."),
    ("▸ 24 alerts", "A group. A key decides all of them; z opens it in place."),
    ("3d!", "Its age, marked when it is overdue."),
    ("@name", "Who it is assigned to."),
    ("◆ name", "A colleague is looking at it."),
    ("●", "Selected."),
)


def overdue(item: Item) -> bool:
    return bool(item.due_at and item.status == "inbox" and item.due_at < clock.now())


def standing(item: Item) -> str:
    """The most telling word for where an item is."""
    if item.waiting_since:
        return f"waiting {age(item.waiting_since)}"
    if item.status != "active":
        return item.status
    if item.waiting_on == "approval":
        return "to approve"
    return "active" if item.waiting_on else item.state


@dataclass(frozen=True)
class Widths:
    """The room that each column needs. What they leave is the title's."""

    id: int = 1
    type: int = 0
    extras: tuple[int, ...] = (0,) * len(_EXTRAS)

    def holding(self, items: Collection[Item]) -> "Widths":
        """Wide enough for these too. Columns never shrink, so that the list does not jump."""
        return Widths(
            max(self.id, len(str(max((item.id for item in items), default=0)))),
            max(self.type, _widest({f"{item.type} ✓" for item in items})),
            tuple(
                max(known, _widest({getattr(item, name) or "" for item in items}))
                for name, known in zip(_EXTRAS, self.extras, strict=True)
            ),
        )


def _widest(values: Iterable[str]) -> int:
    return min(_WIDEST_COLUMN, max(map(cell_len, values), default=0))


def draw(
    item: Item,
    width: int,
    widths: Widths,
    *,
    selected: bool = False,
    watchers: Sequence[str] = (),
    fold: Fold | None = None,
    branch: str = "",
) -> Content:
    left = text(
        ("●", "bold $accent") if selected else " ",
        (_PRIORITY_SIGNS[item.priority], PRIORITY_STYLES[item.priority]),
        (f" {item.id:>{widths.id}} ", "$muted"),
    )
    columns: list[Part] = []
    if width >= 50:
        columns += [" ", _type(item, min(widths.type, width // 5))]
    spare = width - left.cell_length - widths.type
    for (name, kept), needed in zip(_EXTRAS.items(), widths.extras, strict=True):
        if width > _NARROW and 0 < needed < spare - kept:
            columns += ["  ", cell(getattr(item, name) or "", needed, "$muted")]
            spare -= needed + 2
    sign, style = ("!", "$warning") if overdue(item) else (" ", "$muted")
    right = text(*columns, (f" {age(item.created_at):>4}{sign}", style))
    room = width - left.cell_length - right.cell_length
    style = "bold" if selected or item.unread else "$muted" if item.closed else ""
    marks, words = _marks(item, watchers), f"{branch} {item.title}"
    if fold and fold.summary:
        about = fold.summary if room >= 2 * (len(fold.summary) + marks.cell_length) else fold.counts
        marks, words = joined(" ", [(one_line(about), "bold $accent"), marks]), f"▸ {fold.title}"
    marks = marks.truncate(max(0, room // 2))
    title = cell(words, room - marks.cell_length - bool(marks), style)
    return text(left, spread(title, marks, room), right)


def draw_folds(folds: Sequence[Fold], width: int) -> Content:
    widths = Widths().holding([each.lead for each in folds])
    return lines(draw(each.lead, width, widths, fold=each) for each in folds)


def _type(item: Item, width: int) -> Content:
    sign = "?" if item.unsure else " ✓" if item.type_by in ("person", "history") else ""
    name = item.type if len(item.type + sign) <= width else f"{item.type[: width - len(sign) - 1]}…"
    return cell(name + sign, width, "italic $muted" if item.unsure else "$secondary")


def _marks(item: Item, watchers: Sequence[str]) -> Content:
    likely = None if item.closed else item.likely_duplicate
    where = "" if item.status == "inbox" else standing(item)
    ended = item.closed_upstream and not item.closed
    said = item.upstream.status if item.upstream else ""
    marks = [
        (f"◆ {', '.join(watchers)}" if watchers else "", "bold $secondary"),
        ("unread" if item.unread else "", "bold $accent"),
        (where, "$success" if item.status == "done" else "$accent"),
        (f"@{item.assignee}" if item.assignee else "", "$muted"),
        (f"≈#{likely}" if likely else "", "$warning"),
        (said if item.kind == "alert" and said in _HANDLED else "", "$muted"),
        ("muted" if item.muted and item.status != "muted" else "", "$accent"),
        ("flapping" if item.flapping else "again" if item.regression else "", "$error"),
        ("resolved" if item.resolved else "closed upstream" if ended else "", "$success"),
        (f"×{item.repeats:,}" if item.repeats > 1 else "", "bold"),
    ]
    return joined(" ", ((one_line(mark), style) for mark, style in marks))
