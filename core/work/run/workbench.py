"""Where one task is done: its folder is laid out, and what is left there becomes evidence.

Every task starts from a fresh copy of the work so far, and only a work step's changes are passed
on. So nothing that a reviewer or an adversary writes can reach the commit.
"""

import difflib
import json
import os
from pathlib import Path

from triagedesk.core.base.errors import DeskError
from triagedesk.core.external.git import GitError, Repository
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.proof import junit
from triagedesk.core.work.run import folders
from triagedesk.core.work.run.folders import Folder
from triagedesk.core.work.run.run_state import RunState
from triagedesk.storage import clock, evidence, runs, tasks
from triagedesk.storage.evidence import GOOD, Evidence, FileChange, digest
from triagedesk.storage.runs import Run
from triagedesk.storage.tasks import Task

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


class Workbench:
    def __init__(self, context: WorkContext, task: Task) -> None:
        self._context, self._store = context, context.store
        self.task = task
        self.run = self._run_now()
        self.step = decoded(self.run.plan).steps[task.step]
        self.folder = Folder(context.workspace.root, str(task.id))
        self.repository = repository_of(context, self.run)
        self._tree: str | None = None

    def lay_out(self) -> None:
        self.folder.create()
        if self.repository:
            self.folder.check_out(self.repository, self.pin())
        else:
            self._hand_over()
        (self.folder.root / "brief.json").write_text(self.run.brief or "null", encoding="utf-8")
        held = {name: digest(data) for name, data in self._files()}
        (self.folder.root / "before.json").write_text(json.dumps([held, self._reports()]))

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
        return self.task.base or base

    def draft(self, via: str) -> Evidence:
        task = self.task
        found = Evidence(
            task.item_id, task.role, "", task.kind, actor=self._context.store.actor, via=via
        )
        found.task_id, found.run, found.side_effects = task.id, self.run.mark, task.side_effects
        found.step, found.seat, found.round = task.step, task.seat, task.round
        return found

    def gather(self, found: Evidence) -> None:
        """Adds what is in the folder: test reports, changed files and their diff."""
        held, reports = json.loads((self.folder.root / "before.json").read_text())
        written = [Path(name) for name, at in self._reports().items() if reports.get(name) != at]
        if counts := junit.count(written):
            found.tests_run, found.tests_passed = counts.run, counts.run - len(counts.failed)
            if counts.failed and found.kind == "check" and found.verdict != "error":
                names = ", ".join(counts.failed[:3])[:200]
                found.verdict = "fail"
                found.summary = f"{len(counts.failed)} of {counts.run} tests failed: {names}"
        if self.repository and self.task.base:
            self._tree = self.folder.snapshot(self.repository)
            found.files = self.repository.changes(self.task.base, self._tree)
            diff = self.repository.diff(self.task.base, self._tree) if found.files else b""
        else:
            found.files, diff = self._compare(held)
        if len(diff) > MOST_KEPT:
            diff = diff[:MOST_KEPT] + b"\n[the rest of this diff is left out]\n"
        found.diff_hash = evidence.keep(self._store, self.task.id, diff) if diff else None

    def hand_in(self, found: Evidence, attempts: int = 1) -> bool:
        """Signs the evidence and moves the run on. False if the task was taken away meanwhile."""
        keys = self._context.completion.keys
        if self.step.must_change and found.verdict == "pass" and not found.files:
            found.verdict, found.summary = "fail", self._unchanged()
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

    def _unchanged(self) -> str:
        standing = [f" in answer to {each.role}: {each.summary}" for each in self.objections()]
        return "no file was changed" + "".join(standing[:1])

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
            size += path.stat().st_size
            if size > MOST_KEPT or len(found) == MOST_FILES:
                raise DeskError(
                    f"it left more than {MOST_FILES:,} files or {MOST_KEPT:,} bytes in its "
                    "folder; use $TMPDIR for what need not be kept"
                )
            name = os.fsencode(path.relative_to(self.folder.work)).decode(errors="replace")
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

    def _reports(self) -> dict[str, int]:
        paths = [*folders.files(self.folder.work), *folders.files(self.folder.scratch)]
        return {
            str(path): path.stat().st_mtime_ns
            for path in paths
            if path == self.folder.junit
            or (path.suffix == ".xml" and path.is_relative_to(self.folder.work))
        }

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
