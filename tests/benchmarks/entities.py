"""The top entities of the public data, to be judged by eye.

python -m tests.benchmarks.entities DATA
"""

import sys
import tempfile
from pathlib import Path

from triagedesk import Desk

if __name__ == "__main__":
    for name in ("hadoop_bugs.csv", "github_issues.csv"):
        with tempfile.TemporaryDirectory() as folder, Desk.create(Path(folder, "desk")) as desk:
            desk.intake.add([Path(sys.argv[1], name)])
            found = desk.entities.top(limit=0)
            print(f"{name}: {len(found):,} entities:", ", ".join(each.name for each in found[:40]))
