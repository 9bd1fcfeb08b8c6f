"""What an editor's agent may do. It acts as the user who started it, with fewer rights."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import Refused
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.decisions.decisions import Decisions
    from triagedesk.core.decisions.ledger import Outcome
    from triagedesk.core.items.lookup import Items, Name
    from triagedesk.core.items.taxonomy import Types
    from triagedesk.core.memory.observations import Observation, Observations
    from triagedesk.core.operations.follow_up import FollowUp
    from triagedesk.core.work.run.claims import Claim
    from triagedesk.core.work.work import Work
    from triagedesk.storage.evidence import Evidence
    from triagedesk.storage.items import Item
    from triagedesk.storage.tasks import Task


@dataclass
class Agent:
    """It approves nothing: not by a decision, not by a vote, and not by changing a type."""

    _store: Store
    _items: Items
    _types: Types
    _decisions: Decisions
    _work: Work
    _observations: Observations
    _follow_up: FollowUp

    def classify(self, name: Name, type: str, reason: str | None = None) -> Item:
        """Routes the item, teaches nothing, and never overrules a person."""
        wanted = self._types.all()[self._types.named(type)]
        with self._store.write():
            item = self._items.get(name)
            if item.closed:
                raise Refused(f"item {item.id} is closed ({item.status}); ask a person")
            if item.requires_approval and not wanted.requires_approval:
                raise Refused(
                    f"item {item.id}: as {item.type} it needs approval and as {type} it would "
                    "not, so only a person can make this change; leave a note instead"
                )
            outcome = self._decisions.by("agent").correct([item], type, reason=reason)
        return self._only(outcome)

    def note(self, name: Name, text: str) -> Item:
        return self._only(self._decisions.by("agent").note([name], text))

    def tasks(self) -> list[Task]:
        """Those that wait for someone, or that someone holds."""
        return [task for task in self._work.claims.open() if task.kind != "vote"]

    def claim(self, name: Name, step: str | None = None) -> Claim:
        waiting = self._tasks_of(name, step)
        allowed = [task for task in waiting if task.kind != "vote"]
        if waiting and not allowed:
            raise _no_vote(waiting[0])
        allowed.sort(key=lambda task: (not self._is_mine(task), task.status != "ready"))
        return self._work.claims.claim(name, allowed[0].id if allowed else step)

    def release(self, name: Name, step: str | None = None) -> Task:
        return self._work.claims.release(name, self._held(name, step).id)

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
        evidence = self._work.claims.attach(
            name,
            summary,
            step=task.id,
            result=result,
            verdict=verdict,
            reproduction=reproduction,
            via="agent",
        )
        self._follow_up.notify()
        return evidence

    def observe(
        self, summary: str, content: str, category: str, tags: Iterable[str], name: Name | None
    ) -> Observation:
        item_id = None if name is None else self._items.get(name).id
        return self._observations.add(
            summary, content, role="agent", category=category, tags=tags, item_id=item_id
        )

    def _only(self, outcome: Outcome) -> Item:
        if outcome.refused:
            raise Refused(outcome.refused[0])
        self._follow_up.run(outcome.kind)
        return outcome.items[0]

    def _tasks_of(self, name: Name, step: str | None) -> list[Task]:
        item_id = self._items.get(name).id
        found = [task for task in self._work.claims.open() if task.item_id == item_id]
        return [task for task in found if step in (None, task.step, task.role)]

    def _is_mine(self, task: Task) -> bool:
        return (task.status, task.actor) == ("claimed", self._store.actor)

    def _held(self, name: Name, step: str | None) -> Task:
        for task in filter(self._is_mine, self._tasks_of(name, step)):
            return task
        raise Refused(f"item {name}: you hold no such task of it; claim one first")


def _no_vote(task: Task) -> Refused:
    return Refused(f"item {task.item_id}: {task.step} is a vote, which is left to a person")
