"""Proves a change against its base, by running a check that it passed on each half of it."""

import re
from dataclasses import asdict

from triagedesk.core.external.git import commit_id
from triagedesk.core.work.plan.plan import decoded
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
_SCRIPTS = re.compile(rb'"scripts"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^"}])*')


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
        if after and not self._context.roles.of(self._bench.task).side_effects:
            self._compare(found, after)
        elif after:
            found.gaps = [f"{found.role} was not run on the base: it lacks `side_effects = false`"]
        doubts, gaps = list(found.doubts or ()), list(found.gaps or ())
        if (cut := self._cut_tests()) and not found.compared:
            doubts.append(f"tests in {cut} were edited, skipped or removed, and not compared")
        elif cut:
            gaps.append("the change edits, skips or removes assertions; read the tests' diff")
        doubts += (f"the change edits {e}, which is the check itself" for e in self._its_own())
        found.doubts, found.gaps = doubts or None, gaps or None

    def _compare(self, found: Evidence, after: Suite) -> None:
        repository, base, head = self._bench.repository, self._bench.run.base, self._bench.task.base
        assert repository and base and head
        if not (before := self._suite(base, "the base")):
            found.gaps = [f"{found.role} reported no tests on the base"]
            return
        unfixed, old_tests = before, None
        if len(self._tests) == len(self._bench.changed):
            unfixed, old_tests = after, before
        elif self._tests:
            mixed = repository.mixed(base, head, self._tests)
            # With no report at all the new tests did not even build, which is to fail.
            unfixed = self._suite(mixed, "the base, with the new tests") or _unbuilt(before, after)
            mixed = repository.mixed(head, base, self._tests)
            old_tests = self._suite(mixed, "the change, with the old tests")
        compared = comparison.compare(after, before, unfixed, old_tests)
        found.compared, found.doubts = asdict(compared), [*(found.doubts or ()), *compared.doubts]
        # Tests inside the source, as Rust has them, cannot be run without the change.
        is_fix = bool(self._tests) and decoded(self._bench.run.plan).is_fix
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

    def _cut_tests(self) -> str:
        """The first few files of tests that, going by the diff, lose something."""
        repository, base, head = self._bench.repository, self._bench.run.base, self._bench.task.base
        assert repository and base and head
        old = {each for each in self._tests if self._bench.changed[each] != "added"}
        diff = repository.diff(base, head).decode(errors="replace") if old else ""
        cut = [
            name for name, hunks in _FILE.findall(diff) if name in old and _TAKES_AWAY.search(hunks)
        ]
        cut += (each for each in old if self._bench.changed[each] == "deleted")
        return ", ".join(sorted(set(cut))[:3])

    def _its_own(self) -> list[str]:
        """The changed files that say what the check does: its script, or its tool's recipe."""
        role = self._context.roles.of(self._bench.task)
        words = {each.removeprefix("./") for each in _WORD.findall(" ".join(role.command))}
        runs = {each.removeprefix("./") for each in _RUN.findall(" ".join(role.command))}
        runs |= {recipe for tool, recipe in _RECIPES.items() if tool in words}
        return [
            e
            for e, how in self._bench.changed.items()
            if e in runs and how != "added" and e not in self._tests and self._changes_recipe(e)
        ]

    def _changes_recipe(self, name: str) -> bool:
        """Most edits of package.json are to its dependencies, and leave its scripts alone."""
        repository, base, head = self._bench.repository, self._bench.run.base, self._bench.task.base
        assert repository and base and head
        if name != "package.json" or self._bench.changed[name] == "deleted":
            return True
        old, new = (repository.git("show", f"{commit_id(each)}:{name}") for each in (base, head))
        return _SCRIPTS.findall(old) != _SCRIPTS.findall(new)


def _unbuilt(before: Suite, after: Suite) -> Suite:
    return Suite({name: before.outcomes.get(name, "failed") for name in after.outcomes})
