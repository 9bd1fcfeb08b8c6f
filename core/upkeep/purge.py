"""Removes an item's content for good, and leaves a record that it was done.

One transaction erases the rows. What cannot be done in a transaction follows it, and is pending in
the database until it is done, so that any later run finishes a purge that was cut short.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.parts import Forgetting
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import storable
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.core.items.lookup import Items, Name
from triagedesk.core.upkeep import backup, copies
from triagedesk.core.work.run import folders
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import items, purges, runs, texts, upkeep
from triagedesk.storage.driver import Store
from triagedesk.storage.purges import GATE


@dataclass(slots=True)
class Purged:
    """What was removed, and where the same content may still be."""

    items: list[int]
    originals: int = 0
    """Stored files that were dropped. The other items in them keep their text."""
    files: list[Path] = field(default_factory=list)
    """Files on disk, which a purge never touches."""
    branches: list[str] = field(default_factory=list)
    duplicates: list[int] = field(default_factory=list)
    """Items that were merged into these."""
    repeats: list[int] = field(default_factory=list)
    """Requests in the same words, which recall has tied to these."""


@dataclass
class Purges:
    _store: Store
    _workspace: Workspace
    _items: Items
    _lifecycle: Lifecycle
    _forgetting: Callable[[], Sequence[Forgetting]]

    def purge(
        self,
        names: Iterable[Name],
        reason: str | None = None,
        *,
        allow_edits: bool = False,
        progress: Progress | None = None,
    ) -> Purged:
        """Intake leaves these records out from now on: with `allow_edits`, only unchanged ones."""
        store = self._store
        ids = list(dict.fromkeys(self._items.get(name).id for name in names))
        standing = [item.id for item in items.get_many(store, ids) if item.gate != GATE]
        purged = self._outside(ids)
        unread = copies.unread(store, texts.get_many(store, standing).values())
        parts = self._forgetting()
        with self._lifecycle.changing() as changes:
            purges.begin(store)
            purges.taint(store, unread)
            for item in items.get_many(store, ids):
                if item.gate != GATE:
                    purged.files += copies.bar(store, item)
                    changes.erase(item)
                    changes.log("purge", item, reason=reason and storable(reason))
                    for part in parts:
                        part.forget(item.id)
                    purges.erase(store, item.id)
        found, purged.originals = self._scrub(progress)
        purged.files = sorted({path for path in (*purged.files, *found) if _on_disk(path)})
        if allow_edits:
            with store.write():
                for item_id in ids:
                    purges.lift_keys(store, item_id)
        return purged

    def finish(self) -> None:
        """Completes a purge that was cut short."""
        if purges.unfinished(self._store):
            self._scrub(None)

    def _outside(self, ids: list[int]) -> Purged:
        store = self._store
        merged = {each.id for item_id in ids for each in items.merged_into(store, item_id)}
        return Purged(
            ids,
            files=list(self._workspace.root.glob(backup.SET_ASIDE)),
            branches=[
                run.branch for each in ids for run in runs.of_item(store, each) if run.branch
            ],
            duplicates=sorted(merged.difference(ids)),
            repeats=sorted({n for each in ids for n in runs.alike(store, each)}.difference(ids)),
        )

    def _scrub(self, progress: Progress | None) -> tuple[list[Path], int]:
        """Gives the paths at which further copies were seen, and how many originals went."""
        store = self._store
        number = purges.begun(store)
        found = copies.search(store, progress)
        dropped = purges.drop_tainted(store, even_unread=True)
        folders.sweep(store, self._workspace.root)
        upkeep.vacuum(store)
        if not upkeep.empty_wal(store):
            raise Refused(
                "the content is erased, but an export or another long read keeps its old pages "
                "in the log; when that has ended, run `triagedesk doctor --repair`"
            )
        purges.finish(store, number)
        return found, dropped


def _on_disk(path: Path) -> bool:
    try:
        return path.is_absolute() and path.exists()
    except PermissionError:  # in a colleague's folder, for all that we can tell
        return True
