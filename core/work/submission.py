"""One request, taken through the whole pipeline while the caller waits."""

from __future__ import annotations

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from triagedesk.core.brief.quoting import clipped
from triagedesk.core.classify.suggestion import Suggestion
from triagedesk.core.errors import Refused, UsageError
from triagedesk.core.intake import identity
from triagedesk.core.intake.analysis import Analysis
from triagedesk.core.intake.batch import Batch
from triagedesk.core.intake.records import Record
from triagedesk.core.text import one_line, storable
from triagedesk.core.work import recall, results, starting
from triagedesk.storage import runs
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.items import Item, State

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk

LONGEST = 1_000_000
LONGEST_TITLE = 120
AS_BEFORE = "The type that the same request had before."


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
    extras: Mapping[str, str | Sequence[str]],
    *,
    approve: bool,
    graph: str | None,
) -> Submitted:
    """Those of `extras` that say anything become the item's fields."""
    began = time.perf_counter()
    fields = {name: storable(_lines(value)) for name, value in extras.items() if _lines(value)}
    if not one_line(text[:LONGEST]):
        raise UsageError("the request is empty; say what is wanted")
    if len(text) + sum(map(len, fields.values())) > LONGEST:
        raise UsageError(f"the request is over {LONGEST:,} characters; `add` it as a file instead")
    if graph:
        desk.work.graphs.named(graph)
    source = f"{recall.SOURCE}:{graph}" if graph else recall.SOURCE
    request = record(text, f"r-{secrets.token_hex(5)}", fields)
    item, hit = _take(desk, request, source)
    briefed = hit.brief if hit else desk.briefs.for_submit(item.id)
    item = item if hit else desk.items.get(item.id)
    questions: list[str] = []
    if desk.readiness.enough(item.completeness, item.risk):
        _work_on(desk, item, approve, hit)
    else:
        asked = [each.text for each in desk.briefs.questions(item.id)] if briefed else []
        questions = asked or desk.readiness.of(item).questions
        _send_back(desk, item.id, questions)
    item, run = desk.items.get(item.id), runs.latest(desk.store, item.id)
    earlier = run.recalled_from if run else None
    if earlier is None:
        desk.intake.catch_up()  # after a hit this can wait for the next intake
    evidence = desk.work.evidence(item.id)
    return Submitted(
        item=item,
        cache_hit=earlier is not None,
        result=results.of_run(run, evidence),
        evidence=evidence,
        recalled_from=earlier,
        suggestions=[] if earlier else recall.suggestions(desk, item),
        questions=questions,
        waiting=[] if item.closed else desk.work.report(item.id).waiting,
        duration_ms=round((time.perf_counter() - began) * 1000, 1),
    )


def _lines(value: str | Sequence[str]) -> str:
    return (
        value.strip() if isinstance(value, str) else "\n".join(filter(None, map(one_line, value)))
    )


def _take(desk: Desk, request: Record, source: str) -> tuple[Item, starting.Prospect | None]:
    """Makes the item, and finds a hit if there is one.

    A repeat keeps the type that its words had before, since filler or later learning can sway the
    classifier. That also saves a hit a third of its time.
    """
    before = recall.earlier_item(desk, request)
    if not before or not (route := desk.classifier.types().get(before.type)):
        return desk.items.get(desk.intake.take([request], source, catch_up=False)[0]), None
    arrivals = list(identity.keyed([request], source, None, None))
    batch = Batch(desk, arrivals, ())
    kept = Suggestion(before.type, route.owner, before.confidence, False, AS_BEFORE)
    completeness = [desk.readiness.completeness(text, before.type) for text in batch.texts]
    vectors = desk.embedder.embed(batch.texts)
    batch.commit(Analysis(vectors, [kept], completeness))  # its id is new, so nothing can clash
    item = desk.items.get(batch.plan.item_id(arrivals[0]))
    if (ahead := starting.prospect(desk, item)).earlier:
        return item, ahead
    # Roles will run after all, so the earlier type must not spare them an approval.
    (fresh,) = desk.classifier.classify(batch.texts, vectors)
    if desk.classifier.types()[fresh.type].requires_approval > route.requires_approval:
        desk.decisions.by("auto").correct([item.id], fresh.type, reason=fresh.rationale)
    return desk.items.get(item.id), None


def _send_back(desk: Desk, item_id: int, questions: list[str]) -> None:
    with desk.store.write():
        if not (item := desk.items.get(item_id)).closed:
            reason = " ".join(["It says too little to work from.", *questions])
            desk.pipeline.move([item], "rejected", gate="readiness", reason=reason)


def _work_on(desk: Desk, item: Item, approve: bool, hit: starting.Prospect | None) -> None:
    desk.decisions.by("auto").accept([item], reason="submitted")
    if approve and item.awaits_approval:
        desk.decisions.approve([item.id])
    item = desk.items.get(item.id)
    # A gate may hold it, which the report will say, or a watcher may have started it already.
    if not starting.obstacle(desk, item):
        ahead = hit or starting.prospect(desk, item)
        if desk.work.roles.any_bound(ahead.plan.roles):
            with suppress(Refused):
                starting.begin(desk, item, ahead, attended=True)
    if desk.items.get(item.id).state not in ("validated", "completed"):
        desk.work.run(item_id=item.id)
