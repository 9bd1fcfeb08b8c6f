"""How long search and related items take, in process, on a workspace that is already filled.

    python -m tests.benchmarks.search WORKSPACE [--queries N] [--cpu]

The queries are cut from the workspace's own items, chosen at random with a fixed seed.
"""

import argparse
import random
import time
from statistics import median, quantiles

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    chance = random.Random(0)

    with Desk.open(options.workspace) as desk:
        ids = range(1, items.next_id(desk.store))
        desk.memory.search("load the model")
        print(f"{len(ids):,} items")
        for name, job in jobs(desk).items():
            times = []
            for each in texts.get_many(desk.store, chance.choices(ids, k=options.queries)).items():
                started = clock()
                job(*each)
                times.append(1000 * (clock() - started))
            p95 = quantiles(times, n=20)[-1]
            print(f"{name:<26} median {median(times):5.1f} ms  p95 {p95:5.1f} ms")


if __name__ == "__main__":
    main()
