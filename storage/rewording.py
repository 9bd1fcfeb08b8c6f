"""Rewrites words in place: to redact them, or to erase a quotation."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from triagedesk.storage.driver import IN, Store, listed

_WORDS = {
    "items": ("title", "author", "url", "labels", "rationale", "reason", "pattern"),
    "texts": ("fields", "body", "quoted", "attached"),
    "messages": ("body", "quoted", "earlier", "attached"),
    "revisions": ("title", "body", "fields"),
    "briefs": ("brief", "edits"),
    "decisions": ("reason", "before", "after"),
}
_JSON = {"labels", "fields", "brief", "edits", "tags"}
_SNAPSHOTS = {"before", "after"}
"""Of the fields that a decision changed, only the reason is anyone's words."""

STARRED = "quotation purged"
"""The event that gives the new hashes of an item's evidence."""

Reword = Callable[[str], str]


def of_item(store: Store, item_id: int, reword: Reword) -> None:
    """Inside a transaction. Its revision rises, since a receipt holds a hash of its text."""
    for table, columns in _WORDS.items():
        _rows(store, table, columns, "id" if table == "items" else "item_id", item_id, reword)
    store.execute("update items set revision = revision + 1 where id = ?", [item_id])
    # The chain lets an event's data be erased and never changed. Its decision keeps the words.
    logged = store.rows("select id, data ->> 'reason' from events where item_id = ?", [item_id])
    telling = [number for number, reason in logged if reason and reword(reason) != reason]
    store.execute(f"update events set data = null where id {IN}", [listed(telling)])


def of_observation(store: Store, observation_id: int, reword: Reword) -> None:
    _rows(store, "observations", ("summary", "content", "tags"), "id", observation_id, reword)


def _rows(
    store: Store, table: str, columns: Sequence[str], key: str, number: int, reword: Reword
) -> None:
    sql = f"select rowid, {', '.join(columns)} from {table} where {key} = ?"
    changes = ", ".join(f"{column} = ?" for column in columns)
    for rowid, *row in store.rows(sql, [number]):
        new = [_cell(*each, reword) for each in zip(columns, row, strict=True)]
        store.execute(f"update {table} set {changes} where rowid = ?", [*new, rowid])


def _cell(column: str, text: str | None, reword: Reword) -> str | None:
    if text and column in _SNAPSHOTS:
        held = json.loads(text)
        return json.dumps(held | {"reason": reword(held["reason"])}) if held.get("reason") else text
    if not text or column not in _JSON:
        return text and reword(text)
    old = json.loads(text)
    return text if (new := within(old, reword)) == old else json.dumps(new, ensure_ascii=False)


def within(value: Any, reword: Reword) -> Any:
    """A JSON value with each of its strings reworded."""
    if isinstance(value, dict):
        return {key: within(each, reword) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [within(each, reword) for each in value]
    return reword(value) if isinstance(value, str) else value


def left_by_work(
    store: Store, item_id: int | None = None
) -> Iterator[tuple[int, tuple[str, int], bytes]]:
    """Each output, file and record of a task: its item, its table and row, and its bytes."""
    queries = {
        "outputs": """
            select item_id, task_id, cast(group_concat(data, '' order by outputs.id) as blob)
            from outputs join tasks on tasks.id = task_id group by item_id, task_id""",
        "contents": "select item_id, rowid, cast(data as blob) from contents",
        "evidence": "select item_id, id, cast(record as blob) from evidence where record not null",
    }
    for table, sql in queries.items():
        if item_id is not None:
            sql = f"select * from ({sql}) where item_id = {item_id:d}"
        for owner, row, data in store.execute(sql):
            yield owner, (table, row), data


def replace_left(store: Store, item_id: int, place: tuple[str, int], data: bytes) -> None:
    """Inside a transaction. The item's result is not reused from then on."""
    table, row = place
    if table == "outputs":
        store.execute("delete from outputs where task_id = ?", [row])
        store.execute("insert into outputs values (null, ?, ?)", [row, data])
    elif table == "contents":
        store.execute("update contents set data = ? where rowid = ?", [data, row])
    else:
        store.execute("update evidence set record = cast(? as text) where id = ?", [data, row])
    store.execute("update receipts set recall_key = null where item_id = ?", [item_id])
