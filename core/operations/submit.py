"""Requests: one taken through the whole pipeline while the caller waits, and cron's."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from triagedesk.core.base import cron
from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import one_line, storable
from triagedesk.core.brief.quoting import clipped
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.decisions.decisions import Decisions
from triagedesk.core.intake.intake import Intake
from triagedesk.core.items.suggestion import Suggestion
from triagedesk.core.readers.records import Record
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.proof import results
from triagedesk.core.work.recall import recall
from triagedesk.core.work.run import starting
from triagedesk.core.work.work import Work
from triagedesk.storage import clock, runs
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.item import Item, State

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
    suggestions: list[recall.NearMiss]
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


@dataclass
class Requests:
    _context: WorkContext
    _work: Work
    _classifier: Classifier
    _decisions: Decisions
    _intake: Intake
    _catch_up: Callable[[Progress | None], None]

    def submit(
        self,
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
            raise UsageError(
                f"the request is over {LONGEST:,} characters; `add` it as a file instead"
            )
        if graph:
            self._context.graphs.named(graph)
        source = f"{recall.SOURCE}:{graph}" if graph else recall.SOURCE
        request = record(text, f"r-{secrets.token_hex(5)}", fields)
        item, hit = self._take(request, source)
        briefed = hit.brief if hit else self._context.briefs.for_submit(item.id)
        item = item if hit else self._context.items.get(item.id)
        questions: list[str] = []
        if self._context.lifecycle.readiness.enough(item.completeness, item.risk):
            self._work_on(item, approve, hit)
        else:
            asked = (
                [each.text for each in self._context.briefs.questions(item.id)] if briefed else []
            )
            questions = asked or self._context.briefs.readiness(item).questions
            self._send_back(item.id, questions)
        item, run = self._context.items.get(item.id), runs.latest(self._context.store, item.id)
        earlier = run.recalled_from if run else None
        if earlier is None:
            self._catch_up(None)  # after a hit this can wait for the next intake
        evidence = self._work.evidence(item.id)
        return Submitted(
            item=item,
            cache_hit=earlier is not None,
            result=results.of_run(run, evidence),
            evidence=evidence,
            recalled_from=earlier,
            suggestions=[] if earlier else recall.suggestions(self._context, item),
            questions=questions,
            waiting=[] if item.closed else list(map(str, self._work.report(item.id).waiting)),
            duration_ms=round((time.perf_counter() - began) * 1000, 1),
        )

    def request(self, text: str) -> int:
        """Takes a request that was written in the console into the inbox, and gives its id."""
        first, *_ = text.strip().splitlines() or [""]
        if not first:
            raise UsageError("the request is empty; say what is wanted")
        written = Record(
            clipped(first, LONGEST_TITLE), text, kind="request", author=self._context.store.actor
        )
        return self._intake.take([written], source="console")[0]

    def fire_cron(self, now: datetime | None = None) -> None:
        """Slots count from when a graph is first seen. Of those missed, only the latest fires."""
        now, store = now or datetime.now(UTC), self._context.store
        for name, graph in self._context.graphs.declared.items():
            if not graph.cron:
                continue
            slot = cron.latest_slot(graph.cron, now)
            last = runs.slot(store, name)
            if last and last > clock.stamp(now) and clock.is_ahead(last):
                last = None  # a wrong clock wrote it, so slots count afresh
            if last and last >= slot:
                continue
            if last:
                made = self._intake.take([record(graph.request, f"{name}@{slot}")], f"cron:{name}")
                if self._context.items.get(made[0]).in_triage:  # else a wrong clock has fired it
                    self._decisions.by("auto").accept(made, reason=f"the cron slot of {name}")
            with store.write():
                runs.set_slot(store, name, slot if last else clock.stamp(now))

    def _take(self, request: Record, source: str) -> tuple[Item, starting.Prospect | None]:
        """Makes the item, and finds a hit if there is one.

        A repeat keeps the type that its words had before, since filler or later learning can sway
        the classifier. That also saves a hit a third of its time.
        """
        before, types = (
            recall.earlier_item(self._context, request),
            self._context.lifecycle.types.all(),
        )
        if not before or not (route := types.get(before.type)):
            return self._context.items.get(
                self._intake.take([request], source, catch_up=False)[0]
            ), None
        kept = Suggestion(before.type, route.owner, before.confidence, False, AS_BEFORE)
        item = self._context.items.get(self._intake.take([request], source, False, kept)[0])
        if (ahead := starting.prospect(self._context, item)).earlier:
            return item, ahead
        # Roles will run after all, so the earlier type must not spare them an approval.
        (fresh,) = self._classifier.classify([self._context.items.detail(item.id).text])
        if types[fresh.type].requires_approval > route.requires_approval:
            self._decisions.by("auto").correct([item.id], fresh.type, reason=fresh.rationale)
        return self._context.items.get(item.id), None

    def _send_back(self, item_id: int, questions: list[str]) -> None:
        with self._context.lifecycle.changing() as changes:
            if not (item := self._context.items.get(item_id)).closed:
                reason = " ".join(["It says too little to work from.", *questions])
                changes.move(item, "rejected", "readiness", reason)

    def _work_on(self, item: Item, approve: bool, hit: starting.Prospect | None) -> None:
        self._decisions.by("auto").accept([item], reason="submitted")
        if approve and item.awaits_approval:
            self._decisions.approve([item.id])
        item = self._context.items.get(item.id)
        # A gate may hold it, which the report will say, or a watcher may have started it already.
        if not starting.obstacle(self._context, item):
            ahead = hit or starting.prospect(self._context, item)
            if self._context.roles.any_bound(ahead.plan.roles):
                with suppress(Refused):
                    starting.begin(self._context, item, ahead, attended=True)
        if self._context.items.get(item.id).state not in ("validated", "completed"):
            self._work.run(item_id=item.id)


def _lines(value: str | Sequence[str]) -> str:
    return (
        value.strip() if isinstance(value, str) else "\n".join(filter(None, map(one_line, value)))
    )
