"""One request, taken through the whole pipeline while the caller waits."""

from __future__ import annotations

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from triagedesk.core.brief.quoting import clipped
from triagedesk.core.errors import Refused, UsageError
from triagedesk.core.intake.records import Record
from triagedesk.core.text import one_line, storable
from triagedesk.core.work import recall, starting
from triagedesk.storage import items, runs, texts
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.items import Item, State

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

LONGEST = 1_000_000
LONGEST_TITLE = 120


@dataclass(frozen=True, slots=True)
class Submitted:
    item: Item
    cache_hit: bool
    duration_ms: float
    result: str | None
    """What the roles delivered, once the item is completed."""
    evidence: list[Evidence]
    """On a hit, the earlier item's."""
    recalled_from: int | None
    suggestions: list[recall.Suggestion]
    """Earlier results that come close, but were not safe to reuse."""
    questions: list[str]
    """What to answer, if it was rejected as not ready."""
    waiting: list[str]
    """Why it has not got further."""

    @property
    def id(self) -> int:
        return self.item.id

    @property
    def state(self) -> State:
        return self.item.state

    def to_json(self) -> dict[str, Any]:
        plain = ("cache_hit", "duration_ms", "result", "recalled_from", "questions", "waiting")
        return self.item.to_json() | {
            **{name: getattr(self, name) for name in plain},
            "evidence": [each.to_json() for each in self.evidence],
            "suggestions": [asdict(each) for each in self.suggestions],
        }


def record(text: str, external_id: str, fields: dict[str, str] | None = None) -> Record:
    text = storable(text).strip()
    title = clipped(one_line(text.partition("\n")[0][: LONGEST_TITLE * 4]), LONGEST_TITLE)
    return Record(title, text, kind="request", external_id=external_id, fields=fields or {})


def submit(
    desk: Desk,
    text: str,
    *,
    domain: str | None,
    constraints: Sequence[str],
    requirements: Sequence[str],
    approve: bool,
    graph: str | None,
) -> Submitted:
    began = time.perf_counter()
    extras = {"domain": domain or "", "constraints": constraints, "requirements": requirements}
    fields = {name: storable(_lines(value)) for name, value in extras.items() if _lines(value)}
    if not one_line(text[:LONGEST]):
        raise UsageError("the request is empty; say what is wanted")
    if len(text) + sum(map(len, fields.values())) > LONGEST:
        raise UsageError(f"the request is over {LONGEST:,} characters; `add` it as a file instead")
    if graph:
        desk.work.graphs.named(graph)
    source = f"{recall.SOURCE}:{graph}" if graph else recall.SOURCE
    request = record(text, f"r-{secrets.token_hex(5)}", fields)
    (item_id,) = desk.intake.take([request], source, settle=False)
    _keep_earlier_type(desk, desk.items.get(item_id))
    briefed = desk.briefs.for_submit(item_id)
    questions: list[str] = []
    if not (score := desk.readiness.of(desk.items.get(item_id))).informed:
        asked = [each.text for each in desk.briefs.questions(item_id)] if briefed else []
        questions = asked or score.questions
        _send_back(desk, item_id, questions)
    else:
        _work_on(desk, item_id, approve)
    item, run = desk.items.get(item_id), runs.latest(desk.store, item_id)
    earlier = run.recalled_from if run else None
    if earlier is None:
        desk.intake.settle()  # after a hit this can wait for the next intake
    return Submitted(
        item=item,
        cache_hit=earlier is not None,
        result=desk.work.result(item_id),
        evidence=desk.work.evidence(item_id),
        recalled_from=earlier,
        suggestions=[] if earlier else recall.suggestions(desk, item),
        questions=questions,
        waiting=[] if item.closed else desk.work.report(item_id).waiting,
        duration_ms=round((time.perf_counter() - began) * 1000, 1),
    )


def _lines(value: str | Sequence[str]) -> str:
    return (
        value.strip() if isinstance(value, str) else "\n".join(filter(None, map(one_line, value)))
    )


def _keep_earlier_type(desk: Desk, item: Item) -> None:
    if (name := recall.earlier_type(desk, item)) and name != item.type:
        with desk.store.write():
            item = desk.items.get(item.id)
            text = texts.get_many(desk.store, [item.id])[item.id]
            item.completeness, item.type_by = desk.readiness.completeness(text, name), "auto"
            desk.routing.apply(item, name)
            item.unsure, item.rationale = False, "The type that the same request had before."
            items.save(desk.store, [item])


def _send_back(desk: Desk, item_id: int, questions: list[str]) -> None:
    with desk.store.write():
        if not (item := desk.items.get(item_id)).closed:
            reason = " ".join(["It says too little to work from.", *questions])
            desk.pipeline.move([item], "rejected", gate="readiness", reason=reason)


def _work_on(desk: Desk, item_id: int, approve: bool) -> None:
    desk.decisions.by("auto").accept([item_id], reason="submitted")
    if approve and desk.items.get(item_id).awaits_approval:
        desk.decisions.approve([item_id])
    item = desk.items.get(item_id)
    plan = desk.work.graphs.plan(item, texts.Text(""), None, has_deliverables=False)
    if desk.work.roles.any_bound(plan.roles):
        # A gate holds it, which the report will say, or a watcher has started it already.
        with suppress(Refused):
            starting.start(desk, item, attended=True)
        if desk.items.get(item_id).state not in ("validated", "completed"):
            desk.work.run(item_id=item_id)
