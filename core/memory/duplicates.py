"""Marks the items that very likely repeat an earlier one. A mark only ever suggests.

The closest pairs in a tracker are mostly siblings, not duplicates: the same change for another
module, the same alert on another host. So beside a high score, the titles have to agree.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from triagedesk.core.base.progress import Progress
from triagedesk.core.language import terms
from triagedesk.core.memory import candidates, similarity
from triagedesk.core.memory.rarity import Rarity
from triagedesk.core.memory.similarity import Subject
from triagedesk.core.memory.vectors import VectorIndex, unpack
from triagedesk.core.memory.words import FILLER, INTERCHANGEABLE, NEGATIONS
from triagedesk.storage import marks, vectors
from triagedesk.storage.driver import Store

TILE = 1000
WINDOW = 1500
"""How far back a bulk import looks by meaning. Equal titles are found at any distance."""
TRICKLE = 20
"""Up to this many new items each get a search of the whole index instead."""
CLOSE = 0.7
LONGEST_TITLE = 500

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_UNINFORMATIVE = FILLER | INTERCHANGEABLE | NEGATIONS


class Title:
    def __init__(self, title: str) -> None:
        self.text = title[:LONGEST_TITLE]
        self.terms = terms.phrase(self.text)
        self.informative = set(self.terms) - _UNINFORMATIVE

    def digest(self) -> int:
        return zlib.crc32(" ".join(sorted(self.informative)).encode())

    def overlaps(self, other: Title) -> bool:
        """But for one word, the shorter title lies within the other, which is not far longer."""
        fewer, more = sorted((len(self.informative), len(other.informative)))
        shared = len(self.informative & other.informative)
        return shared >= max(1, fewer - 1, more / 2)

    def contradicts(self, other: Title) -> bool:
        ours, theirs = set(_NUMBER.findall(self.text)), set(_NUMBER.findall(other.text))
        negated = NEGATIONS.isdisjoint(self.terms) != NEGATIONS.isdisjoint(other.terms)
        # "cannot log in" and "log in fails" agree, so a negation alone only counts when it is
        # the whole difference.
        only_negated = negated and set(self.terms) ^ set(other.terms) <= NEGATIONS | FILLER
        return only_negated or bool(ours - theirs and theirs - ours)


def agree(one: Title, other: Title, one_text: Subject, other_text: Subject) -> bool:
    """One title only adds to the other, or each one's words all occur in the other's text."""
    ours, theirs = one.informative - other.informative, other.informative - one.informative
    if not ours or not theirs:
        return True
    if len(one.terms) == len(other.terms) and sum(map(str.__ne__, one.terms, other.terms)) == 1:
        return False  # one word swapped for another is how siblings are written
    return ours.issubset(other_text.terms()) and theirs.issubset(one_text.terms())


@dataclass
class Marker:
    _store: Store
    _vectors: VectorIndex
    _rarity: Rarity
    _threshold: float

    def catch_up(self, progress: Progress | None = None) -> None:
        done, total = 0, marks.count_pending(self._store)
        while tile := marks.pending(self._store, TILE):
            self._mark(tile, thorough=total <= TRICKLE and len(tile) <= TRICKLE)
            done += len(tile)
            if progress:
                progress(done, max(done, total))

    def _mark(self, tile: list[int], thorough: bool) -> None:
        titles = self._titles(tile)
        digests = {
            item_id: title.digest() for item_id, title in titles.items() if title.informative
        }
        pairs = {
            *marks.current(self._store, tile).items(),
            *self._same_titles(digests),
            *(self._searched(tile) if thorough else self._neighbours(tile)),
        }
        titles |= self._titles(list({other for _, other in pairs} - titles.keys()))
        plausible = [
            (one, other)
            for one, other in pairs
            if one != other and one in titles and other in titles
            if titles[one].overlaps(titles[other]) and not titles[one].contradicts(titles[other])
        ]
        found = {later: earlier for _, earlier, later in sorted(self._verified(plausible, titles))}
        with self._store.write():
            marks.settle(self._store, tile, digests, found)

    def _titles(self, item_ids: list[int]) -> dict[int, Title]:
        return {key: Title(title) for key, title in marks.titles(self._store, item_ids).items()}

    def _same_titles(self, digests: dict[int, int]) -> Iterator[tuple[int, int]]:
        last = marks.last_with_digest(self._store, digests.values())
        for item_id, digest in sorted(digests.items()):
            if digest in last:
                yield item_id, last[digest]
            last[digest] = item_id

    def _searched(self, tile: list[int]) -> Iterator[tuple[int, int]]:
        for item_id, subject in similarity.subjects(self._store, self._vectors, tile).items():
            probe = candidates.like(subject, self._rarity)
            for key in candidates.gather(self._store, probe, ["item"], 0):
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

    def _verified(
        self, pairs: list[tuple[int, int]], titles: dict[int, Title]
    ) -> Iterator[tuple[float, int, int]]:
        """The score, the earlier item and the later one, for each pair that deserves a mark."""
        texts = similarity.subjects(self._store, self._vectors, {key for p in pairs for key in p})
        for one, other in pairs:
            present = one in texts and other in texts
            if present and agree(titles[one], titles[other], texts[one], texts[other]):
                alike = similarity.compare(texts[one], {other: texts[other]}, self._rarity)[other]
                earlier, later = sorted((one, other), key=lambda k: (texts[k].created_at or "", k))
                if alike.score >= self._threshold:
                    yield alike.score, earlier, later
