"""The statements for a table whose columns are the fields of a dataclass, with `id` first."""

from dataclasses import fields
from operator import attrgetter
from typing import Any


class Table:
    def __init__(self, name: str, record: type[Any]) -> None:
        self.fields = tuple(field.name for field in fields(record))
        self.values = attrgetter(*self.fields)
        """Gives a record's parameters for `insert` and `update`."""
        columns, marks = ", ".join(self.fields), ", ".join("?" * len(self.fields))
        changes = (f"{field} = ?{number}" for number, field in enumerate(self.fields[1:], 2))
        self.select = f"select {columns} from {name}"
        self.insert = f"insert into {name} ({columns}) values ({marks})"
        self.update = f"update {name} set {', '.join(changes)} where id = ?1"

    def unnumbered(self, record: object) -> tuple[Any, ...]:
        """The parameters for an `insert` that leaves the id to SQLite."""
        return None, *self.values(record)[1:]
