"""One item as one line of the list. Columns are added as the width allows."""

from collections.abc import Sequence

from textual.content import Content

from triagedesk.core.text import one_line
from triagedesk.storage import clock
from triagedesk.storage.items import Item
from triagedesk.tui.widgets.text import Part, age, cell, spread, text

RISK_STYLES = {"critical": "bold $error", "high": "$warning", "medium": "", "low": "$muted"}
_RISK_SIGNS = {"critical": "!!", "high": " !", "medium": " ·"}
LEGEND = (
    ("!!  !  ·", "Critical, high and medium risk."),
    ("bug?  bug ✓", "A type that the classifier is unsure of, and one that a person confirmed."),
    ("×12", "It has arrived this many times."),
    ("≈#7", "Likely a duplicate of that item."),
    ("again", "It was done, and has come back."),
    ("3d!", "Its age, marked when it is overdue."),
    ("@name", "Who it is assigned to."),
    ("◆ name", "A colleague is looking at it."),
    ("●", "Selected."),
)


def overdue(item: Item) -> bool:
    return bool(item.due_at and not item.closed and item.due_at < clock.now())


def standing(item: Item) -> str:
    """The most telling word for where an item is."""
    if item.status != "active":
        return item.status
    return (
        "to approve"
        if item.waiting_on == "approval"
        else "active"
        if item.waiting_on
        else item.state
    )


def draw(
    item: Item, width: int, *, digits: int, selected: bool = False, watchers: Sequence[str] = ()
) -> Content:
    left = text(
        ("●", "bold $accent") if selected else " ",
        (_RISK_SIGNS.get(item.risk, "  "), RISK_STYLES.get(item.risk, "")),
        (f" {item.id:>{digits}} ", "$muted"),
    )
    columns: list[Part] = []
    if width >= 50:
        columns += [" ", _type(item, 18 if width >= 86 else 14)]
    if width >= 112:
        columns += [" ", cell(item.owner, 16, "$muted")]
    if width >= 150:
        columns += [" ", cell(item.source, 18, "$muted")]
    late = overdue(item)
    columns.append(
        (f" {age(item.created_at):>4}{'!' if late else ' '}", "$warning" if late else "$muted")
    )
    right = text(*columns)
    room = width - left.cell_length - right.cell_length
    style = "bold" if selected else "$muted" if item.closed else ""
    marks = _marks(item, watchers).truncate(max(0, room // 2))
    title = cell(item.title, room - marks.cell_length - bool(marks), style)
    return text(left, spread(title, marks, room), right)


def _type(item: Item, width: int) -> Content:
    sign = "?" if item.unsure else " ✓" if item.type_by in ("person", "history") else ""
    name = item.type if len(item.type + sign) <= width else f"{item.type[: width - len(sign) - 1]}…"
    return cell(name + sign, width, "italic $muted" if item.unsure else "$secondary")


def _marks(item: Item, watchers: Sequence[str]) -> Content:
    marks = [
        (f"◆ {', '.join(watchers)}" if watchers else "", "bold $secondary"),
        (
            standing(item) if item.status != "inbox" else "",
            "$success" if item.status == "done" else "$accent",
        ),
        (f"@{item.assignee}" if item.assignee else "", "$muted"),
        (
            f"≈#{item.likely_duplicate}" if item.likely_duplicate and not item.closed else "",
            "$warning",
        ),
        ("again" if item.regression else "", "$error"),
        ("resolved" if item.resolved else "", "$success"),
        (f"×{item.repeats:,}" if item.repeats > 1 else "", "bold"),
    ]
    return Content(" ").join([text((one_line(mark), style)) for mark, style in marks if mark])
