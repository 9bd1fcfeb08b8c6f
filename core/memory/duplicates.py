"""Marks the items that likely repeat an earlier one. A mark only ever suggests.

Intake takes a quick look, at pairs whose titles agree. Once the encoder has read everything, each
open item gets a closer one, which also finds reports that are worded differently.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.config.memory import MemorySettings
from triagedesk.core.memory import candidates, chances, similarity
from triagedesk.core.memory.chances import PairEvidence
from triagedesk.core.memory.encodings import Encodings
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.subjects import Subjects
from triagedesk.core.memory.titles import Title, agree
from triagedesk.core.memory.vectors import unpack
from triagedesk.storage import encodings, marks, vectors
from triagedesk.storage.driver import Store
from triagedesk.storage.marks import Candidate

TILE = 1000
WINDOW = 1500
"""How far back a bulk import looks by meaning. Equal titles are found at any distance."""
TRICKLE = 20
"""Up to this many new items each get a search of the whole index instead."""
CLOSE = 0.7
NEIGHBOURS, RIVALS = 12, 4
"""The closer look takes this many neighbours, and compares the first few that are earlier."""
REMEMBERED = 0.1
"""A candidate with this chance is kept, since what people teach may yet make it a mark."""
LEARNED_FROM = 1000

Pair = tuple[int, int]


@dataclass
class Marker:
    _store: Store
    _settings: MemorySettings
    _subjects: Subjects
    _encodings: Encodings
    _rarity: Rarity
    _watched: Callable[[], set[int]]

    def catch_up(self, progress: Progress | None = None) -> None:
        done, total = 0, marks.count_pending(self._store)
        while tile := marks.pending(self._store, TILE):
            self._glance(tile, thorough=total <= TRICKLE and len(tile) <= TRICKLE)
            done += len(tile)
            if progress:
                progress(done, max(done, total))

    def look_closer(self, item_ids: list[int]) -> None:
        """At items that have been encoded. One that a cursor is on is left for later."""
        store, looked = self._store, self._encodings.of(marks.open_among(self._store, item_ids))
        pairs = list(marks.current(store, looked).items())
        for item_id, vector in looked.items():
            own = self._encodings.distinctive(vector[None])[0]
            near = self._encodings.nearest(own, NEIGHBOURS, item_id)
            heads = marks.headings(store, [item_id, *near])
            earlier = [other for other in near if heads[other].place < heads[item_id].place]
            pairs += [(item_id, other) for other in earlier[:RIVALS]]
        found = self._best(pairs)
        with store.write():
            watched = self._watched()
            marks.replace(
                store, looked.keys() - watched, [c for c in found if c.item_id not in watched]
            )
            encodings.set_compared(store, set(item_ids) - watched)

    def learn(self) -> None:
        """Weighs all candidates again, if people have merged or dismissed any since."""
        store = self._store
        verdicts = marks.verdicts(store, LEARNED_FROM)
        weights = chances.fit([(PairEvidence(*evidence), same) for evidence, same in verdicts])
        if weights == self._weights():
            return
        for batch in batches(marks.undecided(store), TILE):
            weighed = [self._weighed(a, b, PairEvidence(*said), weights) for a, b, said in batch]
            with store.write():
                watched = self._watched()
                free = [each for each in weighed if each.item_id not in watched]
                marks.replace(store, [each.item_id for each in free], free)
        marks.set_weights(store, weights)

    def _glance(self, tile: list[int], thorough: bool) -> None:
        titles = self._titles(tile)
        digests = {
            item_id: title.digest() for item_id, title in titles.items() if title.informative
        }
        pairs = {
            *self._same_titles(digests),
            *(self._searched(tile) if thorough else self._neighbours(tile)),
        }
        titles |= self._titles({other for _, other in pairs} - titles.keys())
        plausible = [
            (one, other)
            for one, other in pairs
            if one != other and one in titles and other in titles
            if titles[one].overlaps(titles[other]) and not titles[one].contradicts(titles[other])
        ]
        # A new comment brings an item here again, and must not undo the closer look.
        fresh = set(tile) - encodings.compared_among(self._store, tile)
        pairs = {*marks.current(self._store, fresh).items(), *plausible}
        found = self._best([pair for pair in pairs if pair[0] in fresh], agreeing=True)
        with self._store.write():
            mine = fresh.intersection(marks.settle(self._store, tile, digests))
            marks.replace(self._store, mine, found)

    def _titles(self, item_ids: Iterable[int]) -> dict[int, Title]:
        headings = marks.headings(self._store, item_ids)
        return {item_id: Title(each.title) for item_id, each in headings.items()}

    def _same_titles(self, digests: dict[int, int]) -> Iterator[tuple[int, int]]:
        last = marks.last_with_digest(self._store, digests.values())
        for item_id, digest in sorted(digests.items()):
            if digest in last:
                yield item_id, last[digest]
            last[digest] = item_id

    def _searched(self, tile: list[int]) -> Iterator[tuple[int, int]]:
        for item_id, subject in self._subjects.of(tile).items():
            probe = candidates.like(subject, self._rarity)
            for key in candidates.gather(self._store, self._encodings, probe, ["item"], 0):
                yield item_id, key

    def _neighbours(self, tile: list[int]) -> Iterator[tuple[int, int]]:
        """Each item with its nearest among those that arrived just before it."""
        window = range(max(1, tile[0] - WINDOW), tile[0])
        found, rows = unpack(vectors.get_many(self._store, [*window, *tile]))
        first = int(np.searchsorted(found, tile[0]))
        cosines = rows[first:] @ rows.T
        for at, row in enumerate(cosines, first):
            if at and row[nearest := row[:at].argmax()] >= CLOSE:
                yield found[at], found[nearest]

    def _best(self, pairs: list[Pair], agreeing: bool = False) -> list[Candidate]:
        """For the later item of any pair, if it is open: the earlier one that is most like it."""
        heads = marks.headings(self._store, {key for pair in pairs for key in pair})
        still_open, rivals = marks.markable(self._store, heads), defaultdict(set)
        for pair in pairs:
            earlier, later = sorted(pair, key=lambda key: heads[key].place)
            if later in still_open:
                rivals[later].add(earlier)
        texts = self._subjects.of(set(rivals).union(*rivals.values()))
        titles, weights, found = {k: Title(heads[k].title) for k in texts}, self._weights(), []
        for item_id in rivals.keys() & texts:
            others = {key: texts[key] for key in rivals[item_id] & texts.keys()}
            alike = similarity.compare(texts[item_id], others, self._rarity)
            ranked = sorted(alike, key=lambda key: (-alike[key].score, -key))
            for best in ranked:
                ours, theirs = titles[item_id], titles[best]
                agreed = ours.overlaps(theirs) and agree(ours, theirs, texts[item_id], texts[best])
                if agreed or not agreeing:
                    dated = heads[item_id].dated and heads[best].dated
                    scores = [alike[key].score for key in ranked if key != best]
                    evidence = PairEvidence.of(alike[best], scores, ours, theirs, agreed, dated)
                    found.append(self._weighed(item_id, best, evidence, weights))
                    break
        return [each for each in found if each.marked or each.chance >= REMEMBERED]

    def _weighed(
        self, item_id: int, other_id: int, evidence: PairEvidence, weights: list[float]
    ) -> Candidate:
        chance, least_score = evidence.chance(weights), self._settings.duplicate_threshold
        if least_score is None:
            marked = chance >= self._settings.duplicate_chance
        else:
            marked = evidence.score >= least_score and evidence.agreed and not evidence.siblings
        return Candidate(item_id, other_id, list(evidence), chance, marked)

    def _weights(self) -> list[float]:
        return marks.weights(self._store) or chances.USUAL
