"""Runs all that can run now. Any number of processes may do this at once."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from triagedesk.core.base.errors import Refused
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.run import folders, leases, repeats, starting
from triagedesk.core.work.run.attempt import Attempt, give_up
from triagedesk.core.work.run.commit import Commit
from triagedesk.core.work.run.leases import LEASE_S, RENEW_S
from triagedesk.core.work.run.run_state import RunState
from triagedesk.core.work.run.workbench import repository_of
from triagedesk.storage import clock, runs, tasks
from triagedesk.storage.tasks import Task

TICK_S = 0.2

log = logging.getLogger(__name__)


def check_free(context: WorkContext, task: Task) -> None:
    """Raises Refused with what keeps this user from running a ready task."""
    context.completion.prepare()
    if task.kind != "coverage":
        context.roles.permit(task.role)
        context.roles.check_rate(task.role)
    if (run := runs.get(context.store, task.run_id)) and repository_of(context, run):
        setup = context.graphs.setup(decoded(run.plan).graph)
        if setup and context.roles.of(task).command:
            context.roles.permit(setup)


class Scheduler:
    def __init__(
        self,
        context: WorkContext,
        pool: ThreadPoolExecutor,
        told: set[str],
        fire_cron: Callable[[], None],
        item_id: int | None = None,
        with_roles: bool = True,
    ) -> None:
        """`item_id` limits it to one item. `told` holds the warnings that have been given."""
        self._context, self._store = context, context.store
        self._pool, self._told, self._fire_cron = pool, told, fire_cron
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
        folders.sweep(self._context.store, self._context.workspace.root)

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
                    give_up(self._context, task, "its worker was killed or hung")
        if not self._item_id:
            self._fire_cron()

    def _of_interest(self, status: tasks.Status) -> list[Task]:
        found = tasks.live(self._store, status)
        return [task for task in found if self._item_id in (None, task.item_id)]

    @property
    def _has_room(self) -> bool:
        return len(self._running) < self._context.config.work.workers

    def _launch(self) -> bool:
        launched, roles = False, self._context.roles
        for task in self._of_interest("ready"):
            if not self._has_room:
                break
            wanted = task.kind == "coverage" or (self._with_roles and not roles.is_for_person(task))
            if not wanted or (task.role, task.run_id) in self._blocked:
                continue
            try:
                check_free(self._context, task)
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
        context = self._context
        with self._store.write():
            if not (held := RunState.holding(context, task)):
                return None
            state, task = held
            if state.item.awaits_approval:
                raise Refused(f"item {task.item_id} needs approval; approve it, or cancel its work")
            if self._is_a_colleagues(state):
                return None
            context.roles.check_rate(task.role)
            task.side_effects = context.roles.of(task).side_effects
            if task.side_effects and repeats.is_in_doubt(context, state.item):
                state.interrupt(task, repeats.RESTORED, repeat=False)
                return None
            state.take(task, self._worker, time.time() + LEASE_S)
            return task

    def _is_a_colleagues(self, state: RunState) -> bool:
        """A run stays with one user's workers while they are at it, so its files stay in place."""
        recently, roles = time.time() - RENEW_S, self._context.roles
        return any(
            task.actor not in (None, self._context.store.actor)
            and (task.status == "running" or recently < (task.ended_at or 0) < clock.horizon())
            and task.status != "cancelled"
            and not roles.is_for_person(task)
            for task in state.tasks
        )

    def _attempt(self, task: Task) -> None:
        Attempt(self._context, task, self._halt).run()

    def _collect(self, timeout: float) -> None:
        for done in wait(self._running, timeout, FIRST_COMPLETED).done:
            task = self._running.pop(done)
            if error := done.exception():
                log.debug("task %s", task.id, exc_info=error)
                self._tell(f"item {task.item_id}, {task.step}: {error}")
                give_up(self._context, task, f"its worker failed: {error}")

    def _commit(self) -> bool:
        made = False
        for run in runs.committing(self._store):
            if self._item_id in (None, run.item_id) and ("", run.id) not in self._blocked:
                self._blocked.add(("", run.id))
                try:
                    if (commit := Commit(self._context, run)).is_mine:
                        commit.make()
                        made = True
                except Refused as refusal:
                    self._tell_of_wait(str(refusal))
        return made

    def _start_next(self) -> bool:
        """One at a time, and only for an idle worker: work that has begun is finished first."""
        context = self._context
        if self._item_id or not self._has_room or ("", 0) in self._blocked:
            return False
        self._queue = self._queue or deque(starting.waiting(context))
        while self._queue and starting.room(context):
            item = context.items.get(self._queue.popleft())
            if repeats.hold(context, item):
                continue
            try:
                starting.start(context, item, attended=False)
            except Refused:
                continue  # someone else has changed or started it
            return True
        if self._queue:
            limit = context.config.work.runs_per_hour
            self._tell_of_wait(f"`runs_per_hour` allows {limit}, and all have started")
        if self._running:
            self._blocked.add(("", 0))
        return False

    def _tell_of_wait(self, why: str) -> None:
        """A caller that named one item reads the reason in that item's report."""
        if not self._item_id:
            self._tell(f"work is waiting: {why}")

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            log.warning("%s", message)
