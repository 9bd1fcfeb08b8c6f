"""Removes an item's content for good, and leaves a record that it was done.

One transaction erases the rows. What cannot be done in a transaction follows it, and is pending in
the database until it is done, so that any later run finishes a purge that was cut short.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from triagedesk.core.base.arguments import several
from triagedesk.core.base.credentials import is_distinctive
from triagedesk.core.base.errors import Refused
from triagedesk.core.base.parts import Forgetting
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import storable
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.core.items.lookup import Items, Name
from triagedesk.core.upkeep import copies, leftovers
from triagedesk.core.upkeep.quotations import Quotations, quoting_items
from triagedesk.core.work.proof.keys import Keys
from triagedesk.core.work.run import folders
from triagedesk.core.workspace import backup_list
from triagedesk.core.workspace.paths import Workspace
from triagedesk.core.workspace.worker import BackgroundWorker
from triagedesk.storage import items, purges, restores, runs, secrets, texts, upkeep
from triagedesk.storage.driver import REPURGING, Store
from triagedesk.storage.files import File
from triagedesk.storage.messages import Message
from triagedesk.storage.purges import GATE

_REPEATED = "it was purged before a restore"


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
    same_secret: list[int] = field(default_factory=list)
    """Items that had one of the same credentials, and whose stored files still do."""
    same_words: list[int] = field(default_factory=list)
    """Items whose own text has a passage of these, as a mail that quotes them does."""
    quoted_by: list[int] = field(default_factory=list)
    """Items whose tasks had copied words from these, which are now starred out."""
    alike_work: list[int] = field(default_factory=list)
    """Items whose tasks left a passage that these have too, and that was left as it is."""
    unread: list[str] = field(default_factory=list)
    """Stored files that could not be read, and in whose bytes nothing of these was recognised."""


@dataclass
class Purges:
    _store: Store
    _workspace: Workspace
    _archive: Path | None
    _items: Items
    _lifecycle: Lifecycle
    _forgetting: Callable[[], Sequence[Forgetting]]
    _set_apart: Callable[[list[Message]], int]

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
        ids = list(dict.fromkeys(self._items.get(name).id for name in several(names)))
        standing = [item.id for item in items.get_many(store, ids) if item.gate != GATE]
        purged = self._outside(ids)
        doomed = texts.get_many(store, standing)
        values = [each.value for each in secrets.of_items(store, standing) if each.value]
        distinctive = list(filter(is_distinctive, values))
        signs = copies.signs(doomed.values(), distinctive)
        unread, quotations = copies.unread(store, signs), Quotations(store, doomed, distinctive)
        quotations.find()
        quotations.erase_copies(self._workspace.root)
        purged.files += copies.among(leftovers.scratch_files(), signs)
        purged.same_secret = sorted(set(secrets.holders(store, values)).difference(ids))
        purged.quoted_by = sorted(quotations.items)
        purged.alike_work = sorted(quotations.alike)
        listed = {*ids, *purged.duplicates, *purged.repeats}
        purged.same_words = sorted(quoting_items(self._items, doomed) - listed)
        parts, held = self._forgetting(), []
        BackgroundWorker(self._workspace).dismiss()  # it holds a model made from these texts
        with self._lifecycle.changing() as changes:
            purges.begin(store)
            purges.taint(store, unread)
            secrets.blank(store, values)
            quotations.erase(Keys(self._workspace.root))
            for item in items.get_many(store, ids):
                if item.gate != GATE:
                    held += copies.bar(store, item)
                    changes.erase(item)
                    changes.log("purge", item, reason=reason and storable(reason))
                    for part in parts:
                        part.forget(item.id)
                    purges.erase(store, item.id)
        found, purged.originals = self._scrub(signs, progress)
        purged.unread = purges.unread_paths(store)
        kept_in = filter(None, [self._workspace.inbox.resolve(), self._archive])
        purged.files += copies.on_disk([*held, *found], kept_in)
        purged.files += backup_list.drafts(self._workspace)
        purged.files = sorted(set(filter(_exists, purged.files)))
        if allow_edits:
            with store.write():
                for item_id in ids:
                    purges.lift_keys(store, item_id)
        return purged

    def repeat(self) -> None:
        """Purges again what a restored backup has brought back."""
        owed = restores.to_purge(self._store)
        for allow_edits in set(owed.values()):
            ids = [item_id for item_id, allowed in owed.items() if allowed == allow_edits]
            self.purge(ids, _REPEATED, allow_edits=allow_edits)
        for said in copies.split_off_since(self._store):
            self.purge([said[0].item_id if said[0].opens else self._set_apart(said)], _REPEATED)
        self.finish()
        self._store.set_fact(REPURGING, "")

    def finish(self) -> None:
        """Completes a purge that was cut short."""
        if purges.unfinished(self._store):
            self._scrub(None, None)

    def _outside(self, ids: list[int]) -> Purged:
        store = self._store
        merged = {each.id for item_id in ids for each in items.merged_into(store, item_id)}
        return Purged(
            ids,
            files=[
                *self._workspace.root.glob(backup_list.SET_ASIDE),
                *backup_list.existing(self._workspace),
            ],
            branches=[
                run.branch for each in ids for run in runs.of_item(store, each) if run.branch
            ],
            duplicates=sorted(merged.difference(ids)),
            repeats=sorted({n for each in ids for n in runs.alike(store, each)}.difference(ids)),
        )

    def _scrub(self, signs: set[bytes] | None, progress: Progress | None) -> tuple[list[File], int]:
        """Gives the further files that held a copy, and how many originals went."""
        store = self._store
        number = purges.begun(store)
        found = copies.search(store, signs, progress)
        dropped = purges.drop_tainted(store, even_unread=True)
        folders.sweep(store, self._workspace.root)
        leftovers.sweep(self._workspace)
        upkeep.vacuum(store)
        if not upkeep.empty_wal(store):
            raise Refused(
                "the content is erased, but an export or another long read keeps its old pages "
                "in the log; when that has ended, run `triagedesk doctor --repair`"
            )
        purges.finish(store, number)
        return found, dropped


def _exists(path: Path) -> bool:
    try:
        return path.is_absolute() and path.exists()
    except PermissionError:  # in a colleague's folder, for all that we can tell
        return True
