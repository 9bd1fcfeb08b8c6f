"""The tools that an agent is offered. Each docstring is what the agent reads about it."""

from typing import Any

from triagedesk.core.desk import Desk
from triagedesk.storage.observations import Category

Answer = dict[str, Any]

MOST = 200
PAGE = 30_000
"""Characters of a body in one answer, which must fit an agent's context."""
_LISTED = ("id", "external_id", "title", "status", "waiting_on", "type", "owner", "risk", "due_at")


class Tools:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._agent = desk, desk.lazy.agent
        self.reading = (
            self.list_items,
            self.read_item,
            self.search,
            self.list_types,
            self.list_tasks,
        )
        self.writing = (
            self.classify_item,
            self.add_note,
            self.claim_task,
            self.release_task,
            self.add_evidence,
            self.add_observation,
        )

    def list_items(self, query: str = "", limit: int = 30) -> Answer:
        """Open items, most urgent first.

        A query narrows them, as in `type:bug risk:>=high age:>2d "disk full"`. `waiting:owner`
        finds those that are ready to be worked on, and `is:any` includes closed ones.
        """
        found = self._desk.items.list(query, _bounded(limit))
        rows = [{name: getattr(item, name) for name in _LISTED} for item in found]
        return {"total": self._desk.items.count(query), "items": rows}

    def read_item(self, item: int | str, offset: int = 0) -> Answer:
        """One item, with its brief, related items, observations, tasks, evidence and history.

        `item` is its number or its source's id. A long body goes on from `next_offset`.
        """
        whole = self._desk.pages.of(item)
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
            "quoted": detail.text.quoted[:PAGE],
            "revisions": len(detail.revisions),
        }

    def search(self, text: str, limit: int = 10) -> Answer:
        """Finds items, team knowledge and observations by their words and their meaning."""
        self._desk.knowledge.sync()
        return {"hits": self._desk.memory.search(text, _bounded(limit))}

    def list_types(self) -> Answer:
        """The types that an item can have in this workspace."""
        told = {"description", "owner", "risk", "requires_approval"}
        types = self._desk.classifier.types()
        return {"types": {name: each.model_dump(include=told) for name, each in types.items()}}

    def list_tasks(self) -> Answer:
        """Tasks that wait or are held. An accepted item gets its tasks when it is first claimed."""
        return {"tasks": self._agent.tasks()[:MOST]}

    def classify_item(self, item: int | str, type: str, reason: str) -> Answer:
        """Sets an item's type and routes it to that type's owner.

        This is recorded as an agent's choice. It does not teach the classifier, cannot overrule
        a person, and cannot lift a need for approval.
        """
        return self._agent.classify(item, type, reason).to_json()

    def add_note(self, item: int | str, text: str) -> Answer:
        """Leaves a note in an item's history, for the people who decide on it."""
        return {"id": self._agent.note(item, text).id}

    def claim_task(self, item: int | str, step: str | None = None) -> Answer:
        """Takes an accepted item's next task, or the named step, and gives the assignment.

        Work in `folder`: what you leave there becomes part of the evidence.
        """
        claim = self._agent.claim(item, step)
        return {"folder": claim.folder, **claim.assignment}

    def release_task(self, item: int | str, step: str | None = None) -> Answer:
        """Gives back a claimed task that you cannot finish."""
        return self._agent.release(item, step).to_json()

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
        evidence = self._agent.add_evidence(item, summary, result, step, verdict, reproduction)
        return {"evidence": evidence, "state": self._desk.items.get(item).state}

    def add_observation(
        self,
        summary: str,
        content: str = "",
        category: Category = "insight",
        tags: tuple[str, ...] = (),
        item: int | str | None = None,
    ) -> Answer:
        """Writes down an observation, which later searches and similar items will find."""
        return {"observation": self._agent.observe(summary, content, category, tags, item)}


def _bounded(limit: int) -> int:
    return min(limit, MOST) if limit > 0 else MOST
