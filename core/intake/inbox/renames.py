"""Tells which files were renamed into a folder, and so are whole.

watchfiles reports such a file exactly as it does one that has only just been created.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path


class Renames:
    """Only Linux tells. Elsewhere, and past the user's inotify limits, it reports none."""

    def __init__(self) -> None:
        self._folders: dict[int, Path] = {}
        self._inotify = None
        if sys.platform == "linux":
            from inotify_simple import INotify

            with suppress(OSError):
                self._inotify = INotify()

    def follow(self, folder: Path) -> None:
        """Follows the folder and all below it."""
        if self._inotify:
            from inotify_simple import flags

            for each, _, _ in os.walk(folder):
                with suppress(OSError):
                    self._folders[self._inotify.add_watch(each, flags.MOVED_TO)] = Path(each)

    def since_last_asked(self) -> set[str]:
        events = self._inotify.read(timeout=0) if self._inotify else []
        return {str(self._folders[each.wd] / each.name) for each in events if each.name}

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
