"""kill -9 in the middle of intake, sync, sending, decisions, migration, work, catch-up and purge.

    python -m tests.benchmarks.kills [--kills N] [--seed N] [--released ARCHIVE] [PART...]

Sync and sending need `gitea` and `dovecot`. The exit status is 1 if anything was lost or doubled.
"""

import argparse
import math
import os
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path

from tests.benchmarks.kills import trial
from tests.benchmarks.kills.background import Background
from tests.benchmarks.kills.connections import Sending, Servers, Sync
from tests.benchmarks.kills.decisions import Decisions
from tests.benchmarks.kills.intake import Intake
from tests.benchmarks.kills.migration import RELEASED, Migration
from tests.benchmarks.kills.purge import Purge
from tests.benchmarks.kills.work import Work
from tests.servers.gitea import Gitea
from tests.servers.mail import Dovecot, Smtp
from triagedesk.core.workspace import worker

PARTS = ("intake", "sync", "sending", "decisions", "migration", "work", "background", "purge")
HEADING = ("Part", "Kills mid-work", "In a transaction", "Kills after it", "Runs", "Faults")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--kills", type=int, default=1000, help="shared out among the parts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--released", type=Path, default=RELEASED, help="a workspace of 0.1.0's")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    names, faults = given.parts or PARTS, []

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[name] = str(scratch / name.lower())
        os.environ[worker.OFF] = "1"  # only a victim starts one

        @cache
        def servers() -> Servers:
            started = Servers(*(stack.enter_context(closing(s())) for s in (Gitea, Dovecot, Smtp)))
            stack.enter_context(started.in_use())
            return started

        parts = {
            "intake": Intake,
            "sync": lambda seed: Sync(seed, servers()),
            "sending": lambda seed: Sending(seed, servers()),
            "decisions": Decisions,
            "migration": partial(Migration, archive=given.released),
            "work": Work,
            "background": Background,
            "purge": Purge,
        }
        print(_row(*HEADING), _row(*["---"] * len(HEADING)), sep="\n")
        for name in names:
            share = math.ceil(given.kills / len(names))
            score = trial.run(parts[name], scratch / name, share, given.seed)
            counts = score.mid_work, score.in_transaction, score.too_late, score.runs
            print(_row(name, *counts, len(score.faults)), flush=True)
            for fault in score.faults:
                print(f"{name}, {fault}", file=sys.stderr)
            faults += score.faults
    sys.exit(bool(faults))


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    main()
