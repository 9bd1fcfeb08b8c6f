"""The items that a query matches, read from the store only as far as the screen has looked."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Self

from triagedesk.core.desk import Desk
from triagedesk.storage.items import Item

AHEAD = 500
PAGE = 100
_rank = attrgetter("priority", "risk", "due_at", "repeats", "type", "owner", "active_at")


@dataclass
class Listing:
    desk: Desk
    query: str
    among: Sequence[int] | None
    hidden: Callable[[], set[int]]
    """The items to leave out."""
    ids: list[int] = field(default_factory=list)
    """The start of the list, or all of it."""
    total: int = 0
    items: dict[int, Item] = field(default_factory=dict)
    lingering: int | None = None
    """An item that no longer matches, kept in the list while the cursor is on it."""

    def read(self, cursor: int = 0, reach: int | None = None) -> Self:
        """Reads as far as the cursor, and as far as the item `reach` if that is in the list."""
        self._extend(cursor + AHEAD)
        if reach and reach not in self.ids and self.matching([reach]):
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
        return self.ids.index(item_id) if item_id in self.ids else otherwise

    def matching(self, ids: Sequence[int]) -> set[int]:
        return set(self.desk.items.ids(self.query, among=ids)) if ids else set()

    def hold(self, shown: Item, cursor: int) -> int:
        """Keeps the item that was under the cursor there, and says where that now is.

        Arrivals may push it down. If it has itself been re-ranked or has left, it stays at its
        old place, so that neither it nor the operator's place in the list is lost.
        """
        fresh = self.items[shown.id] = self.items.get(shown.id) or self.desk.items.get(shown.id)
        if shown.id not in self.ids:
            self.lingering = shown.id
            self.total += 1
        elif _rank(fresh) == _rank(shown):
            return self.ids.index(shown.id)
        else:
            self.ids.remove(shown.id)
        cursor = min(cursor, len(self.ids))
        self.ids.insert(cursor, shown.id)
        return cursor

    def update(self, ids: Iterable[int]) -> None:
        self.items.update((item.id, item) for item in self.desk.items.get_many(ids))

    def drop(self, gone: Collection[int], cursor: int) -> int:
        """Takes items out, and gives the place of the first one left at or after the cursor."""
        cursor -= sum(item_id in gone for item_id in self.ids[:cursor])
        kept = [item_id for item_id in self.ids if item_id not in gone]
        self.total -= len(self.ids) - len(kept)
        self.ids = kept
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
        found, known = self.fetch(limit), set(self.ids)
        self.ids += [item_id for item_id in found if item_id not in known] if known else found
        if not limit or len(found) < limit:
            self.total = len(self.ids)
        else:
            self.total = max(self.total or self.desk.items.count(self.query), len(self.ids))

    def _page(self, index: int) -> None:
        near = self.ids[max(0, index - PAGE // 2) : index + PAGE]
        self.update(each for each in near if each not in self.items)
