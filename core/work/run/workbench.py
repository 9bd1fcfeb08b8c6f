"""Where one task is done: its folder is laid out, and what is left there becomes evidence.

Every task starts from a fresh copy of the work so far, and only a work step's changes are passed
on. So nothing that a reviewer or an adversary writes can reach the commit.
"""

import difflib
import json
import os
import re
from functools import cached_property
from typing import cast

from triagedesk.core.base.credentials import redact, redact_together
from triagedesk.core.base.errors import DeskError
from triagedesk.core.external.git import GitError, Repository
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.proof import replies
from triagedesk.core.work.proof.suites import Suite
from triagedesk.core.work.run import folders, paths
from triagedesk.core.work.run.folders import Folder
from triagedesk.core.work.run.run_state import RunState
from triagedesk.storage import clock, evidence, rewording, runs, tasks
from triagedesk.storage.evidence import GOOD, Evidence, FileChange, digest
from triagedesk.storage.runs import Run
from triagedesk.storage.tasks import Kind, Task

MOST_KEPT = 20_000_000
"""Bytes of files, or of diff, that one task may leave."""
MOST_FILES = 1000
LONGEST_COMPARED = 200_000


def repository_of(context: WorkContext, run: Run) -> Repository | None:
    """Refused unless this user trusts it."""
    if named := context.graphs.repository(decoded(run.plan)):
        context.trust.require_repository(path := context.trust.path(named))
        return Repository(path)
    return None


def count_tests(found: Evidence, suite: Suite | None) -> None:
    """A failed test fails any step, and so does a check in which no test ran."""
    if not suite:
        return
    found.tests_run, found.tests_passed = suite.run, len(suite.that("passed"))
    if found.verdict != "error" and suite.objection and (suite.run or found.kind == "check"):
        kind = cast(Kind, found.kind)
        found.verdict, found.summary = replies.CHOICES[kind][1], suite.objection
        if kind == "adversary":
            found.reproduction = found.reproduction or suite.objection


class Workbench:
    def __init__(
        self, context: WorkContext, task: Task, run: Run | None = None, folder: Folder | None = None
    ) -> None:
        """`run` and `folder` are for a task that is not on record."""
        self._context, self._store = context, context.store
        self.task = task
        self.run = run or self._run_now()
        self.step = decoded(self.run.plan).steps[task.step]
        self.folder = folder or Folder(context.workspace.root, str(task.id))
        self.repository = repository_of(context, self.run)
        self.diff = b""
        self._scratch = context.config.work.scratch
        self._tree: str | None = None

    @cached_property
    def changed(self) -> dict[str, str]:
        """How each file that this task was given differs from the run's base."""
        if not (self.repository and self.run.base and self.task.base):
            return {}
        return {e.path: e.how for e in self.repository.changes(self.run.base, self.task.base)}

    def lay_out(self) -> None:
        self.folder.create()
        if self.repository:
            self.folder.check_out(self.repository, self.pin())
        else:
            self._hand_over()
        self.folder.brief.write_text(self.run.brief or "null", encoding="utf-8")
        held = {name: digest(data) for name, data in self._files()}
        (self.folder.root / "before.json").write_text(json.dumps([held]))
        self.folder.note_reports()

    def pin(self) -> str:
        """Fixes the commit that this task is given, and the run's base if it is the first."""
        assert self.repository
        base = self.run.base or self.repository.resolve(self._context.config.work.base)
        with self._store.write():
            if held := RunState.holding(self._context, self.task):
                self.run, self.task = held[0].run, held[1]
                self.run.base, self.run.head = self.run.base or base, self.run.head or base
                self.task.base = self.run.head
                runs.save(self._store, self.run)
                tasks.save(self._store, [self.task])
        self.task.base = self.task.base or base
        return self.task.base

    def draft(self, via: str) -> Evidence:
        task = self.task
        found = Evidence(
            task.item_id, task.role, "", task.kind, actor=self._context.store.actor, via=via
        )
        found.task_id, found.run, found.side_effects = task.id, self.run.mark, task.side_effects
        found.step, found.seat, found.round = task.step, task.seat, task.round
        return found

    def gather(self, found: Evidence) -> None:
        """Adds the files that were changed in the folder, and their diff."""
        if self.repository and self.task.base:
            self._tree = self._snapshot(self.repository, self.task.base)
            found.files = self.repository.changes(self.task.base, self._tree)
            diff = self.repository.diff(self.task.base, self._tree) if found.files else b""
        else:
            held, *_ = json.loads((self.folder.root / "before.json").read_text())
            found.files, diff = self._compare(held)
        if len(diff) > MOST_KEPT:
            diff = diff[:MOST_KEPT] + b"\n[the rest of this diff is left out]\n"
        self.diff = diff
        found.diff_hash = evidence.keep(self._store, self.task.id, diff) if diff else None

    def hand_in(self, found: Evidence, attempts: int = 1) -> bool:
        """Signs the evidence and moves the run on. False if the task was taken away meanwhile."""
        keys = self._context.completion.keys
        self.require_change(found)
        said, _ = redact_together([found.summary, found.result, found.reproduction])
        found.summary, found.result, found.reproduction = said
        found.lessons = [rewording.within(each, redact) for each in found.lessons]
        found.base, found.signer, found.key = self.task.base, keys.user, keys.public
        while True:
            onto = self._run_now().head
            self._pass_on(found, onto)
            found.at = clock.now()
            found.signature = keys.sign("evidence", found.seal())
            with self._store.write():
                if not (held := RunState.holding(self._context, self.task)):
                    return False
                if not found.head or held[0].run.head == onto:
                    held[0].finish(held[1], found, attempts)
                    return True

    def objections(self) -> list[Evidence]:
        """What sent the work back for this round."""
        return [
            each
            for each in evidence.of_run(self._store, self.run.id)
            if each.round == self.task.round - 1 and each.verdict not in (*GOOD, "error")
        ]

    def require_change(self, found: Evidence) -> None:
        if self.step.must_change and found.verdict == "pass" and not found.files:
            standing = [f" in answer to {each.role}: {each.summary}" for each in self.objections()]
            found.verdict, found.summary = "fail", "no file was changed" + "".join(standing[:1])

    def _snapshot(self, repository: Repository, base: str) -> str:
        work = self.folder.work
        reports = [each for each in self.folder.new_reports() if each.is_relative_to(work)]
        left_out = [*self._scratch, *(paths.exactly(str(e.relative_to(work))) for e in reports)]
        tree = self.folder.snapshot(repository, base, left_out)
        if self.task.kind == "work" and (inner := self.folder.changed_submodules(self._scratch)):
            raise DeskError(
                f"it changed the submodule {inner[0]}, which a branch of this repository cannot "
                "hold; give the submodule a graph of its own"
            )
        return self._without_own_ignores(repository, base, tree)

    def _without_own_ignores(self, repository: Repository, base: str, tree: str) -> str:
        """An agent may add its scratch files to .gitignore, which is no change either."""
        patch = repository.diff(base, tree, only=".gitignore").decode(errors="replace")
        edits = re.findall(r"(?m)^(?!\+\+\+ |--- )([-+])(.+)", patch)
        added = {line for sign, line in edits if sign == "+"}
        lost = {line for sign, line in edits if sign == "-"}
        new = {line.strip().strip("/") for line in added - lost}
        ours = {each.strip("/") for each in self._scratch}
        if lost <= added and any(e.startswith(".aider") for e in new) and new <= {*ours, ".env"}:
            return repository.mixed(
                base, tree, {c.path for c in repository.changes(base, tree)} - {".gitignore"}
            )
        return tree

    def _pass_on(self, found: Evidence, onto: str | None) -> None:
        """Adds a work step's changes to the run's commit, after any that parallel steps made."""
        found.head = None
        if not (self.repository and self._tree and self.task.base and onto and found.files):
            return
        if found.kind == "work" and found.verdict == "pass":
            try:
                tree = self.repository.merged(self.task.base, self._tree, onto)
                found.head = self.repository.commit(
                    tree, onto, f"{found.step}, round {found.round}"
                )
            except GitError as error:
                found.verdict, found.summary = "error", f"its changes could not be added: {error}"

    def _hand_over(self) -> None:
        """Files from a colleague's tasks are set aside, where no tool will run them by accident."""
        keys = self._context.completion.keys
        for name, (each, data) in made_files(self._context, self.run).items():
            folders.write(self.folder.work if keys.signed(each) else self.folder.handed, name, data)

    def _files(self) -> list[tuple[str, bytes]]:
        found: list[tuple[str, bytes]] = []
        size = 0
        for path in () if self.repository else folders.files(self.folder.work):
            name = os.fsencode(path.relative_to(self.folder.work)).decode(errors="replace")
            if paths.matches(name, self._scratch):
                continue
            size += path.stat().st_size
            if size > MOST_KEPT or len(found) == MOST_FILES:
                raise DeskError(
                    f"it left more than {MOST_FILES:,} files or {MOST_KEPT:,} bytes in its "
                    "folder; use $TMPDIR for what need not be kept"
                )
            found.append((name, path.read_bytes()))
        return found

    def _compare(self, held: dict[str, str]) -> tuple[list[FileChange], bytes]:
        now, changes, diffs = dict(self._files()), [], []
        for name in sorted({*held, *now}):
            new = now.get(name)
            if new is not None and digest(new) == held.get(name):
                continue
            how = "deleted" if new is None else "changed" if name in held else "added"
            kept = None if new is None else evidence.keep(self._store, self.task.id, new)
            old = evidence.content(self._store, self.task.item_id, held.get(name))
            changes.append(FileChange(name, how, kept))
            diffs.append(_diff(name, old or b"", new or b""))
        return changes, "".join(diffs).encode()

    def _run_now(self) -> Run:
        run = runs.get(self._store, self.task.run_id)
        assert run
        return run


def made_files(context: WorkContext, run: Run) -> dict[str, tuple[Evidence, bytes]]:
    """The files that a run with no repository has made so far, each with its evidence."""
    made: dict[str, tuple[Evidence, bytes]] = {}
    for each in evidence.of_run(context.store, run.id):
        if (each.kind, each.verdict, each.base, each.run) != ("work", "pass", None, run.mark):
            continue
        for change in each.files:
            data = evidence.content(context.store, run.item_id, change.digest)
            if data is not None and digest(data) == change.digest:
                made[change.path] = each, data
            else:
                made.pop(change.path, None)
    return made


def _diff(name: str, old: bytes, new: bytes) -> str:
    if b"\0" in old + new or (old and max(len(old), len(new)) > LONGEST_COMPARED):
        return f"Files a/{name} and b/{name} differ\n"
    before, after = (data.decode(errors="replace").splitlines() for data in (old, new))
    lines = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
    return "".join(f"{line}\n" for line in lines)
