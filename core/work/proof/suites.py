"""How each test of a run ended: from JUnit XML, or else from what a known runner printed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from triagedesk.core.work.proof.wording import uncoloured

Outcome = Literal["passed", "failed", "skipped"]

LARGEST = 50_000_000
MOST_COUNTED = 1_000_000
UNNAMED = "#"

_WORDS: dict[Outcome, str] = {
    "passed": "passed|passing|pass",
    "failed": "failed|failing|failures?|fail|errors?|unexpected successes",
    "skipped": "skipped|skips|ignored|pending|todo|xfailed|expected failures",
}
_TOTAL = "Ran|Tests run|examples?|tests?|runs"
_SUMMARIES = re.compile(
    r"""^(?:
        =*\ ?(?:(?:\d+\ \w+,?\ )+|no\ tests\ ran\ )in\ [\d.]+s.*                 # pytest
        | Ran\ \d+\ tests?\ in\ .*\n\s*(?:OK|FAILED|NO\ TESTS).*                 # unittest
        | test\ result:\ .*                                                      # cargo
        | \ *Tests:?\ +\d+\ (?:passed|failed|skipped|todo).*                     # Jest, Vitest
        | \ *\d+\ passing.*(?:\n\ *\d+\ (?:pending|failing))*                    # Mocha
        | [\#ℹ]\ pass\ +\d+(?:\n[\#ℹ]\ \w+\ +\d+)*                               # node --test
        | (?:\[\w+\]\ )?Tests\ run:\ \d+,\ Failures:[^-\n]*                      # Maven
        | \d+\ (?:examples?|tests?),\ \d+\ failures?.*                           # RSpec, ExUnit
        | \d+\ runs,\ \d+\ assertions,\ .*                                      # Minitest
        | \d+\ (?:passed|failed|skipped)(?:,\ \d+\ \w+)*                         # by hand
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_NAMED = re.compile(
    r"""^[\ \t]*(?:
        ---\ (?P<go>PASS|FAIL|SKIP):\ (?P<go_name>\S+).*
        | test\ (?P<cargo_name>\S+)\ \.\.\.\ (?P<cargo>ok|FAILED|ignored).*
        | (?P<tap>ok|not\ ok)\ \d+\ (?:-\ )?(?P<tap_name>[^\#\n]*)(?P<aside>\#\ (?i:skip|todo))?.*
    )$""",
    re.MULTILINE | re.VERBOSE,
)
_ENDINGS: dict[str, Outcome] = {"PASS": "passed", "ok": "passed", "SKIP": "skipped"}
_ENDINGS["ignored"] = "skipped"
_NOTHING = re.compile(
    r"^(?:No tests? (?:files |were )?found|(?:ok|\?)\s.*\[no test(?:s to run| files)\]$|1\.\.0\b)",
    re.MULTILINE,
)
_PLACE = re.compile(r"^.*::|^(?:\w+\.)+(?=test)")
_GO_PACKAGE = re.compile(r"^ok\s.*(?:\ds|\(cached\))(?:\s+coverage: .*)?$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Suite:
    outcomes: dict[str, Outcome]
    """Where a runner gave only counts, they are numbered: passed, then failed, then skipped."""

    def that(self, *outcomes: Outcome) -> list[str]:
        return [name for name, outcome in self.outcomes.items() if outcome in outcomes]

    @property
    def run(self) -> int:
        return len(self.that("passed", "failed"))

    @property
    def objection(self) -> str | None:
        """Why this is no passing run of tests."""
        if failed := self.that("failed"):
            return f"{len(failed)} of {self.run} tests failed{naming(failed)}"
        if not self.run:
            return "no test ran" + (f": {len(self.outcomes)} skipped" if self.outcomes else "")
        return None


def naming(tests: list[str]) -> str:
    """The first few, to end a sentence that counts them."""
    names = [_PLACE.sub("", each) for each in tests if not each.startswith(UNNAMED)]
    return f": {', '.join(names[:3])[:200]}{', …' * (len(names) > 3)}" if names else ""


def is_report(path: Path) -> bool:
    return _report(path) is not None


def reported(reports: Iterable[Path]) -> Suite | None:
    """None if no file is a JUnit report."""
    roots = [root for root in map(_report, reports) if root is not None]
    return Suite(_distinct(each for root in roots for each in _cases(root))) if roots else None


def printed(output: str, last_only: bool = False) -> Suite | None:
    """With `last_only`, earlier runs are those of someone who was still mending the code."""
    output = uncoloured(output).replace("\r\n", "\n")
    named = [_named(found) for found in _NAMED.finditer(output)]
    counted = [_counts(found[0]) for found in _SUMMARIES.finditer(output)]
    total = sum(counted[-1:] if last_only else counted, Counter[Outcome]())
    if named and not last_only and Counter(each for _, each in named)["failed"] >= total["failed"]:
        return Suite(_distinct(named))
    if not counted:
        return Suite({}) if _NOTHING.search(output) and not _GO_PACKAGE.search(output) else None
    return Suite(dict(_numbered(total)))


def after_summary(output: str) -> str:
    """What follows the runner's last summary, and so cannot be a test's own output."""
    return _SUMMARIES.split(output)[-1]


def _report(path: Path) -> ElementTree.Element | None:
    try:
        root = ElementTree.parse(path).getroot() if path.stat().st_size <= LARGEST else None
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return None
    return root if root is not None and root.tag in ("testsuite", "testsuites") else None


def _cases(root: ElementTree.Element) -> Iterator[tuple[str, Outcome]]:
    cases = list(root.iter("testcase"))
    for case in cases:
        parts = {part.tag for part in case} | {case.get("status", "")}
        name = "::".join(filter(None, [case.get("classname"), case.get("name", "?")]))
        if parts & {"failure", "error", "failed"}:
            yield name, "failed"
        else:
            yield name, "skipped" if parts & {"skipped", "disabled", "notrun"} else "passed"
    for suite in root.iter("testsuite"):
        stated = _counts(
            " ".join(f"{key}={value}" for key, value in suite.items() if value.isdecimal())
        )
        if not cases:
            yield from _numbered(stated)
        elif stated["failed"] and suite.find(".//failure") is suite.find(".//error") is None:
            yield suite.get("name", "the suite"), "failed"


def _named(found: re.Match[str]) -> tuple[str, Outcome]:
    runner = next(each for each in ("go", "cargo", "tap") if found[each])
    outcome = "skipped" if found["aside"] else _ENDINGS.get(found[runner], "failed")
    return found[f"{runner}_name"].strip(), outcome


def _counts(summary: str) -> Counter[Outcome]:
    """Runners put the number either before each word or after it."""
    first = re.search(
        rf"\d+ (?:{_WORDS['passed']}|failed|skipped|ignored|failures?|errors?|xfailed)\b", summary
    )
    shape = r"(\d+) (?:{})\b" if first else r"(?<!expected )\b(?:{})[:= ] *(\d+)"

    def number(words: str) -> int:
        return min(sum(map(int, re.findall(shape.format(words), summary, re.I))), MOST_COUNTED)

    counts = Counter({outcome: number(words) for outcome, words in _WORDS.items()})
    counts["passed"] = counts["passed"] or max(number(_TOTAL) - counts.total(), 0)
    return counts


def _numbered(counts: Counter[Outcome]) -> Iterator[tuple[str, Outcome]]:
    ordered = (outcome for outcome in _WORDS for _ in range(counts[outcome]))
    return ((f"{UNNAMED}{number}", outcome) for number, outcome in enumerate(ordered, 1))


def _distinct(cases: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    seen, found = Counter[str](), {}
    for name, outcome in cases:
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name} ({seen[name]})"] = outcome
    return found
