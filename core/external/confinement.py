"""The path policy of a command, as rules for the kernel's Landlock."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.external import supervisor
from triagedesk.core.external.supervisor import EVERYTHING, EXECUTE, READ_DIR, READ_FILE

OLDEST_VERSION = 3
"""Before this, Landlock let any file be truncated."""

DEVICES = ("/dev/null", "/dev/zero", "/dev/full")
CREDENTIALS = (
    "~/.ssh",
    "~/.gnupg",
    "~/.aws",
    "~/.azure",
    "~/.kube",
    "~/.docker",
    "~/.netrc",
    "~/.pypirc",
    "~/.git-credentials",
    "~/.config/gh",
    "~/.config/gcloud",
)


@dataclass(frozen=True, slots=True)
class Policy:
    """Everything may be read but what is hidden, and nothing written but what is granted."""

    own: tuple[Path, ...]
    """The task's own folders, which are open to it even inside a hidden one."""
    write: tuple[Path, ...] = ()
    read: tuple[Path, ...] = ()
    """Readable even inside a hidden folder."""
    hidden: tuple[Path, ...] = ()
    fixed: tuple[Path, ...] = ()
    """Readable, but never writable, whatever `write` covers."""

    def rules(self) -> list[tuple[str, int]]:
        hidden = {path.resolve() for path in self.hidden}
        unwritable = hidden | {path.resolve() for path in self.fixed}
        readable = [*_around(Path("/"), hidden), *(str(path.resolve()) for path in self.read)]
        writable = [str(path.resolve()) for path in self.own]
        for path in (*self.write, *map(Path, DEVICES)):
            writable += _around(path.resolve(), unwritable)
        return [
            ("/", READ_DIR),
            *((path, READ_FILE | EXECUTE) for path in readable),
            *((path, EVERYTHING) for path in writable),
        ]


def _around(path: Path, left_out: Collection[Path]) -> Iterator[str]:
    """The fewest paths that cover all of `path` but what is left out. Landlock can only allow."""
    if any(path.is_relative_to(each) for each in left_out):
        return
    inside = [each for each in left_out if each.is_relative_to(path)]
    if not inside:
        yield str(path)
        return
    leading = {each.relative_to(path).parts[0] for each in inside}
    try:
        with os.scandir(path) as entries:
            names = {entry.name for entry in entries if not entry.is_symlink()}
    except OSError:
        names = set()
    yield from (f"{str(path).rstrip('/')}/{name}" for name in names - leading)
    for name in leading:
        yield from _around(path / name, inside)


def unavailable() -> str | None:
    """Why commands cannot be confined on this machine, if they cannot."""
    if supervisor.landlock_version() >= OLDEST_VERSION:
        return None
    return (
        "commands cannot be confined here, which takes Linux 6.2 or later with Landlock enabled; "
        "to run them with all of your rights, set `confine = false` under [work]"
    )
