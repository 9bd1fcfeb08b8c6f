"""Takes a batch of arrivals from received to validated: all the computing, then one short write."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from triagedesk.core.base.credentials import redact
from triagedesk.core.base.text import storable
from triagedesk.core.intake import differences, news, patterns, repeats, storms
from triagedesk.core.intake.analysis import Analysis, Analyst
from triagedesk.core.intake.arrivals import Arrival
from triagedesk.core.intake.drafts import Draft, describe
from triagedesk.core.intake.merging import MergePlan
from triagedesk.core.intake.news import News
from triagedesk.core.intake.tally import Tally
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.core.items.suggestion import Suggestion
from triagedesk.storage import (
    clock,
    files,
    identities,
    index,
    items,
    messages,
    purges,
    secrets,
    texts,
)
from triagedesk.storage.files import File
from triagedesk.storage.firings import Firing
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from triagedesk.core.decisions.mutes import Mutes
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.memory.index import Index


@dataclass
class Writer:
    """What a batch is analysed by and written to."""

    analyst: Analyst
    interpreter: Interpreter
    lifecycle: Lifecycle
    index: Index
    entities: Entities
    mutes: Mutes

    def take(
        self,
        arrivals: Sequence[Arrival],
        finished: Sequence[File] = (),
        added: set[int] | None = None,
        learn: bool = True,
        given: Suggestion | None = None,
    ) -> Batch:
        while True:
            batch = Batch(self, arrivals, finished, set() if added is None else added)
            if batch.commit(self.analyst.analyse(batch.texts, learn, given)):
                return batch


class Batch:
    """`finished` are the files whose last records are in this batch or an earlier one.

    `added` are the items that this run of intake has made so far.
    """

    def __init__(
        self, writer: Writer, arrivals: Sequence[Arrival], finished: Sequence[File], added: set[int]
    ) -> None:
        self.arrivals, self.finished, self._added = arrivals, finished, added
        self._writer, self._store = writer, writer.lifecycle.store
        self._started, self._now = time.time(), clock.now()
        self._changes = Changes(writer.lifecycle)
        self.tally = Tally()
        self._plan()

    def _plan(self) -> None:
        given = self._store, self._writer.interpreter, self.arrivals, self._now
        self.plan = MergePlan(*given)
        if repeats.take_out(self._store, self.plan, self.arrivals):
            self.plan = MergePlan(*given)
        self._reworded = list(filter(_is_reworded, self.plan.changed))
        self._drafts = [*self.plan.new, *self._reworded]
        self.texts = [draft.text for draft in self._drafts]

    def commit(self, analysis: Analysis) -> bool:
        """False, with nothing written, if what was taken in since the plan changes its texts."""
        analysed = self.texts
        with self._store.write():
            if not self.plan.holds():
                self._plan()
                if self.texts != analysed:
                    return False
            self._write(analysis)
        self._added.update(draft.item.id for draft in self.plan.new)
        return True

    def _write(self, analysis: Analysis) -> None:
        store, plan, tally = self._store, self.plan, self.tally
        tally.added, tally.updated, tally.unchanged = len(plan.new), plan.updated, plan.unchanged
        tally.purged = len(plan.purged)
        tally.truncated = sum(each.record.left_out for each in self.arrivals)
        self._suggestions = dict(zip(self._drafts, analysis.suggestions, strict=True))
        for draft, completeness in zip(plan.new, analysis.completeness, strict=False):
            self._receive(draft, completeness)
        self._changes.save()
        if indexed := analysis.indexed:
            texts.put(store, {draft.item.id: draft.text for draft in self._drafts})
            self._writer.index.put([draft.item.id for draft in self._drafts], indexed)
        for draft in plan.changed:
            self._update(draft)
        # One with only new comments is indexed once at the end, however many batches bring them.
        index.mark_stale(store, (each.number for each in plan.changed if not _is_reworded(each)))
        if self._reworded:
            self._writer.entities.stale([draft.number for draft in self._reworded])
        for draft in (*plan.new, *plan.changed):
            self._keep_history(draft)
            if other := draft.continues or draft.doubt:
                self._relate(draft, other.item.id)
            if draft.fired:
                (item,) = items.get_many(store, [draft.item.id])
                storms.record(store, self._changes, item, draft.fired)
                self._changes.save()
        for arrival in plan.leaking:
            found = ((each.marker, each.value) for each in arrival.credentials)
            tally.secrets += secrets.put(store, plan.item_id(arrival), found)
        self._label_known_items()
        stirred = {each.number for each in plan.changed if each.firings or _wrote(each)}
        self._writer.mutes.cover([each.item.id for each in (*plan.new, *plan.changed)], stirred)
        purges.taint(store, plan.tainted)
        for item_id, bar in plan.recoded:  # or a third encoding would bring it back
            purges.bar(store, item_id, [bar])
        identities.remove(store, plan.drafts.dropped)
        identities.put(store, plan.drafts.identities())
        for file in self.finished:
            if file.id is None:
                files.insert(store, file)
            files.finish(store, file)

    def _receive(self, draft: Draft, completeness: float) -> None:
        changes, item, suggestion = self._changes, draft.item, self._suggestions[draft]
        label = self.plan.labels.pop(draft.number, None)
        item.received_at, item.entered_at, item.active_at = (
            self._now,
            self._started,
            item.created_at,
        )
        item.repeats += draft.firings
        item.pattern = patterns.of(draft.text)
        if item.pattern and not draft.fired:
            draft.fired.append(Firing(item.created_at))
        is_history = bool(label) or item.closed_upstream
        changes.log("received", item, **_origin(draft), **({"history": True} if is_history else {}))
        changes.receive(item, suggestion, completeness)
        if label:
            changes.take_label(item, *label)
        if item.closed_upstream:
            news.close(self._store, changes, item, history=True)
            self.tally.closed += 1
        elif label:
            changes.move(item, "completed", "history")
        elif self._stays_aside(item):
            changes.set_aside(item)
        elif suggestion.auto_accept and not item.requires_approval:
            changes.confirm_type(item, "auto")
            changes.set_owner(item, item.owner, "auto")
            changes.leave_inbox(item)
            changes.log("accept", item, via="auto", changes={"type": item.type})

    def _stays_aside(self, item: Item) -> bool:
        return item.kind == "pull_request" and not self._writer.interpreter.settings.pull_requests

    def _update(self, draft: Draft) -> None:
        store, changes, planned = self._store, self._changes, draft.item
        (item,), old, new = items.get_many(store, [draft.number]), draft.stored, draft.text
        assert old
        labels = item.labels
        describe(changes.touch(item), new)
        if draft.labelled:
            changes.relabel(item, (), new.labels)
        elif item.relabelled:
            item.labels = labels
        item.url, item.file_id, item.repeats = (
            planned.url,
            planned.file_id,
            item.repeats + draft.firings,
        )
        item.dated, item.source_by = planned.dated, planned.source_by
        item.pattern = patterns.of(new)
        if draft in self._suggestions:
            changes.suggest(item, self._suggestions[draft], item.completeness)
        told = self._news(item, draft)
        fresh = told.history
        logged, was_open = len(changes.events), not item.closed
        moved = list(differences.between(old, new, item.upstream, planned.upstream))
        echo = draft.arrival and draft.arrival.echo
        is_echo = echo and echo.explains(old, new, item.upstream, planned.upstream)
        what = news.follow(store, changes, item, told) or draft.what
        data = {"what": what, **_origin(draft)} | ({"upstream": moved} if moved else {})
        if is_echo:
            data["echo"] = True
        changes.events.insert(logged, ("updated", item, data))
        if was_open and item.closed:
            self.tally.closed += fresh
            self.tally.closed_upstream += not fresh
        if (
            old.kind != new.kind
            and item.in_triage
            and not item.last_decision
            and self._stays_aside(item)
        ):
            changes.set_aside(item)
        self._reword(item, draft)
        changes.save()

    def _news(self, item: Item, draft: Draft) -> News:
        arrival, old = draft.arrival, draft.stored
        assert arrival and old
        since = item.history_until or (item.received_at if arrival.first_sync else "")
        writers = {m.author for m in draft.heard if m.is_theirs and (m.at is None or m.at > since)}
        if item.waiting_since and old.body != draft.text.body:
            writers.add(item.author)  # many answer by editing their report
        is_ours = arrival.echo is not None and arrival.echo.field == "state"
        return News(
            draft.item.upstream,
            wrote=bool(writers) or draft.rewritten,
            recurred=draft.recurred and not is_ours,
            history=item.id in self._added and not item.last_decision,
            echo=is_ours,
            by_reporter=item.author in writers,
        )

    def _reword(self, item: Item, draft: Draft) -> None:
        """No approval covers words that came after it.

        A mail thread is one request, so a reply stops its work as an edit does. A tracker's
        comments go on while its ticket is worked, and work is not shown them.
        """
        old, new, changes = draft.stored, draft.text, self._changes
        assert old
        edited = (old.title, old.asked, old.attached) != (new.title, new.asked, new.attached)
        if not edited and old.replies == new.replies:
            return
        why = "someone wrote" if old.replies != new.replies else "the item was edited"
        item.revision += edited
        if edited or not item.started:
            completeness = self._writer.lifecycle.readiness.completeness(new, item.type, item.id)
            changes.reword(item, completeness, why)
        changes.save()
        original = items.original_of(self._store, item)
        if original is not item and not original.started:
            changes.reword(original, original.completeness, f"#{item.id} has changed")

    def _relate(self, draft: Draft, other: int) -> None:
        """Merges the stray part of a thread, unless someone has decided on it. Else marks it."""
        item, original = items.get_many(self._store, [draft.item.id, other])
        original = items.original_of(self._store, original)
        if item.closed and draft.doubt:
            item, original = original, item  # its closure may be the other's
        if item.closed or item.id == original.id:
            return
        if draft.continues and item.in_triage and not item.last_decision:
            self._changes.merge(item, original)
        else:
            self._changes.touch(item).likely_duplicate = original.id
        self._changes.save()

    def _label_known_items(self) -> None:
        labels = self.plan.labels
        for item in items.get_many(self._store, labels) if labels else ():
            type, owner = labels[item.id]
            taught = item.type_by == "history" and item.type == type and owner in (None, item.owner)
            if item.type_by != "person" and not taught:
                self._changes.take_label(item, type, owner)
                self._changes.log("taught", item, changes={"type": type, "owner": owner})
        self._changes.save()

    def _keep_history(self, draft: Draft) -> None:
        store, item_id = self._store, draft.item.id
        for text in draft.superseded:
            texts.keep_revision(store, item_id, text)
        for key, each in draft.attachments:
            name, media_type = storable(each.name), storable(each.media_type)
            texts.attach(store, item_id, name, media_type, each.data, key)
        if conversation := draft.conversation:
            for message in conversation.new:
                message.item_id = message.ticket_id = item_id
            unsaved = [*conversation.new, *conversation.edited.values()]
            messages.put(store, (replace(each, received_at=self._started) for each in unsaved))
            self.tally.messages += len(conversation.new)
            for message in unsaved:
                if message.item_id != item_id:
                    self._follow_split(message)

    def _follow_split(self, edited: Message) -> None:
        """A message that was split off has been edited at its source."""
        store, (item,) = self._store, items.get_many(self._store, [edited.item_id])
        if edited.opens:
            text = texts.get_many(store, [item.id])[item.id]
            texts.keep_revision(store, item.id, text)
            texts.put(store, {item.id: replace(text, body=edited.body)})
            item.revision += 1
        self._changes.reword(item, item.completeness, "the item was edited")
        self._changes.save()
        index.mark_stale(store, [item.id])


def _wrote(draft: Draft) -> bool:
    return any(not each.automatic for each in draft.heard)


def _is_reworded(draft: Draft) -> bool:
    assert draft.stored
    replies = draft.text.replies if draft.text.kind == "mail" else draft.stored.replies
    return replace(draft.text, replies=replies, earlier="") != draft.stored


def _origin(draft: Draft) -> dict[str, object]:
    file = draft.arrival and draft.arrival.file
    return {"file": _file_name(file.path), "file_id": file.id} if file else {}


@lru_cache(maxsize=1)
def _file_name(path: str) -> str:
    return redact(path.rpartition("/")[2])
