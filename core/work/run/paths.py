"""Which of a task's files are scratch or tests, by the patterns of [work]."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern names a file or a folder at any depth; one that ends in a slash, only a folder."""
    parts = path.split("/")
    return any(
        fnmatchcase(part, pattern.rstrip("/"))
        for pattern in patterns
        for part in (parts[:-1] if pattern.endswith("/") else parts)
    ) or any(fnmatchcase(path, f"{each.strip('/')}*") for each in patterns if "/" in each[:-1])


def exactly(path: str) -> str:
    """The gitignore pattern for this one path."""
    return "/" + "".join(f"\\{each}" if each in "\\*?[ " else each for each in path)
