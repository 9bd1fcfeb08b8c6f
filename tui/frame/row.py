"""One item as one line of the list. Columns are added as the width allows."""

import re
from collections.abc import Collection, Sequence

from textual.content import Content

from triagedesk.core.base.text import one_line
from triagedesk.core.items.columns import own_cells
from triagedesk.core.items.groups import Fold
from triagedesk.storage import clock
from triagedesk.storage.item import PRIORITIES, Item
from triagedesk.tui.frame.columns import USUAL, Cells, ListColumns
from triagedesk.tui.kit.widgets.text import Part, age, cell, joined, lines, spread, text

RISK_STYLES = {"critical": "bold $error", "high": "$warning", "medium": "", "low": "$muted"}
PRIORITY_STYLES = dict(zip(PRIORITIES, RISK_STYLES.values(), strict=True))
_PRIORITY_SIGNS = dict(zip(PRIORITIES, ("!!", " !", "  ", " ↓"), strict=True))
_NUMBERS = ("age", "activity", "messages", "repeats", "confidence")
_UNGROUPED = "none"
_HANDLED = ("silenced", "inhibited", "acknowledged")
LEGEND = (
    ("!!  !  ↓", "Urgent, high and low priority."),
    ("»4", "It has this many messages."),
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


def columns_for(items: Collection[Item]) -> ListColumns:
    """For a list that has nothing of its items but themselves."""
    return ListColumns().holding([(item, own_cells(item, USUAL)) for item in items])


def draw(
    item: Item,
    width: int,
    columns: ListColumns,
    *,
    cells: Cells | None = None,
    selected: bool = False,
    watchers: Sequence[str] = (),
    fold: Fold | None = None,
    branch: str = "",
    apart: Sequence[str] = (),
    opens_group: bool = False,
) -> Content:
    cells = own_cells(item, USUAL) if cells is None else cells
    left = text(
        _group(columns, cells, width, opens_group),
        ("●", "bold $accent") if selected else " ",
        (_PRIORITY_SIGNS[item.priority], PRIORITY_STYLES[item.priority]),
        (f" {item.id:>{columns.id}} ", "$muted"),
    )
    after: list[Part] = []
    fitted = dict(columns.fitted(width - left.cell_length - 1))
    for name, needed in fitted.items():
        value = "" if name == "ref" and fold and fold.summary else columns.value(name, item, cells)
        if name == "type" and len(value) > needed:  # its sign says more than its last letters
            sign = value.removeprefix(item.type)
            value = f"{item.type[: max(0, needed - len(sign) - 1)]}…{sign}"
        after += [" ", cell(value, needed, _style(name, item), right=name in _NUMBERS)]
    right = text(*after, ("!", "$warning") if overdue(item) else " ")
    room = width - left.cell_length - right.cell_length
    style = "bold" if selected or item.unread else "$muted" if item.closed else ""
    marks, words = _marks(item, watchers), f"{branch} {item.title}"
    if fold and fold.summary:
        words = f"▸ {fold.title}"
        marks = _group_marks(fold, marks, max(room // 3, room - len(words) - 1))
    else:
        marks = marks.truncate(max(0, room // 2), ellipsis=True)
        in_sight = words[: room - marks.cell_length - 2]
        if unsaid := [each for each in apart if branch and not _says(in_sight, each)]:
            words = f"{branch} {' '.join(unsaid)} · {item.title}"
    title = cell(words, room - marks.cell_length - bool(marks), style)
    if "labels" not in fitted and not columns.chosen and columns.group_by != "labels":
        title = _with_labels(title, columns.value("labels", item, cells))
    return text(left, spread(title, marks, room), right)


def draw_folds(folds: Sequence[Fold], width: int) -> Content:
    columns = columns_for([each.lead for each in folds])
    return lines(draw(each.lead, width, columns, fold=each) for each in folds)


def _says(title: str, value: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", title))


def _group_marks(fold: Fold, of_first: Content, room: int) -> Content:
    """As much as the title leaves room for. The size is the last to go."""
    summary, counts = (
        text((one_line(each), "bold $accent")) for each in (fold.summary, fold.counts)
    )
    choices = (joined(" ", [summary, of_first]), joined(" ", [counts, of_first]), counts)
    size = text((f"{len(fold.ids):,}", "bold $accent"))
    return next((each for each in choices if each.cell_length <= room), size)


def _with_labels(title: Content, labels: str) -> Content:
    """With no room for a column of them, they have what a short title leaves."""
    spare = title.cell_length - title.rstrip().cell_length - 2
    return text(title.rstrip(), "  ", cell(labels, spare, "$muted")) if spare > 3 else title


def _group(columns: ListColumns, cells: Cells, width: int, opens: bool) -> Part:
    """A group's name is in the margin of its first row."""
    if not columns.group_by:
        return ""
    room = min(max(len(_UNGROUPED), columns.widths[columns.group_by]), width // 5)
    name = cells[columns.group_by] or _UNGROUPED
    return cell(name, room, "bold $accent") if opens else cell("│", room, "$border")


def _style(name: str, item: Item) -> str:
    if name == "type":
        return "italic $muted" if item.unsure else "$secondary"
    return "$warning" if name == "age" and overdue(item) else "$muted"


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
