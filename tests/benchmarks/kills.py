"""kill -9 at random points in intake, decisions and task runs, with `doctor` after each.

python -m tests.benchmarks.kills [KILLS [SEED]]
"""

import os
import sys
import tempfile
from pathlib import Path

from tests.journeys.kills import Ordeal


def main(kills: int = 200, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = f"{scratch}/state"
        landed = Ordeal(Path(scratch), seed).run(kills)
    print(f"{landed.total()} kills ({', '.join(f'{n} in {name}' for name, n in landed.items())}):")
    print("no input or confirmed decision was lost or doubled, and doctor was clean each time.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
