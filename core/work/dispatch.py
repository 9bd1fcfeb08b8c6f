"""The front door to work."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from triagedesk.storage import evidence, runs, tasks
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.tasks import Task

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk


class Work:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._store = desk.store

    def run(self, stop: threading.Event | None = None) -> None:
        """Nothing starts runs yet."""

    def tasks(self, item_id: int) -> list[Task]:
        return tasks.of_item(self._store, item_id)

    def evidence(self, item_id: int) -> list[Evidence]:
        return evidence.of_item(self._store, item_id)

    def cancel_for(self, item_ids: Iterable[int]) -> None:
        for run in runs.open_of(self._store, item_ids):
            run.status = "cancelled"
            runs.save(self._store, run)
