"""How much the file grows over polls that each bring one edit among 1,000 real tickets.

python -m tests.benchmarks.growth go_github_api.json.gz
"""

import gzip
import io
import json
import sys
import tempfile
from pathlib import Path

from triagedesk import Desk

TICKETS, POLLS = 1000, 200
KEYS = ("number", "title", "body", "state", "created_at", "updated_at")


def main(listing: str) -> None:
    issues = json.loads(gzip.decompress(Path(listing).read_bytes()))["issues"][:TICKETS]
    issues = [{key: issue.get(key, "") for key in KEYS} for issue in issues]
    with tempfile.TemporaryDirectory() as scratch:
        Desk.create(root := Path(scratch, "team")).close()
        for poll in range(POLLS + 1):
            edited = issues.pop(poll * 37 % TICKETS)
            issues.insert(0, edited | {"body": f"{edited['body']} edit {poll}"})
            export = json.dumps(issues).encode()
            with Desk.open(root) as desk:
                desk.intake.add_stream(io.BytesIO(export), "poll.json")
            if poll in (0, POLLS):
                size = (root / "triagedesk.db").stat().st_size
                print(f"after {poll} polls of {len(export) / 1e6:.1f} MB: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
