"""Takes a batch of arrivals from received to validated: all the computing, then one short write."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from triagedesk.core.classify.suggestion import Suggestion
from triagedesk.core.intake.identity import Arrival
from triagedesk.core.intake.merging import Draft, Plan, id_of
from triagedesk.core.routing import first_wait, next_wait
from triagedesk.core.text import storable
from triagedesk.storage import clock, events, files, identities, items, purges, texts
from triagedesk.storage.files import File
from triagedesk.storage.items import Item

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

EDITED = "the item was edited"


def take(desk: Desk, arrivals: Sequence[Arrival], finished: Sequence[File] = ()) -> Plan:
    """`finished` are the files whose last records are in this batch or an earlier one."""
    while True:
        batch = _Batch(desk, Plan(desk.store, arrivals))
        with desk.store.write():
            if batch.plan.holds():
                batch.write()
                for file in finished:
                    files.finish(desk.store, file)
                return batch.plan


class _Batch:
    def __init__(self, desk: Desk, plan: Plan) -> None:
        self.plan = plan
        self._desk = desk
        self._now = clock.now()
        self._log: list[events.Entry] = []
        self._reworded = [draft for draft in plan.changed if draft.text != draft.stored]
        self._drafts = [*plan.new, *self._reworded]
        self._types = desk.classifier.types() if self._drafts or plan.labels else {}
        self._suggestions: dict[Draft, Suggestion] = {}
        started = time.time()
        if self._drafts:
            words = [draft.text for draft in self._drafts]
            vectors = desk.embedder.embed(words)
            suggestions = desk.classifier.classify(words, vectors)
            self._suggestions = dict(zip(self._drafts, suggestions, strict=True))
            self._indexed = desk.index.prepare(words, vectors)
        self._new = [self._item(draft, started) for draft in plan.new]

    def write(self) -> None:
        desk, store, plan = self._desk, self._desk.store, self.plan
        first = items.next_id(store)
        for number, (draft, (item, moves)) in enumerate(
            zip(plan.new, self._new, strict=True), first
        ):
            draft.item_id = item.id = number
            taught = {"history": True} if draft.arrival.label else {}
            self._log.append(("received", number, _origin(draft) | taught))
            self._log += [(kind, number, data) for kind, _, data in moves]
        items.insert(store, (item for item, _ in self._new))
        for draft in plan.changed:
            self._update(draft)
        if self._drafts:
            texts.put(store, {draft.item_id: draft.text for draft in self._drafts})
            desk.index.put([draft.item_id for draft in self._drafts], self._indexed)
        if self._reworded:
            desk.entities.stale([draft.item_id for draft in self._reworded])
        for draft in (*plan.new, *plan.changed):
            self._keep_history(draft)
        self._label_known_items()
        purges.taint(store, {each.file.digest for each in plan.purged if each.file})
        identities.remove(store, plan.dropped)
        identities.put(store, plan.identities())
        events.append(store, desk.actor, self._log)

    def _item(self, draft: Draft, started: float) -> tuple[Item, list[events.Entry]]:
        item = Item(received_at=self._now, entered_at=started, repeats=1 + draft.repeats)
        item.resolved = bool(draft.resolved)
        _describe(item, draft)
        item.active_at = item.created_at
        self._classify(item, draft)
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

    def _classify(self, item: Item, draft: Draft) -> None:
        """Whatever someone has chosen stays."""
        desk, suggestion = self._desk, self._suggestions[draft]
        if item.type_by is None and not item.closed:
            item.type, item.rationale = suggestion.type, suggestion.rationale
            item.confidence, item.unsure = suggestion.confidence, suggestion.unsure
            item.owner = item.owner if item.owner_by else suggestion.owner
        item.completeness = desk.readiness.completeness(draft.text, item.type, item.id or None)
        if item.type in self._types:
            desk.routing.apply(item, item.type, item.owner, self._types)

    def _update(self, draft: Draft) -> None:
        desk, old, new = self._desk, draft.stored, draft.text
        item = desk.items.get(draft.item_id)
        item.repeats += draft.repeats
        item.resolved = item.resolved if draft.resolved is None else draft.resolved
        self._log.append(("updated", item.id, {"what": draft.news, **_origin(draft)}))
        _describe(item, draft)
        if item.duplicate_of is None:
            self._stir(item, draft)
        else:
            original = items.original_of(desk.store, item)
            self._log.append(("updated", original.id, {"what": f"{draft.news} on #{item.id}"}))
            self._stir(original, draft)
            items.save(desk.store, [original])
        if draft in self._suggestions:
            self._classify(item, draft)
        if old and (old.title, old.body, old.attached) != (new.title, new.body, new.attached):
            item.revision += 1
            self._take_back(item)
        if item.state == "validated" and not item.in_triage:
            item.waiting_on = next_wait(item)
        items.save(desk.store, [item])

    def _stir(self, item: Item, draft: Draft) -> None:
        """News wakes a snoozed item. A reply or a recurrence reopens a done one."""
        item.active_at, item.snoozed_until = self._now, None
        if item.state == "completed" and (draft.recurred or draft.replied):
            item.regression, item.approved_by = item.regression or draft.recurred, None
            self._log.append(
                self._desk.pipeline.step(
                    item, "validated", waiting_on=first_wait(item), reason=draft.news
                )
            )
            if item.type in self._desk.classifier.types():
                self._desk.routing.apply(item, item.type, item.owner)

    def _take_back(self, item: Item) -> None:
        """Neither an approval nor a receipt may cover words that were added afterwards."""
        if item.approved_by and not item.closed:
            item.approved_by = None
            self._log.append(("approval voided", item.id, {"reason": EDITED}))
        if item.started:
            self._desk.work.cancel_for([item.id])
            step = self._desk.pipeline.step
            self._log.append(step(item, "validated", waiting_on=next_wait(item), reason=EDITED))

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
        item.type_by, item.owner_by = (
            "history",
            "person" if chosen else "history" if owner else None,
        )
        item.confidence, item.unsure, item.rationale = 1.0, False, "Labelled so in its tracker"


def _describe(item: Item, draft: Draft) -> None:
    text, arrival = draft.text, draft.arrival
    item.title, item.kind, item.source, item.author = (
        text.title,
        text.kind,
        text.source,
        text.author,
    )
    item.external_id, item.labels, item.created_at = text.external_id, text.labels, text.created_at
    item.url = storable(arrival.record.url) if arrival.record.url else item.url
    item.file_id = arrival.file.id if arrival.file else item.file_id


def _origin(draft: Draft) -> dict[str, object]:
    file = draft.arrival.file
    return {"file": file.path.rpartition("/")[2], "file_id": file.id} if file else {}
