"""What operators do to entities. Neither extraction nor triagedesk.toml overrules it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.text import one_line
from triagedesk.core.config.entities import name_problem
from triagedesk.core.entities import linking
from triagedesk.storage import entities, entities_mentions, events
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import TYPES, Alias, Entity, key_of


@dataclass
class Edits:
    """Each change leaves the entries that it affects waiting for `Entities.link`."""

    _store: Store

    def add(
        self, name: str, type: str | None = None, summary: str = "", aliases: Sequence[str] = ()
    ) -> Entity:
        """Adds an entity, or adopts the one that already has this name."""
        name, *others = map(_checked, [name, *aliases])
        with self._store.write():
            entity = entities.with_key(self._store, key_of(name))
            if not entity:
                entity = entities.create(self._store, name, "component", "added")
            for spelling in (name, *others):
                self._name(entity, spelling)
            type, summary = _type(type or entity.type), one_line(summary) or entity.summary
            return self._edited(entity, "added", hidden=False, type=type, summary=summary)

    def rename(self, entity: Entity, name: str) -> Entity:
        """The old name stays as an alias."""
        name = _checked(name)
        with self._store.write():
            self._name(self._current(entity), name)
            return self._edited(entity, "renamed", name=name)

    def alias(self, entity: Entity, name: str) -> Entity:
        with self._store.write():
            self._name(self._current(entity), _checked(name))
            return self._edited(entity, "aliased", {"alias": name})

    def describe(
        self, entity: Entity, type: str | None = None, summary: str | None = None
    ) -> Entity:
        with self._store.write():
            entity = self._current(entity)
            summary = entity.summary if summary is None else one_line(summary)
            return self._edited(
                entity, "described", type=_type(type or entity.type), summary=summary
            )

    def hide(self, entity: Entity, hidden: bool = True) -> Entity:
        with self._store.write():
            return self._edited(
                self._current(entity), "hidden" if hidden else "shown", hidden=hidden
            )

    def merge(self, entity: Entity, into: Entity) -> Entity:
        """All the names of one become aliases of the other. `split` takes one back out."""
        if entity.id == into.id:
            raise Refused(f"{into.name}: those are already one entity")
        with self._store.write():
            entity, into = self._current(entity), self._current(into)
            entities.absorb(self._store, into.id, entity.id)
            summary = into.summary or entity.summary
            return self._edited(into, "merged", {"from": entity.name}, summary=summary)

    def split(self, entity: Entity, name: str) -> Entity:
        """Makes an alias an entity of its own, which is then never joined again."""
        with self._store.write():
            entity = self._current(entity)
            alias = entities.aliases(self._store, [key_of(name)]).get(key_of(name))
            if not alias or alias.entity_id != entity.id:
                raise Refused(f"{entity.name} has no alias {name!r}; see `entity NAME` for them")
            if alias.key == key_of(entity.name):
                raise Refused(
                    f"{name!r} is the name of {entity.name}; split off one of its aliases"
                )
            self._edited(entity, "split", {"alias": alias.spelling})
            new = entities.create(self._store, alias.spelling, entity.type)
            alias.entity_id = new.id
            entities.put_aliases(self._store, alias)
            return self._edited(new, "added")

    def _name(self, entity: Entity, spelling: str) -> None:
        key = key_of(spelling)
        owner = entities.with_key(self._store, key)
        if owner and owner.id != entity.id:
            raise Refused(f"{spelling!r} already names {owner.name}; merge the two instead")
        known = entities.aliases(self._store, [key]).get(key)
        entities.put_aliases(self._store, Alias(key, entity.id, spelling, given="added"))
        if not (known and known.given):
            linking.look_for(self._store, [spelling])

    def _current(self, entity: Entity) -> Entity:
        if current := entities.get_many(self._store, [entity.id]).get(entity.id):
            return current
        raise Refused(f"{entity.name} has just been merged or dropped; look it up again")

    def _edited(
        self, entity: Entity, change: str, detail: dict[str, str] | None = None, **values: object
    ) -> Entity:
        store = self._store
        entities.update(store, entity.id, edited=True, **values)
        keys = (alias.key for alias in entities.aliases_of(store, [entity.id])[entity.id])
        entities_mentions.unsettle(store, keys)
        data = {"entity": entity.name, "change": change, **(detail or {}), **values}
        events.append(store, [("entity", None, data)])
        return self._current(entity)


def _checked(name: str) -> str:
    name = one_line(name)
    if problem := name_problem(name):
        raise UsageError(problem)
    return name


def _type(type: str) -> str:
    if type not in TYPES:
        raise UsageError(f"{type!r} is no type of entity; choose from {', '.join(TYPES)}")
    return type
