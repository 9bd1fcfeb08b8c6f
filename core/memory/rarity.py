"""How rare each term is, from a census that is retaken as the index grows.

Counting at every insert would cost intake more than the indexing does. A census reads the whole
index, but only each time that it has grown by a tenth, so the cost for each entry stays flat.
"""

import math
from collections.abc import Collection

from triagedesk.storage import index, lexicon
from triagedesk.storage.driver import Store

GROWTH = 1.1
SMALLEST_CORPUS = 50
"""A new workspace is weighed as if this large, or the words that two items share look common."""
_REMEMBERED = 300_000
_SIZE = "census_size"


class Rarity:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: tuple[int, dict[str, int]] = (0, {})

    def counts(self, terms: Collection[str]) -> dict[str, int]:
        """How many entries hold each term. One that the census missed counts as seen once."""
        size = self._size()
        if self._cache[0] != size or len(self._cache[1]) > _REMEMBERED:
            self._cache = size, {}
        known = self._cache[1]
        if new := [term for term in terms if term not in known]:
            known.update(dict.fromkeys(new, 1) | lexicon.counts(self._store, new))
        return {term: known[term] for term in terms}

    def weights(self, terms: Collection[str]) -> dict[str, float]:
        """Inverse document frequency, at least 1: in a flood of one report, its words count."""
        size = self._size() + SMALLEST_CORPUS
        counts = self.counts(terms)
        weights = {count: max(1, math.log(size / count)) for count in set(counts.values())}
        return {term: weights[count] for term, count in counts.items()}

    def recount_if_grown(self) -> None:
        if index.size(self._store) > self._size() * GROWTH:
            self.recount()

    def recount(self) -> None:
        size = index.size(self._store)
        for page in lexicon.census(self._store):
            with self._store.write():
                lexicon.set_counts(self._store, page)
        self._store.set_fact(_SIZE, str(size))

    def _size(self) -> int:
        return int(self._store.fact(_SIZE) or 0)
