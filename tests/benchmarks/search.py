"""How long search and related items take, in process, on a workspace that is already filled.

    python -m tests.benchmarks.search WORKSPACE [--queries N] [--cpu]

The queries are cut from the workspace's own items, chosen at random with a fixed seed.
"""

import random

from triagedesk import Desk
from triagedesk.storage import items, texts


def mistyped(words):
    longest = max(words, key=len)
    return " ".join(w[:2] + w[3:] if w == longest else w for w in words) + " "


def jobs(desk):
    def typed(make):
        return lambda _, text: desk.memory.search(make(text.title.split() or ["error"]))

    return {
        "related": lambda item_id, _: desk.memory.related(item_id),
        "one word": typed(lambda words: words[-1]),
        "two letters": typed(lambda words: words[0][:2]),
        "three words, unfinished": typed(lambda words: " ".join(words[:3])[:-2]),
        "three words, one typo": typed(lambda words: mistyped(words[:3])),
        "a title": typed(" ".join),
        "a pasted report": lambda _, text: desk.memory.search(f"{text.title}\n{text.body}"),
    }


def measure(desk, target_ms=None):
    chance, ids = random.Random(0), range(1, items.next_id(desk.store))
    desk.memory.search("load the model")
    for name, job in jobs(desk).items():
        some = texts.get_many(desk.store, chance.choices(ids, k=100)).items()
        latency(name, [seconds(job, *each) for each in some], target_ms)


if __name__ == "__main__":
    with Desk.open(sys.argv[1]) as desk:
        measure(desk)
