"""Keeps the entities in step with the [entities] table of triagedesk.toml."""

from hashlib import sha256

from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.entities import linking
from triagedesk.storage import entities, entities_mentions, index
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import Alias, Entity, Origin, key_of

_DECLARED = "entities_declared"
_READING = "entities_reading"


def follow(store: Store, settings: EntitySettings) -> None:
    """Applies what has changed in [entities] since any process last looked."""
    declared = sha256(settings.model_dump_json(include={"names"}).encode()).hexdigest()
    if store.fact(_DECLARED) != declared:
        with store.write():
            _declare(store, settings)
            store.set_fact(_DECLARED, declared)
    reading = settings.model_dump_json(exclude={"names"})
    if (before := store.fact(_READING)) != reading:
        if before:
            linking.requeue(store, index.everything(store))
        store.set_fact(_READING, reading)


def _declare(store: Store, settings: EntitySettings) -> None:
    before = {a.key: a for a in entities.given_aliases(store) if a.given == "declared"}
    for old in entities.declared(store):
        entities.update(store, old.id, origin="found", summary=old.summary if old.edited else "")
    spellings: dict[str, str] = {}
    for name, declared in settings.names.items():
        entity = entities.with_key(store, key_of(name))
        if not entity or not (entity.edited or key_of(entity.name) == key_of(name)):
            entity = entities.create(store, name, declared.type)
        if entity.origin == "found":
            entities.update(store, entity.id, origin="declared")
        if not entity.edited:
            values = {"name": name, "type": declared.type, "summary": declared.summary}
            entities.update(store, entity.id, **values)
        for spelling in (*declared.aliases, name):
            _claim(store, entity, spelling)
            spellings[key_of(spelling)] = spelling
    dropped = [alias for key, alias in before.items() if key not in spellings]
    for alias in dropped:
        _release(store, alias)
    entities_mentions.unsettle(store, spellings.keys() | before.keys())
    new = [spelling for key, spelling in spellings.items() if key not in before]
    linking.look_for(store, [*new, *(alias.spelling for alias in dropped)])


def _claim(store: Store, entity: Entity, spelling: str) -> None:
    """Gives a declared name to its entity, unless an operator has put it somewhere else."""
    key = key_of(spelling)
    owner = entities.with_key(store, key)
    if owner and owner.id != entity.id and owner.edited:
        entity = owner
    elif owner and owner.id != entity.id and key_of(owner.name) == key:
        entities.absorb(store, entity.id, owner.id)
    elif owner:
        entities_mentions.unsettle(store, [key_of(owner.name)])
    known = entities.aliases(store, [key]).get(key)
    given: Origin = "added" if known and known.given == "added" else "declared"
    entities.put_aliases(store, Alias(key, entity.id, spelling, given=given))


def _release(store: Store, alias: Alias) -> None:
    owner = entities.with_key(store, alias.key)
    if owner and key_of(owner.name) == alias.key:
        given: Origin | None = "added" if owner.edited else None
        entities.put_aliases(store, Alias(alias.key, owner.id, alias.spelling, given=given))
    elif owner:
        entities.delete_alias(store, alias.key)
        entities_mentions.unsettle(store, [key_of(owner.name)])
