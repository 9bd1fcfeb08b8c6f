"""Tasks: each row is one attempt by one role at one step of a run."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from triagedesk.storage import clock
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.records import Records

Kind = Literal["work", "check", "vote", "adversary", "coverage", "confirm"]
Status = Literal[
    "pending",
    "ready",
    "running",
    "claimed",
    "passed",
    "failed",
    "error",
    "interrupted",
    "cancelled",
]
ENDED: tuple[Status, ...] = ("passed", "failed", "error")
_LIVE = "status in ('ready', 'running', 'claimed', 'interrupted')"


@dataclass(slots=True)
class Task:
    id: int
    run_id: int
    item_id: int
    step: str
    kind: Kind
    role: str
    seat: int
    """Its place among the step's roles."""
    round: int
    attempt: int = 1
    current: bool = True
    """False once a retry or a new round has taken its place."""
    status: Status = "pending"
    note: str | None = None
    """Why it ended without evidence."""
    side_effects: bool = False
    actor: str | None = None
    worker: str | None = None
    """The process that holds its lease."""
    lease_until: float | None = None
    started_at: float | None = None
    ended_at: float | None = None
    base: str | None = None
    """The commit that it was given, where there is a repository."""

    def to_json(self) -> dict[str, Any]:
        plain = asdict(self)
        for name in ("lease_until", "started_at", "ended_at"):
            plain[name] = plain[name] and clock.stamp(datetime.fromtimestamp(plain[name], UTC))
        return plain


_TASKS = Records("tasks", Task)


def add(store: Store, task: Task) -> None:
    task.id = _TASKS.add(store, task)


def save(store: Store, changed: Iterable[Task]) -> None:
    """Writes whole rows, so the tasks must have been read inside this transaction."""
    with store.table("tasks") as table:
        for task in changed:  # an upsert would set off the trigger that guards inserts
            table.update(task.id, asdict(task))


def stop(store: Store, stopping: Sequence[Task], why: str) -> None:
    """Cancels those that have not ended."""
    for task in stopping:
        if task.status not in (*ENDED, "cancelled"):
            task.status, task.note, task.lease_until = "cancelled", task.note or why, None
            task.ended_at = task.ended_at or (task.started_at and time.time())
    save(store, stopping)


def get(store: Store, task_id: int) -> Task | None:
    return _TASKS.last(store, "id = ?", task_id)


def of_item(store: Store, item_id: int) -> list[Task]:
    return _TASKS.where(store, "item_id = ?", item_id)


def of_run(store: Store, run_id: int) -> list[Task]:
    return _TASKS.where(store, "run_id = ?", run_id)


def live(store: Store, *statuses: Status) -> list[Task]:
    """Those that are under way or could be: ready, running, claimed or interrupted."""
    if not statuses:
        return _TASKS.where(store, _LIVE)
    return _TASKS.where(store, f"{_LIVE} and status {IN}", listed(statuses))


def renew(store: Store, worker: str, until: float) -> None:
    sql = f"update tasks set lease_until = ? where {_LIVE} and status = 'running' and worker = ?"
    store.execute(sql, [until, worker])


def started_since(store: Store, moment: float) -> dict[str, tuple[int, float]]:
    """For each role, how many tasks it has started since, and when it started the last."""
    sql = """
        select role, count(*), max(started_at) from tasks where started_at between ? and ?
        group by role"""
    rows = store.rows(sql, [moment, clock.horizon()])
    return {role: (count, last) for role, count, last in rows}


def add_output(store: Store, task_id: int, data: bytes) -> None:
    """Unless the task has been cancelled or its item purged meanwhile."""
    sql = """
        insert into outputs select null, id, ? from tasks
        where id = ? and status in ('running', 'claimed')"""
    store.execute(sql, [data, task_id])


def output(store: Store, task_id: int, after: int = 0) -> tuple[bytes, int]:
    """What it printed after a position, and the position to ask from next time."""
    sql = "select id, cast(data as blob) from outputs where task_id = ? and id > ? order by id"
    parts = store.rows(sql, [task_id, after])
    return b"".join(data for _, data in parts), parts[-1][0] if parts else after
