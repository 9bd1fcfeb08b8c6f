"""Every row that cannot be derived from another, for export."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

from sqlite_utils.db import Table

from triagedesk.storage import originals
from triagedesk.storage.driver import IN, Store, listed

TABLES = (
    *(
        "messages",
        "reads",
        "revisions",
        "attachments",
        "identities",
        "decisions",
        "events",
        "briefs",
    ),
    *("firings", "mutes", "muted"),
    *("runs", "tasks", "outputs", "contents", "evidence", "receipts"),
    *("observations", "passages", "entities", "entity_names", "distinct_pairs"),
    *("taught_types", "cue_changes", "deliveries", "source_runs", "facts", "files", "originals"),
    *("connections", "links", "outbox"),
)
"""Besides items and their texts, which are exported together."""

# The JSON of evidence and receipts is not here: it must stay the very text that was signed.
_JSON = {
    "revisions": {"fields"},
    "decisions": {"before", "after"},
    "events": {"data"},
    "briefs": {"brief", "edits"},
    "observations": {"tags"},
    "files": {"options"},
    "connections": {"cursor", "accounts", "limits"},
    "outbox": {"wanted", "among", "seen", "held"},
}
_HASHES = {"digest", "hash"}


def of_items(table: Table) -> str | None:
    """A condition for the rows that belong to a list of items, if the table has such rows."""
    if "item_id" in table.columns_dict:
        return f"item_id {IN}"
    if "task_id" in table.columns_dict:
        return f"task_id in (select id from tasks where item_id {IN})"
    return None


def rows(
    store: Store, name: str, item_ids: Sequence[int] | None = None
) -> Iterator[dict[str, Any]]:
    """All of a table, or what it holds of these items."""
    with store.table(name) as table:
        if item_ids is None:
            found = table.rows
        elif theirs := of_items(table):
            found = table.rows_where(theirs, [listed(item_ids)])
        else:
            return
        for row in _unpacked(store) if name == "originals" else found:
            yield {column: _plain(name, column, value) for column, value in row.items()}


def _unpacked(store: Store) -> Iterator[dict[str, Any]]:
    for digest in originals.digests(store):
        for number, data in enumerate(originals.read(store, digest)):
            yield {"digest": digest, "part": number, "data": data}


def item_ids(store: Store) -> list[int]:
    return store.column("select id from items order by id")


def _plain(table: str, column: str, value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex() if column in _HASHES else b64encode(value).decode()
    return json.loads(value) if value and column in _JSON.get(table, ()) else value
