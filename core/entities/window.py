"""The entities of the items that arrived, or had news, since some time."""

from collections import Counter
from dataclasses import dataclass, replace

from triagedesk.storage import entities, entities_mentions
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import Entity

_ITEMS = 20_000
"""Of a window with more, the latest stand for it."""


@dataclass(frozen=True)
class Window:
    since: str
    size: int
    mentions: Counter[int]
    """By entity."""

    @classmethod
    def of(cls, store: Store, since: str) -> "Window":
        said = [f"{a} {b}".split() for a, b in entities_mentions.since(store, since, _ITEMS)]
        names = entities.aliases(store, {key for keys in said for key in keys})
        named = ({names[key].entity_id for key in keys if key in names} for keys in said)
        return cls(since, len(said), Counter(number for each in named for number in each))

    def counted(self, entity: Entity) -> Entity:
        return replace(entity, mentions=self.mentions[entity.id])

    def top(self, store: Store, type: str | None, limit: int) -> list[Entity]:
        found = map(self.counted, entities.get_many(store, self.mentions).values())
        shown = (each for each in found if not each.hidden and type in (None, each.type))
        return sorted(shown, key=lambda each: (-each.mentions, each.name))[: limit or None]
