"""Counts the tests in the JUnit XML reports that a task wrote."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

LARGEST = 50_000_000


@dataclass(frozen=True, slots=True)
class Counts:
    run: int
    """Skipped tests were not run."""
    failed: list[str]


def count(reports: Iterable[Path]) -> Counts | None:
    """None if no file is such a report."""
    roots = [root for root in map(_report, reports) if root is not None]
    cases = [case for root in roots for case in root.iter("testcase")]
    run = [case for case in cases if case.find("skipped") is None]
    failed = [case for case in run if any(part.tag in ("failure", "error") for part in case)]
    return Counts(len(run), [case.get("name", "?") for case in failed]) if roots else None


def _report(path: Path) -> ElementTree.Element | None:
    try:
        root = ElementTree.parse(path).getroot() if path.stat().st_size <= LARGEST else None
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return None
    return root if root is not None and root.tag in ("testsuite", "testsuites") else None
