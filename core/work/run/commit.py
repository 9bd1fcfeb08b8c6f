"""The last gate: the evidence is checked again, the branch is made and the receipt is signed."""

import re
import time
from contextlib import suppress
from datetime import timedelta

from anyascii import anyascii

from triagedesk.core.base.errors import DeskError, Refused
from triagedesk.core.base.text import one_line
from triagedesk.core.external.git import PREFIX, Repository
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan import gates
from triagedesk.core.work.proof import results
from triagedesk.core.work.proof.receipts import Receipt, altered_parts
from triagedesk.core.work.run import findings
from triagedesk.core.work.run.run_state import RunState
from triagedesk.core.work.run.workbench import repository_of
from triagedesk.storage import clock, evidence, runs
from triagedesk.storage.evidence import Evidence, digest
from triagedesk.storage.runs import Run


class Commit:
    """Each part can be repeated, so a run that was killed here is finished by the next worker."""

    def __init__(self, context: WorkContext, run: Run) -> None:
        self._context, self._store = context, context.store
        self._keys = context.completion.keys
        self._state = RunState(context, run)
        self._run = run
        self._left = evidence.of_run(context.store, run.id)
        self._last = self._state.last_evidence()

    @property
    def is_mine(self) -> bool:
        """A user signs only for work that they took part in."""
        return (
            any(map(self._keys.signed, self._left)) or self._run.actor == self._context.store.actor
        )

    def make(self) -> None:
        repository = repository_of(self._context, self._run)
        try:
            self._check_evidence()
            if repository and self._run.base and self._run.head != self._run.base:
                self._branch(repository)
            self._complete()
        except DeskError as error:
            with self._store.write():
                if state := self._still_open():
                    state.reject("commit", one_line(str(error)))
        ended = runs.get(self._store, self._run.id)
        is_completed = ended and ended.status == "completed"
        if not is_completed and repository and self._run.branch and self._run.commit_id:
            with suppress(DeskError):
                repository.delete_branch(self._run.branch, self._run.commit_id)

    def _check_evidence(self) -> None:
        """Rows say that the steps passed, but any colleague can write rows. Signatures decide."""
        run, plan = self._run, self._state.plan
        for each in self._left:
            problem = self._keys.evidence_problem(each)
            if not problem and each.run != run.mark:
                problem = "was given for another run, plan or brief"
            if not problem and any(altered_parts(self._store, each)):
                problem = "was altered: its output or files do not match"
            if problem:
                raise Refused(f"evidence {each.id} {problem}")
        if not any(map(self._keys.signed, self._left)):
            raise Refused("none of the evidence is this user's own")
        confirmed = [s for s in plan.steps.values() if s.kind == "confirm" and self._state.doubts()]
        for step in (*plan.reached_from(plan.start), *confirmed):
            given = [each for each in self._last.get(step.name, []) if each.step == step.name]
            if failure := gates.failure(plan, step, given):
                raise Refused(failure.reason)
            judged = {each.base for each in given if each.verdict != "error"}
            if step.name in plan.final_checks and judged != {run.head}:
                raise Refused(f"{step.name} judged other files than those to be committed")
        heads = [each.head for each in self._left if each.head]
        bases = [each.base for each in self._left if each.base]
        if run.head != (heads[-1] if heads else run.base) or (bases and run.base not in bases):
            raise Refused("the files to be committed are not those that the evidence shows")

    def _branch(self, repository: Repository) -> None:
        run, item = self._run, self._state.item
        assert run.base and run.head
        if not repository.changes(run.base, run.head):
            return
        if not run.commit_id:
            commit = repository.commit(run.head, run.base, self._message())
            words = re.findall(r"[a-z0-9]+", anyascii(item.title[:200]).lower())[:6]
            name = PREFIX + "-".join([str(item.id), *words])[:60].rstrip("-")
            if repository.branch_at(name):
                name += f"-{run.token[:6]}"
            with self._store.write():
                if not (state := self._still_open()):
                    return
                if not state.run.commit_id:
                    state.run.branch, state.run.commit_id = name, commit
                    runs.save(self._store, state.run)
                run.branch, run.commit_id = state.run.branch, state.run.commit_id
        assert run.branch and run.commit_id
        if repository.parents(run.commit_id) != [run.base] or repository.changes(
            run.head, run.commit_id
        ):
            raise Refused("the commit on record is not the one that was checked")
        repository.create_branch(run.branch, run.commit_id)

    def _message(self) -> str:
        item = self._state.item
        last = (each for given in self._last.values() for each in given)
        lines = [f"- {each.role} ({each.verdict}): {each.summary}" for each in last]
        trailers = [f"Triagedesk-Item: {item.id}"]
        trailers += [f"Link: {one_line(item.url)}"] if item.url else []
        subject = one_line(item.title)[:72] or f"Item {item.id}"
        return "\n".join([subject, "", *lines, "", *trailers, ""])

    def _complete(self) -> None:
        context = self._context
        with self._store.write():
            if not (state := self._still_open()):
                return
            context.completion.sign(self._receipt(), self._remember())
            state.run.status = "completed"
            runs.save(self._store, state.run)
            state.move("completed")
            results.save(self._store, context.workspace.root, state.run, self._delivered)

    def _receipt(self) -> Receipt:
        run, plan = self._run, self._state.plan
        receipt = self._context.completion.draft(self._context.items.get(run.item_id), self._left)
        receipt.run, receipt.graph, receipt.commit = run.id, plan.graph, run.commit_id
        receipt.brief = run.brief and digest(run.brief.encode())
        receipt.duration_ms = round((time.time() - run.started_at) * 1000)
        receipt.votes = [
            gates.tally(plan, plan.steps[name], given).to_json()
            for name, given in self._last.items()
            if plan.steps[name].kind == "vote"
        ]
        last = [each for given in self._last.values() for each in given]
        receipt.checked_by = list(dict.fromkeys(e.role for e in gates.judges(plan, last)))
        receipt.not_checked = findings.gaps(plan, last, bool(run.base))
        if run.recall_key and not run.base and not any(e.side_effects for e in self._left):
            lasts = timedelta(days=self._context.config.work.recall_days)
            receipt.recall_key = run.recall_key
            receipt.expires_at = clock.after(lasts)
        return receipt

    def _remember(self) -> int:
        """Stores what the roles learned and what broke, and gives the run's own summary."""
        item, add = self._state.item, self._context.observations.add
        for each in self._left:
            learned = list(each.lessons) if (each.kind, each.verdict) != ("work", "fail") else []
            if each.verdict == "broke":
                broke = {"summary": each.summary, "content": each.reproduction}
                learned.append(broke | {"category": "anti-pattern", "tags": [item.type]})
            for observation in learned:
                add(**observation, role=each.role, item_id=item.id, evidence_id=each.id)
        final = self._delivered[-1] if self._delivered else self._left[-1]
        steps = [
            f"{each.step}, round {each.round}: {each.summary}"
            for each in self._left
            if each.verdict != "error"
        ]
        return add(
            f"{item.title[:100]}: {final.summary}",
            "\n".join([*steps, *([f"Branch {self._run.branch}"] if self._run.branch else [])]),
            role=final.role,
            category="session-summary",
            tags=[item.type],
            item_id=item.id,
            evidence_id=final.id,
        ).id

    @property
    def _delivered(self) -> list[Evidence]:
        return results.delivered(self._state.plan, self._left)

    def _still_open(self) -> RunState | None:
        run = runs.get(self._store, self._run.id)
        return RunState(self._context, run) if run and run.status == "open" else None
