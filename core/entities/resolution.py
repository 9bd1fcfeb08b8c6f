"""Decides which keys are entities, from how all the entries use them, and keeps their counts."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import chain
from math import sqrt
from typing import TypeVar

from triagedesk.core.base.progress import batches
from triagedesk.core.entities import variants
from triagedesk.core.entities.shapes import Name
from triagedesk.storage import entities, entities_mentions, items
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import TYPES, Alias, EntityType, key_of
from triagedesk.storage.entities_mentions import Usage, naming

MARKED_SHARE = 0.3
"""A word is a name if at least this share of the entries that use it write it as one."""

OFTEN, OFTEN_MARKED_SHARE = 5, 0.1
"""Once written as a name this often, a smaller share is enough: people type `maven` for Maven."""

BACKDROP_MENTIONS, WIDESPREAD, EVERYWHERE = 20, 0.12, 0.65

_MISSPELT = ("name", "component", "service", "error")
"""Types whose variants are joined. One letter of a host, a path or a person makes another."""
_RARER = 2
"""A typo is at least this many times rarer than the name. Two common names are two things."""
_ROWS_A_WRITE = 1000

T = TypeVar("T")


@dataclass(slots=True)
class Sighting:
    """How a key was written in the entries just read."""

    name: Name
    """In its commonest spelling."""
    votes: int
    type: EntityType
    certain: bool


def sightings(names: Counter[Name]) -> dict[str, Sighting]:
    by_key: dict[str, list[Name]] = {}
    for name in names:
        by_key.setdefault(name.key, []).append(name)
    return {key: _sighting(ways, names) for key, ways in by_key.items()}


def _sighting(ways: list[Name], counts: Counter[Name]) -> Sighting:
    votes: Counter[str] = Counter()
    for way in ways:
        # People leave capitals out in haste, but seldom put them in by mistake.
        votes[way.spelling] += counts[way] * (1 if way.spelling.islower() else 3)
    if len(ways) == 1:
        return Sighting(ways[0], votes.total(), ways[0].type or "name", ways[0].certain)
    common = max(ways, key=lambda way: (votes[way.spelling], way.label, way.spelling))
    # A stray "react.js" must not make React a path, but one field may make Acme a customer.
    decisive = [way for way in ways if way.certain] or [
        way for way in ways if way.type == "component" or way.spelling == common.spelling
    ]
    type = next(type for type in TYPES if any(way.type == type for way in decisive))
    return Sighting(common, votes[common.spelling], type, decisive[0].certain)


class Resolver:
    def __init__(self, store: Store, recur: int) -> None:
        self._store = store
        self._recur = recur

    def settle(self, keys: Collection[str], seen: dict[str, Sighting]) -> None:
        """Brings the entities up to date after entries gained or lost these keys."""
        known = entities.aliases(self._store, keys)
        usage = entities_mentions.usage(self._store, seen.keys() | known.keys())
        new = [key for key in seen if key not in known and self._is_name(usage[key])]
        # The commonest go first, so that a misspelling finds its name already there.
        new.sort(key=lambda key: (-usage[key].entries, key))
        doubtful = {key for key in keys if key not in known and _may_vary(key, seen.get(key))}
        joins = self._variants(doubtful, {key: seen[key] for key in new}, usage)

        self._write([seen[key] for key in new if key not in joins], self._create)
        self._write([(key, name, seen.get(key)) for key, name in joins.items()], self._join)
        self._write([seen[key] for key in known if key in seen], self._vote)
        touched = entities.aliases(self._store, [*known, *new, *joins]).values()
        self._recount({alias.entity_id for alias in touched}, usage)

    def erase(self, keys: list[str]) -> None:
        """Settles keys that entries have lost, leaving no name that only those entries held."""
        store = self._store
        names = entities.aliases(store, keys)
        usage = entities_mentions.usage(store, names)
        owners = entities.get_many(store, {alias.entity_id for alias in names.values()})
        for alias in names.values():
            if not usage[alias.key].entries and not alias.given:
                entities.delete_alias(store, alias.key)
        keys_left, usage = self._usage(owners, usage)
        for entity in owners.values():
            left = keys_left.get(entity.id, [])
            remaining = entities.aliases(store, left).values()
            if not any(alias.given or usage[alias.key].entries for alias in remaining):
                entities.delete(store, entity.id)
            elif key_of(entity.name) not in left:
                entities.update(store, entity.id, name=min(alias.spelling for alias in remaining))
        self._recount(owners, usage)
        entities_mentions.mark_settled(store, keys)

    def counts(self, entity_ids: Iterable[int]) -> dict[int, int]:
        keys, usage = self._usage(entity_ids, {})
        return {entity_id: self._count(each, usage)[0] for entity_id, each in keys.items()}

    def _usage(
        self, entity_ids: Iterable[int], known: dict[str, Usage]
    ) -> tuple[dict[int, list[str]], dict[str, Usage]]:
        """The keys of each entity, and how each key is used."""
        names = entities.aliases_of(self._store, entity_ids)
        keys = {entity_id: [alias.key for alias in each] for entity_id, each in names.items()}
        missing = {key for each in keys.values() for key in each if key not in known}
        return keys, known | entities_mentions.usage(self._store, missing)

    def _recount(self, entity_ids: Iterable[int], usage: dict[str, Usage]) -> None:
        """Also drops found entities that nothing supports any longer."""
        keys, usage = self._usage(entity_ids, usage)
        counts = {entity_id: self._count(each, usage) for entity_id, each in keys.items()}

        def store_counts(some: list[int]) -> None:
            entities.set_counts(self._store, {entity_id: counts[entity_id] for entity_id in some})
            doubted = (e for e in some if not any(self._is_name(usage[key]) for key in keys[e]))
            for entity in entities.get_many(self._store, doubted).values():
                if entity.origin == "found" and not (entity.edited or entity.hidden):
                    entities.delete(self._store, entity.id)

        self._write(list(keys), store_counts)

    def _count(self, keys: list[str], usage: dict[str, Usage]) -> tuple[int, float]:
        """Its mentions and its prominence."""
        used = [key for key in keys if usage[key].entries] or keys
        mentions, subjects = usage[used[0]].entries, usage[used[0]].subject
        if len(used) > 1:
            mentions = entities_mentions.count(self._store, naming(used))
            subjects = entities_mentions.count(self._store, naming(used, subject_only=True))
        if not any(usage[key].certain for key in used) and self._is_backdrop(mentions, subjects):
            return mentions, 0
        # Titles say what entries are about; bodies also hold whatever was pasted in.
        return mentions, subjects + sqrt(mentions)

    def _is_backdrop(self, mentions: int, subjects: int) -> bool:
        """The product's own name, or everyone's setup: often named, and seldom the subject."""
        if mentions < BACKDROP_MENTIONS:
            return False
        share = mentions / max(1, items.next_id(self._store) - 1)
        return share > EVERYWHERE or (share > WIDESPREAD and subjects < mentions / 3)

    def _is_name(self, usage: Usage) -> bool:
        share = OFTEN_MARKED_SHARE if usage.marked >= OFTEN else MARKED_SHARE
        enough = max(min(2, self._recur), share * usage.entries)
        return usage.certain > 0 or (usage.entries >= self._recur and usage.marked >= enough)

    def _variants(
        self, doubtful: set[str], new: dict[str, Sighting], usage: dict[str, Usage]
    ) -> dict[str, str]:
        """For each key that misspells a name, the key of that name."""
        store = self._store
        names = {key: each.name.spelling for key, each in new.items() if _may_vary(key, each)}
        # A typo may have come before its name was common enough to be an entity.
        earlier = entities_mentions.keys_starting(store, _by_prefix(names))
        doubtful = doubtful | (set(earlier) - entities.aliases(store, earlier).keys())
        candidates = _by_prefix(doubtful)
        old = entities.aliases_starting(store, candidates)
        owners = entities.get_many(store, {alias.entity_id for alias in old})
        for alias in old:
            owner = owners.get(alias.entity_id)
            if owner and owner.type in _MISSPELT and (alias.given or alias.spelling == owner.name):
                names[alias.key] = alias.spelling
        pairs = [
            (key, name)
            for name, spelling in names.items()
            for key in variants.close_to(name, candidates.get(name[: variants.PREFIX], []))
            if variants.is_variant(key, name, spelling)
        ]
        usage |= entities_mentions.usage(store, set(chain.from_iterable(pairs)) - set(usage))
        declared = {alias.key for alias in old if alias.given}
        joins: dict[str, str] = {}
        for key, name in sorted(pairs, key=lambda pair: (-usage[pair[1]].entries, pair[1])):
            inflected = key.rstrip("s") == name.rstrip("s") or not key.isascii()
            rare = usage[key].entries * _RARER <= usage[name].entries or name in declared
            if (inflected or rare) and name not in joins and key not in joins.values():
                joins.setdefault(key, name)
        return joins

    def _create(self, new: list[Sighting]) -> None:
        wanted = (key for seen in new for key in (seen.name.key, key_of(seen.name.label)))
        taken = {"", *entities.aliases(self._store, wanted)}  # another process may have been first
        aliases = []
        for seen in new:
            name = seen.name
            if name.key not in taken:
                label = "" if key_of(name.label) in taken else name.label
                entity = entities.create(self._store, label or name.spelling, seen.type)
                aliases += [Alias(key_of(label), entity.id, label)] if label else []
                aliases.append(Alias(name.key, entity.id, name.spelling, seen.votes))
                taken |= {name.key, key_of(label)}
        entities.put_aliases(self._store, *aliases)

    def _join(self, joins: list[tuple[str, str, Sighting | None]]) -> None:
        for key, name, seen in joins:
            found = entities.aliases(self._store, [key, name])
            if name in found and key not in found:
                spelling = seen.name.spelling if seen else key
                entities.put_aliases(self._store, Alias(key, found[name].entity_id, spelling))

    def _vote(self, again: list[Sighting]) -> None:
        """Lets the commonest spelling win in the end, while storing only the one in the lead."""
        aliases = entities.aliases(self._store, (seen.name.key for seen in again))
        for seen in again:
            alias = aliases.get(seen.name.key)
            if not alias or alias.given:
                continue
            before = alias.spelling
            alias.votes += seen.votes if seen.name.spelling == before else -seen.votes
            if alias.votes < 0:
                alias.spelling, alias.votes = seen.name.spelling, -alias.votes
            vaguer = TYPES[TYPES.index(seen.type) :] if seen.certain else ["name"]
            entities.refine(self._store, alias, before, seen.type, vaguer)
        entities.put_aliases(self._store, *aliases.values())

    def _write(self, rows: list[T], write: Callable[[list[T]], None]) -> None:
        for batch in batches(rows, _ROWS_A_WRITE):
            with self._store.write():
                write(list(batch))


def _may_vary(key: str, seen: Sighting | None) -> bool:
    return len(key) > variants.PREFIX + 1 and (seen is None or seen.type in _MISSPELT)


def _by_prefix(keys: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key in keys:
        groups.setdefault(key[: variants.PREFIX], []).append(key)
    return groups
