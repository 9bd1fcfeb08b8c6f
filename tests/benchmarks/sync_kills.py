"""kill -9 at random points of `sync`, against a real Gitea, Dovecot and SMTP server.

python -m tests.benchmarks.sync_kills [KILLS [SEED]]
"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.journeys.sync_kills import SyncOrdeal
from tests.servers.gitea import Gitea
from tests.servers.mail import Dovecot, Smtp


def main(kills: int = 200, seed: int = 0) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Gitea()) as gitea,
        closing(Dovecot()) as dovecot,
        closing(Smtp()) as smtp,
    ):
        os.environ["XDG_STATE_HOME"] = f"{scratch}/state"
        ordeal = SyncOrdeal(Path(scratch), gitea, dovecot.mailbox(), smtp, seed)
        doubtful = ordeal.run(kills)
    print(
        f"{kills} kills, and {len(ordeal.replies)} replies. Left mid-write: {dict(ordeal.caught)}."
    )
    print(f"Both sides agree, and nothing was doubled. Mails listed as doubtful: {doubtful}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
