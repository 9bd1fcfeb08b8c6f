"""Exports: everything as JSON Lines, and lists as CSV."""

import re
import unicodedata
from base64 import b64decode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from triagedesk.core.base.credentials import is_distinctive, redact
from triagedesk.core.base.progress import Progress, batches
from triagedesk.core.base.text import printable
from triagedesk.core.items.lookup import Items
from triagedesk.core.readers.screening import may_hold_credential
from triagedesk.core.upkeep import copies
from triagedesk.storage import clock, dump, items, rewording, secrets, texts, upkeep
from triagedesk.storage.driver import FORMAT, Store

COLUMNS = (
    *("id", "external_id", "source", "title", "status", "type", "confidence", "owner"),
    *("assignee", "risk", "stage", "labels", "author", "url", "created_at", "due_at"),
    *("closed_at", "reason", "body", "priority", "ref"),
)
_AS_GIVEN = ("runs", "files", "mutes")
"""Tables that keep commands, paths or queries as they were given, in order to use them."""
_PAGE = 500
_FORMULA = re.compile(r"[=+\-@]")


@dataclass
class Exports:
    """Each export shows one moment. Write nothing from the same thread until it is read out."""

    _store: Store
    _items: Items

    def records(
        self, query: str = "", progress: Progress | None = None
    ) -> Iterator[dict[str, Any]]:
        """Everything, or all about the items that match. `table` says what each record is."""
        return self._records(self._matching(query), progress)

    def rows(self, query: str = "", progress: Progress | None = None) -> Iterator[Sequence[str]]:
        """A heading, then a row for each item, in which no cell is a formula to a spreadsheet."""
        return self._rows(self._matching(query), progress)

    def _matching(self, query: str) -> list[int] | None:
        return self._items.ids(query) if query.strip() else None

    def _records(
        self, ids: list[int] | None, progress: Progress | None
    ) -> Iterator[dict[str, Any]]:
        with upkeep.snapshot(self._store):
            yield {"table": "export", "format": FORMAT, "at": clock.now()}
            for item in self._whole(ids, progress):
                yield {"table": "items"} | item
            screen = _Screen(self._store)
            for table in dump.TABLES:
                for row in dump.rows(self._store, table, ids):
                    yield {"table": table} | screen.passed(table, row)

    def _rows(self, ids: list[int] | None, progress: Progress | None) -> Iterator[Sequence[str]]:
        with upkeep.snapshot(self._store):
            yield COLUMNS
            for item in self._whole(ids, progress):
                yield [cell(item[name]) for name in COLUMNS]

    def _whole(self, ids: list[int] | None, progress: Progress | None) -> Iterator[dict[str, Any]]:
        ids = dump.item_ids(self._store) if ids is None else ids
        for page in batches(ids, _PAGE, progress):
            words = texts.get_many(self._store, page)
            for item in items.get_many(self._store, page):
                parts = ("body", "quoted", "attached", "fields")
                yield item.to_json() | {name: getattr(words[item.id], name) for name in parts}


@dataclass
class _Screen:
    """Bytes are stored as they came, and Base64 would hide a credential only from the reader."""

    _store: Store

    def passed(self, table: str, row: dict[str, Any]) -> dict[str, Any]:
        if table in _AS_GIVEN:
            return dict(rewording.within(row, redact))
        return row | {"data": None, "withheld": True} if self._tells(table, row) else row

    def _tells(self, table: str, row: dict[str, Any]) -> bool:
        if table == "originals":
            return row["digest"] in self._files
        if table == "attachments":
            (text,) = texts.get_many(self._store, [row["item_id"]]).values()
            if "[redacted " in text.attached:
                return True
        has_bytes = table in ("attachments", "outputs", "contents")
        return has_bytes and may_hold_credential([b64decode(row["data"])], self._known)

    @cached_property
    def _files(self) -> set[str]:
        return copies.with_credentials(self._store, self._known)

    @cached_property
    def _known(self) -> list[str]:
        return list(filter(is_distinctive, secrets.every_value(self._store)))


def cell(value: object) -> str:
    """An apostrophe goes before whatever a spreadsheet would start to calculate."""
    if isinstance(value, tuple):
        value = ", ".join(value)
    text = printable("" if value is None else str(value))
    visible = (c for c in text if not c.isspace() and unicodedata.category(c) != "Cf")
    return f"'{text}" if _FORMULA.match(unicodedata.normalize("NFKC", next(visible, ""))) else text
