"""An item's words, kept apart from its row so that lists stay small."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from triagedesk.storage import clock
from triagedesk.storage.driver import IN, Store, listed

Kind = Literal["ticket", "mail", "alert", "document", "log", "request", "pull_request"]


@dataclass(slots=True)
class Text:
    """What the classifier, the index, the entity extractor and the brief all read."""

    title: str
    body: str = ""
    quoted: str = ""
    attached: str = ""
    """The names and text of attachments."""
    kind: Kind = "ticket"
    source: str = ""
    file_name: str = ""
    """The name of the file, when the whole file is this one item."""
    author: str | None = None
    external_id: str | None = None
    labels: tuple[str, ...] = ()
    fields: dict[str, str] = field(default_factory=dict)
    created_at: str = ""
    replies: str = ""
    """What people say in its messages."""
    earlier: str = ""
    """What it said before edits, and what bots and quotations say. Only the index reads this."""

    @property
    def asked(self) -> str:
        """Its body, with the replies if it is a mail thread, since they go on with one request."""
        return (
            f"{self.body}\n\n{self.replies}" if self.replies and self.kind == "mail" else self.body
        )


@dataclass(frozen=True, slots=True)
class Revision:
    """An earlier version of an item's text."""

    title: str
    body: str
    fields: dict[str, str]
    replaced_at: str


@dataclass(frozen=True, slots=True)
class AttachmentInfo:
    id: int
    name: str
    media_type: str
    size: int


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def put(store: Store, texts: Mapping[int, Text]) -> None:
    store.executemany(
        "insert or replace into texts values (?, ?, ?, ?, ?, ?)",
        (
            (item_id, text.file_name, _encode(text.fields), text.body, text.quoted, text.attached)
            for item_id, text in texts.items()
        ),
    )
    names = {name for text in texts.values() for name in text.fields}
    store.executemany(
        "insert or ignore into field_names values (?, ?)", ((slug(name), name) for name in names)
    )


def get_many(store: Store, ids: Iterable[int]) -> dict[int, Text]:
    sql = f"""
        select id, title, body, quoted, attached, kind, source, file_name, author, external_id,
            labels, fields, created_at, coalesce((
                select group_concat(body, char(10, 10) order by id) from messages
                where messages.item_id = items.id and not opens and not automatic
                    and sent_by is null), '')
        from items join texts on item_id = id where id {IN}"""
    found = {}
    for item_id, *row in store.rows(sql, [listed(ids)]):
        row[-4:-2] = tuple(json.loads(row[-4])), json.loads(row[-3])
        found[item_id] = Text(*row)
    return found


def slug(name: str) -> str:
    """How a query spells a column's name: `Affects Version/s` is `affects_version_s`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def field_names(store: Store) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for short, name in store.rows("select slug, name from field_names"):
        names.setdefault(short, []).append(name)
    return names


def keep_revision(store: Store, item_id: int, text: Text) -> None:
    store.execute(
        "insert into revisions values (null, ?, ?, ?, ?, ?)",
        [item_id, text.title, text.body, _encode(text.fields), clock.now()],
    )


def has_revision(store: Store, item_id: int, text: Text) -> bool:
    sql = "select 1 from revisions where item_id = ? and title = ? and instr(body, ?)"
    return bool(store.value(sql, [item_id, text.title, text.body]))


def revisions(store: Store, item_id: int) -> list[Revision]:
    sql = "select title, body, fields, replaced_at from revisions where item_id = ? order by id"
    rows = store.rows(sql, [item_id])
    return [Revision(title, body, json.loads(kept), at) for title, body, kept, at in rows]


def earlier(store: Store, ids: Iterable[int]) -> dict[int, str]:
    """For each of these items that has any: `Text.earlier`."""
    sql = f"""
        select item_id, group_concat(said, char(10)) from (
            select item_id, title || char(10) || body as said from revisions where item_id {IN}
            union select item_id, concat_ws(char(10), earlier, quoted, iif(automatic, body, ''))
            from messages where item_id {IN}
        ) group by 1"""
    return dict(store.rows(sql, [listed(ids)] * 2))


def attach(store: Store, item_id: int, name: str, media_type: str, data: bytes, key: str) -> None:
    """`key` is the identity of the mail that brought it."""
    store.execute(
        """insert into attachments select null, ?1, ?2, ?3, length(?4), ?4, ?5 where not exists (
            select 1 from attachments where item_id = ?1 and name = ?2 and data = ?4)""",
        [item_id, name, media_type, data, key],
    )


def move_attachments(store: Store, item_ids: Iterable[int], keys: Iterable[str], to: int) -> None:
    sql = f"update attachments set item_id = ? where item_id {IN} and key {IN}"
    store.execute(sql, [to, listed(item_ids), listed(keys)])


def attachments(store: Store, item_ids: Iterable[int]) -> list[AttachmentInfo]:
    sql = f"select id, name, media_type, size from attachments where item_id {IN} order by id"
    return [AttachmentInfo(*row) for row in store.rows(sql, [listed(item_ids)])]


def attachment_data(store: Store, attachment_id: int) -> bytes:
    return bytes(store.value("select data from attachments where id = ?", [attachment_id]))
