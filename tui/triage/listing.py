"""The items that a query matches, read from the store only as far as the screen has looked."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from triagedesk.core.desk import Desk
from triagedesk.core.items.groups import Fold
from triagedesk.storage.item import Item
from triagedesk.storage.items import next_id
from triagedesk.storage.texts import slug
from triagedesk.tui.frame.columns import Cells, ListColumns

AHEAD = 500
PAGE = 100


@dataclass
class Listing:
    desk: Desk
    query: str
    among: Sequence[int] | None
    hidden: Callable[[], set[int]]
    """The items to leave out."""
    opened: set[int]
    """The groups whose items each have a row."""
    ids: list[int] = field(default_factory=list)
    """The start of the list, or all of it."""
    total: int = 0
    items: dict[int, Item] = field(default_factory=dict)
    cells: dict[int, Cells] = field(default_factory=dict)
    columns: ListColumns = field(default_factory=ListColumns)
    arrivals_from: int = 0
    """No item had this id, or a later one, when the list was read."""
    groups: dict[int, list[int]] = field(default_factory=dict)
    """The matching ids of each group that has several. The first stands for one that is closed."""
    lingering: int | None = None
    """An item that no longer matches, kept in the list while the cursor is on it."""
    saving: set[int] = field(default_factory=set)
    """Items that were passed with a decision pending, and may come back once it is saved."""
    apart: dict[int, list[str]] = field(default_factory=dict)
    """For an item of an opened group, its values of the fields that vary."""
    _folds: dict[int, Fold] = field(default_factory=dict)
    _group_of: dict[int, int] = field(default_factory=dict)
    _varying: dict[int, list[str]] = field(default_factory=dict)
    """The columns in which the items of each opened group differ."""

    def read(self, cursor: int = 0, reach: int | None = None) -> Self:
        """Reads as far as the cursor, and as far as the item `reach` if that is in the list."""
        hidden, parsed = self.hidden(), self.desk.items.parse_only(self.query)
        if (parsed.columns, parsed.group_by) != (self.columns.chosen, self.columns.group_by):
            self.columns = ListColumns(parsed.columns, parsed.group_by)
        self.arrivals_from = next_id(self.desk.store)
        for group, ids in self.desk.items.groups(self.query, self.among).items():
            if len(left := [item_id for item_id in ids if item_id not in hidden]) > 1:
                self.groups[group] = left
                self._group_of |= dict.fromkeys(left, group)
        self._extend(cursor + AHEAD)
        if reach and self._row_of(reach) not in self.ids and self.matching([reach]):
            self._extend(0)
        self._page(self.index(reach, cursor))
        return self

    def __len__(self) -> int:
        return self.total

    def __getitem__(self, index: int) -> Item | None:
        """None if the list turns out to have shrunk since it was counted."""
        if len(self.ids) <= index < self.total:
            self._extend(index + AHEAD)
        if index >= len(self.ids):
            return None
        if self.ids[index] not in self.items:
            self._page(index)
        return self.items.get(self.ids[index])

    def index(self, item_id: int | None, otherwise: int) -> int:
        row = item_id if item_id in self.ids else self._row_of(item_id or 0)
        return self.ids.index(row) if row in self.ids else otherwise

    @property
    def count(self) -> int:
        """Of items, where `total` is of rows."""
        return self.total + self._folded_away() - (self.lingering is not None)

    def members(self, item_id: int) -> Sequence[int]:
        """The items that this row stands for."""
        group = self._group_of.get(item_id)
        closed = group and group not in self.opened and self.groups[group][0] == item_id
        return self.groups[group] if group and closed else [item_id]

    def fold(self, item_id: int) -> Fold | None:
        """None for a row that is one item."""
        if len(members := self.members(item_id)) > 1 and item_id not in self._folds:
            (self._folds[item_id],) = self.desk.items.folds([members])
        return self._folds[item_id] if len(members) > 1 else None

    def branch(self, item_id: int) -> str:
        """The sign that ties a row to the others of its opened group."""
        if (group := self._group_of.get(item_id)) is None or group not in self.opened:
            return ""
        return {self.groups[group][0]: "▾", self.groups[group][-1]: "└"}.get(item_id, "│")

    def matching(self, ids: Sequence[int]) -> set[int]:
        return set(self.desk.items.ids(self.query, among=ids)) if ids else set()

    def hold(self, shown: Item, before: Self, cursor: int, stood_for_group: bool) -> int:
        """Keeps the item that was at the cursor of the list `before` there, and says where that is.

        Only an arrival may come in above it. Whatever else now ranks higher, as after the
        classifier has learned, comes next instead, so that working down the list misses nothing.
        """
        held = shown.id
        if stood_for_group and shown.storm in self.groups and shown.storm not in self.opened:
            held = self.groups[shown.storm][0]
        self.update([] if held in self.items else [held])
        if held not in self.ids:
            self.lingering = held
            self.total += 1
        passed = {self._row_of(each) for each in (*before.ids[:cursor], *before.saving)} - {held}
        self.saving = before.saving.difference(self.ids)
        last = self.ids.index(held) if self.lingering is None else cursor
        passed |= {each for each in self.ids[:last] if each >= before.arrivals_from}
        above = [each for each in self.ids if each in passed]
        self.ids = [*above, held, *(e for e in self.ids if e not in passed and e != held)]
        return len(above)

    def update(self, ids: Iterable[int]) -> None:
        found = self.desk.items.get_many(ids)
        self.cells |= self.desk.items.cells(found, self.columns.names)
        self.items.update((item.id, item) for item in found)
        self.columns = self.columns.holding([(item, self.cells[item.id]) for item in found])
        for group in self.opened.intersection(self.groups):
            self._tell_apart(
                group, [each for each in found if self._group_of.get(each.id) == group]
            )

    def _tell_apart(self, group: int, members: Sequence[Item]) -> None:
        if group not in self._varying:
            (fold,) = self.desk.items.folds([self.groups[group]])
            self._varying[group] = [f"field.{slug(name)}" for name in list(fold.varies)[:2]]
        cells = self.desk.items.cells(members, self._varying[group])
        self.apart |= {item_id: [*filter(None, own.values())] for item_id, own in cells.items()}

    def opens_group(self, item_id: int, top: int) -> bool:
        """Whether its row names its group: the group's first, or the first in sight."""
        if not (name := self.columns.group_by):
            return False
        index = self.ids.index(item_id, top if item_id in self.ids[top : top + AHEAD] else 0)
        above = self[index - 1] if index > top else None
        return above is None or self.cells[above.id][name] != self.cells[item_id][name]

    def next_undecided(self, cursor: int) -> int:
        """The first row from here on that is in the inbox. With none near, this one."""
        later = range(cursor, min(self.total, cursor + PAGE))
        return next((n for n in later if (item := self[n]) and item.status == "inbox"), cursor)

    def drop(self, gone: Collection[int], cursor: int) -> int:
        """Takes items out, and gives the place of the first one left at or after the cursor."""
        cursor -= sum(item_id in gone for item_id in self.ids[:cursor])
        kept = [item_id for item_id in self.ids if item_id not in gone]
        self.total -= len(self.ids) - len(kept)
        self.ids = kept
        for group in {self._group_of[item_id] for item_id in gone if item_id in self._group_of}:
            self._regroup(group, [each for each in self.groups[group] if each not in gone])
        if self.lingering in gone:
            self.lingering = None
        return cursor

    def fetch(self, limit: int = 0) -> list[int]:
        hidden = self.hidden()
        found = self.desk.items.ids(self.query, limit, self.among)
        return [item_id for item_id in found if item_id not in hidden] if hidden else found

    def _extend(self, limit: int) -> None:
        """Rows already listed keep their order, whatever has happened to them since."""
        limit = 0 if self.hidden() else limit
        limit = limit and limit + len(self._group_of)
        found, known = self.fetch(limit), set(self.ids)
        rows = self._rows(found) if self.groups else found
        self.ids += [item_id for item_id in rows if item_id not in known] if known else rows
        if not limit or len(found) < limit:
            self.total = len(self.ids)
        else:
            self.total = max(
                self.total or self.desk.items.count(self.query) - self._folded_away(), len(self.ids)
            )

    def _rows(self, found: Sequence[int]) -> list[int]:
        """A group stands where its first item does, also when it is opened."""
        rows: list[int] = []
        for item_id in found:
            if (group := self._group_of.get(item_id)) is None:
                rows.append(item_id)
            elif self.groups[group][0] == item_id:
                rows += self.groups[group] if group in self.opened else [item_id]
        return rows

    def _row_of(self, item_id: int) -> int:
        group = self._group_of.get(item_id)
        return item_id if group is None or group in self.opened else self.groups[group][0]

    def _folded_away(self) -> int:
        return sum(len(ids) - 1 for group, ids in self.groups.items() if group not in self.opened)

    def _regroup(self, group: int, left: list[int]) -> None:
        """What is left of a closed group gets its row when the list is next read."""
        for item_id in self.groups.pop(group):
            del self._group_of[item_id]
        if len(left) > 1 and group in self.opened:
            self.groups[group] = left
            self._group_of |= dict.fromkeys(left, group)

    def _page(self, index: int) -> None:
        near = self.ids[max(0, index - PAGE // 2) : index + PAGE]
        unread = [each for each in near if each not in self.items]
        self.update(unread)
        if closed := [members for members in map(self.members, unread) if len(members) > 1]:
            self._folds.update((each.lead.id, each) for each in self.desk.items.folds(closed))
