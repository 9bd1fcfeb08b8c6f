"""Takes a batch of arrivals from received to validated: all the computing, then one short write."""

from __future__ import annotations

import time
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from triagedesk.core.intake import updates
from triagedesk.core.intake.analysis import Analysis, analyse
from triagedesk.core.intake.identity import Arrival
from triagedesk.core.intake.merging import Draft, Plan, id_of
from triagedesk.core.routing import first_wait, next_wait
from triagedesk.core.text import storable
from triagedesk.storage import clock, events, files, identities, items, purges, texts
from triagedesk.storage.files import File
from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.core.memory.index import Prepared


def take(
    desk: Desk, arrivals: Sequence[Arrival], finished: Sequence[File] = (), learn: bool = True
) -> Plan:
    while True:
        batch = Batch(desk, arrivals, finished)
        if batch.commit(analyse(desk, batch.texts, learn)):
            return batch.plan


class Batch:
    """`finished` are the files whose last records are in this batch or an earlier one."""

    def __init__(self, desk: Desk, arrivals: Sequence[Arrival], finished: Sequence[File]) -> None:
        self.arrivals, self.finished = arrivals, finished
        self.plan = Plan(desk.store, arrivals)
        self._desk = desk
        self._started, self._now = time.time(), clock.now()
        self._log: list[events.Entry] = []
        self._reworded = [draft for draft in self.plan.changed if draft.text != draft.stored]
        self._drafts = [*self.plan.new, *self._reworded]
        self.texts = [draft.text for draft in self._drafts]

    def commit(self, analysis: Analysis) -> bool:
        """False, with nothing written, if some of the same has been taken in since the plan."""
        desk = self._desk
        self._types = desk.classifier.types()
        self._suggestions = dict(zip(self._drafts, analysis.suggestions, strict=True))
        self._new = list(map(self._item, self.plan.new, analysis.completeness))
        indexed = desk.index.prepare(self.texts, analysis.vectors) if self.texts else None
        with desk.store.write():
            if not self.plan.holds():
                return False
            self._write(indexed)
        return True

    def _write(self, indexed: Prepared | None) -> None:
        desk, store, plan = self._desk, self._desk.store, self.plan
        numbers = count(items.next_id(store))
        for draft, (item, moves), number in zip(plan.new, self._new, numbers, strict=False):
            draft.item_id = item.id = number
            taught = {"history": True} if draft.arrival.label else {}
            self._log.append(("received", number, _origin(draft) | taught))
            self._log += [(kind, number, data) for kind, _, data in moves]
        items.insert(store, (item for item, _ in self._new))
        for draft in plan.changed:
            self._update(draft)
        if indexed:
            texts.put(store, {draft.item_id: draft.text for draft in self._drafts})
            desk.index.put([draft.item_id for draft in self._drafts], indexed)
        if self._reworded:
            desk.entities.stale([draft.item_id for draft in self._reworded])
        for draft in (*plan.new, *plan.changed):
            self._keep_history(draft)
        self._label_known_items()
        purges.taint(store, {each.file.digest for each in plan.purged if each.file})
        identities.remove(store, plan.dropped)
        identities.put(store, plan.identities())
        events.append(store, desk.actor, self._log)
        for file in self.finished:
            if file.id is None:
                files.insert(store, file)
            files.finish(store, file)

    def _item(self, draft: Draft, completeness: float) -> tuple[Item, list[events.Entry]]:
        item = Item(received_at=self._now, entered_at=self._started, repeats=1 + draft.repeats)
        item.resolved, item.completeness = bool(draft.resolved), completeness
        _describe(item, draft)
        item.active_at = item.created_at
        self._suggest(item, draft)
        self._route(item)
        step = self._desk.pipeline.step
        moves = [step(item, "validated", waiting_on=first_wait(item))]
        if draft.arrival.label:
            self._label(item, *draft.arrival.label)
            moves.append(step(item, "completed", gate="history"))
        elif self._suggestions[draft].auto_accept and not item.requires_approval:
            item.type_by = item.owner_by = "auto"
            item.waiting_on, item.triaged_at = next_wait(item), self._now
            moves.append(("accept", None, {"via": "auto", "changes": {"type": item.type}}))
        return item, moves

    def _suggest(self, item: Item, draft: Draft) -> None:
        """Whatever someone has chosen stays."""
        suggestion = self._suggestions[draft]
        if item.type_by is None and not item.closed:
            item.type, item.rationale = suggestion.type, suggestion.rationale
            item.confidence, item.unsure = suggestion.confidence, suggestion.unsure
            item.owner = item.owner if item.owner_by else suggestion.owner

    def _route(self, item: Item) -> None:
        """A type that was chosen under an earlier profile keeps the route that it had."""
        if item.type in self._types:
            self._desk.routing.apply(item, item.type, item.owner, self._types)

    def _update(self, draft: Draft) -> None:
        desk = self._desk
        item = desk.items.get(draft.item_id)
        self._log.append(("updated", item.id, {"what": draft.news, **_origin(draft)}))
        _describe(item, draft)
        if draft in self._suggestions:
            self._suggest(item, draft)
            item.completeness = desk.readiness.completeness(draft.text, item.type, item.id)
            self._route(item)
        self._log += updates.apply(desk, item, draft)
        items.save(desk.store, [item])

    def _keep_history(self, draft: Draft) -> None:
        store = self._desk.store
        for text in draft.superseded:
            texts.keep_revision(store, draft.item_id, text)
        for each in draft.attachments:
            texts.attach(
                store, draft.item_id, storable(each.name), storable(each.media_type), each.data
            )

    def _label_known_items(self) -> None:
        labels = {id_of(item): label for item, label in self.plan.labels}
        for item, _ in self._new:
            labels.pop(item.id, None)
        for item in items.get_many(self._desk.store, labels) if labels else ():
            type, owner = labels[item.id]
            taught = item.type_by == "history" and item.type == type and owner in (None, item.owner)
            if item.type_by != "person" and not taught:
                self._label(item, type, owner)
                items.save(self._desk.store, [item])
                self._log.append(("taught", item.id, {"changes": {"type": type, "owner": owner}}))

    def _label(self, item: Item, type: str, owner: str | None) -> None:
        chosen = item.owner if item.owner_by == "person" else None
        self._desk.routing.apply(item, type, chosen or owner, self._types)
        item.type_by = "history"
        item.owner_by = "person" if chosen else "history" if owner else None
        item.confidence, item.unsure, item.rationale = 1.0, False, "Labelled so in its tracker"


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
