"""Finds items by query or by name, and gathers all that is known of one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.text import one_line
from triagedesk.core.items import columns, completion, groups, parser
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import connections, events, filters, items, messages, secrets, texts
from triagedesk.storage import groups as stored_groups
from triagedesk.storage.driver import Store
from triagedesk.storage.filters import Query
from triagedesk.storage.item import Item, typable

if TYPE_CHECKING:
    from triagedesk.core.items.detail import Detail
    from triagedesk.core.items.taxonomy import Types

Ids = list[int]
Folds = list[groups.Fold]
Name = int | str
"""An item's number, its ref, or the id that its source gave it."""


class EntityLinks(Protocol):
    """What `entity:` in a query needs of the entities."""

    def link_all(self) -> None: ...

    def names(self) -> list[str]: ...


@dataclass
class Items:
    _store: Store
    _workspace: Workspace
    _types: Types
    _entities: EntityLinks
    at_terminal: bool = False
    """A person is typing, for whom a bare number may as well be a source's."""

    def parse(self, query: str, awaited: Iterable[str] = ()) -> Query:
        parsed = self.parse_only(query, awaited)
        if any(term.test == "entity" for term in parsed.terms):
            self._entities.link_all()
        return parsed

    def parse_only(self, query: str, awaited: Iterable[str] = ()) -> Query:
        """Never writes, whereas `parse` first links the entities that the query needs."""
        slugs = [*texts.field_names(self._store), *awaited]
        return parser.parse(query, self._store.actor, slugs, self.with_ref)

    def check(self, query: str, key: str) -> None:
        """Checks a query from the configuration, where `field.NAME` may not have arrived yet."""
        try:
            self.parse_only(query, parser.awaited(query))
        except UsageError as error:
            raise UsageError(f"{self._workspace.config_path}: {key}: {error}") from error

    def ids(self, query: str = "", limit: int = 0, among: Sequence[int] | None = None) -> list[int]:
        """The ids that match, in order. A limit of 0 is none."""
        return filters.ids(self._store, self.parse(query), limit, among)

    def groups(self, query: str, among: Sequence[int] | None = None) -> dict[int, Ids]:
        """The ids that match in each group that has more than one, in order."""
        found: dict[int, Ids] = {}
        if stored_groups.exist(self._store):
            for item_id, group in filters.grouped(self._store, self.parse(query), among):
                found.setdefault(group, []).append(item_id)
        return {group: ids for group, ids in found.items() if len(ids) > 1}

    def folded(self, query: str, limit: int = 0, among: Sequence[int] | None = None) -> Folds:
        """As `list`, with each group's items as one entry."""
        return self.folds(groups.runs(self._store, self.ids(query, among=among), limit))

    def folds(self, members: Sequence[Sequence[int]]) -> Folds:
        return groups.describe(self._store, members)

    def cells(self, found: Sequence[Item], names: Collection[str]) -> dict[int, columns.Cells]:
        """By id, the text of these columns, as a parsed query names them."""
        return columns.cells(self._store, found, names)

    def configured(self, query: str, among: Sequence[int] | None = None) -> list[int]:
        """The ids that match a query which has passed `check`."""
        # Any name will do: a column that it was checked against may have been purged since.
        names = map(texts.slug, re.findall(r"(?:field\.)?(\w[\w.-]*):", query))
        return filters.ids(self._store, self.parse(query, names), 0, among)

    def chosen(self, query: str) -> list[int]:
        """The ids that a bulk decision is to be made for."""
        parser.require_whole(query)
        return self.ids(query)

    def count(self, query: str = "") -> int:
        return filters.count(self._store, self.parse(query))

    def complete(self, query: str) -> list[str]:
        further: completion.Values = {
            "type": lambda: self._types.all(),
            "entity": lambda: self._entities.names(),
            "assignee": lambda: ["me"],
        }
        return completion.complete(self._store, query, further)

    def values(self, field: str) -> Sequence[str]:
        """The values of a query field that are in use, such as owners, commonest first."""
        return filters.common_values(self._store, parser.COLUMNS[field])

    def labels(self, item_id: int) -> Sequence[str]:
        """Those in use, commonest first, and then the others that this item's tracker has."""
        used = filters.common_values(self._store, "labels")
        return [*dict.fromkeys([*used, *connections.labels(self._store, item_id)])]

    def get_many(self, ids: Iterable[int]) -> list[Item]:
        return items.get_many(self._store, ids)

    def get(self, name: Name) -> Item:
        """By its number here, or by its ref or the id that its source gave it."""
        given = str(name).strip()
        word = given.removeprefix("#")
        ours = items.get(self._store, int(word)) if word.isdecimal() and len(word) < 19 else None
        if isinstance(name, int) or (ours and (given != word or not self.at_terminal)):
            found = []
        else:
            found = [each for each in self.with_ref(word) if not ours or each.id != ours.id]
        found = [ours, *found] if ours else found
        if not found:
            raise Refused(f"there is no item {word}; `triagedesk list is:any` shows them all")
        if len(found) > 1:
            refs = [each.ref for each in found]
            choices = "".join(f"\n  {_choice(i, refs.count(i.ref) > 1)}" for i in found[:10])
            raise UsageError(f'"{word}" names several items; write one of these:{choices}')
        return found[0]

    def reveal(self, name: Name) -> Sequence[secrets.Secret]:
        """The credentials that its markers stand for. Its history says who has looked."""
        item = self.get(name)
        merged = items.merged_into(self._store, item.id)
        if found := secrets.of_items(self._store, [item.id, *(each.id for each in merged)]):
            with self._store.write():
                events.append(self._store, [("revealed", item.id, {})])
        return found

    def with_ref(self, word: str) -> Sequence[Item]:
        """`12`, `OPS-7`, `shop#12`, `example/shop#12` or `acme#OPS-7`."""
        if found := items.with_external_ids(self._store, [word]):
            return found
        source, _, name = word.rpartition("#")
        ending = f"/{typable(source)}".casefold()
        theirs = items.with_external_ids(self._store, [name]) if source else ()
        return [i for i in theirs if f"/{typable(i.source)}".casefold().endswith(ending)]

    def mark_read(self, seen: Iterable[Item]) -> None:
        """For this user, and only as far as the news that these copies had."""
        if unread := [(item.id, item.news) for item in seen if item.unread]:
            messages.mark_read(self._store, unread)

    def detail(self, name: Name) -> Detail:
        from triagedesk.core.items.detail import gather

        return gather(self._store, self.get(name))

    def save_attachment(self, attachment: texts.AttachmentInfo, folder: Path) -> Path:
        """Writes it into the folder under its own name, never over another file."""
        name = re.sub(r"[\x00-\x1f\x7f-\x9f/\\]", "_", attachment.name).lstrip(".-") or "attachment"
        stem, suffix = Path(name).stem[:60], Path(name).suffix[:12]
        path, copy = folder / f"{stem}{suffix}", 1
        while path.exists() or path.is_symlink():
            copy += 1
            path = folder / f"{stem}-{copy}{suffix}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(texts.attachment_data(self._store, attachment.id))
        except OSError as error:
            raise Refused(f"{path}: {error.strerror}; choose another folder") from error
        return path

    def list(self, query: str = "", limit: int = 0) -> Sequence[Item]:
        """Open items that are not snoozed, unless the query says otherwise."""
        return self.get_many(self.ids(query, limit))


def _choice(item: Item, shared: bool) -> str:
    """A shell takes an unquoted # for the start of a comment."""
    ref = f"{typable(item.source)}#{item.external_id}" if shared else item.ref
    names = " or ".join(filter(None, [f"'#{item.id}'", item.ref and ref]))
    return f"{names}: {one_line(item.title)[:60]} ({one_line(item.source)})"
