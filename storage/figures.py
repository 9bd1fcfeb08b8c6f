"""Counts over all items, for the overview and the digest."""

from typing import Literal

from triagedesk.storage.driver import Store
from triagedesk.storage.item import BY_SOURCE
from triagedesk.storage.items import OPEN

Grouping = Literal["type", "owner", "risk", "source"]


def span(store: Store) -> str | None:
    """When the oldest item was created."""
    oldest: str | None = store.value("select min(created_at) from items")
    return oldest


def flow(store: Store, start: str, seconds: int) -> list[tuple[int, int, int]]:
    """Arrivals and closings by period since `start`. All that came before is in period -1.

    What arrived closed never stood in the backlog, and is left out.
    """
    period = "max(-1, cast(floor((unixepoch({0}) - unixepoch(?1)) * 1.0 / ?2) as integer))"
    sql = f"""
        select {period.format("created_at")}, {period.format("closed_at")}, count(*)
        from items where gate is not 'history' and not aside group by 1, 2"""
    return store.rows(sql, [start, seconds])


def open_by(store: Store, grouping: Grouping) -> list[tuple[str, int]]:
    return store.rows(
        f"""select {grouping}, count(*) from items where {OPEN} and not aside
        group by 1 order by 2 desc, 1"""
    )


def waits(store: Store, start: str) -> list[tuple[str, int]]:
    """When each item was triaged since `start`, and the seconds from its arrival until then."""
    sql = """
        select triaged_at, unixepoch(triaged_at) - unixepoch(received_at) from items
        where triaged_at >= ? order by triaged_at"""
    return store.rows(sql, [start])


def touched(store: Store, event_id: int, kind: str) -> list[int]:
    """The items with an event of this kind after that one, other than our own write's echo."""
    sql = """
        select distinct item_id from events
        where id > ? and kind = ? and item_id is not null and data ->> 'echo' is null"""
    return store.column(sql, [event_id, kind])


def decided_since(store: Store, at: str) -> list[tuple[str, str, int]]:
    """Who has made how many standing decisions of each kind."""
    sql = """
        select iif(via = 'person', actor, via), kind, count(*) from decisions
        where at >= ? and fate != 'undone' group by 1, 2 order by 1, 3 desc"""
    return store.rows(sql, [at])


def changed_since(store: Store, at: str, now: str) -> dict[str, list[int]]:
    """The items that the clock or a closing has moved since then."""
    conditions = {
        "overdue": f"{OPEN} and due_at >= ?1 and due_at < ?2",
        "woken": f"{OPEN} and snoozed_until >= ?1 and snoozed_until <= ?2",
        "closed": f"closed_at between ?1 and ?2 and coalesce(gate, '') not in {BY_SOURCE}",
        "upstream": "closed_at between ?1 and ?2 and gate = 'upstream'",
    }
    return {
        name: store.column(f"select id from items where {condition}", [at, now])
        for name, condition in conditions.items()
    }


def held(store: Store, by_nobody: bool = False) -> list[int]:
    """The open items that a user here has taken or was given, or all the others."""
    sql = f"select id from items where {OPEN} and (assignee is null) = ?"
    return store.column(sql, [by_nobody])


def waking(store: Store, start: str, end: str) -> list[int]:
    """The open items whose snooze or mute ends between these times."""
    ends = "max(coalesce(snoozed_until, ''), coalesce(muted_until, ''))"
    return store.column(
        f"select id from items where {OPEN} and {ends} between ? and ?", [start, end]
    )


def said_since(store: Store, at: str) -> list[tuple[str, str, str, str, str]]:
    """The items as JSON, the kind, actor, time and words of each action that came with words."""
    sql = """
        select json_group_array(item_id), kind, actor, min(at), reason from decisions
        where at >= ? and reason is not null and via in ('person', 'agent') and fate != 'undone'
            and kind != 'split'
        group by batch, reason order by batch"""
    return store.rows(sql, [at])
