"""The record of what happened: transitions to trace, and the checks that nothing was altered."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from triagedesk.core.base import times
from triagedesk.core.items.lookup import Items, Name
from triagedesk.core.work.proof.completion import Completion
from triagedesk.storage import events
from triagedesk.storage.driver import Store
from triagedesk.storage.events import Event


@dataclass
class Audit:
    _store: Store
    _items: Items
    _completion: Completion

    def transitions(self, item: Name | None = None, since: str | None = None) -> Iterator[Event]:
        """Oldest first: one item's, or everyone's. `since` is a time such as `2d`."""
        store, start = self._store, times.since(since) if since else ""
        if item is None:
            return events.stream(
                store, events.last_before(store, start) if start else 0, ["transition"]
            )
        history = events.of_item(store, self._items.get(item).id)
        return (event for event in history if event.kind == "transition" and event.at >= start)

    def latest(self, limit: int, item: Name | None = None, since: str | None = None) -> list[Event]:
        """The last so many of `transitions`. A limit of 0 is none."""
        if limit and item is None and since is None:
            return events.latest(self._store, "transition", limit)
        return list(deque(self.transitions(item, since), maxlen=limit or None))

    def verify(self) -> list[str]:
        """What has been altered in the event chain or under a receipt. Empty if nothing has."""
        return events.verify(self._store) + self._completion.verify()


def write_by_day(transitions: Iterable[Event], folder: Path) -> list[Path]:
    """One JSON Lines file for each UTC day, replacing an earlier export of that day."""
    folder.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []
    for day, group in groupby(transitions, key=lambda event: event.at[:10]):
        path = folder / f"{day}.jsonl"
        # A clock that is set back can bring a day round twice.
        with path.open("a" if path in written else "w", encoding="utf-8") as file:
            file.writelines(json.dumps(event.to_json()) + "\n" for event in group)
        if path not in written:
            written.append(path)
    return written
