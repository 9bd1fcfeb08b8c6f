"""The files that a role's command is made of, since a result is reused only while they stand."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

_LONGEST_READ = 1_000_000
_MOST = 500
_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*")


def with_named(scripts: Iterable[Path], counts: Callable[[Path], bool]) -> list[Path]:
    """With each file that they name, as an import or an include does, and so on.

    A name is looked for beside the file that has it, and beside the script that led there. What
    lies beside a program on PATH is other programs.
    """
    found: dict[Path, None] = {}
    waiting = deque((script, script.parent) for script in scripts)
    while waiting and len(found) < _MOST:
        path, home = waiting.popleft()
        if path not in found:
            found[path] = None
            named = () if str(home) in os.get_exec_path() else _named_by(path, home)
            waiting += ((each, home) for each in named if counts(each))
    return list(found)


def signature(path: Path) -> str:
    """An interpreter or agent of many megabytes is known by its size and time instead."""
    try:
        found = path.stat()
        if found.st_size > _LONGEST_READ:
            return f"{found.st_size} {found.st_mtime_ns}"
        return sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"


def _named_by(path: Path, home: Path) -> Iterator[Path]:
    with suppress(OSError):
        if path.stat().st_size <= _LONGEST_READ and b"\0" not in (data := path.read_bytes()):
            dotted = _NAME.findall(data.decode(errors="replace"))
            names = {*dotted, *(word for each in dotted for word in each.split("."))}
            for folder in dict.fromkeys((path.parent, home)):
                yield from _among(folder, names | {"__init__"}, path.suffix)


def _among(folder: Path, names: set[str], suffix: str) -> Iterator[Path]:
    """A module is named without its suffix, and any other file with it."""
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if entry.is_dir(follow_symlinks=False):
            yield from _among(Path(entry), names, suffix) if entry.name in names else ()
        elif entry.is_file() and names & {entry.name, entry.name.removesuffix(suffix)}:
            yield Path(entry)
