"""Tries one role alone on an item. Nothing is recorded, and no branch is made."""

import os
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import Plan, Step
from triagedesk.core.work.run import assignment, prompt
from triagedesk.core.work.run.folders import Folder
from triagedesk.core.work.run.performing import Performance
from triagedesk.core.work.run.workbench import Workbench
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.item import Item
from triagedesk.storage.runs import Run
from triagedesk.storage.tasks import Task


@dataclass(frozen=True, slots=True)
class Tried:
    evidence: Evidence
    diff: str

    def to_json(self) -> dict[str, Any]:
        return self.evidence.to_json() | {"diff": self.diff}


class Trial:
    """The role takes its step in the item's graph, or else a plain step of work."""

    def __init__(self, context: WorkContext, item: Item, role: str) -> None:
        self._context, self._item = context, item
        if context.roles.named(role).binding == "person":
            bound = [
                name for name, each in context.config.roles.items() if each.binding != "person"
            ]
            raise UsageError(f'no command or model is bound to "{role}"; {advice(role, bound)}')
        plan, brief = context.graphs.of(item), context.briefs.of(item.id)
        plan, step = _with_step_of(plan, role)
        told = brief.model_dump_json() if brief else None
        run = Run(0, item.id, "", plan.encoded(), told, context.store.actor, time.time(), 0, True)
        task = Task(0, 0, item.id, step.name, step.kind, role, 0, 1)
        folder = Folder(context.workspace.root, f"{os.getpid()}-{secrets.token_hex(4)}", "trials")
        self._bench = Workbench(context, task, run, folder)

    def prompt(self) -> str:
        return prompt.of(assignment.write(self._context, self._bench))

    def run(self, heard: Callable[[bytes], None]) -> Tried:
        if self._item.awaits_approval:
            raise Refused(f"item {self._item.id} needs approval before any role works on it")
        self._context.roles.permit(self._bench.task.role)
        started = time.monotonic()
        try:
            found = Performance(self._context, self._bench, heard, lambda: False).give()
        finally:
            self._bench.folder.remove()
        self._bench.require_change(found)
        found.duration_s = round(time.monotonic() - started, 3)
        return Tried(found, self._bench.diff.decode(errors="replace"))


def _with_step_of(plan: Plan, role: str) -> tuple[Plan, Step]:
    own = (each for each in plan.reached_from(plan.start) if role in each.roles)
    step = next(own, Step(role, "work", (role,)))
    return replace(plan, steps={step.name: step} | plan.steps), step
