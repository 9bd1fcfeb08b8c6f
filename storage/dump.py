"""Every row that cannot be derived from another, for export."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

from triagedesk.storage.driver import IN, Store, listed

TABLES = (
    *("revisions", "attachments", "identities", "decisions", "events", "briefs"),
    *("runs", "tasks", "outputs", "contents", "evidence", "receipts"),
    *("observations", "passages", "entities", "entity_names", "distinct_pairs"),
    *("taught_types", "cue_changes", "deliveries", "source_runs", "facts", "files", "originals"),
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
}
_HASHES = {"digest", "hash"}


def rows(
    store: Store, table: str, item_ids: Sequence[int] | None = None
) -> Iterator[dict[str, Any]]:
    """All of a table, or what it holds of these items."""
    columns = store.column("select name from pragma_table_info(?)", [table])
    if item_ids is None:
        found = store.execute(f"select * from {table}")
    elif "item_id" in columns:
        found = store.execute(f"select * from {table} where item_id {IN}", [listed(item_ids)])
    elif "task_id" in columns:
        theirs = f"select id from tasks where item_id {IN}"
        found = store.execute(
            f"select * from {table} where task_id in ({theirs})", [listed(item_ids)]
        )
    else:
        return
    for row in found:
        yield {name: _plain(table, name, value) for name, value in zip(columns, row, strict=True)}


def item_ids(store: Store) -> list[int]:
    return store.column("select id from items order by id")


def _plain(table: str, column: str, value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex() if column in _HASHES else b64encode(value).decode()
    return json.loads(value) if value and column in _JSON.get(table, ()) else value
