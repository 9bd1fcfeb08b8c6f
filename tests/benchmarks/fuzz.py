"""Fuzzes each parser for a while, and prints the shortest input for each place that fails.

python -m tests.benchmarks.fuzz [SECONDS_EACH [SEED [PARSER...]]]
"""

import sys
import tempfile
import time
from pathlib import Path

from tests.journeys import fuzz


def box(parser: str, seconds: float, seed: int) -> bool:
    end, cases = time.monotonic() + seconds, 0

    def more(tried: int) -> bool:
        nonlocal cases
        cases = tried
        return time.monotonic() < end

    with tempfile.TemporaryDirectory() as scratch:
        found = fuzz.crashes(parser, Path(scratch), seed, more)
    print(f"{parser}: {cases:,} cases, {len(found)} crashes or hangs")
    for crash in found:
        print(f"  {crash.where}: {crash.name}, {len(crash.data):,} bytes: {crash.data[:400]!r}")
    return not found


def main(seconds: str = "60", seed: str = "0", *parsers: str) -> None:
    clean = [box(parser, float(seconds), int(seed)) for parser in parsers or fuzz.PARSERS]
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
