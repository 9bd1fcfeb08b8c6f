"""The files that were offered, and their original bytes."""

from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Literal

from triagedesk.storage.driver import Store

FileStatus = Literal["reading", "read", "failed", "superseded"]


@dataclass(slots=True)
class File:
    """One version of one file."""

    id: int | None
    path: str
    digest: str
    """SHA-256 of its bytes, or empty if they could not be had."""
    size: int
    options: str
    status: FileStatus = "reading"
    error: str | None = None
    source: str | None = None
    records: int = 0
    last_key: str | None = None
    """The identity of its last record, which may have been cut short if the file is growing."""
    actor: str = ""
    at: str = ""


_values = attrgetter(*(field.name for field in fields(File)))


def _select(store: Store, where: str, *params: object) -> list[File]:
    return [File(*row) for row in store.rows(f"select * from files where {where}", params)]


def insert(store: Store, file: File) -> None:
    row = _values(file)
    file.id = store.execute(
        f"insert into files values ({', '.join('?' * len(row))})", row
    ).lastrowid


def finish(store: Store, file: File) -> None:
    """Records how the reading ended. It settles the failures of the file's earlier versions."""
    store.execute(
        """update files set status = ?, error = ?, source = ?, records = ?, last_key = ?
        where id = ?""",
        [file.status, file.error, file.source, file.records, file.last_key, file.id],
    )
    store.execute(
        """update files indexed by files_path set status = 'superseded'
        where path = ? and id < ? and status = 'failed'""",
        [file.path, file.id],
    )


def get(store: Store, file_id: int | None) -> File | None:
    return next(iter(_select(store, "id = ?", file_id)), None)


def versions(store: Store, path: str) -> list[File]:
    """The latest few versions seen at a path, newest first."""
    return _select(store, "path = ? order by id desc limit 8", path)


def copies(store: Store, digest: str) -> list[File]:
    return _select(store, "digest = ? order by id desc limit 8", digest)


def latest_id(store: Store) -> int | None:
    latest: int | None = store.value("select max(id) from files")
    return latest


def with_status(store: Store, status: FileStatus) -> list[File]:
    return _select(store, "status = ? order by id", status)
