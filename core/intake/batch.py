"""Takes a batch of arrivals from received to validated: all the computing, then one short write."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.text import storable
from triagedesk.core.intake import updates
from triagedesk.core.intake.analysis import Analysis, Analyst
from triagedesk.core.intake.identity import Arrival
from triagedesk.core.intake.merging import Draft, MergePlan, id_of
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.core.items.suggestion import Suggestion
from triagedesk.storage import clock, files, identities, items, purges, texts
from triagedesk.storage.files import File
from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.memory.index import Index, Prepared


@dataclass
class Writer:
    """What a batch is analysed by and written to."""

    analyst: Analyst
    lifecycle: Lifecycle
    index: Index
    entities: Entities

    def take(
        self,
        arrivals: Sequence[Arrival],
        finished: Sequence[File] = (),
        learn: bool = True,
        given: Suggestion | None = None,
    ) -> MergePlan:
        while True:
            batch = Batch(self, arrivals, finished)
            if batch.commit(self.analyst.analyse(batch.texts, learn, given)):
                return batch.plan


class Batch:
    """`finished` are the files whose last records are in this batch or an earlier one."""

    def __init__(
        self, writer: Writer, arrivals: Sequence[Arrival], finished: Sequence[File]
    ) -> None:
        self.arrivals, self.finished = arrivals, finished
        self._writer, self._store = writer, writer.lifecycle.store
        self.plan = MergePlan(self._store, arrivals)
        self._started, self._now = time.time(), clock.now()
        self._changes = Changes(writer.lifecycle)
        self._reworded = [draft for draft in self.plan.changed if draft.text != draft.stored]
        self._drafts = [*self.plan.new, *self._reworded]
        self.texts = [draft.text for draft in self._drafts]

    def commit(self, analysis: Analysis) -> bool:
        """False, with nothing written, if some of the same has been taken in since the plan."""
        self._suggestions = dict(zip(self._drafts, analysis.suggestions, strict=True))
        self._new = list(map(self._item, self.plan.new, analysis.completeness))
        indexed = self._writer.index.prepare(self.texts, analysis.vectors) if self.texts else None
        with self._store.write():
            if not self.plan.holds():
                return False
            self._write(indexed)
        return True

    def _write(self, indexed: Prepared | None) -> None:
        store, plan = self._store, self.plan
        self._changes.save()
        for draft, item in zip(plan.new, self._new, strict=True):
            draft.item_id = item.id
        for draft in plan.changed:
            self._update(draft)
        if indexed:
            texts.put(store, {draft.item_id: draft.text for draft in self._drafts})
            self._writer.index.put([draft.item_id for draft in self._drafts], indexed)
        if self._reworded:
            self._writer.entities.stale([draft.item_id for draft in self._reworded])
        for draft in (*plan.new, *plan.changed):
            self._keep_history(draft)
        self._label_known_items()
        purges.taint(store, {each.file.digest for each in plan.purged if each.file})
        identities.remove(store, plan.dropped)
        identities.put(store, plan.identities())
        for file in self.finished:
            if file.id is None:
                files.insert(store, file)
            files.finish(store, file)

    def _item(self, draft: Draft, completeness: float) -> Item:
        changes, suggestion, label = self._changes, self._suggestions[draft], draft.arrival.label
        item = Item(received_at=self._now, entered_at=self._started, repeats=1 + draft.repeats)
        _describe(item, draft)
        item.resolved, item.active_at = bool(draft.resolved), item.created_at
        changes.log("received", item, **_origin(draft), **({"history": True} if label else {}))
        changes.receive(item, suggestion, completeness)
        if label:
            self._label(item, *label)
            changes.move(item, "completed", "history")
        elif suggestion.auto_accept and not item.requires_approval:
            changes.confirm_type(item, "auto")
            changes.set_owner(item, item.owner, "auto")
            changes.leave_inbox(item)
            changes.log("accept", item, via="auto", changes={"type": item.type})
        return item

    def _update(self, draft: Draft) -> None:
        changes, (item,) = self._changes, items.get_many(self._store, [draft.item_id])
        changes.log("updated", changes.touch(item), what=draft.news, **_origin(draft))
        _describe(item, draft)
        if draft in self._suggestions:
            changes.suggest(item, self._suggestions[draft], item.completeness)
        updates.apply(self._writer.lifecycle, changes, item, draft)
        changes.save()

    def _label_known_items(self) -> None:
        labels = {id_of(item): label for item, label in self.plan.labels}
        for item in self._new:
            labels.pop(item.id, None)
        for item in items.get_many(self._store, labels) if labels else ():
            type, owner = labels[item.id]
            taught = item.type_by == "history" and item.type == type and owner in (None, item.owner)
            if item.type_by != "person" and not taught:
                self._label(item, type, owner)
                self._changes.log("taught", item, changes={"type": type, "owner": owner})
        self._changes.save()

    def _label(self, item: Item, type: str, owner: str | None) -> None:
        self._changes.route(item, type, item.owner if item.owner_by == "person" else owner)
        self._changes.confirm_type(item, "history")
        if owner:
            self._changes.set_owner(item, owner, "history")
        item.rationale = "Labelled so in its tracker"

    def _keep_history(self, draft: Draft) -> None:
        store = self._store
        for text in draft.superseded:
            texts.keep_revision(store, draft.item_id, text)
        for each in draft.attachments:
            texts.attach(
                store, draft.item_id, storable(each.name), storable(each.media_type), each.data
            )


def _describe(item: Item, draft: Draft) -> None:
    text, arrival = draft.text, draft.arrival
    item.title, item.author = text.title, text.author
    item.kind, item.source = text.kind, text.source
    item.external_id, item.labels, item.created_at = text.external_id, text.labels, text.created_at
    item.url = storable(arrival.record.url) if arrival.record.url else item.url
    item.file_id = arrival.file.id if arrival.file else item.file_id


def _origin(draft: Draft) -> dict[str, object]:
    file = draft.arrival.file
    return {"file": file.path.rpartition("/")[2], "file_id": file.id} if file else {}
