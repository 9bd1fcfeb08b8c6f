"""What each inbox file looked like when it was last read."""

from collections.abc import Sequence

from triagedesk.storage.driver import Store, listed

_PER_WRITE = 2000


def every(store: Store) -> dict[str, str]:
    return dict(store.rows("select path, signature from sightings"))


def put(store: Store, seen: Sequence[tuple[str, str]]) -> None:
    _write(store, "insert or replace into sightings values (?, ?)", seen)


def remove(store: Store, paths: Sequence[str]) -> None:
    _write(store, "delete from sightings where path = ?", [(path,) for path in paths])


def records(store: Store, paths: Sequence[str]) -> int:
    """How many records these files gave. A mere copy of another file counts as one."""
    sql = """select total(coalesce(
        (select records from files where files.path = seen.value order by files.id desc limit 1), 1
    )) from json_each(?) as seen"""
    return int(store.value(sql, [listed(paths)]))


def _write(store: Store, sql: str, rows: Sequence[tuple[str, ...]]) -> None:
    for start in range(0, len(rows), _PER_WRITE):
        with store.write():
            store.executemany(sql, rows[start : start + _PER_WRITE])
