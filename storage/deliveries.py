"""The runs of hooks that are owed, under way or failed."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.storage.driver import IN, Store, listed

_COLUMNS = "id, hook, event_id, item_id, error"


@dataclass(frozen=True, slots=True)
class Delivery:
    id: int
    hook: str
    event_id: int
    item_id: int
    error: str


def cursors(store: Store) -> dict[str, int]:
    return dict(store.rows("select hook, event_id from hook_cursors"))


def keep_only(store: Store, hooks: list[str], start: int) -> None:
    """New hooks start from this event, and removed ones are forgotten."""
    store.execute(f"delete from hook_cursors where hook not {IN}", [listed(hooks)])
    store.execute(f"delete from deliveries where hook not {IN}", [listed(hooks)])
    store.executemany(
        "insert or ignore into hook_cursors values (?, ?)", ((h, start) for h in hooks)
    )


def owe(store: Store, hook: str, due: Iterable[tuple[int, int | None]], read_to: int) -> None:
    store.executemany(
        "insert into deliveries values (null, ?, ?, ?, 'owed', '', null)",
        ((hook, event_id, item_id) for event_id, item_id in due),
    )
    store.execute("update hook_cursors set event_id = ? where hook = ?", [read_to, hook])


def unfinished(store: Store) -> bool:
    return bool(store.value("select 1 from deliveries where status in ('owed', 'running')"))


def claim(store: Store, hook: str, seconds: float) -> Delivery | None:
    """The hook's oldest owed run, unless one is under way: a tracker must hear things in order."""
    sql = f"""
        update deliveries set status = 'running', deadline = ?2 where id = (
            select min(id) from deliveries where status = 'owed' and hook = ?1)
        and not exists (select 1 from deliveries where status = 'running' and hook = ?1)
        returning {_COLUMNS}"""
    with store.write():
        rows = store.rows(sql, [hook, time.time() + seconds])
    return Delivery(*rows[0]) if rows else None


def expire(store: Store, error: str) -> None:
    sql = """
        update deliveries set status = 'failed', error = ?
        where status = 'running' and deadline < ?"""
    with store.write():
        store.execute(sql, [error, time.time()])


def fail(store: Store, delivery_id: int, error: str) -> None:
    store.execute(
        "update deliveries set status = 'failed', error = ? where id = ?", [error, delivery_id]
    )


def remove(store: Store, ids: Iterable[int]) -> None:
    with store.write():
        store.execute(f"delete from deliveries where id {IN}", [listed(ids)])


def failed(store: Store) -> list[Delivery]:
    rows = store.rows(f"select {_COLUMNS} from deliveries where status = 'failed' order by id")
    return [Delivery(*row) for row in rows]


def owe_again(store: Store, ids: Iterable[int]) -> None:
    sql = f"update deliveries set status = 'owed', error = '' where status = 'failed' and id {IN}"
    with store.write():
        store.execute(sql, [listed(ids)])


def forget(store: Store, item_id: int) -> None:
    store.execute("delete from deliveries where item_id = ?", [item_id])
