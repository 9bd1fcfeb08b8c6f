"""The runs of hooks that are pending, under way or failed."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from triagedesk.storage import clock
from triagedesk.storage.driver import IN, Store, listed

_COLUMNS = "id, hook, event_id, item_id, error"


@dataclass(frozen=True, slots=True)
class Delivery:
    id: int
    hook: str
    event_id: int
    item_id: int
    error: str


def keep_only(store: Store, hooks: Iterable[str]) -> None:
    store.execute(f"delete from deliveries where hook not {IN}", [listed(hooks)])


def enqueue(store: Store, hook: str, due: Iterable[tuple[int, int | None]]) -> None:
    store.executemany(
        "insert into deliveries values (null, ?, ?, ?, 'owed', '', null)",
        ((hook, event_id, item_id) for event_id, item_id in due),
    )


def unfinished(store: Store) -> bool:
    return bool(store.value("select 1 from deliveries where status in ('owed', 'running')"))


def claim(store: Store, hook: str, seconds: float) -> Delivery | None:
    """The hook's oldest pending run, unless one is under way, since order matters."""
    sql = f"""
        update deliveries set status = 'running', deadline = ?2 where id = (
            select min(id) from deliveries where status = 'owed' and hook = ?1)
        and not exists (select 1 from deliveries where status = 'running' and hook = ?1)
        returning {_COLUMNS}"""
    with store.write():
        rows = store.rows(sql, [hook, time.time() + seconds])
    return Delivery(*rows[0]) if rows else None


def expire(store: Store, error: str, hook: str, seconds: float) -> None:
    sql = """
        update deliveries set status = 'failed', error = ?
        where status = 'running' and (deadline < ? or (hook = ? and deadline > ?))"""
    with store.write():
        store.execute(sql, [error, time.time(), hook, clock.horizon() + seconds])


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


def enqueue_again(store: Store, ids: Iterable[int]) -> None:
    sql = f"update deliveries set status = 'owed', error = '' where status = 'failed' and id {IN}"
    with store.write():
        store.execute(sql, [listed(ids)])
