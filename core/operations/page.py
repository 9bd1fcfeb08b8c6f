"""All that is known of one item, for `show`, an agent and the console."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from triagedesk.core.items import conversation
from triagedesk.storage import marks, messages, outbox
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.brief.briefs import Briefs
    from triagedesk.core.brief.score import Score
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.config.schema import Config
    from triagedesk.core.decisions.mutes import Mutes
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.items.detail import Detail
    from triagedesk.core.items.lookup import Items, Name
    from triagedesk.core.memory.comparison import Comparison
    from triagedesk.core.memory.hits import Hit
    from triagedesk.core.memory.observations import Observations
    from triagedesk.core.memory.search import Memory
    from triagedesk.core.operations.together import Surroundings, Together
    from triagedesk.core.work.work import Work
    from triagedesk.storage.entities import Entity
    from triagedesk.storage.evidence import Evidence
    from triagedesk.storage.item import Item
    from triagedesk.storage.mutes import Mute
    from triagedesk.storage.observations import Observation

MOST = 5


@dataclass
class Pages:
    store: Store
    items: Items
    memory: Memory
    observations: Observations
    entities: Entities
    classifier: Classifier
    briefs: Briefs
    work: Work
    surroundings: Surroundings
    mutes: Mutes
    config: Config

    def of(self, name: Name) -> ItemPage:
        return ItemPage(self, self.items.detail(name))

    def compare(self, one: Name, other: Name) -> Comparison:
        from triagedesk.core.memory.comparison import compare

        return compare(self.store, self.memory, self.items.get(one), self.items.get(other))


class ItemPage:
    """Each section is worked out when it is first read, since some take a search or a model."""

    def __init__(self, parts: Pages, detail: Detail) -> None:
        self._parts, self._id = parts, detail.item.id
        self.detail, self.item = detail, detail.item

    @cached_property
    def conversation(self) -> conversation.Discussion:
        seen = messages.news_seen(self._parts.store, self._id)
        return conversation.of(self.detail, self.item.news - seen if self.item.unread else 0)

    @cached_property
    def has_work(self) -> bool:
        """Whether any role is bound. A team that only triages has no use for readiness."""
        return self._parts.config.binds_a_role

    @cached_property
    def readiness(self) -> Score:
        return self._parts.briefs.readiness(self.item)

    @cached_property
    def likely_duplicate(self) -> Item | None:
        marked = self.item.likely_duplicate
        return self._parts.items.get(marked) if marked else None

    @cached_property
    def duplicate_chance(self) -> float | None:
        """None where the mark is intake's doubt of a ticket's identity, which is not weighed."""
        marked = self.item.likely_duplicate
        return marks.chance(self._parts.store, self._id, marked) if marked else None

    @cached_property
    def related(self) -> list[Hit]:
        """Without the rest of its group, which would be all that there is."""
        from triagedesk.core.memory.search import NEAR

        if not (group := self.item.storm):
            return self._parts.memory.related(self._id, MOST, least=NEAR)
        found = self._parts.memory.related(self._id, MOST * 8, least=NEAR)
        ids = [hit.id for hit in found if hit.kind == "item"]
        own = self._parts.items.ids(f"is:any group:{group}", among=ids)
        return [hit for hit in found if hit.kind != "item" or hit.id not in own][:MOST]

    @cached_property
    def together(self) -> Together:
        return self._parts.surroundings.of(self.item, self.detail.text)

    @cached_property
    def mutes(self) -> list[Mute]:
        return self._parts.mutes.over(self.item) if self.item.muted else []

    @cached_property
    def entities(self) -> list[Entity]:
        return self._parts.entities.of_item(self._id)

    @cached_property
    def observations(self) -> list[Observation]:
        return self._parts.observations.for_item(self._id, MOST)

    @cached_property
    def evidence(self) -> list[Evidence]:
        return self._parts.work.evidence(self._id)

    @cached_property
    def unsent(self) -> list[str]:
        """What waits in the outbox for it, or has failed there."""
        entries = outbox.of_item(self._parts.store, self._id)
        return [f"{each.status}: {each}" for each in entries if each.status in outbox.UNSENT]

    def to_json(self) -> dict[str, Any]:
        alternatives = self._parts.classifier.alternatives(self._id)[:MOST]
        sections = (
            "duplicate_chance",
            "readiness",
            "together",
            "related",
            "entities",
            "observations",
            "evidence",
        )
        return self.detail.to_json() | {
            "brief": self._parts.briefs.of(self._id),
            "alternatives": [{"type": n, "confidence": round(p, 3)} for n, p in alternatives],
            "tasks": self._parts.work.tasks(self._id),
            **{name: getattr(self, name) for name in sections},
        }
