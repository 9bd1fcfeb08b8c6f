"""Keeps a vector for every entry, and never lets those of two models meet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triagedesk.core.base.progress import Progress
from triagedesk.core.memory import corpus
from triagedesk.core.memory.embedding import SAMPLE, Embedder, Vectors, unit
from triagedesk.storage import marks, vectors
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text
from triagedesk.storage.vectors import Packed

BATCH = 400
BACKGROUND = (
    "a an and are as at be by can for from has have i in is it of on or that the this to we with",
    ". , : / - ( )",
)
"""What every text has in common. Left in, it makes any two long texts look alike."""
NEAR, NEAR_BONUS = 300, 1.25


def pack(rows: Vectors, bits: int = vectors.SIGN_BITS) -> list[Packed]:
    signs = np.zeros((len(rows), bits), bool)
    signs[:, : rows.shape[1]] = rows[:, :bits] > 0
    # Only direction matters, so each row is stretched to use the whole range of a byte.
    scale = 127 / np.abs(rows).max(axis=1, keepdims=True).clip(1e-9)
    small = np.rint(rows * scale).astype(np.int8)
    return [
        Packed(packed.tobytes(), row.tobytes())
        for packed, row in zip(np.packbits(signs, axis=1), small, strict=True)
    ]


def unpack(stored: Sequence[tuple[int, bytes]]) -> tuple[list[int], Vectors]:
    """Keys, and their vectors as unit rows."""
    if not stored:
        return [], np.zeros((0, 0), np.float32)
    flat = np.frombuffer(b"".join(vector for _, vector in stored), np.int8)
    rows = flat.reshape(len(stored), -1).astype(np.float32)
    return [key for key, _ in stored], unit(rows)


def near(item_id: int | None) -> range:
    """The items that came just before and after one, among which most originals are."""
    return range(max(1, item_id - NEAR), item_id + NEAR) if item_id else range(0)


def closest(entry_keys: list[int], cosines: Vectors, limit: int, around: int | None) -> list[int]:
    """The keys with the highest cosines, favouring those that came `around` an item."""
    favoured = cosines * np.where(np.isin(entry_keys, near(around)), NEAR_BONUS, 1)
    return [entry_keys[at] for at in (-favoured).argsort(kind="stable")[:limit] if cosines[at] > 0]


@dataclass
class VectorIndex:
    _store: Store
    _embedder: Embedder

    def __post_init__(self) -> None:
        self._claimed = False

    def packed(self, texts: Sequence[Text], rows: Vectors) -> list[Packed]:
        """What to store for these texts: zeros for one in a language that the model cannot read."""
        understands = self._embedder.understands
        read = [t.title.isascii() or understands(f"{t.title} {t.body[:SAMPLE]}") for t in texts]
        return pack(self._distinctive(rows) * np.array(read, np.float32)[:, None])

    def put(
        self, entry_keys: Sequence[int], packed: list[Packed] | None, model: str | None
    ) -> None:
        """Inside a transaction. Vectors that are missing, or of another model, are queued."""
        vectors.remove(self._store, entry_keys)
        if model and vectors.model(self._store) is None:
            vectors.set_model(self._store, model)
        if packed is not None and model == vectors.model(self._store):
            vectors.put(self._store, dict(zip(entry_keys, packed, strict=True)))
        else:
            vectors.enqueue(self._store, entry_keys)

    def of(self, entry_keys: Iterable[int]) -> dict[int, Vectors]:
        stored = [each for each in vectors.get_many(self._store, entry_keys) if any(each[1])]
        return dict(zip(*unpack(stored), strict=True))

    def of_query(self, text: str) -> Vectors | None:
        """A vector that can be compared with the stored ones, if there is one to be had."""
        embedder = self._embedder
        if embedder.name != vectors.model(self._store) or not embedder.understands(text):
            return None
        rows = embedder.encode([text])
        return None if rows is None else self._distinctive(rows)[0]

    def catch_up(self, progress: Progress | None = None) -> None:
        """Embeds what has no vector. Every batch stands alone, so any process can carry on."""
        embedder = self._embedder
        if embedder.is_default(vectors.model(self._store)) and not vectors.pending(self._store, 1):
            self._claimed = True
            return  # without loading the model, which would be most of an idle run's time
        if (model := embedder.name) is None:
            return
        # Only once: a process that predates a change of model must not change it back.
        if not self._claimed and vectors.model(self._store) != model:
            self._change_to(model, progress)
        self._claimed = True
        done, total = 0, vectors.count_pending(self._store)
        while vectors.model(self._store) == model and (
            pending := vectors.pending(self._store, BATCH)
        ):
            self._fill(pending, model)
            done += len(pending)
            if progress:
                progress(done, max(done, total))

    @cached_property
    def _background(self) -> Vectors:
        rows = self._embedder.encode(BACKGROUND)
        assert rows is not None
        return np.linalg.qr(rows.T).Q

    def _distinctive(self, rows: Vectors) -> Vectors:
        return unit(rows - rows @ self._background @ self._background.T)

    def _change_to(self, model: str, progress: Progress | None) -> None:
        store = self._store
        total = vectors.count(store)
        vectors.set_model(store, vectors.CHANGING)
        while True:
            with store.write():
                if vectors.model(store) != vectors.CHANGING:
                    return
                if not (old := vectors.embedded(store, BATCH)):
                    vectors.set_model(store, model)
                    return
                vectors.remove(store, old)
                vectors.enqueue(store, old)
            if progress:
                progress(0, total)

    def _fill(self, pending: list[int], model: str) -> None:
        texts = corpus.read(self._store, pending)
        rows = self._embedder.embed(list(texts.values()))
        assert rows is not None
        packed = dict(zip(texts, self.packed(list(texts.values()), rows), strict=True))
        with self._store.write():
            ready = [key for key in vectors.still_pending(self._store, pending) if key in packed]
            vectors.remove(self._store, [key for key in pending if key not in packed])
            self.put(ready, [packed[key] for key in ready], model)
            marks.enqueue(self._store, corpus.ids(ready, "item"))
