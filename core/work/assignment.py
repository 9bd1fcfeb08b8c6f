"""The task as a role receives it: one JSON document, and the only way that item text travels."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from triagedesk.core.work import replies
from triagedesk.core.work.plan import decoded
from triagedesk.storage import evidence
from triagedesk.storage.evidence import Evidence

if TYPE_CHECKING:
    from triagedesk.core.desk import Desk
    from triagedesk.core.work.workbench import Workbench

RELATED = 5
LONGEST_DIFF = 500_000
_TOLD = (
    *("id", "step", "role", "round", "verdict", "summary", "result", "reproduction"),
    *("exit_status", "tests_run", "tests_passed", "files"),
)


def write(desk: Desk, bench: Workbench) -> dict[str, Any]:
    task, run, detail = bench.task, bench.run, desk.items.detail(bench.task.item_id)
    earlier = evidence.of_run(desk.store, run.id)
    instructions = (desk.work.roles.of(task).instructions, bench.step.instructions)
    return {
        "task": {
            **{name: getattr(task, name) for name in ("id", "step", "kind", "role", "seat")},
            "round": task.round,
            "rounds": decoded(run.plan).rounds,
            "attempt": task.attempt,
            "instructions": "\n\n".join(filter(None, instructions)),
            "verdicts": replies.CHOICES[task.kind],
        },
        "item": detail.item.to_json() | {"body": detail.body, "fields": detail.text.fields},
        "source_path": detail.path,
        "brief": json.loads(run.brief or "null"),
        "related": [hit.to_json() for hit in desk.memory.related(task.item_id, RELATED)],
        "observations": [
            {"category": each.category, "summary": each.summary, "content": each.content}
            for each in desk.observations.for_item(task.item_id)
        ],
        "evidence": [_told(each) for each in earlier],
        "feedback": [_told(each) for each in bench.objections()],
        "diff": diff_so_far(desk, bench)[:LONGEST_DIFF],
        "repository": {"base": run.base, "head": task.base} if bench.repository else None,
    }


def diff_so_far(desk: Desk, bench: Workbench) -> str:
    if bench.repository and bench.run.base and bench.task.base:
        same = bench.run.base == bench.task.base
        diffs = [] if same else [bench.repository.diff(bench.run.base, bench.task.base)]
    else:
        diffs = [
            evidence.content(desk.store, each.item_id, each.diff_hash) or b""
            for each in evidence.of_run(desk.store, bench.run.id)
            if (each.kind, each.verdict) == ("work", "pass")
        ]
    return b"".join(diffs).decode(errors="replace")


def _told(each: Evidence) -> dict[str, Any]:
    whole = each.to_json()
    return {name: whole[name] for name in _TOLD}
