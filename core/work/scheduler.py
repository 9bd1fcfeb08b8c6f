"""Runs all that can run now. Any number of processes may do this at once."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from triagedesk.core.errors import Refused
from triagedesk.core.work import cron_graphs, leases, starting
from triagedesk.core.work.attempt import Attempt, give_up
from triagedesk.core.work.commit import Commit
from triagedesk.core.work.leases import LEASE_S, RENEW_S
from triagedesk.core.work.walk import Walk
from triagedesk.core.work.workbench import repository_of
from triagedesk.storage import runs, tasks
from triagedesk.storage.tasks import Task

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

TICK_S = 0.2

log = logging.getLogger(__name__)


def check_free(desk: Desk, task: Task) -> None:
    """Raises Refused with what keeps this user from running a ready task."""
    desk.completion.prepare()
    if task.kind != "coverage":
        desk.work.roles.permit(task.role)
        desk.work.roles.check_rate(task.role)
    if run := runs.get(desk.store, task.run_id):
        repository_of(desk, run)


class Scheduler:
    def __init__(
        self,
        desk: Desk,
        pool: ThreadPoolExecutor,
        told: set[str],
        item_id: int | None = None,
        with_roles: bool = True,
    ) -> None:
        """`item_id` limits it to one item. `told` holds the warnings that have been given."""
        self._desk, self._store = desk, desk.store
        self._pool, self._told = pool, told
        self._item_id, self._with_roles = item_id, with_roles
        self._worker = leases.new_worker()
        self._halt = threading.Event()
        self._running: dict[Future[None], Task] = {}
        self._queue: deque[int] = deque()
        self._blocked: set[tuple[str, int]] = set()
        self._renew_at = 0.0

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.is_set():
                if time.monotonic() >= self._renew_at:
                    self._keep_house()
                if self._commit() | self._launch() or self._start_next():
                    self._collect(0)
                elif self._running:
                    self._collect(TICK_S)
                elif self._item_id and self._with_roles and self._of_interest("running"):
                    stop.wait(TICK_S)  # another process has it, and the caller wants the outcome
                else:
                    break
        finally:
            self._halt.set()
            wait(self._running)
        self._collect(0)
        self._desk.work.sweep()

    def _keep_house(self) -> None:
        self._renew_at = time.monotonic() + RENEW_S
        self._blocked.clear()
        self._queue.clear()
        if self._running:
            with self._store.write():
                tasks.renew(self._store, self._worker, time.time() + LEASE_S)
        for task in self._of_interest("running"):
            with self._store.write():
                if (now := tasks.get(self._store, task.id)) and leases.abandoned(now):
                    give_up(self._desk, task, "its worker was killed or hung")
        if not self._item_id:
            cron_graphs.fire(self._desk)

    def _of_interest(self, status: tasks.Status) -> list[Task]:
        found = tasks.live(self._store, status)
        return [task for task in found if self._item_id in (None, task.item_id)]

    @property
    def _has_room(self) -> bool:
        return len(self._running) < self._desk.config.work.workers

    def _launch(self) -> bool:
        launched, roles = False, self._desk.work.roles
        for task in self._of_interest("ready"):
            if not self._has_room:
                break
            wanted = task.kind == "coverage" or (self._with_roles and not roles.is_for_person(task))
            if not wanted or (task.role, task.run_id) in self._blocked:
                continue
            try:
                check_free(self._desk, task)
                taken = self._take(task)
            except Refused as refusal:
                self._blocked.add((task.role, task.run_id))
                self._tell_of_wait(str(refusal))
                continue
            if taken:
                self._running[self._pool.submit(self._attempt, taken)] = taken
                launched = True
        return launched

    def _take(self, task: Task) -> Task | None:
        desk = self._desk
        with self._store.write():
            if not (held := Walk.holding(desk, task)):
                return None
            walk, task = held
            if walk.item.awaits_approval:
                raise Refused(f"item {task.item_id} needs approval; approve it, or cancel its work")
            if self._is_a_colleagues(walk):
                return None
            desk.work.roles.check_rate(task.role)
            task.side_effects = desk.work.roles.of(task).side_effects
            walk.take(task, self._worker, time.time() + LEASE_S)
            return task

    def _is_a_colleagues(self, walk: Walk) -> bool:
        """A run stays with one user's workers while they are at it, so its files stay in place."""
        recently, roles = time.time() - RENEW_S, self._desk.work.roles
        return any(
            task.actor not in (None, self._desk.actor)
            and (task.status == "running" or (task.ended_at or 0) > recently)
            and task.status != "cancelled"
            and not roles.is_for_person(task)
            for task in walk.tasks
        )

    def _attempt(self, task: Task) -> None:
        Attempt(self._desk, task, self._halt).run()

    def _collect(self, timeout: float) -> None:
        for done in wait(self._running, timeout, FIRST_COMPLETED).done:
            task = self._running.pop(done)
            if error := done.exception():
                log.debug("task %s", task.id, exc_info=error)
                self._tell(f"item {task.item_id}, {task.step}: {error}")
                give_up(self._desk, task, f"its worker failed: {error}")

    def _commit(self) -> bool:
        made = False
        for run in runs.committing(self._store):
            if self._item_id in (None, run.item_id) and ("", run.id) not in self._blocked:
                self._blocked.add(("", run.id))
                try:
                    if (commit := Commit(self._desk, run)).is_mine:
                        commit.make()
                        made = True
                except Refused as refusal:
                    self._tell_of_wait(str(refusal))
        return made

    def _start_next(self) -> bool:
        """One at a time, and only for an idle worker: work that has begun is finished first."""
        desk = self._desk
        if self._item_id or not self._has_room or ("", 0) in self._blocked:
            return False
        self._queue = self._queue or deque(starting.waiting(desk))
        while self._queue and starting.room(desk):
            item = desk.items.get(self._queue.popleft())
            if self._is_held(item.id, item.last_decision):
                continue
            try:
                starting.start(desk, item, attended=False)
            except Refused:
                continue  # someone else has changed or started it
            return True
        if self._queue:
            limit = desk.config.work.runs_per_hour
            self._tell_of_wait(f"`runs_per_hour` allows {limit}, and all have started")
        if self._running:
            self._blocked.add(("", 0))
        return False

    def _is_held(self, item_id: int, decision: int) -> bool:
        run = runs.latest(self._store, item_id)
        return bool(run and run.held and run.decision == decision)

    def _tell_of_wait(self, why: str) -> None:
        """A caller that named one item reads the reason in that item's report."""
        if not self._item_id:
            self._tell(f"work is waiting: {why}")

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            log.warning("%s", message)
