"""Operations on the database file as a whole."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from triagedesk.storage.driver import Store, sqlite

SQLITE_VERSION: tuple[int, ...] = sqlite.sqlite_version_info

_BACKUP_MARK = b"TDbk"
_MARK_AT = slice(68, 72)  # the header's application id
_OF_AN_INDEX = re.compile(r"missing from index|entries in index|fts5", re.IGNORECASE)


@contextmanager
def snapshot(store: Store) -> Iterator[None]:
    """Every read inside sees the same moment, and holds up no writer. Nothing may be written."""
    store.execute("begin")
    try:
        yield
    finally:
        store.db.conn.rollback()


def damage(store: Store) -> list[str]:
    return [line for line in store.column("pragma integrity_check(20)") if line != "ok"]


def orphans(store: Store) -> list[str]:
    """Rows that refer to something which is gone."""
    sql = """
        select "table", parent, count(*) from pragma_foreign_key_check group by 1, 2
        union all select 'items', 'texts', count(*) from items
        where id not in (select item_id from texts)"""
    rows = store.rows(sql)
    return [f"{table} lack their {parent}: {count:,}" for table, parent, count in rows if count]


def only_indexes(damaged: Iterable[str]) -> bool:
    """Whether all of this damage is to what can be derived again."""
    return all(map(_OF_AN_INDEX.search, damaged))


def reindex(store: Store) -> None:
    with store.write():
        store.execute("reindex")


def vacuum(store: Store) -> None:
    """Rewrites the file from its live rows alone. Other writers wait meanwhile."""
    # Even with secure-delete, FTS5 keeps the words of a row that was once replaced.
    for name in store.db.table_names(fts5=True):
        with store.write(), store.table(name) as table:
            if table.virtual_table_using == "FTS5":  # and not fts5vocab
                table.rebuild_fts()
    store.execute("vacuum")


def unused_bytes(store: Store) -> int:
    return int(store.value("pragma freelist_count") * store.value("pragma page_size"))


def shrink(store: Store) -> None:
    """Gives unused pages back to the file system."""
    store.execute("vacuum")
    empty_wal(store, tries=10)


def empty_wal(store: Store, tries: int = 500) -> bool:
    """False if a reader would not let go of it. Writers wait during a try, so each is short."""
    patience = store.value("pragma busy_timeout")
    store.execute("pragma busy_timeout = 20")
    try:
        for _ in range(tries):
            if not store.value("pragma wal_checkpoint(truncate)"):
                return True
            time.sleep(0.04)
        return False
    finally:
        store.execute(f"pragma busy_timeout = {patience}")


def copy(store: Store, path: Path, carried: Iterable[tuple[str, bytes]]) -> list[str]:
    """Writes one moment of the database into an empty file, and gives that copy's damage."""
    store.execute("vacuum into ?", [str(path)])
    backup = Store(path, migrate=False)
    try:
        with backup.write():
            backup.executemany("replace into carried_files values (?, ?)", carried)
            backup.execute(f"pragma application_id = {int.from_bytes(_BACKUP_MARK)}")
        backup.execute("pragma journal_mode = wal")
        return damage(backup)
    finally:
        backup.close()


def is_backup(path: Path) -> bool:
    """Never ask this of an open database: closing the file would drop this process's locks."""
    with path.open("rb") as file:
        return file.read(100)[_MARK_AT] == _BACKUP_MARK


def carried_files(store: Store) -> Iterator[tuple[str, bytes]]:
    yield from store.execute("select path, data from carried_files")


def unmark(store: Store) -> None:
    """Turns a backup into a workspace's own file."""
    with store.write():
        store.execute("delete from carried_files")
        store.execute("pragma application_id = 0")
