"""What a change did to the tests, going by runs of one check on the change and on its base."""

from dataclasses import dataclass, field

from triagedesk.core.base.text import counted
from triagedesk.core.work.proof.suites import Suite, naming


@dataclass(frozen=True, slots=True)
class SuiteChange:
    ran_before: int
    new: list[str] = field(default_factory=list)
    proving: list[str] = field(default_factory=list)
    """They fail without the change, and pass with it."""
    skipped: list[str] = field(default_factory=list)
    """They ran on the base."""
    removed: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    """Removed, and the change does not pass them."""
    edited: list[str] = field(default_factory=list)
    """The change fails them as they were, and the base fails them as they are."""
    weakened: list[str] = field(default_factory=list)
    """The change fails them as they were, and as they are they pass with it or without."""
    replaced: bool = False
    """The change passes the removed tests, and has as many new ones: they may have been renamed."""

    def objection(self, is_fix: bool) -> str | None:
        for tests, what in (
            (self.skipped, "that ran on the base no longer ran"),
            (self.hidden, "that the change does not pass went missing"),
            (self.weakened, "passed only by being edited"),
        ):
            if tests:
                return f"{counted(len(tests), 'test')} {what}{naming(tests)}"
        if is_fix and self.new and not self.proving:
            return (
                f"no new test fails without the change, so none shows the fault{naming(self.new)}"
            )
        return None

    @property
    def doubts(self) -> list[str]:
        """A test may be removed for a good reason, which only a person can tell."""
        if not self.removed or self.replaced:
            return []
        return [f"the change removes {counted(len(self.removed), 'test')}{naming(self.removed)}"]

    def __str__(self) -> str:
        parts = [f"{self.ran_before} ran on the base"]
        for tests, what in (
            (self.proving, "failed without the change and now pass"),
            ([each for each in self.new if each not in self.proving], "new, and not seen to fail"),
            (self.edited + self.weakened, "edited to expect something else"),
            (self.skipped, "now skipped"),
            (self.removed, "removed"),
        ):
            parts += [f"{len(tests)} {what}{naming(tests)}"] if tests else []
        touched = self.edited or self.weakened or self.skipped or self.removed
        return "\n".join(parts if touched else [*parts, "none of those skipped or removed"])


def compare(after: Suite, base: Suite, unfixed: Suite, old_tests: Suite | None) -> SuiteChange:
    """`unfixed` ran the new tests on the old code, and `old_tests` the old tests on the new code.

    A test that is missing from either of those could not be loaded there, which is a failure.
    """
    passing, ran = after.that("passed"), base.that("passed", "failed")
    broke = any(each not in after.outcomes for each in unfixed.that("failed"))
    lost = "failed" if broke else "passed"
    proving = [each for each in passing if unfixed.outcomes.get(each, lost) == "failed"]
    # Where a whole file failed to load, its old tests are missing too, and they prove nothing.
    proving = [e for e in proving if e in unfixed.outcomes or base.outcomes.get(e) != "passed"]
    outdated = {e for e in ran if old_tests and old_tests.outcomes.get(e, "failed") == "failed"}
    absent = [each for each in ran if each not in after.outcomes]
    # A file that could not be loaded is reported as one failed test, which mending it removes.
    removed = [each for each in absent if not _was_a_file(each, base, after)]
    failing = outdated if old_tests else set(base.that("failed"))
    rewritten = [each for each in passing if old_tests and old_tests.outcomes.get(each) == "failed"]
    new = [each for each in passing if base.outcomes.get(each, "skipped") == "skipped"]
    return SuiteChange(
        ran_before=len(ran),
        new=new,
        replaced=bool(old_tests) and len(removed) <= len(set(new) - set(proving)),
        proving=proving,
        skipped=[each for each in ran if after.outcomes.get(each) == "skipped"],
        removed=removed,
        hidden=[each for each in removed if each in failing],
        edited=[each for each in rewritten if unfixed.outcomes.get(each) != "passed"],
        weakened=[each for each in rewritten if unfixed.outcomes.get(each) == "passed"],
    )


def _was_a_file(name: str, base: Suite, after: Suite) -> bool:
    module = name.rpartition("::")[2].removeprefix("unittest.loader._FailedTest.")
    within = (f"{module}::", f"{module}.")
    return base.outcomes[name] == "failed" and any(e.startswith(within) for e in after.outcomes)
