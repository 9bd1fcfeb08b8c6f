"""The files that a role's command is made of, since a result is reused only while they stand."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

_LONGEST_READ = 1_000_000
_MOST = 500
_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)*")


def with_named(files: Iterable[Path], counts: Callable[[Path], bool]) -> list[Path]:
    """With each file beside them that they name, as an import or an include does, and so on.

    What lies beside a program on PATH is other programs.
    """
    found = list(dict.fromkeys(files))
    for path in found:
        if len(found) < _MOST and str(path.parent) not in os.get_exec_path():
            found += [each for each in _named_by(path) if each not in found and counts(each)]
    return found


def signature(path: Path) -> str:
    """An interpreter or agent of many megabytes is known by its size and time instead."""
    try:
        found = path.stat()
        if found.st_size > _LONGEST_READ:
            return f"{found.st_size} {found.st_mtime_ns}"
        return sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"


def _named_by(path: Path) -> Iterator[Path]:
    with suppress(OSError):
        if path.stat().st_size <= _LONGEST_READ and b"\0" not in (data := path.read_bytes()):
            dotted = _NAME.findall(data.decode(errors="replace"))
            names = {*dotted, *(word for each in dotted for word in each.split("."))}
            yield from _among(path.parent, names | {"__init__"}, path.suffix)


def _among(folder: Path, names: set[str], suffix: str) -> Iterator[Path]:
    """A module is named without its suffix, and any other file with it."""
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if entry.is_dir(follow_symlinks=False):
            yield from _among(Path(entry), names, suffix) if entry.name in names else ()
        elif entry.is_file() and names & {entry.name, entry.name.removesuffix(suffix)}:
            yield Path(entry)
