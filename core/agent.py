"""What an editor's agent may do. It acts as the user who started it, with fewer rights."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from triagedesk.core.errors import Refused

if TYPE_CHECKING:
    from triagedesk.core.decisions.ledger import Outcome
    from triagedesk.core.desk import Desk
    from triagedesk.core.items import Name
    from triagedesk.core.memory.observations import Observation
    from triagedesk.core.work.claims import Claim
    from triagedesk.storage.evidence import Evidence
    from triagedesk.storage.items import Item
    from triagedesk.storage.tasks import Task


class Agent:
    """It approves nothing: not by a decision, not by a vote, and not by changing a type."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._decisions = desk.decisions.by("agent")

    def classify(self, name: Name, type: str, reason: str | None = None) -> Item:
        """Routes the item, teaches nothing, and never overrules a person."""
        desk = self._desk
        wanted = desk.classifier.types()[desk.decisions.type_named(type)]
        with desk.store.write():
            item = desk.items.get(name)
            if item.closed:
                raise Refused(f"item {item.id} is closed ({item.status}); ask a person")
            if item.requires_approval and not wanted.requires_approval:
                raise Refused(
                    f"item {item.id}: as {item.type} it needs approval and as {type} it would "
                    "not, so only a person can make this change; leave a note instead"
                )
            return _only(self._decisions.correct([item], type, reason=reason))

    def note(self, name: Name, text: str) -> Item:
        return _only(self._decisions.note([name], text))

    def tasks(self) -> list[Task]:
        """Those that wait for someone, or that someone holds."""
        return [task for task in self._desk.work.claims.open() if task.kind != "vote"]

    def claim(self, name: Name, step: str | None = None) -> Claim:
        waiting = self._tasks_of(name, step)
        allowed = [task for task in waiting if task.kind != "vote"]
        if waiting and not allowed:
            raise _no_vote(waiting[0])
        allowed.sort(key=lambda task: (not self._is_mine(task), task.status != "ready"))
        return self._desk.work.claims.claim(name, allowed[0].id if allowed else step)

    def release(self, name: Name, step: str | None = None) -> Task:
        return self._desk.work.claims.release(name, self._held(name, step).id)

    def add_evidence(
        self,
        name: Name,
        summary: str,
        result: str = "",
        step: str | None = None,
        verdict: str | None = None,
        reproduction: str = "",
    ) -> Evidence:
        if (task := self._held(name, step)).kind == "vote":
            raise _no_vote(task)
        return self._desk.work.claims.attach(
            name,
            summary,
            step=task.id,
            result=result,
            verdict=verdict,
            reproduction=reproduction,
            via="agent",
        )

    def observe(
        self, summary: str, content: str, category: str, tags: Iterable[str], name: Name | None
    ) -> Observation:
        item_id = None if name is None else self._desk.items.get(name).id
        return self._desk.observations.add(
            summary, content, role="agent", category=category, tags=tags, item_id=item_id
        )

    def _tasks_of(self, name: Name, step: str | None) -> list[Task]:
        item_id = self._desk.items.get(name).id
        found = [task for task in self._desk.work.claims.open() if task.item_id == item_id]
        return [task for task in found if step in (None, task.step, task.role)]

    def _is_mine(self, task: Task) -> bool:
        return (task.status, task.actor) == ("claimed", self._desk.actor)

    def _held(self, name: Name, step: str | None) -> Task:
        for task in filter(self._is_mine, self._tasks_of(name, step)):
            return task
        raise Refused(f"item {name}: you hold no such task of it; claim one first")


def _no_vote(task: Task) -> Refused:
    return Refused(f"item {task.item_id}: {task.step} is a vote, which is left to a person")


def _only(outcome: Outcome) -> Item:
    if outcome.refused:
        raise Refused(outcome.refused[0])
    return outcome.items[0]
