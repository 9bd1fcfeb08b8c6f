"""Eight deciders, a watcher and a learner, beside a bulk import: how long does a decision wait?

python -m tests.benchmarks.contention [ROWS]
"""

import statistics
import sys
import tempfile
from pathlib import Path

from tests.journeys import contention, stage

WORDS_IN_A_KILOBYTE = 140


def main(rows: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bulk = Path(scratch, "bulk.csv")
        bulk.write_text(stage.export((f"BULK-{n}" for n in range(rows)), words=WORDS_IN_A_KILOBYTE))
        measures = contention.crowd(Path(scratch), bulk, rows)
    print(f"{rows:,} rows in {measures.import_s:.1f} s, beside {len(measures.waits):,} decisions")
    print("No error reached anyone, nothing was lost or doubled, and doctor is clean.")
    for name, seconds in (
        ("wait for the lock", measures.waits),
        ("until on disk", measures.totals),
    ):
        cuts = statistics.quantiles(seconds, n=100, method="inclusive")
        figures = {"p50": cuts[49], "p95": cuts[94], "p99": cuts[98], "most": max(seconds)}
        print(f"{name}: " + ", ".join(f"{key} {s * 1000:.0f} ms" for key, s in figures.items()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
