"""Gives a connection's items the types and owners that their labels say, which teaches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from triagedesk.core.base.progress import batches
from triagedesk.core.connectors.connector import Aspect
from triagedesk.core.connectors.mapping import meant_by, values_of, words_for
from triagedesk.core.items.lifecycle import Changes, Lifecycle
from triagedesk.storage import items, texts
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.config.connections import MappingSettings

_CHUNK = 200


class Labeller:
    def __init__(
        self, lifecycle: Lifecycle, mapping: MappingSettings, fields: Mapping[Aspect, str]
    ) -> None:
        self._lifecycle, self._mapping, self._fields = lifecycle, mapping, fields
        self.changed = 0

    def label(self, item_ids: Sequence[int]) -> None:
        store = self._lifecycle.store
        for chunk in batches(item_ids, _CHUNK) if self._fields else ():
            with self._lifecycle.changing() as changes:
                words = texts.get_many(store, chunk)
                for item in items.get_many(store, chunk):
                    if item.kind == "ticket" and not (item.started or item.approved_by):
                        was = item.type, item.type_by, item.owner, item.owner_by
                        self._label(changes, item, words[item.id])
                        self.changed += was != (item.type, item.type_by, item.owner, item.owner_by)

    def _label(self, changes: Changes, item: Item, text: Text) -> None:
        taxonomy = self._lifecycle.types.taxonomy()
        types = [*filter(None, map(taxonomy.meant_by, self._said("type", item, text)))]
        types.sort(key=lambda each: (not changes.types[each].requires_approval, each != item.type))
        if not types:
            changes.drop_label(item, "type")
        elif _yields(item, types[0], changes.types[types[0]].requires_approval):
            changes.take_label(item, types[0], item.owner if item.owner_by else None)
            if not item.closed:
                readiness = self._lifecycle.readiness
                changes.reword(item, readiness.completeness(text, item.type, item.id))
        owners = self._said("owner", item, text)
        if not owners:
            changes.drop_label(item, "owner")
        elif item.owner not in owners or not item.owner_by:
            changes.set_owner(item, item.owner if item.owner in owners else owners[0], "history")

    def _said(self, aspect: Aspect, item: Item, text: Text) -> list[str]:
        values = values_of(self._fields[aspect], item, text) if aspect in self._fields else ()
        return meant_by(values, words_for(self._mapping, aspect))


def _yields(item: Item, type: str, needs_approval: bool) -> bool:
    """Whether its type gives way to this label.

    One that agrees with a rule or auto-accept may be our own write, which must not teach. And a
    reporter's template says "bug" of a security hole too.
    """
    if item.type_by == "person" or (item.type_by and item.type == type):
        return False
    guarded = item.requires_approval and not item.unsure and item.type_by != "history"
    return item.closed or needs_approval or not guarded
