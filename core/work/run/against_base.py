"""Proves a change against its base, by running a check that it passed on each half of it."""

import re
from dataclasses import asdict

from triagedesk.core.work.proof import comparison
from triagedesk.core.work.proof.suites import Suite
from triagedesk.core.work.run import paths
from triagedesk.core.work.run.command import Command
from triagedesk.storage.evidence import Evidence

_FILE = re.compile(r"^diff --git a/.* b/(.*)\n((?:(?!diff --git ).*\n)*)", re.MULTILINE)
_TAKES_AWAY = re.compile(
    r"^-(?!--).*\b(?:assert|expect|def test|func Test|fn test|it\(|test\()"
    r"|^\+.*(?:\b(?i:skip\w*|xfail|xit)\b|@Disabled|@Ignore|#\[ignore)",
    re.MULTILINE,
)
_WORD = re.compile(r"[\w./-]+")
_RUN = re.compile(r"(?:(?:^|[;&|]|-c)\s*|\b(?:(?:ba)?sh|python3?|node|ruby|perl) +)(?=([\w./-]+))")
_RECIPES = {"make": "Makefile", "just": "justfile", "tox": "tox.ini", "nox": "noxfile.py"}
_RECIPES |= dict.fromkeys(("npm", "yarn", "pnpm"), "package.json")


class AgainstBase:
    def __init__(self, command: Command) -> None:
        self._command, self._bench = command, command.bench
        self._context = command.context
        patterns = self._context.config.work.test_files
        self._tests = [each for each in self._bench.changed if paths.matches(each, patterns)]

    def prove(self, found: Evidence, after: Suite | None) -> None:
        """Adds the comparison to the evidence, and fails it if the tests were got round."""
        if not self._bench.changed:
            return
        if after and self._context.roles.of(self._bench.task).may_be_compared:
            self._compare(found, after)
            return
        if after:
            found.gaps = [f"{found.role} has side effects, so it was not run on the base"]
        self._doubt_edits(found)

    def _compare(self, found: Evidence, after: Suite) -> None:
        repository, base, head = self._bench.repository, self._bench.run.base, self._bench.task.base
        assert repository and base and head
        if not (before := self._suite(base, "the base")):
            found.gaps = [f"{found.role} reported no tests on the base"]
            self._doubt_edits(found)
            return
        unfixed, old_tests = before, None
        if len(self._tests) == len(self._bench.changed):
            unfixed, old_tests = after, before
        elif self._tests:
            mixed = repository.mixed(base, head, self._tests)
            # With no report at all the new tests did not even build, which is to fail.
            unfixed = self._suite(mixed, "the base, with the new tests") or _unbuilt(before, after)
            if any(self._bench.changed[each] != "added" for each in self._tests):
                mixed = repository.mixed(head, base, self._tests)
                old_tests = self._suite(mixed, "the change, with the old tests")
        compared = comparison.compare(after, before, unfixed, old_tests)
        found.compared, found.doubts = asdict(compared), compared.doubts or None
        # Tests inside the source, as Rust has them, cannot be run without the change.
        is_fix = bool(self._tests) and self._context.items.get(found.item_id).type == "bug"
        if objection := compared.objection(is_fix):
            found.verdict, found.summary = "fail", objection

    def _suite(self, commit: str, what: str) -> Suite | None:
        assert self._bench.repository
        folder = self._bench.folder.beside("compared")
        self._command.heard(f"\n[The same check on {what}]\n".encode())
        folder.create()
        try:
            folder.check_out(self._bench.repository, commit)
            return self._command.tests(folder, self._command.run(folder))
        finally:
            folder.remove()

    def _doubt_edits(self, found: Evidence) -> None:
        """Where the tests cannot be compared by running them, the diff has to do."""
        repository, base, head = self._bench.repository, self._bench.run.base, self._bench.task.base
        assert repository and base and head
        old = {each for each in self._tests if self._bench.changed[each] != "added"}
        diff = repository.diff(base, head).decode(errors="replace") if old else ""
        cut = [
            name for name, hunks in _FILE.findall(diff) if name in old and _TAKES_AWAY.search(hunks)
        ]
        cut += (each for each in old if self._bench.changed[each] == "deleted")
        named = ", ".join(sorted(set(cut))[:3])
        doubts = [f"tests in {named} were edited, skipped or removed, and not compared"] * bool(cut)
        doubts += (
            f"the change edits {each}, which is the check itself" for each in self._its_own()
        )
        found.doubts = doubts or None

    def _its_own(self) -> list[str]:
        """The changed files that say what the check does: its script, or its tool's recipe."""
        role = self._context.roles.of(self._bench.task)
        words = {each.removeprefix("./") for each in _WORD.findall(" ".join(role.command))}
        runs = {each.removeprefix("./") for each in _RUN.findall(" ".join(role.command))}
        runs |= {recipe for tool, recipe in _RECIPES.items() if tool in words}
        return [
            e
            for e, how in self._bench.changed.items()
            if e in runs and how != "added" and e not in self._tests
        ]


def _unbuilt(before: Suite, after: Suite) -> Suite:
    return Suite({name: before.outcomes.get(name, "failed") for name in after.outcomes})
