"""What an editor's agent may do. Each public method is a tool, and its docstring is for the agent.

It acts as the user who started it, and approves nothing: not by a decision, not by a vote, and not
by changing a type.
"""

from itertools import accumulate
from typing import Any

from triagedesk.core.base.credentials import redact
from triagedesk.core.base.errors import Refused
from triagedesk.core.decisions.decisions import Decisions
from triagedesk.core.decisions.ledger import Outcome
from triagedesk.core.items.lookup import Name
from triagedesk.core.items.taxonomy import Types
from triagedesk.core.operations.follow_up import FollowUp
from triagedesk.core.operations.page import Pages
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.observations import Category
from triagedesk.storage.tasks import Task

Answer = dict[str, Any]

FOR_PEOPLE = {"vote": "a vote", "confirm": "a confirmation"}
MOST = 200
PAGE = 30_000
"""Characters of a body in one answer, which must fit an agent's context."""
_LISTED = (
    *("id", "ref", "external_id", "title", "status", "waiting_on", "type", "owner"),
    *("priority", "risk", "due_at", "unread"),
)


class Agent:
    def __init__(
        self, pages: Pages, types: Types, decisions: Decisions, follow_up: FollowUp
    ) -> None:
        self._pages, self._types, self._decisions = pages, types, decisions.by("agent")
        self._follow_up, self._store, self._items = follow_up, pages.store, pages.items
        self._work = pages.work

    def list_items(self, query: str = "", limit: int = 30) -> Answer:
        """Open items, most urgent first.

        A query narrows them, as in `type:bug risk:>=high age:>2d "disk full"`. `waiting:owner`
        finds those that are ready to be worked on, and `is:any` includes closed ones.
        """
        found = self._items.list(query, _bounded(limit))
        rows = [{name: getattr(item, name) for name in _LISTED} for item in found]
        return {"total": self._items.count(query), "items": rows}

    def read_item(self, item: int | str, offset: int = 0) -> Answer:
        """One item, with its brief, related items, observations, tasks, evidence and history.

        `item` is its number or its ref. A long body goes on from `next_offset`. Of a long
        conversation there are only the latest messages, and `earlier_messages` counts the rest.
        """
        whole = self._pages.of(item)
        detail, number, end = whole.detail, whole.item.id, max(offset, 0) + PAGE
        page = {
            "body": detail.body[end - PAGE : end],
            "next_offset": end if end < len(detail.body) else None,
        }
        if offset > 0:
            return {"id": number, **page}
        return {
            **whole.to_json(),
            **page,
            "path": detail.path and redact(detail.path),
            "messages": (latest := _latest(detail.messages)),
            "earlier_messages": len(detail.messages) - len(latest),
            "quoted": detail.text.quoted[:PAGE],
            "revisions": len(detail.revisions),
        }

    def search(self, text: str, limit: int = 10) -> Answer:
        """Finds items, team knowledge and observations by their words and their meaning."""
        self._pages.memory.refresh()
        return {"hits": self._pages.memory.search(text, _bounded(limit))}

    def list_types(self) -> Answer:
        """The types that an item can have in this workspace."""
        told = {"description", "owner", "risk", "requires_approval"}
        types = self._types.all()
        return {"types": {name: each.model_dump(include=told) for name, each in types.items()}}

    def list_tasks(self) -> Answer:
        """Tasks that wait or are held. An accepted item gets its tasks when it is first claimed."""
        return {
            "tasks": [task for task in self._work.claims.open() if task.kind not in FOR_PEOPLE][
                :MOST
            ]
        }

    def classify_item(self, item: int | str, type: str, reason: str) -> Answer:
        """Sets an item's type and routes it to that type's owner.

        This is recorded as an agent's choice. It does not teach the classifier, cannot overrule
        a person, and cannot lift a need for approval.
        """
        wanted = self._types.all()[self._types.named(type)]
        with self._store.write():
            found = self._items.get(item)
            if found.closed:
                raise Refused(f"item {found.id} is closed ({found.status}); ask a person")
            if found.requires_approval and not wanted.requires_approval:
                raise Refused(
                    f"item {found.id}: as {found.type} it needs approval and as {type} it would "
                    "not, so only a person can make this change; leave a note instead"
                )
            outcome = self._decisions.correct([found], type, reason=reason)
        return self._only(outcome).to_json()

    def add_note(self, item: int | str, text: str) -> Answer:
        """Leaves a note in an item's history, for the people who decide on it."""
        return {"id": self._only(self._decisions.note([item], text)).id}

    def claim_task(self, item: int | str, step: str | None = None) -> Answer:
        """Takes an accepted item's next task, or the named step, and gives the assignment.

        Work in `folder`: what you leave there becomes part of the evidence.
        """
        waiting = self._tasks_of(item, step)
        allowed = [task for task in waiting if task.kind not in FOR_PEOPLE]
        if waiting and not allowed:
            raise _no_vote(waiting[0])
        allowed.sort(key=lambda task: (not self._is_mine(task), task.status != "ready"))
        claim = self._work.claims.claim(item, allowed[0].id if allowed else step)
        return {"folder": claim.folder, **claim.assignment}

    def release_task(self, item: int | str, step: str | None = None) -> Answer:
        """Gives back a claimed task that you cannot finish."""
        return self._work.claims.release(item, self._held(item, step).id).to_json()

    def add_evidence(
        self,
        item: int | str,
        summary: str,
        result: str = "",
        step: str | None = None,
        verdict: str | None = None,
        reproduction: str = "",
    ) -> Answer:
        """Ends a claimed task with a line of summary and, as `result`, all that it produced.

        `verdict` is one of the assignment's `verdicts`; for plain work it may be left out.
        "broke" needs a `reproduction`.
        """
        if (task := self._held(item, step)).kind in FOR_PEOPLE:
            raise _no_vote(task)
        said: dict[str, Any] = {"result": result, "verdict": verdict, "reproduction": reproduction}
        evidence = self._work.claims.attach(item, summary, step=task.id, via="agent", **said)
        self._follow_up.notify()
        return {"evidence": evidence, "state": self._items.get(item).state}

    def add_observation(
        self,
        summary: str,
        content: str = "",
        category: Category = "insight",
        tags: tuple[str, ...] = (),
        item: int | str | None = None,
    ) -> Answer:
        """Writes down an observation, which later searches and similar items will find."""
        item_id = None if item is None else self._items.get(item).id
        observation = self._pages.observations.add(
            summary, content, role="agent", category=category, tags=tags, item_id=item_id
        )
        return {"observation": observation}

    def _only(self, outcome: Outcome) -> Item:
        if outcome.refused:
            raise Refused(outcome.refused[0])
        self._follow_up.notify()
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
    return Refused(
        f"item {task.item_id}: {task.step} is {FOR_PEOPLE[task.kind]}, which is left to a person"
    )


def _latest(messages: list[Message]) -> list[Answer]:
    told = [{"author": m.author, "at": m.at, "body": m.body[:PAGE]} for m in reversed(messages)]
    lengths = accumulate(len(each["body"] or "") for each in told)
    return [each for each, length in zip(told, lengths, strict=True) if length <= PAGE][::-1]


def _bounded(limit: int) -> int:
    return min(limit, MOST) if limit > 0 else MOST


READING = (Agent.list_items, Agent.read_item, Agent.search, Agent.list_types, Agent.list_tasks)
WRITING = (
    *(Agent.classify_item, Agent.add_note, Agent.add_observation),
    *(Agent.claim_task, Agent.release_task, Agent.add_evidence),
)
