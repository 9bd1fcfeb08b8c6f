"""One attempt at a task by a worker: its output is stored as it comes, and then its evidence."""

import threading
import time

from triagedesk.core.base.credentials import redact
from triagedesk.core.external.process import Capped
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.run.command import Halted
from triagedesk.core.work.run.performing import Performance
from triagedesk.core.work.run.run_state import RunState
from triagedesk.core.work.run.workbench import Workbench
from triagedesk.storage import tasks
from triagedesk.storage.evidence import digest
from triagedesk.storage.tasks import Task

LOOK_S = 0.3
"""How often output is stored, and the task is looked at to see whether it was cancelled."""
PIECE = 500_000
MOST_TAKEOVERS = 5
"""A task that kills every worker that takes it up must not go round for ever."""


class Attempt:
    def __init__(self, context: WorkContext, task: Task, halt: threading.Event) -> None:
        self._context, self._store = context, context.store
        self._halt = halt
        self._bench = Workbench(context, task)
        self._role = context.roles.of(task)
        self._printed = Capped(self._role.max_output)
        self._seen, self._stored = 0, bytearray()
        self._look_at = time.monotonic() + LOOK_S
        self._lost = False

    def run(self) -> None:
        bench, started = self._bench, time.monotonic()
        try:
            found = Performance(self._context, bench, self._printed.add, self._should_stop).give()
        except Halted:
            self._keep(bytes(self._printed))
            give_up(self._context, bench.task, "its worker was stopped")
            return
        self._keep(bytes(self._printed))
        found.output_hash = digest(bytes(self._stored))
        found.duration_s = round(time.monotonic() - started, 3)
        bench.hand_in(found, self._role.attempts)
        bench.folder.remove()

    def _should_stop(self) -> bool:
        if time.monotonic() >= self._look_at:
            self._keep(self._printed.head)
            task, now = self._bench.task, tasks.get(self._store, self._bench.task.id)
            self._lost = not now or (now.status, now.worker) != ("running", task.worker)
            self._look_at = time.monotonic() + LOOK_S
        return self._lost or self._halt.is_set()

    def _keep(self, printed: bytes | bytearray) -> None:
        """A role may print the key that it was given, and the whole team can read its output."""
        self._seen += len(new := bytes(printed[self._seen :]))
        if (clean := redact(text := new.decode(errors="replace"))) != text:
            new = clean.encode()
        self._stored += new
        for start in range(0, len(new), PIECE):
            with self._store.write():
                tasks.add_output(self._store, self._bench.task.id, new[start : start + PIECE])


def give_up(context: WorkContext, task: Task, why: str) -> None:
    """Frees a task whose worker is gone. One with side effects then waits for a person."""
    with context.store.write():
        if held := RunState.holding(context, task):
            repeat = not task.side_effects and task.attempt < MOST_TAKEOVERS
            held[0].interrupt(held[1], why, repeat)
