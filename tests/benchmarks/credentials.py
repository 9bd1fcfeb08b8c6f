"""How many of a real tracker's tickets are marked as holding a credential, and at what cost.

python -m tests.benchmarks.credentials EXPORT...
"""

import sys
import time
from collections import Counter
from pathlib import Path

from triagedesk.core.intake.redaction import redacted
from triagedesk.core.readers.formats import read_file


def main(*exports: str) -> None:
    for export in map(Path, exports):
        records = list(read_file(export))
        started = time.process_time()
        marked = [found for record in records if (found := redacted(record)[1])]
        spent = time.process_time() - started
        kinds = Counter(each.kind for found in marked for each in found).most_common(5)
        print(f"{export.name}: {len(marked)} of {len(records):,}, {spent:.2f} s of CPU; {kinds}")


if __name__ == "__main__":
    main(*sys.argv[1:])
