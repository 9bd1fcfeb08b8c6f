"""The desk's entities: finding them, looking them up, and keeping them true to the texts."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from triagedesk.core.base import times
from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import counted, one_line
from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.entities import declared, graph, linking, page
from triagedesk.core.entities.edits import Edits
from triagedesk.core.entities.page import Connected, EntityFacts, EntityPage
from triagedesk.core.entities.resolution import Resolver
from triagedesk.core.entities.window import Window
from triagedesk.core.workspace.worker import BackgroundWorker
from triagedesk.storage import entities, entities_mentions, index, keys, observations
from triagedesk.storage.driver import Store
from triagedesk.storage.entities import Entity, key_of

AT_ONCE = 5000
"""Intake does not wait for a longer backlog, as after a large import."""
A_FEW = 100
"""So few texts are linked sooner than the worker could be told of them."""

log = logging.getLogger(__name__)


@dataclass
class Entities:
    _store: Store
    _settings: EntitySettings
    _worker: BackgroundWorker

    def __post_init__(self) -> None:
        self._linker = linking.Linker(self._store, self._settings)
        self._linking = threading.Lock()
        self._followed = False
        self.edits = Edits(self._store)

    def link(
        self, progress: Progress | None = None, at_most: int | None = None, *, glimpse: bool = False
    ) -> int:
        """Links the items, passages and observations that are new or changed; returns how many.

        With `at_most`, a longer backlog is left for a caller that can wait for it.
        """
        if not self._linking.acquire(blocking=at_most is None):
            return 0
        try:
            # Only once, or a console left open would keep undoing a newer triagedesk.toml.
            if not self._followed:
                declared.follow(self._store, self._settings)
                self._followed = True
            if at_most is not None and self.backlog() > at_most:
                return 0
            return self._linker.run(progress, glimpse=glimpse)
        finally:
            self._linking.release()

    def catch_up(self, progress: Progress | None = None) -> None:
        """Has a short backlog linked, and leaves a long one to the worker."""
        if self.backlog() <= AT_ONCE:
            self._await_worker()
            self.link(at_most=AT_ONCE)

    def link_all(self, progress: Progress | None = None) -> None:
        """Before an answer that needs every text. A long backlog never holds the write lock."""
        if self._store.in_transaction:
            self.link(at_most=AT_ONCE)
            return
        if not progress and (waiting := self.backlog()) > AT_ONCE:
            log.warning("Finding the entities in %s first.", counted(waiting, "item"))
        self._await_worker(progress)
        self.link(progress)

    def link_some(self) -> int:
        """Links enough for a first look, and gives how many texts it has left to the worker."""
        if self.backlog() <= AT_ONCE or not self._worker.summon():
            return 0
        if not entities.top(self._store, limit=1):
            self.link(glimpse=True)
        return self.backlog()

    def _await_worker(self, progress: Progress | None = None) -> None:
        def left() -> int:
            waiting = self.backlog()
            if progress:
                progress(max(0, total - waiting), total)
            return waiting

        if (total := self.backlog()) > A_FEW and not self._store.in_transaction:
            self._worker.wait_while(left)

    def names(self) -> list[str]:
        return [entity.name for entity in self.top(limit=200)]

    def backlog(self) -> int:
        """How many texts wait to be linked."""
        return entities_mentions.queue_length(self._store)

    def stale(self, item_ids: Iterable[int]) -> None:
        """Notes that the text of these items has changed."""
        entities_mentions.enqueue(self._store, item_ids)

    def get(self, entity_id: int) -> Entity | None:
        return entities.get_many(self._store, [entity_id]).get(entity_id)

    def named(self, name: str) -> Entity:
        """The entity with this name or alias, in any spelling."""
        key = key_of(name)
        if entity := entities.with_key(self._store, key):
            return entity
        known = entities.all_keys(self._store)
        close = process.extract(key, known, scorer=OSA.normalized_similarity, score_cutoff=0.7)
        similar = [entities.with_key(self._store, each) for each, _, _ in close]
        similar += self.top(name, limit=3) if key else []
        names = list(dict.fromkeys(each.name for each in similar if each and not each.hidden))
        advice = f"did you mean {', '.join(names[:4])}?" if names else "add it with `entities add`"
        raise DeskError(f"no entity is named {one_line(name)[:120]!r}; {advice}")

    def top(
        self, containing: str = "", type: str | None = None, hidden: bool = False, limit: int = 50
    ) -> list[Entity]:
        """The most prominent first, but for one whose name is exactly `containing`."""
        key = key_of(containing)
        found = entities.top(self._store, key, type, hidden, limit)
        exact = entities.with_key(self._store, key)
        if exact and exact.hidden == hidden and type in (None, exact.type):
            found = [exact, *(each for each in found if each.id != exact.id)][: limit or None]
        return found

    def aliases(self, listed: list[Entity]) -> dict[int, list[str]]:
        return page.aliases(self._store, listed)

    def of_item(self, item_id: int) -> list[Entity]:
        """What it is about first, and then the rarest, which say the most."""
        mentions = self._linker.mentions(item_id)
        if not mentions:
            return []
        names = entities.aliases(self._store, mentions.keys)
        subjects = {names[key].entity_id for key in mentions.subject.split() if key in names}
        found = entities.get_many(self._store, (alias.entity_id for alias in names.values()))
        return sorted(
            (entity for entity in found.values() if not entity.hidden),
            key=lambda each: (
                each.id not in subjects,
                each.mentions == 1,
                each.mentions,
                each.name,
            ),
        )

    def page(self, entity: Entity, limit: int = 10) -> EntityPage:
        neighbours = graph.neighbours(self._store, entity, limit)
        return EntityPage(self.facts(entity), self.connected([entity], limit), neighbours)

    def facts(self, entity: Entity) -> EntityFacts:
        return page.facts(self._store, entity)

    def connected(self, ends: list[Entity], limit: int = 50) -> Connected:
        return page.connected(self._store, ends, limit)

    def window(self, since: str | None) -> Window | None:
        """Narrows a graph to the items that arrived or had news since a time such as `7d`."""
        return Window.of(self._store, times.since(since)) if since else None

    def around(
        self, centres: list[Entity], widths: Iterable[int], window: Window | None = None
    ) -> graph.Graph:
        return graph.around(self._store, centres, widths, window)

    def foremost(
        self, limit: int, type: str | None = None, window: Window | None = None
    ) -> list[Entity]:
        return window.top(self._store, type, limit) if window else self.top(type=type, limit=limit)

    def overview(
        self, limit: int, type: str | None = None, window: Window | None = None
    ) -> graph.Graph:
        """The most prominent entities, and the strongest edges among them."""
        return graph.among(self._store, self.foremost(limit, type, window), window)

    def forget(self, item_id: int) -> None:
        """Removes the item's mentions, and every name that nothing else holds."""
        store = self._store
        theirs = [keys.key("observation", o.id) for o in observations.of_items(store, [item_id])]
        # Its observations may have been deleted just before, which leaves them in the queue.
        entries = [item_id, *theirs, *entities_mentions.waiting(store, before=0)]
        entities_mentions.put(store, dict.fromkeys(entries))
        entities_mentions.enqueue(store, entries)
        Resolver(store, self._settings.recur).erase(entities_mentions.unsettled(store))

    def check(self) -> list[str]:
        store = self._store
        existing, linked = set(index.everything(store)), set(entities_mentions.linked(store))
        wrong = (existing ^ linked).difference(entities_mentions.waiting(store))
        problems = (
            [f"entity links are out of step with {counted(len(wrong), 'text')}"] if wrong else []
        )
        if not (entities_mentions.queue_length(store) or entities_mentions.unsettled(store)):
            everyone = entities.top(store) + entities.top(store, hidden=True)
            counts = Resolver(store, self._settings.recur).counts(each.id for each in everyone)
            off = [each.name for each in everyone if counts.get(each.id) != each.mentions]
            problems += [f"the mentions of {name} are miscounted" for name in off[:5]]
        return problems

    def rebuild(self, progress: Progress | None = None) -> None:
        """Reads everything again. What operators did is kept."""
        store = self._store
        with store.write():
            entities_mentions.reindex(store)
            entities_mentions.unsettle(store, entities.all_keys(store))
        linking.requeue(store, {*index.everything(store), *entities_mentions.linked(store)})
        self.link(progress)
