"""Erases what the core tables hold of an item, and remembers enough to keep it out."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal

from triagedesk.storage import originals
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.dump import of_items
from triagedesk.storage.files import File

Bar = tuple[Literal["key", "record"], str]
"""An identity, which bars every version of a record, or the digest of one version."""

GATE = "purge"
NAMELESS = "(purged)"
GONE = -1
"""In a bar, for an item that a restored backup never had."""
KEPT = {
    "texts": "file_name = '', fields = '{}', body = '', quoted = '', attached = ''",
    "events": "data = null",  # the chain accepts this only before a `purge` event
    "decisions": """reason = null, before = '{}', after = '{}', teaches = 0,
        fate = iif(fate = 'made', 'kept', fate)""",
    "runs": "brief = null, branch = null, head = null",
    "tasks": "note = null",
    "evidence": "record = null",  # its hash stays, so that the receipt still verifies
    "receipts": "recall_key = null",
    "bars": "",
}
"""The tables whose rows outlive a purge of their item, each with what is blanked in them."""
_FINISHED = "purges_finished"
_BEGUN = "purges_begun"


def _hashed(bar: Bar) -> bytes:
    return sha256(" ".join(bar).encode(errors="replace")).digest()


def bar(store: Store, item_id: int, bars: Iterable[Bar]) -> None:
    rows = ((_hashed(each), item_id, each[0]) for each in bars)
    sql = f"""insert into bars values (?, ?, ?)
        on conflict do update set item_id = excluded.item_id where item_id = {GONE}"""
    store.executemany(sql, rows)


def lift_keys(store: Store, item_id: int) -> None:
    store.execute("delete from bars where item_id = ? and kind = 'key'", [item_id])


def barring(store: Store, bars: Iterable[Bar]) -> int | None:
    """The purged item that left one of these."""
    hashes = [_hashed(each) for each in bars]
    sql = f"select item_id from bars where hash in ({', '.join('?' * len(hashes))})"
    item_id: int | None = store.value(sql, hashes)
    return item_id


def begun(store: Store) -> int:
    """How many purges there have been."""
    return int(store.fact(_BEGUN) or 0)


def begin(store: Store) -> None:
    store.set_fact(_BEGUN, str(begun(store) + 1))


def unfinished(store: Store) -> bool:
    return begun(store) > int(store.fact(_FINISHED) or 0)


def finish(store: Store, number: int) -> None:
    store.set_fact(_FINISHED, str(number))


def files_of(store: Store, item_id: int) -> list[File]:
    """The files that brought it or news of it."""
    sql = """
        select * from files where id in (
            select file_id from items where id = ?1
            union select data ->> 'file_id' from events where item_id = ?1)"""
    return [File(*row) for row in store.rows(sql, [item_id])]


def stored_files(store: Store) -> list[File]:
    """Those whose bytes are here."""
    sql = "select * from files where digest in (select digest from originals) order by id"
    return [File(*row) for row in store.rows(sql)]


def unread_paths(store: Store) -> list[str]:
    sql = f"select distinct path from files where digest {IN} order by id"
    return store.column(sql, [listed(unread_digests(store))])


def unread_digests(store: Store) -> list[str]:
    """Stored bytes that were never read to their end."""
    sql = "select digest from originals except select digest from files where status = 'read'"
    return store.column(sql)


def erase(store: Store, item_id: int) -> None:
    """Deletes the item's rows from every table, but for those that `KEPT` says to blank."""
    versions = store.column(
        """select fields from texts where item_id = ?1
        union select fields from revisions where item_id = ?1""",
        [item_id],
    )
    for table in store.db.tables:
        if (theirs := of_items(table)) and (blank := KEPT.get(table.name)) != "":
            change = f"update {table.name} set {blank}" if blank else f"delete from {table.name}"
            store.execute(f"{change} where {theirs}", [listed([item_id])])
    store.execute(
        f"""delete from field_names where name {IN} and not exists (
            select 1 from texts, json_each(fields) where key = name)""",
        [listed({name for fields in versions for name in json.loads(fields)})],
    )


def taint(store: Store, digests: Iterable[str]) -> None:
    store.executemany("insert or ignore into tainted values (?)", zip(digests))


def tainted(store: Store) -> set[str]:
    return set(store.column("select digest from tainted"))


def unname(store: Store, digest: str) -> None:
    """A file that held nothing but the item may be named after it."""
    paths = "select path from files where digest = ?"
    store.execute(f"delete from sightings where path in ({paths})", [digest])
    store.execute(
        "update files set path = ?, source = null, last_key = null where digest = ?",
        [NAMELESS, digest],
    )


def drop_tainted(store: Store, even_unread: bool = False) -> int:
    """Overwrites the bytes of tainted files with zeros, and counts those files."""
    digests = store.column(
        """select digest from tainted
        where exists (select 1 from originals where originals.digest = tainted.digest)
        and (? or digest not in (select digest from files where status = 'reading'))""",
        [even_unread],
    )
    if digests:
        store.execute("pragma secure_delete = on")
        try:
            _drop(store, digests)
        finally:
            store.execute("pragma secure_delete = fast")
    return len(digests)


def _drop(store: Store, digests: list[str]) -> None:
    with store.write():
        # Its last record may be the purged one, and an error may quote any.
        store.execute(
            f"""update files set last_key = null,
                error = iif(error is null, null, 'it could not be read, and held a purged item')
            where digest {IN}""",
            [listed(digests)],
        )
        originals.remove(store, digests)
