"""Which columns a list has at a given width, and how wide each is."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from rich.cells import cell_len

from triagedesk.storage.item import Item

USUAL = ("ref", "labels", "messages", "type", "owner", "source", "author", "age")
"""In the order in which they stand."""
_KEEPS = {"age": 10, "type": 20, "ref": 28, "messages": 34, "labels": 60}
"""The most useful first, each with the room that it must leave the title."""
_KEEPS_OTHERWISE, _KEEPS_WHEN_CHOSEN = 80, 20
_WIDEST, _NARROWEST = 24, 8
_EVEN_IF_ALIKE = ("ref", "type", "age", "messages")
Cells = Mapping[str, str]


@dataclass(frozen=True)
class ListColumns:
    """It only grows as rows are seen, so that the list does not jump."""

    chosen: tuple[str, ...] = ()
    """By the view. Otherwise they are the usual ones, as far as they tell the rows apart."""
    group_by: str = ""
    id: int = 1
    widths: Mapping[str, int] = field(default_factory=dict)
    alike: Mapping[str, str | None] = field(default_factory=dict)
    """The value that every row has so far, or None."""
    common_labels: frozenset[str] | None = None
    several: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """All that a row's cells have to hold."""
        return (*(self.chosen or USUAL), *filter(None, [self.group_by]))

    def holding(self, rows: Collection[tuple[Item, Cells]]) -> "ListColumns":
        if not rows:
            return self
        labels = [frozenset(item.labels) for item, _ in rows]
        known = [] if self.common_labels is None else [self.common_labels]
        common = frozenset.intersection(*labels, *known)
        wider = replace(self, common_labels=common, several=self.several or len(rows) > 1)
        widths, alike = {}, {}
        for name in self.names:
            values = {wider.value(name, *row) for row in rows}
            longest = max(cell_len(each[: 2 * _WIDEST]) for each in values)
            widths[name] = max(self.widths.get(name, 0), min(_WIDEST, longest))
            seen: set[str | None] = {*values, *([self.alike[name]] if name in self.alike else [])}
            alike[name] = seen.pop() if len(seen) == 1 else None
        digits = max(self.id, *(len(str(item.id)) for item, _ in rows))
        return replace(wider, id=digits, widths=widths, alike=alike)

    def value(self, name: str, item: Item, cells: Cells) -> str:
        if name == "type" != self.group_by:
            confirmed = item.type_by in ("person", "history")
            return item.type + ("?" if item.unsure else " ✓" if confirmed else "")
        if name == "labels" != self.group_by and self.several and not self.chosen:
            return ", ".join(each for each in item.labels if each not in (self.common_labels or ()))
        value = cells.get(name, "")
        if name == "messages" and value:
            return f"»{value}"
        return "now" if name in ("age", "activity") and value.endswith("s") else value

    def fitted(self, room: int) -> Sequence[tuple[str, int]]:
        """Each column that there is room for beside the title, with its width."""
        shown = [name for name in self.chosen or USUAL if name != self.group_by]
        if not self.chosen and self.several:
            shown = [n for n in shown if n in _EVEN_IF_ALIKE or self.alike.get(n) is None]
        needs = tuple((name, self.widths.get(name, 0)) for name in shown)
        return _fitted(needs, room, bool(self.chosen))


@lru_cache(maxsize=64)
def _fitted(needs: tuple[tuple[str, int], ...], room: int, chosen: bool) -> list[tuple[str, int]]:
    widths, given, whole = {name: width for name, width in needs if width}, {}, room
    for name in widths if chosen else [n for n in dict.fromkeys([*_KEEPS, *widths]) if n in widths]:
        spare = room - 1 - (_KEEPS_WHEN_CHOSEN if chosen else _KEEPS.get(name, _KEEPS_OTHERWISE))
        wanted = min(widths[name], whole // 6) if name == "type" and not chosen else widths[name]
        if spare >= (min(wanted, _NARROWEST) if chosen or name == "labels" else wanted) > 0:
            given[name] = min(spare, wanted)
            room -= given[name] + 1
    return [(name, given[name]) for name in widths if name in given]
