"""Tasks that are left to a person, or to a person's agent: claim one, then attach evidence."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from triagedesk.core.base.errors import DeskError, Refused, UsageError
from triagedesk.core.items.lookup import Name
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.proof import replies, suites
from triagedesk.core.work.run import assignment, folders, starting
from triagedesk.core.work.run.run_state import RunState
from triagedesk.core.work.run.workbench import MOST_KEPT, Workbench, count_tests
from triagedesk.storage import tasks
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.tasks import Kind, Task

Which = str | int | None
"""A step's name, a role's name or a task's id. None is the next task."""


@dataclass(frozen=True, slots=True)
class Claim:
    task: Task
    folder: Path
    """Where to work. What is left there becomes part of the evidence."""
    assignment: dict[str, Any]


class Claims:
    def __init__(self, context: WorkContext, finish: Callable[[int], None]) -> None:
        """`finish` does what an item still needs that takes no role."""
        self._context, self._store, self._finish = context, context.store, finish

    def open(self) -> list[Task]:
        return open_tasks(self._context)

    def claim(self, item: Name, step: Which = None) -> Claim:
        """Takes the item's next task for a person, starting its graph if need be."""
        bench = self._bench(item, step)
        given = assignment.leave(self._context, bench)
        return Claim(bench.task, bench.folder.work, given)

    def attach(
        self,
        item: Name,
        summary: str,
        *,
        step: Which = None,
        result: str = "",
        verdict: str | None = None,
        reproduction: str = "",
        files: Sequence[Path] = (),
        via: Literal["person", "agent"] = "person",
    ) -> Evidence:
        """Ends a task with evidence, claiming it first if nobody has."""
        if not summary.strip():
            raise UsageError("no task is done without evidence; say what was done")
        contents = {path.name: _read(path) for path in files}
        reply = replies.Reply(
            summary=summary, result=result or summary, verdict=verdict, reproduction=reproduction
        )
        task = self._next(item, step)
        try:
            if via == "agent":
                reply = _as_an_agents(reply, task.kind)
            judged = replies.verdict(reply, task.kind, implied=task.kind in ("work", "confirm"))
        except replies.Unclear as error:
            raise UsageError(f"item {task.item_id}, {task.step}: {error}") from error
        bench = self._bench(item, task.id)
        found = bench.draft(via)
        found.verdict, found.summary = judged, replies.summary(reply, "work")
        found.result, found.reproduction = reply.result or "", reply.reproduction or ""
        found.duration_s = round(time.time() - (bench.task.started_at or time.time()), 3)
        for name, data in contents.items():
            folders.write(bench.folder.work, name, data)
        bench.gather(found)
        count_tests(found, suites.reported(bench.folder.new_reports()))
        if not bench.hand_in(found):
            raise Refused(f"item {task.item_id}, {task.step}: the task was withdrawn meanwhile")
        self._finish(task.item_id)
        return found

    def confirm(self, item: Name, notes: str = "") -> Evidence:
        """Gives a person's word for work that passed its steps and still left a doubt."""
        number = self._context.items.get(item).id
        if not (waiting := [e for e in self._among(number, None) if e.kind == "confirm"]):
            raise Refused(
                f"item {number} has nothing to confirm; see `triagedesk evidence {number}`"
            )
        return self.attach(number, notes.strip() or "Confirmed", step=waiting[0].id)

    def release(self, item: Name, step: Which = None) -> Task:
        """Frees a claimed task, whoever holds it: its holder may be away."""
        item_id = self._context.items.get(item).id
        with self._store.write():
            claimed = [task for task in self._among(item_id, step) if task.status == "claimed"]
            claimed.sort(key=lambda task: task.actor != self._context.store.actor)
            if not claimed or not (held := RunState.holding(self._context, claimed[0])):
                raise Refused(f"item {item_id} has no claimed task")
            held[0].interrupt(held[1], f"released by {self._context.store.actor}", repeat=True)
        folders.sweep(self._context.store, self._context.workspace.root)
        return held[1]

    def _among(self, item_id: int, step: Which) -> list[Task]:
        found = [task for task in self.open() if task.item_id == item_id]
        return [task for task in found if step in (None, task.step, task.role, task.id)]

    def _next(self, name: Name, step: Which) -> Task:
        context = self._context
        if (item := context.items.get(name)).state == "validated" or item.closed:
            starting.start(context, item, attended=True)
        found = self._among(item.id, step)
        mine = [
            task for task in found if (task.status, task.actor) == ("claimed", context.store.actor)
        ]
        if free := mine or [task for task in found if task.status == "ready"]:
            return free[0]
        for task in found:
            if task.status == "claimed":
                raise Refused(f"item {item.id}: {task.actor} has claimed {task.step}")
        which = f'"{step}" is not waiting' if step else "no task is waiting"
        raise Refused(f"item {item.id}: {which} for a person; see `triagedesk evidence {item.id}`")

    def _bench(self, item: Name, step: Which) -> Workbench:
        task = self._next(item, step)
        bench = Workbench(self._context, task)
        if task.status == "ready":
            with self._store.write():
                if not (held := RunState.holding(self._context, task)):
                    raise Refused(f"item {task.item_id}: someone else took {task.step} first")
                if held[0].item.awaits_approval:
                    raise Refused(f"item {task.item_id} needs approval first")
                bench.task = held[1]
                bench.task.side_effects = True
                held[0].take(bench.task, self._context.store.actor)
        if task.status == "ready" or not (bench.folder.root / "before.json").exists():
            bench.lay_out()
        return bench


def _as_an_agents(reply: replies.Reply, kind: Kind) -> replies.Reply:
    """An agent's words are read as a command's are, while a person's verdict simply stands."""
    read = replies.parse(reply.model_dump_json(exclude_none=True), kind)
    replies.require_a_result(read, kind, changed_files=False)
    return read


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_KEPT + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(data) > MOST_KEPT:
        raise DeskError(f"{path}: over {MOST_KEPT:,} bytes; say where it is kept instead")
    return data


def open_tasks(context: WorkContext) -> list[Task]:
    """Every task that waits for a person, or that one holds."""
    roles = context.roles
    live = tasks.live(context.store, "ready", "claimed", "interrupted")
    return [task for task in live if task.status != "ready" or roles.is_for_person(task)]
