"""How far each connection has synced, and which of its tickets each item is."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.records import Records


@dataclass(slots=True)
class SyncState:
    key: str
    cursor: dict[str, Any] = field(default_factory=dict)
    """The connector's own note of where to go on from."""
    mapping: str = ""
    """The digest of the mapping that its items have been labelled by."""
    accounts: dict[str, str] = field(default_factory=dict)
    """Who each Unix user has been there."""
    synced_at: str | None = None
    next_at: str | None = None
    outcome: str | None = None
    error: str | None = None
    failed_at: str | None = None
    limits: dict[str, str] = field(default_factory=dict)
    """Until when the service has asked each user, or each with no secret, to leave it alone."""


class Link(NamedTuple):
    item_id: int
    connection: str
    key: str
    """The connector's own name for the ticket."""
    identity: str
    """The key under which intake finds the item."""


_STATES = Records("connections", SyncState, key="key")


def state(store: Store, key: str) -> SyncState:
    return _STATES.last(store, "key = ?", key) or SyncState(key)


def save(store: Store, state: SyncState) -> None:
    with store.write():
        _STATES.save(store, [state])


def keep_labels(store: Store, connection: str, labels: list[str]) -> None:
    store.set_fact(f"labels of {connection}", json.dumps(labels))


def labels(store: Store, item_id: int) -> list[str]:
    """All that its tracker has, in use or not."""
    lists = (store.fact(f"labels of {each.connection}") for each in of_items(store, [item_id]))
    return [label for each in lists for label in json.loads(each or "[]")]


def link(store: Store, links: Iterable[Link]) -> None:
    store.executemany("replace into links values (?, ?, ?, ?)", links)


def _links(store: Store, where: str, *params: object) -> list[Link]:
    return list(map(Link._make, store.rows(f"select * from links where {where}", params)))


def of_items(store: Store, item_ids: Iterable[int]) -> list[Link]:
    return _links(store, f"item_id {IN}", listed(item_ids))


def linked(store: Store, item_ids: Iterable[int]) -> set[int]:
    return {each.item_id for each in of_items(store, item_ids)}


def of_item(store: Store, item_id: int, connection: str) -> Link | None:
    return next(iter(_links(store, "item_id = ? and connection = ?", item_id, connection)), None)


def with_keys(store: Store, connection: str, keys: Iterable[str]) -> dict[str, Link]:
    found = _links(store, f"connection = ? and key {IN}", connection, listed(keys))
    return {each.key: each for each in found}


def item_ids(store: Store, connection: str) -> list[int]:
    return store.column("select item_id from links where connection = ?", [connection])


def open_upstream(store: Store, connection: str) -> list[Link]:
    is_open = "select 1 from items where id = item_id and upstream ->> 'state' is not 'closed'"
    return _links(store, f"connection = ? and exists ({is_open})", connection)


def auto_accepted(store: Store, connection: str, since: str) -> list[int]:
    """Open items that were accepted automatically, and of which nothing has been sent."""
    sql = """
        select id from links join items on id = item_id
        where connection = ? and type_by = 'auto' and triaged_at >= ? and standing = 'active'
            and not exists (select 1 from outbox where item_id = items.id)"""
    return store.column(sql, [connection, since])
