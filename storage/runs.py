"""Runs: one for each time that an item has set out through a task graph."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from triagedesk.storage import clock, tasks
from triagedesk.storage.driver import Store
from triagedesk.storage.items import OPEN
from triagedesk.storage.records import Records


@dataclass(slots=True)
class Run:
    id: int
    item_id: int
    token: str
    plan: str
    brief: str | None
    actor: str
    started_at: float
    decision: int
    """The item's latest decision when it started."""
    attended: bool
    """Someone asked for it by name, so it does not count against the hourly limit."""
    status: Literal["open", "completed", "rejected", "cancelled"] = "open"
    round: int = 1
    held: bool = False
    base: str | None = None
    """The commit that work started from, where there is a repository."""
    head: str | None = None
    """A commit of the work so far."""
    branch: str | None = None
    commit_id: str | None = None
    recall_key: str | None = None
    recalled_from: int | None = None
    """The item whose result it reused."""
    saved_ms: int = 0

    @property
    def mark(self) -> str:
        """Signed evidence carries this, which ties it to this run, plan and brief."""
        return sha256(f"{self.token}|{self.item_id}|{self.plan}|{self.brief}".encode()).hexdigest()


_RUNS = Records("runs", Run)


def add(store: Store, run: Run) -> None:
    run.id = _RUNS.add(store, run)


def save(store: Store, run: Run) -> None:
    _RUNS.save(store, [run])


def get(store: Store, run_id: int) -> Run | None:
    return _RUNS.last(store, "id = ?", run_id)


def of_item(store: Store, item_id: int) -> list[Run]:
    return _RUNS.where(store, "item_id = ?", item_id)


def latest(store: Store, item_id: int) -> Run | None:
    return _RUNS.last(store, "item_id = ?", item_id)


def cancel(store: Store, item_id: int) -> None:
    """Ends the item's open run, if any. One that had side effects is not started again unasked."""
    sql = """
        update runs set status = 'cancelled', held = held or exists (
            select 1 from tasks where run_id = runs.id and side_effects and started_at)
        where item_id = ? and status = 'open' returning id"""
    for run_id in store.column(sql, [item_id]):
        current = [task for task in tasks.of_run(store, run_id) if task.current]
        tasks.stop(store, current, "the work was cancelled")


def committing(store: Store) -> list[Run]:
    state = "(select state from items where items.id = item_id)"
    return _RUNS.where(store, f"status = 'open' and {state} = 'committing'")


def reusing(store: Store, item_id: int) -> list[int]:
    """The items that were completed with this one's result."""
    return store.column("select item_id from runs where recalled_from = ?", [item_id])


def alike(store: Store, item_id: int) -> list[int]:
    """The requests that were looked up by the same key as this one, and so share its words."""
    sql = """
        select item_id from runs
        where recall_key in (select recall_key from runs where item_id = ?)"""
    return store.column(sql, [item_id])


def unattended_since(store: Store, moment: float) -> int:
    sql = "select count(*) from runs where started_at between ? and ? and not attended"
    return int(store.value(sql, [moment, clock.horizon()]))


def waiting(store: Store) -> list[tuple[int, str, str]]:
    """The id, type and source of accepted items that are free to start, most urgent first."""
    sql = f"""
        select id, type, iif(kind = 'request', source, '') from items
        where {OPEN} and waiting_on = 'owner' and state = 'validated'
            and coalesce(snoozed_until, '') <= ? and not needs_info
            and (approved_by is not null or (type_by is not null and not requires_approval))
            and not exists (
                select 1 from runs where item_id = items.id and held and decision = last_decision)
        order by priority, urgency, due_at, repeats desc, id"""
    return store.rows(sql, [clock.now()])


def held_back(store: Store) -> list[tuple[int, str, str]]:
    """As `waiting`, but those that approval, readiness or a stopped run keeps from starting."""
    sql = """
        select id, type, iif(kind = 'request', source, '') from items
        where standing = 'active' and state = 'validated' and coalesce(snoozed_until, '') <= ?
            and not aside
            and ((requires_approval and approved_by is null) or needs_info or exists (
                select 1 from runs where item_id = items.id and held and decision = last_decision))
        order by priority, urgency, due_at, repeats desc, id"""
    return store.rows(sql, [clock.now()])


def recall_counts(store: Store) -> tuple[int, int, int]:
    """Requests that were looked up, hits among them, and the milliseconds that those saved."""
    sql = """
        select count(*), count(recalled_from), coalesce(sum(saved_ms), 0)
        from runs where recall_key is not null"""
    asked, hits, saved = store.rows(sql)[0]
    return asked, hits, saved


def slot(store: Store, graph: str) -> str | None:
    at: str | None = store.value("select at from slots where graph = ?", [graph])
    return at


def forget_slots(store: Store) -> None:
    store.execute("delete from slots")


def set_slot(store: Store, graph: str, at: str) -> None:
    store.execute("insert or replace into slots values (?, ?)", [graph, at])
