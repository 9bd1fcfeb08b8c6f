"""Everything that is known about one entity."""

import re
from collections import Counter
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from triagedesk.core.base.text import counted, one_line
from triagedesk.core.entities import graph
from triagedesk.core.entities.activity import over_time
from triagedesk.core.language.tokens import SENTENCE_END
from triagedesk.storage import entities, entities_entries, items, knowledge, observations
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import Entity, key_of
from triagedesk.storage.entities_mentions import naming
from triagedesk.storage.item import Item
from triagedesk.storage.keys import Kind
from triagedesk.storage.knowledge import Passage
from triagedesk.storage.observations import Observation

EXACT_UP_TO = 10_000
"""Past this many items, an entity's dates, types and open count come from a sample of them."""

_LONGEST_SUMMARY = 300
_SORTED_AMONG = 2000
_SENTENCES = re.compile(rf"{SENTENCE_END.pattern}|\n\s*\n")


@dataclass(frozen=True, slots=True)
class Connected:
    """The entries that name an entity, or both ends of an edge. Those about it come first."""

    items: list[Item]
    passages: list[Passage]
    observations: list[Observation]


@dataclass(frozen=True, slots=True)
class EntityFacts:
    entity: Entity
    summary: str
    """A person's, or else a sentence from a document about it, or else its figures."""
    aliases: list[str]
    item_count: int
    open_count: int
    passage_count: int
    observation_count: int
    types: Counter[str]
    days: Counter[date]
    estimated: bool

    @property
    def tally(self) -> str:
        still_open = f"{'about ' if self.estimated else ''}{self.open_count:,} open"
        counts = [
            f"{counted(self.item_count, 'item')} ({still_open})",
            counted(self.passage_count, "passage") if self.passage_count else "",
            counted(self.observation_count, "observation") if self.observation_count else "",
        ]
        return ", ".join(filter(None, counts))

    def to_json(self) -> dict[str, Any]:
        activity = over_time(self.days, 60)
        return self.entity.to_json() | {
            "summary": self.summary,
            "aliases": self.aliases,
            "counts": {
                "items": self.item_count,
                "open": self.open_count,
                "documents": self.passage_count,
                "observations": self.observation_count,
                "by_type": dict(self.types.most_common()),
                "estimated": self.estimated,
            },
            "activity": {
                "unit": activity.unit,
                "periods": [{"start": str(day), "items": n} for day, n in activity.periods],
            },
        }


@dataclass(frozen=True, slots=True)
class EntityPage:
    facts: EntityFacts
    connected: Connected
    neighbours: list[graph.Edge]

    def to_json(self) -> dict[str, Any]:
        return self.facts.to_json() | {
            "items": [item.to_json() for item in self.connected.items],
            "documents": [asdict(passage) for passage in self.connected.passages],
            "observations": [each.to_json() for each in self.connected.observations],
            "neighbours": [
                edge.target.to_json() | {"weight": edge.weight, "shared": edge.shared}
                for edge in self.neighbours
            ],
        }


def connected(store: Store, ends: list[Entity], limit: int) -> Connected:
    keys = [graph.keys_of(store, entity) for entity in ends]
    queries = naming(*keys, subject_only=True), naming(*keys)

    def ids(kind: Kind) -> list[int]:
        found: dict[int, None] = {}
        for query in queries:
            if kind == "item":
                among = max(limit, _SORTED_AMONG) if limit else -1
                more = entities_entries.newest_items(store, query, limit or -1, among)
            else:
                more = entities_entries.last(store, query, kind, limit or -1)
            found |= dict.fromkeys(more)
        return list(found)[: limit or None]

    passage_ids, observation_ids = ids("knowledge"), ids("observation")
    passages = {each.id: each for each in knowledge.get_many(store, passage_ids)}
    learned = {each.id: each for each in observations.get_many(store, observation_ids)}
    return Connected(
        items.get_many(store, ids("item")),
        [passages[number] for number in passage_ids if number in passages],
        [learned[number] for number in observation_ids if number in learned],
    )


def aliases(store: Store, listed: list[Entity]) -> dict[int, list[str]]:
    """The names of each entity other than its own."""
    names = entities.aliases_of(store, (entity.id for entity in listed))
    return {
        entity.id: sorted({alias.spelling for alias in names.get(entity.id, [])} - {entity.name})
        for entity in listed
    }


def facts(store: Store, entity: Entity) -> EntityFacts:
    keys = graph.keys_of(store, entity)
    query = naming(keys)
    item_count = entities_entries.count(store, query, "item")
    one_in = -(-item_count // EXACT_UP_TO) or 1
    types: Counter[str] = Counter()
    days: Counter[date] = Counter()
    open_count = 0
    for day, type, standing, count in entities_entries.arrivals(store, query, one_in):
        types[type] += count
        days[date.fromisoformat(day)] += count
        open_count += count if standing in ("inbox", "active") else 0
    about = entities_entries.last(store, naming(keys, subject_only=True), "knowledge", 20)
    passages = knowledge.get_many(store, about)
    return EntityFacts(
        entity,
        entity.summary or _described(keys, passages) or _figures(entity, types, days),
        aliases(store, [entity])[entity.id],
        item_count,
        min(open_count, item_count),
        entities_entries.count(store, query, "knowledge"),
        entities_entries.count(store, query, "observation"),
        types,
        days,
        one_in > 1,
    )


def _described(keys: list[str], passages: list[Passage]) -> str:
    """The first short sentence that names it."""
    for passage in sorted(passages, key=lambda each: each.id):
        for sentence in map(one_line, _SENTENCES.split(passage.text)):
            whole = sentence.endswith(".") and len(sentence) < _LONGEST_SUMMARY
            if whole and any(key in key_of(sentence) for key in keys):
                return f"{sentence} ({passage.path})"
    return ""


def _figures(entity: Entity, types: Counter[str], days: Counter[date]) -> str:
    if not days:
        return f"Named {counted(entity.mentions, 'time')}, in no item so far."
    first, last = min(days), max(days)
    span = f"on {first}" if first == last else f"from {first} to {last}"
    shares = (f"{type} {count / types.total():.0%}" for type, count in types.most_common(3))
    return f"Seen {span}: {', '.join(shares)}."
