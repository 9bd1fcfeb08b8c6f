"""Keeps the contextual encoder's vector of each item. Reading them never loads the encoder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from triagedesk.core.memory.boilerplate import Boilerplate
from triagedesk.core.memory.embedding import Vectors, unit
from triagedesk.core.memory.encoder import Encoder, Network
from triagedesk.core.memory.vectors import BATCH, closest, near, pack, unpack
from triagedesk.core.memory.words import UNRELATED
from triagedesk.storage import encodings, items, texts
from triagedesk.storage.driver import Store

CENTRE_SAMPLE = 500
CENTRE_PRIOR = 100
"""Until there are this many items, what they have in common may well be their subject."""
CROWD = 3
"""This many of the sample, the closest to a text, stand for its neighbourhood."""
MOST = 0.95
RESCORED = 5
"""Sign bits propose this many times as many neighbours as are wanted."""


class _Sample(NamedTuple):
    state: object
    rows: Vectors
    centre: Vectors
    distinctive: Vectors
    usual_crowd: float


@dataclass
class Encodings:
    _store: Store
    _encoder: Encoder
    _boilerplate: Boilerplate

    def __post_init__(self) -> None:
        self._sampled: _Sample | None = None

    @property
    def name(self) -> str | None:
        """That of the encoder whose vectors are in use."""
        return encodings.encoder(self._store) or None if self._encoder.enabled else None

    @property
    def basis(self) -> str:
        """Changes with the encoder, and when it has read more phrases."""
        return f"{self.name} {encodings.count_phrases(self._store)}" if self.name else ""

    def among(self, item_ids: Iterable[int]) -> set[int]:
        """Those that have been encoded."""
        return encodings.among(self._store, item_ids) if self.name else set()

    def of(self, item_ids: Iterable[int]) -> dict[int, Vectors]:
        """Unit vectors, for those that are encoded and in a language that the encoder reads."""
        stored = encodings.get_many(self._store, item_ids) if self.name else []
        return dict(zip(*unpack([each for each in stored if any(each[1])]), strict=True))

    def of_phrases(self, phrases: Iterable[str]) -> dict[str, Vectors]:
        stored = encodings.phrases(self._store, phrases) if self.name else {}
        return dict(zip(stored, unpack(list(enumerate(stored.values())))[1], strict=True))

    def of_query(self, text: str) -> Vectors | None:
        """A vector that can be compared with the stored ones, if one is to be had at once."""
        if not (self.name and self._encoder.on_disk and self._encoder.network):
            return None
        vector: Vectors = self._encode([text])[0]
        return vector if self._network.name == self.name and vector.any() else None

    def distinctive(self, rows: Vectors) -> Vectors:
        """Less what this workspace's items have in common, so that unrelated ones score near 0."""
        return unit(rows - self._sample().centre)

    def crowding(self, rows: Vectors) -> list[float]:
        """How much closer than usual each of these `distinctive` rows is to its neighbours.

        A vague text, or one on a common subject, is near to many and so says little by it.
        """
        sample = self._sample()
        trust = len(sample.rows) / (len(sample.rows) + CENTRE_PRIOR)
        return [trust * (float(c) - sample.usual_crowd) for c in _crowd(rows, sample.distinctive)]

    def nearest(self, vector: Vectors, limit: int, around: int | None = None) -> list[int]:
        """The items closest to a `distinctive` vector, favouring those that came `around` one."""
        whole, wanted = vector + self._sample().centre, RESCORED * limit
        signs = pack(whole[None], encodings.SIGN_BITS)[0].signs
        rough = encodings.nearest(self._store, signs, wanted, self._radius(whole, wanted))
        ids, rows = unpack(encodings.get_many(self._store, [*rough, *near(around)]))
        if not ids or rows.shape[1] != len(vector):
            return []
        return closest(ids, self.distinctive(rows) @ vector * rows.any(axis=1), limit, around)

    def cover_most(self) -> bool:
        return encodings.edition(self._store) >= MOST * (items.next_id(self._store) - 1)

    def claim(self) -> bool:
        """Loads the encoder, and clears any other's vectors. False if it cannot be had."""
        if (network := self._encoder.network) is None:
            return False
        if self.name != network.name:
            self.clear()
            with self._store.write():
                encodings.set_encoder(self._store, network.name)
        return True

    def clear(self) -> None:
        store = self._store
        with store.write():
            encodings.set_encoder(store, "")
            encodings.drop_phrases(store)
        while old := encodings.some(store, BATCH):
            with store.write():
                encodings.remove(store, old)

    def encode(self, item_ids: Sequence[int]) -> None:
        """After `claim`. Every batch stands alone, so any process can carry on."""
        store, shared = self._store, self._boilerplate.lines()
        read = texts.get_many(store, item_ids)
        said = {
            item_id: f"{read[item_id].title}\n{shared.own_words(read[item_id])}" for item_id in read
        }
        rows = self._encode([said.get(item_id, "") for item_id in item_ids])
        packed = dict(zip(item_ids, pack(rows, encodings.SIGN_BITS), strict=True))
        with store.write():
            now = texts.get_many(store, item_ids)  # one may have been edited or purged since
            if self.name == self._network.name:
                encodings.put(store, {n: packed[n] for n in packed if now.get(n) == read.get(n)})

    def encode_phrases(self, phrases: Sequence[str]) -> None:
        """After `claim`."""
        packed = pack(self._encode(phrases), encodings.SIGN_BITS)
        with self._store.write():
            if self.name == self._network.name:
                vectors = (each.vector for each in packed)
                encodings.put_phrases(self._store, dict(zip(phrases, vectors, strict=True)))

    def forget(self, item_id: int) -> None:
        encodings.remove(self._store, [item_id])

    def _sample(self) -> _Sample:
        """It is taken again as more are encoded."""
        state = self.name, (encodings.edition(self._store) ** 4).bit_length()
        if (known := self._sampled) is None or known.state != state:
            size = items.next_id(self._store) - 1
            rows = np.array([*self.of(range(size, 0, -(size // CENTRE_SAMPLE + 1))).values()])
            mean = np.sum(rows, axis=0) / (len(rows) + CENTRE_PRIOR)
            centre = mean.astype(np.float32)
            centred = unit(rows - centre) if len(rows) else rows
            usual = float(_crowd(centred, centred).mean()) if len(rows) else 0
            known = self._sampled = _Sample(state, rows, centre, centred, usual)
        return known

    def _radius(self, vector: Vectors, wanted: int) -> int:
        """How many sign bits may differ for this many items to be found, with room to spare."""
        rows, bits = self._sample().rows, encodings.SIGN_BITS
        rank = 2 + 3 * wanted * len(rows) // max(1, encodings.edition(self._store))
        if rank >= len(rows):
            return bits
        return int(np.sort(((rows > 0) != (vector > 0))[:, :bits].sum(axis=1))[rank])

    @cached_property
    def _network(self) -> Network:
        assert self._encoder.network
        return self._encoder.network

    @cached_property
    def _background(self) -> Vectors:
        """Some encoders put any two texts at a cosine of 0.8. Without this, none does."""
        background: Vectors = self._network.encode(UNRELATED).mean(axis=0)
        return background

    def _encode(self, strings: Sequence[str]) -> Vectors:
        readable = np.array(list(map(self._network.understands, strings)), np.float32)
        return unit(self._network.encode(strings) - self._background) * readable[:, None]


def _crowd(rows: Vectors, sample: Vectors) -> Vectors:
    """Each row's mean cosine with its closest in the sample, which may hold the row itself."""
    if len(sample) <= CROWD:
        return np.zeros(len(rows), np.float32)
    cosines = rows @ sample.T
    cosines[cosines > 0.999] = 0
    closest: Vectors = np.partition(cosines, -CROWD)[:, -CROWD:].mean(axis=1)
    return closest
