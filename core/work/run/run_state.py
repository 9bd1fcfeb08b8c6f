"""Moves a run through its plan. Everything here happens inside one write transaction."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan import gates
from triagedesk.core.work.plan.gates import StepFailure
from triagedesk.core.work.plan.plan import Plan, Step, decoded
from triagedesk.storage import events, evidence, runs, tasks
from triagedesk.storage.evidence import GOOD, Evidence
from triagedesk.storage.item import State
from triagedesk.storage.runs import Run
from triagedesk.storage.tasks import ENDED, Task


class RunState:
    """A run as it stands in the caller's transaction."""

    def __init__(self, context: WorkContext, run: Run) -> None:
        self._context = context
        self._store = context.store
        self.run = run
        self.item = context.items.get(run.item_id)
        self.tasks = tasks.of_run(context.store, run.id)

    @classmethod
    def holding(cls, context: WorkContext, task: Task) -> tuple[RunState, Task] | None:
        """The task's run and the task afresh, unless someone has changed its standing since."""
        run = runs.get(context.store, task.run_id)
        if run and run.status == "open":
            walk = cls(context, run)
            for now in walk.current:
                if (now.id, now.status, now.worker) == (task.id, task.status, task.worker):
                    return walk, now
        return None

    @property
    def plan(self) -> Plan:
        return decoded(self.run.plan)

    @property
    def current(self) -> list[Task]:
        return [task for task in self.tasks if task.current]

    def begin(self) -> None:
        self._open(self.plan.reached_from(self.plan.start))
        self.move("computing")
        self.advance()

    def take(self, task: Task, worker: str, lease_until: float | None = None) -> None:
        """A worker's lease runs out unless it is renewed. A person's claim does not."""
        task.status = "running" if lease_until else "claimed"
        task.actor, task.worker, task.lease_until = self._context.store.actor, worker, lease_until
        task.started_at = time.time()
        self._changed(task)

    def finish(self, task: Task, sealed: Evidence, attempts: int = 1) -> None:
        evidence.add(self._store, sealed)
        verdict = sealed.verdict
        task.status = "passed" if verdict in GOOD else "error" if verdict == "error" else "failed"
        task.ended_at, task.lease_until = time.time(), None
        self.run.head = sealed.head or self.run.head
        self._changed(task, verdict=verdict, evidence=sealed.hash)
        if verdict == "error" and task.attempt < attempts:
            self._again(task)
        self.advance()

    def interrupt(self, task: Task, why: str, repeat: bool) -> None:
        """Unless it may simply be repeated, it waits for a person to say so."""
        task.status, task.note = "cancelled" if repeat else "interrupted", why
        task.ended_at, task.lease_until = time.time(), None
        self._changed(task, reason=why)
        if repeat:
            self._again(task)
        self.advance()

    def retry(self, stuck: Sequence[Task]) -> None:
        for task in stuck:
            self._again(task)
            data = {"task": task.id, "what": task.step, "role": task.role}
            events.append(self._store, [("task retried", task.item_id, data)])
        self.advance()

    def resume(self, back_to: str | None = None) -> None:
        """Takes up a run that was rejected or stopped: where it failed, or in a new round."""
        self.run.status, self.run.held = "open", False
        self.run.decision, self.run.branch, self.run.commit_id = self.item.last_decision, None, None
        self.move("memory_check")
        self.move("computing")
        if back_to:
            self._new_round([StepFailure("retry", "a person asked for it", back_to)])
        passed, _ = self._verdicts()
        self.retry([t for t in self.current if t.status != "passed" and t.step not in passed])

    def doubts(self) -> list[str]:
        last = [each for given in self.last_evidence().values() for each in given]
        unchanged = bool(self.run.base) and self.run.head == self.run.base
        return gates.doubts(self.plan, sorted(last, key=lambda each: each.id), unchanged)

    def _again(self, task: Task) -> None:
        self._retire([task])
        self._add(self.plan.steps[task.step], task.seat, task.attempt + 1)

    def advance(self) -> None:
        """Starts what can start, begins a new round, or ends the run."""
        passed, failures = self._verdicts()
        if failures and not any(task.status == "running" for task in self.current):
            fatal = [each for each in failures if not each.back_to]
            if fatal or self.run.round >= self.plan.rounds:
                rounds = f" (round {self.run.round} of {self.plan.rounds})" if not fatal else ""
                self.reject((fatal or failures)[0].gate, (fatal or failures)[0].reason + rounds)
                return
            if held := self._unasked_repeat(failures):
                self.reject(*held)
                return
            self._new_round(failures)
            passed, failures = self._verdicts()
        if not failures:
            self._ask_a_person(passed)
            self._release(passed)
        runs.save(self._store, self.run)
        done = {task.step for task in self.current} == passed
        self._follow("committing" if done else self._stage())

    def reject(self, gate: str, reason: str) -> None:
        tasks.stop(self._store, self.current, "the item was rejected")
        self.run.status, self.run.held = "rejected", True
        runs.save(self._store, self.run)
        self.move("rejected", gate, reason)

    def move(self, to: State, gate: str | None = None, reason: str | None = None) -> None:
        with self._context.lifecycle.changing() as changes:
            changes.move(self.item, to, gate, reason)

    def last_evidence(self) -> dict[str, list[Evidence]]:
        """For each step whose tasks have all ended, what they left."""
        left = {each.task_id: each for each in evidence.of_run(self._store, self.run.id)}
        unfinished = {task.step for task in self.current if task.status not in ENDED}
        found: dict[str, list[Evidence]] = {}
        for task in self.current:
            if task.step not in unfinished:
                found.setdefault(task.step, []).extend([left[task.id]] if task.id in left else [])
        return found

    def _verdicts(self) -> tuple[set[str], list[StepFailure]]:
        judged = {
            name: gates.failure(self.plan, self.plan.steps[name], given)
            for name, given in self.last_evidence().items()
        }
        return {name for name in judged if not judged[name]}, list(filter(None, judged.values()))

    def _unasked_repeat(self, failures: Sequence[StepFailure]) -> tuple[str, str] | None:
        """The gate and the reason, if a new round would repeat side effects unasked."""
        asked = self.plan.again_from(e.back_to for e in failures if e.back_to and e.written)
        for each in failures:
            again = {s.name for s in self.plan.again_from([each.back_to or ""]) if s not in asked}
            for task in self.current:
                if task.step in again and self._context.roles.had_effects(task):
                    return each.gate, f"{each.reason} (not sent back: {task.role} has side effects)"
        return None

    def _ask_a_person(self, passed: set[str]) -> None:
        last = [step for step in self.plan.steps.values() if step.kind == "confirm"]
        current = {task.step for task in self.current}
        if last and current == passed and last[0].name not in current and self.doubts():
            self._open(last)

    def _release(self, passed: set[str]) -> None:
        unpassed = {task.step for task in self.current} - passed
        free = [
            task
            for task in self.current
            if task.status == "pending" and unpassed.isdisjoint(self.plan.needs[task.step])
        ]
        for task in free:
            task.status = "ready"
        tasks.save(self._store, free)

    def _new_round(self, failures: Sequence[StepFailure]) -> None:
        steps = self.plan.again_from(each.back_to for each in failures if each.back_to)
        names = {step.name for step in steps}
        self._retire(
            [task for task in self.current if task.step in names or task.kind == "confirm"]
        )
        self.run.round += 1
        self._open(steps)
        data = {"what": f"round {self.run.round}", "reason": failures[0].reason}
        events.append(self._store, [("sent back", self.item.id, data)])

    def _open(self, steps: Iterable[Step]) -> None:
        for step in steps:
            for seat in range(len(step.roles)):
                self._add(step, seat)

    def _add(self, step: Step, seat: int, attempt: int = 1) -> None:
        run = self.run
        task = Task(0, run.id, run.item_id, step.name, step.kind, step.roles[seat], seat, run.round)
        self.tasks.append(replace(task, attempt=attempt))
        tasks.add(self._store, self.tasks[-1])

    def _retire(self, old: Sequence[Task]) -> None:
        for task in old:
            task.current = False
        tasks.stop(self._store, old, "it was no longer needed")

    def _stage(self) -> State:
        live = [task for task in self.current if task.status not in (*ENDED, "pending")]
        return "computing" if any(task.kind == "work" for task in live) else "verifying"

    def _follow(self, state: State) -> None:
        """Brings the item's state, and whom it waits for, in line with the tasks."""
        needs_person = any(
            task.status in ("claimed", "interrupted")
            or (task.status == "ready" and self._context.roles.is_for_person(task))
            for task in self.current
        )
        with self._context.lifecycle.changing() as changes:
            if (self.item.state, state) == ("computing", "committing"):
                changes.move(self.item, "verifying")
            if self.item.state != state:
                changes.move(self.item, state)
            changes.wait_for_owner(self.item, needs_person)

    def _changed(self, task: Task, **more: object) -> None:
        tasks.save(self._store, [task])
        data = {"task": task.id, "what": task.step, "role": task.role, "round": task.round, **more}
        events.append(self._store, [(f"task {task.status}", task.item_id, data)])
