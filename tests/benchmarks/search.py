"""How long search and related items take, in process, on a workspace that is already filled.

    python -m tests.benchmarks.search WORKSPACE

The queries are cut from the workspace's own items, chosen at random with a fixed seed.
"""

import random
import sys

import numpy as np

from tests.benchmarks.timing import latency, seconds
from triagedesk import Desk
from triagedesk.core.base.progress import batches
from triagedesk.core.memory.embedding import unit
from triagedesk.core.memory.vectors import pack
from triagedesk.storage import encodings, items, texts

REALLY_ENCODED = 1000


def mistyped(words):
    longest = max(words, key=len)
    return " ".join(w[:2] + w[3:] if w == longest else w for w in words) + " "


def jobs(desk):
    def typed(make):
        return lambda _, text: desk.memory.search(make(text.title.split() or ["error"]))

    return {
        "Related items": lambda item_id, _: desk.memory.related(item_id),
        "Search: one word": typed(lambda words: words[-1]),
        "Search: two letters": typed(lambda words: words[0][:2]),
        "Search: three words, unfinished": typed(lambda words: " ".join(words[:3])[:-2]),
        "Search: three words, one typo": typed(lambda words: mistyped(words[:3])),
        "Search: a title": typed(" ".join),
        "Search: a pasted report": lambda _, text: desk.memory.search(f"{text.title}\n{text.body}"),
    }


def stand_in_for_encoding(desk):
    """Encoding a large workspace takes hours, and a search costs the same whatever the vectors.

    So some items are encoded, and the others get those vectors with noise added.
    """
    desk.worker.dismiss()
    store, encoded, noise = desk.store, desk.index.encodings, np.random.default_rng(0)
    encoded.claim()
    encodings.set_setting(store, desk.config.memory.encoder)
    encoded.encode(some := range(1, min(REALLY_ENCODED, items.next_id(store))))
    real = np.array(list(encoded.of(some).values()))
    for batch in batches(encodings.pending(store, -1), 10_000):
        rows = noise.choice(real, len(batch)) + noise.normal(0, 0.03, (len(batch), real.shape[1]))
        packed = pack(unit(rows.astype(np.float32)), encodings.SIGN_BITS)
        with store.write():
            encodings.put(store, dict(zip(batch, packed, strict=True)))
    with store.write():
        store.execute("update encodings set compared = 1, suggested = 1")


def measure(desk, target_ms=None):
    chance, ids = random.Random(0), range(1, items.next_id(desk.store))
    desk.memory.search("load the model")
    for name, job in jobs(desk).items():
        some = texts.get_many(desk.store, chance.choices(ids, k=100)).items()
        latency(name, [seconds(job, *each) for each in some], target_ms)


if __name__ == "__main__":
    with Desk.open(sys.argv[1]) as desk:
        measure(desk)
