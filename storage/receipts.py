"""Receipts: the signed results of completed items."""

from collections.abc import Iterator
from dataclasses import dataclass

from triagedesk.storage.driver import Store

_COLUMNS = "id, item_id, cast(body as text), signature, observation_id, withdrawn"


@dataclass(frozen=True, slots=True)
class Signed:
    id: int
    item_id: int
    body: str
    signature: str
    observation_id: int | None
    withdrawn: bool


def add(
    store: Store,
    item_id: int,
    body: str,
    signature: str,
    recall_key: str | None,
    observation_id: int | None,
) -> None:
    row = [item_id, body, signature, recall_key, observation_id]
    store.execute("insert into receipts values (null, ?, ?, ?, ?, ?, 0)", row)


def _select(store: Store, where: str, params: list[object]) -> list[Signed]:
    sql = f"select {_COLUMNS} from receipts where {where}"
    return [Signed(*row) for row in store.rows(sql, params)]


def latest(store: Store, item_id: int) -> Signed | None:
    found = _select(store, "item_id = ? and not withdrawn order by id desc limit 1", [item_id])
    return next(iter(found), None)


def recallable(store: Store, start: str, limit: int = 5) -> list[Signed]:
    """The newest whose key starts so, and whose items still stand as completed."""
    where = """
        recall_key between ?1 and ?1 || '~' and not withdrawn
        and (select state from items where items.id = item_id) = 'completed'
        and id = (select max(id) from receipts later where later.item_id = receipts.item_id)
        order by id desc limit ?2"""
    return _select(store, where, [start, limit])


def stream(store: Store) -> Iterator[Signed]:
    last = 0
    while page := _select(store, "id > ? order by id limit 1000", [last]):
        yield from page
        last = page[-1].id


def withdraw(store: Store, receipt_id: int) -> None:
    store.execute("update receipts set withdrawn = 1 where id = ?", [receipt_id])


def missing(store: Store) -> list[int]:
    """Completed items without one. One that its source closed never had one."""
    sql = """
        select id from items where state = 'completed' and gate is null
        and not exists (select 1 from receipts where item_id = items.id and not withdrawn)"""
    return store.column(sql)
