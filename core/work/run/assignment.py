"""The task as a role receives it: one JSON document, and the only way that item text travels."""

import json
from pathlib import Path
from typing import Any

from triagedesk.core.base.credentials import redact
from triagedesk.core.base.text import storable, visible
from triagedesk.core.items.detail import Detail
from triagedesk.core.readers.screening import may_hold_credential
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.plan.plan import decoded
from triagedesk.core.work.proof import replies
from triagedesk.core.work.run import prompt
from triagedesk.core.work.run.workbench import Workbench
from triagedesk.storage import evidence, files, originals, rewording
from triagedesk.storage.evidence import Evidence

RELATED = 5
LONGEST_DIFF = 500_000
_TOLD = (
    *("id", "step", "role", "round", "verdict", "summary", "result", "reproduction"),
    *("exit_status", "tests_run", "tests_passed", "files"),
)


def write(context: WorkContext, bench: Workbench) -> dict[str, Any]:
    task, run, detail = bench.task, bench.run, context.items.detail(bench.task.item_id)
    earlier = evidence.of_run(context.store, run.id)
    instructions = (context.roles.of(task).instructions, bench.step.instructions)
    # An approval covers no words that came after it.
    said = [
        each.to_json()
        for each in detail.messages
        if each.received_at <= run.started_at and not each.automatic
    ]
    given = {
        "task": {
            **{name: getattr(task, name) for name in ("id", "step", "kind", "role", "seat")},
            "round": task.round,
            "rounds": decoded(run.plan).rounds,
            "attempt": task.attempt,
            "instructions": "\n\n".join(filter(None, instructions)),
            "verdicts": replies.CHOICES[task.kind],
        },
        "item": detail.item.to_json()
        | {"body": detail.body, "fields": detail.text.fields, "messages": said},
        "source_path": _safe_path(context, detail),
        "brief": json.loads(run.brief or "null"),
        "related": [hit.to_json() for hit in context.memory.related(task.item_id, RELATED)],
        "observations": [
            {"category": each.category, "summary": each.summary, "content": each.content}
            for each in context.observations.for_item(task.item_id)
        ],
        "evidence": [_told(each) for each in earlier],
        "feedback": [_told(each) for each in bench.objections()],
        "repository": {"base": run.base, "head": task.base} if bench.repository else None,
    }
    # A reviewer has to see a hidden character that the change adds.
    diff = redact(diff_so_far(context, bench)[:LONGEST_DIFF])
    return {**rewording.within(given, visible), "diff": diff}


def leave(context: WorkContext, bench: Workbench) -> dict[str, Any]:
    """Writes it into the task's folder, as JSON and as a prompt."""
    given = write(context, bench)
    if Path(given["source_path"] or "").is_relative_to(context.workspace.inbox.resolve()):
        given["source_path"] = _copy_of_source(context, bench)
    bench.folder.task.write_text(json.dumps(given) + "\n")
    bench.folder.prompt.write_text(storable(prompt.of(given)), encoding="utf-8")
    return given


def _safe_path(context: WorkContext, detail: Detail) -> str | None:
    """The item's file, if it brought nothing else and no credential is in it or in its name."""
    file = files.get(context.store, detail.item.file_id)
    if not file or (file.status, file.records, detail.secrets) != ("read", 1, []):
        return None
    stored = originals.read(context.store, file.digest)
    return None if redact(file.path) != file.path or may_hold_credential(stored) else file.path


def _copy_of_source(context: WorkContext, bench: Workbench) -> str | None:
    """From its stored bytes: the inbox is hidden, and anything may lie under that name by now."""
    file = files.get(context.store, context.items.get(bench.task.item_id).file_id)
    if not (file and (blocks := list(originals.read(context.store, file.digest)))):
        return None
    copy = bench.folder.source / Path(file.path).name
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(b"".join(blocks))
    return str(copy)


def item_lines(context: WorkContext, item_id: int) -> set[str]:
    text = context.items.detail(item_id).text
    return {line.strip() for line in f"{text.title}\n{text.body}\n{text.replies}".splitlines()}


def diff_so_far(context: WorkContext, bench: Workbench) -> str:
    if bench.repository and bench.run.base and bench.task.base:
        same = bench.run.base == bench.task.base
        diffs = [] if same else [bench.repository.diff(bench.run.base, bench.task.base)]
    else:
        diffs = [
            evidence.content(context.store, each.item_id, each.diff_hash) or b""
            for each in evidence.of_run(context.store, bench.run.id)
            if (each.kind, each.verdict) == ("work", "pass")
        ]
    return b"".join(diffs).decode(errors="replace")


def _told(each: Evidence) -> dict[str, Any]:
    whole = each.to_json()
    return {name: whole[name] for name in _TOLD}
