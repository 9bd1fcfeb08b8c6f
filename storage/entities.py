"""Entities, and the names that lead to them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.lexicon import LAST_LETTER
from triagedesk.storage.records import Records

EntityType = Literal[
    "cve", "person", "customer", "host", "error", "service", "path", "setting", "component", "name"
]
TYPES: tuple[EntityType, ...] = get_args(EntityType)
"""Most specific first: where the evidence allows several, a name takes the first."""

Origin = Literal["found", "declared", "added"]


_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
_SEPARATORS = re.compile(r"[^\w@+#\0]|_")


def key_of(name: str) -> str:
    """What the spellings of one name share: `NameNode`, `namenode` and `name-node` are one key.

    A separator between digits is kept, or 10.0.1.11 would be 10.0.11.1.
    """
    if name.isascii() and (name.isalnum() or not name):
        return name.lower()
    name = unicodedata.normalize("NFKC", name.replace("\0", "")).casefold()
    return _SEPARATORS.sub("", _BETWEEN_DIGITS.sub("\0", name)).replace("\0", "_")


@dataclass(slots=True)
class Entity:
    id: int
    name: str
    type: str
    summary: str = ""
    """What a person wrote about it, if anyone has."""
    origin: Origin = "found"
    edited: bool = False
    """An operator has changed it, so extraction and triagedesk.toml no longer do."""
    hidden: bool = False
    mentions: int = 0
    """How many items, passages and observations name it."""
    prominence: float = 0.0

    def to_json(self) -> dict[str, Any]:
        public = ("id", "name", "type", "summary", "origin", "hidden", "mentions")
        return {name: getattr(self, name) for name in public}


@dataclass(slots=True)
class Alias:
    """One of an entity's names, its own included."""

    key: str
    entity_id: int
    spelling: str
    votes: int = 0
    """This spelling's lead over the key's other spellings."""
    given: Origin | None = None


_ENTITIES = Records("entities", Entity)


def get_many(store: Store, ids: Iterable[int]) -> dict[int, Entity]:
    return {entity.id: entity for entity in _ENTITIES.where(store, f"id {IN}", listed(ids))}


def with_key(store: Store, key: str) -> Entity | None:
    return _ENTITIES.last(store, "id = (select entity_id from entity_names where key = ?)", key)


def top(
    store: Store,
    containing: str = "",
    type: str | None = None,
    hidden: bool = False,
    limit: int = 0,
) -> list[Entity]:
    """The most prominent first. `containing` is part of the key of any of their names."""
    where = """
        hidden = ?1 and (?2 is null or type = ?2)
        and (?3 = '' or id in (select entity_id from entity_names where instr(key, ?3)))"""
    order = "prominence desc, id"
    return _ENTITIES.where(store, where, hidden, type, containing, order=order, limit=limit)


def declared(store: Store) -> list[Entity]:
    return _ENTITIES.where(store, "origin = 'declared'")


def create(store: Store, name: str, type: str, origin: Origin = "found") -> Entity:
    sql = "insert into entities (name, type, origin) values (?, ?, ?)"
    return Entity(store.execute(sql, [name, type, origin]).lastrowid, name, type, origin=origin)


def update(store: Store, entity_id: int, **changes: object) -> None:
    with store.table("entities") as table:
        table.update(entity_id, changes)


def set_counts(store: Store, counts: Mapping[int, tuple[int, float]]) -> None:
    """The mentions and the prominence of each entity."""
    sql = "update entities set mentions = ?, prominence = ? where id = ?"
    store.executemany(sql, ((*values, entity_id) for entity_id, values in counts.items()))


def refine(store: Store, alias: Alias, before: str, type: str, vaguer: Iterable[str]) -> None:
    """Gives a found entity the new spelling of its own name, and a type in place of a vaguer."""
    sql = f"""update entities set name = ?, type = iif(type {IN}, ?, type)
        where id = ? and name = ? and origin = 'found' and not edited"""
    store.execute(sql, [alias.spelling, listed(vaguer), type, alias.entity_id, before])


def absorb(store: Store, entity_id: int, other_id: int) -> None:
    """Gives an entity all the names of another, which is then gone."""
    sql = "update entity_names set entity_id = ? where entity_id = ?"
    store.execute(sql, [entity_id, other_id])
    delete(store, other_id)


def delete(store: Store, entity_id: int) -> None:
    store.execute("delete from entity_names where entity_id = ?", [entity_id])
    store.execute("delete from entities where id = ?", [entity_id])


def _aliases(store: Store, rest: str, params: list[object]) -> list[Alias]:
    sql = f"select entity_names.key, entity_id, spelling, votes, given from {rest}"
    return [Alias(*row) for row in store.rows(sql, params)]


def aliases(store: Store, keys: Iterable[str]) -> dict[str, Alias]:
    return {
        each.key: each for each in _aliases(store, f"entity_names where key {IN}", [listed(keys)])
    }


def aliases_of(store: Store, entity_ids: Iterable[int]) -> dict[int, list[Alias]]:
    found: dict[int, list[Alias]] = {}
    for alias in _aliases(store, f"entity_names where entity_id {IN}", [listed(entity_ids)]):
        found.setdefault(alias.entity_id, []).append(alias)
    return found


def aliases_starting(store: Store, prefixes: Iterable[str]) -> list[Alias]:
    rest = """json_each(?) cross join entity_names
        on entity_names.key between value and value || ?"""
    return _aliases(store, rest, [listed(prefixes), LAST_LETTER])


def given_aliases(store: Store) -> list[Alias]:
    return _aliases(store, "entity_names where given is not null", [])


def all_keys(store: Store) -> list[str]:
    return store.column("select key from entity_names")


def put_aliases(store: Store, *aliases: Alias) -> None:
    store.executemany(
        "replace into entity_names values (?, ?, ?, ?, ?)",
        ((each.key, each.entity_id, each.spelling, each.votes, each.given) for each in aliases),
    )


def delete_alias(store: Store, key: str) -> None:
    store.execute("delete from entity_names where key = ?", [key])


def mentioning(name: str) -> tuple[str, list[object]]:
    """An SQL condition on `items.id`: the item names this entity, under any of its names."""
    sql = """items.id in (
        select rowid from mentions where rowid > 0 and mentions match coalesce((
            select group_concat('"' || key || '"', ' OR ') from entity_names
            where entity_id = (select entity_id from entity_names where key = ?)), ?))"""
    key = key_of(name)
    return sql, [key, f'"{key}"']
