"""Works through the entries that are new or changed. It can be killed and resumed anywhere."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.entities.extraction import Extractor
from triagedesk.core.entities.resolution import Resolver, sightings
from triagedesk.core.entities.shapes import Name
from triagedesk.core.language.terms import text_filter
from triagedesk.core.memory.boilerplate import Boilerplate
from triagedesk.storage import entities, entities_mentions, index
from triagedesk.storage.driver import Store
from triagedesk.storage.entities_mentions import Mentions

_MOST_SEARCHES = 200
"""With more new names than this, reading everything again is quicker than looking for each."""
_ENTRIES_A_WRITE = 250
_ENTRIES_A_ROUND, _GLIMPSE = 25_000, 250
"""Resolving names costs by the key and not by the entry, so it is done once for many entries."""


class Linker:
    def __init__(self, store: Store, settings: EntitySettings) -> None:
        self._store = store
        self._settings = settings
        self._resolver = Resolver(store, settings.recur)
        self._cached: tuple[list[str], Extractor] | None = None

    def run(self, progress: Progress | None = None, *, glimpse: bool = False) -> int:
        """Returns how many entries were read. A `glimpse` is one short round."""
        store, done = self._store, 0
        if (total := entities_mentions.queue_length(store)) > _ENTRIES_A_WRITE:
            Boilerplate(store).recount_if_grown()  # the intake that brought them may not have yet
        while done < total or entities_mentions.unsettled(store):
            keys: set[str] = set()
            names: Counter[Name] = Counter()
            last_turn = 0
            for _ in range((_GLIMPSE if glimpse else _ENTRIES_A_ROUND) // _ENTRIES_A_WRITE):
                turns = entities_mentions.queued(store, last_turn, _ENTRIES_A_WRITE)
                if not turns:
                    total = done
                    break
                self._link(turns, keys, names)
                last_turn, done = max(turns), done + len(turns)
                if progress:
                    progress(done, max(done, total))
            self._settle(keys, names, last_turn)
            if glimpse:
                break
        if done > _ENTRIES_A_WRITE:
            self._cached = None  # its memory of a bulk import is large, and of no more use
        return done

    def mentions(self, entry: int) -> Mentions | None:
        """As stored, or read now if the entry is still queued."""
        if stored := entities_mentions.of_entries(self._store, [entry]).get(entry):
            return stored
        text = entities_mentions.texts_of(self._store, [entry]).get(entry)
        return self._extractor().read(text, Boilerplate(self._store).lines())[0] if text else None

    def _link(self, turns: dict[int, int], keys: set[str], names: Counter[Name]) -> None:
        store, extractor = self._store, self._extractor()
        found, shared = {}, Boilerplate(store).lines()
        marked: list[Name] = []
        for entry, text in entities_mentions.texts_of(store, turns.values()).items():
            found[entry], more = extractor.read(text, shared)
            marked += more
        names.update(marked)
        keys.update(" ".join([f"{each.subject} {each.body}" for each in found.values()]).split())
        with store.write():
            waiting = entities_mentions.queued(store, min(turns) - 1, len(turns))
            current = (entry for turn, entry in turns.items() if turn in waiting)
            entities_mentions.put(store, {entry: found.get(entry) for entry in current})

    def _settle(self, keys: set[str], names: Counter[Name], last_turn: int) -> None:
        store = self._store
        generation = entities_mentions.generation(store)
        unsettled = entities_mentions.unsettled(store)
        keys.update(unsettled)
        self._resolver.settle(keys, sightings(names))
        with store.write():
            # Only now, so that a run that dies reads the round again and settles it then.
            entities_mentions.dequeue(store, last_turn)
            if entities_mentions.generation(store) == generation:
                entities_mentions.mark_settled(store, unsettled)
            else:  # another process linked more meanwhile, and we may have overwritten its counts
                entities_mentions.unsettle(store, entities.aliases(store, keys))

    def _extractor(self) -> Extractor:
        declared = sorted(alias.spelling for alias in entities.given_aliases(self._store))
        if not (cached := self._cached) or cached[0] != declared:
            cached = self._cached = declared, Extractor(self._settings, declared)
        return cached[1]


def look_for(store: Store, names: Sequence[str]) -> None:
    """Queues the entries that may hold names which have just been added, or taken back."""
    if len(names) > _MOST_SEARCHES:
        requeue(store, index.everything(store))
    else:
        found = (entities_mentions.holding(store, text_filter(name)) for name in names)
        requeue(store, set(chain.from_iterable(found)))


def requeue(store: Store, entries: Iterable[int]) -> None:
    for batch in batches(sorted(entries), 10 * _ENTRIES_A_WRITE):
        with store.write():
            entities_mentions.enqueue(store, batch)
