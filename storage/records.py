"""Tables whose rows are dataclasses, through sqlite-utils. Hot tables have their own SQL."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any, Generic, TypeVar, get_origin

from triagedesk.storage.driver import Store

R = TypeVar("R")
_DECODERS: dict[object, Callable[[Any], object]] = {
    bool: bool,
    dict: json.loads,
    tuple: lambda stored: tuple(json.loads(stored)),
}


class Records(Generic[R]):
    """Each field is the column of its name. A dict or tuple is JSON, and an id of 0 is unset."""

    def __init__(self, table: str, record: type[R], key: str = "id") -> None:
        self._table, self._record, self._key = table, record, key
        types = {each.name: get_origin(each.type) or each.type for each in fields(record)}  # type: ignore[arg-type]
        self._names = list(types)
        self._decoders = {
            name: _DECODERS[kind] for name, kind in types.items() if kind in _DECODERS
        }

    def where(
        self, store: Store, condition: str, *params: object, order: str = "", limit: int = 0
    ) -> list[R]:
        """In the order of their keys, unless another is given. A limit of 0 is none."""
        # Not `rows_where`, which first lists the tables, at ten times the cost of a look-up.
        sql = f"""select {", ".join(self._names)} from {self._table} where {condition}
            order by {order or self._key} limit {limit or -1}"""
        rows = [dict(zip(self._names, row, strict=True)) for row in store.rows(sql, params)]
        for row in rows:
            row.update({name: decode(row[name]) for name, decode in self._decoders.items()})
        return [self._record(**row) for row in rows]

    def last(self, store: Store, condition: str, *params: object) -> R | None:
        found = self.where(store, condition, *params, order=f"{self._key} desc", limit=1)
        return found[0] if found else None

    def add(self, store: Store, record: R) -> int:
        with store.table(self._table) as table:
            return int(table.insert(self._row(record)).last_rowid or 0)

    def save(self, store: Store, records: Iterable[R]) -> None:
        """Adds or overwrites whole rows, so they must have been read inside this transaction."""
        if rows := list(map(self._row, records)):
            with store.table(self._table) as table:
                table.upsert_all(rows, pk=self._key)

    def _row(self, record: R) -> dict[str, Any]:
        row = {name: getattr(record, name) for name in self._names}
        return row | {"id": None} if row.get("id") == 0 else row
