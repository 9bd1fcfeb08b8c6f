"""Numbered migrations: the files in `schema/`, applied in order. A released one never changes."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sqlite_utils import Database, Migrations

from triagedesk.storage.errors import StorageError

if TYPE_CHECKING:
    from triagedesk.storage.driver import Store

SCRIPTS = sorted(Path(__file__).with_name("schema").glob("*.sql"))
VERSION = int(SCRIPTS[-1].name[:3])


def pending(store: Store) -> bool:
    """Whether the file needs migrating. A file from a newer version is refused."""
    version = int(store.value("pragma user_version"))
    if version > VERSION:
        raise StorageError(
            f"{store.path} was written by a newer triagedesk (format {version}, and this one reads "
            f"up to {VERSION}); upgrade triagedesk to open it"
        )
    return version < VERSION


def apply(store: Store) -> None:
    """Call under the write lock, so that of two processes only one migrates."""
    migrations = Migrations("triagedesk")
    for script in SCRIPTS:
        migrations(name=script.stem)(partial(_run, script))  # type: ignore[type-var]
    migrations.apply(store.db)
    store.execute(f"pragma user_version = {VERSION}")


def _run(script: Path, db: Database) -> None:
    db.executescript(script.read_text(encoding="utf-8"))
