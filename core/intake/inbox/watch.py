"""Wakes its caller when folders may have changed.

Events are only a hint: none comes for files already there, from a recreated folder or from many
network mounts. So it also wakes unprompted, and the caller looks for itself.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from watchfiles import Change, watch

from triagedesk.core.intake.inbox.renames import Renames

TICK_S = 0.5
# Unprompted wake-ups are spaced out so that they take about a twentieth of the time.
_REST_PER_WORK = 20
_LONGEST_REST_S = 10

log = logging.getLogger(__name__)


def wakeups(folders: Sequence[Path], stop: threading.Event) -> Iterator[set[str]]:
    """Each wake-up gives the paths of the files that were renamed into place since the last."""
    due = cost = 0.0
    with closing(Renames()) as renames:
        for prompted in _prompts(folders, stop, renames):
            if prompted or time.monotonic() >= due:
                started = time.thread_time()
                yield renames.since_last_asked()
                # One slow round is an import. Two in a row are the cost of looking.
                before, cost = cost, time.thread_time() - started
                due = time.monotonic() + min(_REST_PER_WORK * min(before, cost), _LONGEST_REST_S)


def _prompts(folders: Sequence[Path], stop: threading.Event, renames: Renames) -> Iterator[bool]:
    """True after events, and False at each tick without any."""
    while not stop.is_set():
        watched = _identities(folders)
        for folder in watched:
            renames.follow(folder)
        try:
            for changes in _events(list(watched), stop):
                for change, path in changes:
                    if change == Change.added and not Path(path).is_symlink():
                        renames.follow(Path(path))
                yield bool(changes)
                # A new folder can get the old one's inode, so its deletion is looked for too.
                deleted = any((Change.deleted, str(folder)) in changes for folder in watched)
                if deleted or _identities(folders) != watched:
                    break
        except (OSError, RuntimeError) as error:
            log.debug("no file events, so looking on a timer: %s", error)
        if not stop.wait(TICK_S):
            yield False


def _events(folders: list[Path], stop: threading.Event) -> Iterator[set[tuple[Change, str]]]:
    if folders:
        yield from watch(
            *folders,
            watch_filter=None,
            debounce=50,
            step=10,
            stop_event=stop,
            rust_timeout=int(TICK_S * 1000),
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )


def _identities(folders: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    found = {}
    for folder in folders:
        try:
            status = folder.stat()
        except OSError:
            continue
        found[folder] = (status.st_dev, status.st_ino)
    return found
