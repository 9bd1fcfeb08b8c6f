"""Makes the end of a conversation an item of its own."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from itertools import product
from typing import TYPE_CHECKING
from uuid import uuid4

from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.base.text import counted
from triagedesk.core.intake.threads import THREAD
from triagedesk.core.readers.records import Record
from triagedesk.storage import (
    clock,
    connections,
    entities_mentions,
    events,
    identities,
    index,
    messages,
    secrets,
    texts,
)
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from triagedesk.core.decisions.decisions import Decisions
    from triagedesk.core.intake.intake import Intake
    from triagedesk.core.items.lookup import Items, Name

_TITLE_LENGTH = 80
_GREETING_WORDS = 3


@dataclass
class Splitter:
    _store: Store
    _items: Items
    _intake: Intake
    _decisions: Decisions
    _catch_up: Callable[[], None]

    def split(self, name: Name, message: int, title: str | None = None) -> tuple[Item, Item]:
        """`message` counts from 1, after the opening text. Gives the old item and the new."""
        detail = self._items.detail(name)
        item = detail.item
        if not detail.messages:
            raise Refused(f"item {item.id} has no message after its opening text")
        if not 1 <= message <= len(detail.messages):
            held = counted(len(detail.messages), "message")
            raise UsageError(f"item {item.id} has {held}; `show` numbers them from 1")
        moved = detail.messages[message - 1 :]
        new = self._move(item, moved, title or _headline(moved[0].body), "split")
        return self._items.get(item.id), self._items.get(new)

    def set_apart(self, said: list[Message]) -> int:
        """For a purge. The item has a name of its own, since that of a split one may be barred."""
        name = uuid4().hex
        return self._move(self._items.get(said[0].item_id), said, name, name)

    def _move(self, item: Item, moved: list[Message], title: str, scope: str) -> int:
        store, is_mail = self._store, item.kind == "mail"
        first, *later = moved
        thread = texts.get_many(store, [item.id])[item.id].fields.get(THREAD, item.title)
        record = Record(
            title,
            first.body,
            first.quoted,
            kind="mail" if is_mail else "ticket",
            global_id=f"{scope}:{first.id}:{first.received_at}:{first.item_id}",
            author=first.author,
            url=item.url,
            created_at=clock.moment(first.at) if first.at else None,
            fields={THREAD: thread} if is_mail else {},
        )
        # Were this to stop between the two steps, asking again would find the same new item.
        (new,) = self._intake.take([record], item.source, catch_up=False)
        with store.write():
            homes = {each.item_id for each in moved}
            messages.put(store, [replace(first, item_id=new, opens=True)])
            messages.put(store, (replace(each, item_id=new) for each in later))
            keys = {each.key for each in moved if each.key and is_mail}
            self._move_attached(moved, homes, new)
            texts.move_attachments(store, homes, keys, new)
            names = [each for each in identities.of_items(store, homes) if each.key in keys]
            identities.remove(store, names)
            identities.put(store, (each._replace(item_id=new) for each in names))
            said = "\n".join(f"{each.body} {each.quoted} {each.attached}" for each in moved)
            theirs = secrets.of_items(store, homes)
            secrets.put(store, new, (astuple(each) for each in theirs if each.marker in said))
            if is_mail:  # so that it can be answered. A tracker has only the one ticket
                links = connections.of_items(store, [item.id])
                connections.link(store, (each._replace(item_id=new) for each in links))
            index.mark_stale(store, [*homes, new])
            entities_mentions.enqueue(store, homes)
            events.append(store, [("split off", item.id, {"what": f"#{new}"})])
            self._decisions.split(new, item.id)
        self._catch_up()
        return new

    def _move_attached(self, moved: list[Message], homes: set[int], new: int) -> None:
        if parts := [each.attached for each in moved if each.attached]:
            stored = texts.get_many(self._store, [*homes, new])
            for home, part in product(homes, parts):
                stored[home].attached = stored[home].attached.replace(part, "").strip()
            stored[new].attached = "\n\n".join(parts)
            texts.put(self._store, stored)


def _headline(body: str) -> str:
    lines = [line.strip() for line in body.splitlines() if line.strip()]
    telling = (line for line in lines if len(line.split()) > _GREETING_WORDS)
    line = next(telling, lines[0] if lines else "")
    return textwrap.shorten(line, _TITLE_LENGTH, placeholder="…").rstrip(".") or line
