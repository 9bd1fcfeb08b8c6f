"""Routing and duplicates on two whole trackers, through the product, beside a plain baseline.

    python -m tests.benchmarks.trackers DATA [--older] [routing] [inbox_order] [duplicates]

Routing: of the rows with an area, the last 1,000 are scored, and the N before them are taught.
Inbox order: in each of the last six windows of 300 rows, the top 30 are rightly decided.
Duplicates: each report with a recorded original must find it among all earlier reports. That
is scored at intake, encoded, and once more with the duplicates before each report merged.
`--older` keeps only the older half of each tracker, which is where settings are to be chosen.
The baseline is TF-IDF with a ridge model, and needs scikit-learn.
"""

import argparse
from collections import deque
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
from scipy import sparse

from tests.benchmarks.workspaces import (
    accuracy,
    decide_the_top,
    export,
    learn,
    predict,
    read,
    shown,
    workspace,
)

try:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier
except ModuleNotFoundError:
    raise SystemExit("the baseline needs scikit-learn; run `pip install scikit-learn`") from None

SCORED = 1000
DEPTH = 50
WINDOW, WINDOWS = 300, 6
KINDS = {"Bug": "bug", "New Feature": "feature", "Improvement": "feature"}


def tf_idf(rows):
    words = TfidfVectorizer(sublinear_tf=True, min_df=2)
    letters = TfidfVectorizer(sublinear_tf=True, min_df=2, analyzer="char_wb", ngram_range=(3, 4))
    texts = [f"{row['title']} {row['title']} {row['body'][:2500]}" for row in rows]
    return words.fit_transform(texts), letters.fit_transform([row["title"] for row in rows])


def routing(name, rows):
    routed = [row | {"label": row["area"]} for row in rows if row["area"]]
    for size in (100, 300, 1000):
        taught, scored = routed[-SCORED - size : -SCORED], routed[-SCORED:]
        words, letters = tf_idf(taught + scored)
        matrix, areas = (
            sparse.hstack([words, 0.7 * letters]).tocsr(),
            [r["area"] for r in taught + scored],
        )
        baseline = (
            RidgeClassifier().fit(matrix[:size], areas[:size]).score(matrix[size:], areas[size:])
        )
        with workspace() as desk:
            reported = learn(desk, taught, add_types=True).cross_validation.accuracy
            first = predict(desk, scored, encoded=False)
            desk.background.finish()
            results, expected = shown(desk, scored), desk.feedback.accuracy().inbox.accuracy
        print(
            f"{name}, {size} taught: baseline {baseline:.3f}; "
            f"at intake {_routed(first)}, and teach "
            f"reported {reported:.3f}; encoded {_routed(results)}, with {expected:.3f} expected",
            flush=True,
        )
    with workspace() as desk:
        history = [row | {"label": "bug"} for row in taught]
        path = export(
            desk, "history.csv", history, ["id", "created", "title", "body", "label", "area"]
        )
        desk.teacher.teach(path, "label", "area")
        owned = fmean(row["area"] == item.owner for row, item in predict(desk, scored))
    print(f"{name}, {size} taught as owners: encoded {owned:.3f}", flush=True)


def _routed(results):
    right = [
        (row["area"].casefold() == item.type.casefold(), item.confidence) for row, item in results
    ]
    sure = [is_right for is_right, confidence in right if confidence >= 0.8]
    return f"{fmean(each for each, _ in right):.3f} ({sum(sure)} of {len(sure)} at 0.8 or more)"


def inbox_order(name, rows):
    """How accuracy on the rest changes, in points. The history is the rows before the window."""
    areas = [row | {"label": row["area"]} for row in rows if row["area"]]
    kinds = [row | {"label": KINDS[row["type"]]} for row in rows if row.get("type") in KINDS]
    cases = [("areas", areas, 300), ("kinds", kinds, 0), ("kinds", kinds, 120)]
    for (what, labelled, taught), encoded in product(cases if kinds else cases[:1], (False, True)):
        changes = []
        for start in range(len(labelled) - WINDOWS * WINDOW, len(labelled), WINDOW):
            with workspace() as desk:
                if taught:
                    learn(desk, labelled[start - taught : start], add_types=True)
                first = predict(desk, labelled[start : start + WINDOW], encoded)
                before, after = map(accuracy, decide_the_top(desk, first))
            changes.append(100 * (after - before))
        print(
            f"{name}'s {what}, {taught} taught{', encoded' * encoded}: {fmean(changes):+.1f} "
            f"(standard error {stdev(changes) / WINDOWS**0.5:.1f}), {min(changes):+.1f} at worst",
            flush=True,
        )


def duplicates(name, rows):
    place = {row["id"]: number for number, row in enumerate(rows)}
    originals = {
        number: earlier
        for number, row in enumerate(rows)
        if (
            earlier := {place[o] for o in row["originals"].split() if place.get(o, number) < number}
        )
    }
    _ranks(f"{name}, baseline", dict(_baseline_ranks(rows, originals)), len(rows))
    with workspace() as desk:
        predict(desk, rows, encoded=False)
        for stage in ("at intake", "encoded"):
            if stage == "encoded":
                desk.background.finish()
            items = [item for _, item in shown(desk, rows)]
            numbers = {item.id: number for number, item in enumerate(items)}
            ranks = {n: _rank(desk, numbers, items[n], wanted) for n, wanted in originals.items()}
            _ranks(f"{name}, {stage}", ranks, len(rows))
            marks = {
                n: numbers[i.likely_duplicate] for n, i in enumerate(items) if i.likely_duplicate
            }
            linked = sum(other in originals.get(number, ()) for number, other in marks.items())
            print(f"  {linked} of {len(marks)} marks are recorded links", flush=True)
        _ranks(f"{name}, merged", dict(_merged_ranks(desk, items, originals)), len(rows))


def _rank(desk, numbers, item, wanted):
    hits = (numbers[hit.id] for hit in desk.memory.related(item.id, DEPTH, ["item"]))
    earlier = enumerate((hit for hit in hits if hit < numbers[item.id]), 1)
    return next((rank for rank, hit in earlier if hit in wanted), np.inf)


def _merged_ranks(desk, items, originals):
    """The data does not say when a duplicate was closed, so each is merged a day after it came."""
    numbers = {item.id: number for number, item in enumerate(items)}
    came = [datetime.fromisoformat(item.created_at) for item in items]
    waiting, merged_into = deque(originals), {}

    def original(number):
        return original(merged_into[number]) if number in merged_into else number

    for number, wanted in originals.items():
        while came[number] - came[waiting[0]] > timedelta(days=1):
            earlier = waiting.popleft()
            merged_into[earlier] = min(originals[earlier])
            desk.decisions.duplicate([items[earlier].id], items[merged_into[earlier]].id)
        yield number, _rank(desk, numbers, items[number], set(map(original, wanted)))


def _baseline_ranks(rows, originals):
    words, letters = tf_idf(rows)
    days = np.array([datetime.fromisoformat(row["created"]).timestamp() / 86400 for row in rows])
    for number, wanted in originals.items():
        scores = 2 * words @ words[number].toarray()[0] + letters @ letters[number].toarray()[0]
        apart = days[number] - days[:number]
        scores = scores[:number] * (1 - 0.3 * apart / (apart + 30))
        yield number, 1 + np.sum(scores > scores[list(wanted)].max())


def _ranks(name, ranks, size):
    def figures(some):
        mrr, recall = fmean(1 / rank for rank in some), fmean(rank <= 5 for rank in some)
        return f"MRR {mrr:.3f}, recall@5 {recall:.3f} of {len(some)}"

    newer = [rank for number, rank in ranks.items() if number >= size // 2]
    print(f"{name}: {figures(list(ranks.values()))}; newer half {figures(newer)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--older", action="store_true")
    options = parser.parse_intermixed_args()
    for part in (routing, inbox_order, duplicates):
        for name in (
            ("go", "titanium") if part.__name__ in (options.parts or [part.__name__]) else ()
        ):
            rows = read(options.data / f"{name}_issues.csv.gz")
            part(name.title(), rows[: len(rows) // 2] if options.older else rows)


if __name__ == "__main__":
    main()
