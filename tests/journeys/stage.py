"""What the journeys with many processes share.

Children are forked, which spares each the cost of importing. SQLite's locks do not survive a fork,
so the parent never has the workspace open while it starts one.
"""

import csv
import io
import multiprocessing
import os
import random
import signal
import sys

from triagedesk import Desk
from triagedesk.cli.main import main
from triagedesk.core.workspace.paths import Workspace

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
forking = multiprocessing.get_context("fork")

_SUBJECTS = ["checkout", "login", "search", "billing", "export", "the mail relay", "the scheduler"]
_TROUBLES = ["crashes", "times out", "needs a guide", "should support teams", "returns an error"]
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def start(target, *args):
    """A signal is held until the child is in its target, or it would unwind into the test run."""

    def run():
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        target(*args)

    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP, signal.SIGTERM}
    )
    try:
        (process := forking.Process(target=run)).start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return process


def export(ids, seed=0, words=20):
    """A tracker's CSV with a row for each id. Its words fall off in frequency as real ones do."""
    dice, text = random.Random(seed), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "title", "body"])
    for name in ids:
        title = f"{dice.choice(_SUBJECTS)} {dice.choice(_TROUBLES)} in {_word(dice)}"
        writer.writerow([name, title, " ".join(_word(dice) for _ in range(words))])
    return text.getvalue()


def _word(dice):
    rank, count = int(30_000 ** dice.random()), len(_SYLLABLES)
    return "".join(_SYLLABLES[rank // count**place % count] for place in range(3))


def drop(folder, name, text):
    """Puts a finished file into a folder, as a careful producer does."""
    draft = folder / f".{name}"
    draft.write_text(text)
    os.utime(draft, (0, 0))
    draft.rename(folder / name)


def external_ids(root):
    with Desk.open(root) as desk:
        return sorted(item.external_id for item in desk.items.list("is:any"))


def ailments(root):
    return [each for each in Desk.examine(Workspace(root)) if each.status == "problem"]


def command(log, *arguments):
    """In a child: becomes the command line, signal handlers and all, printing into `log`."""
    sys.stdout = sys.stderr = log.open("a", buffering=1)
    sys.argv = ["triagedesk", *map(str, arguments)]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main()
