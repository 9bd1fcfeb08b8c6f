"""The one module that opens SQLite. A second SQLite library in the process can delete the WAL."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlite_utils import Database
from sqlite_utils.db import Table

from triagedesk.storage import numbers, packing
from triagedesk.storage.errors import StorageError

sqlite: Any = import_module("pysqlite3" if find_spec("pysqlite3") else "sqlean")
# Binding a value that has no adapter costs the driver a failed search for one: 0.8 us, twenty
# times as much as an integer, and a row has many.
for _kind, _adapter in ((bool, int), (bytes, bytes), (type(None), {}.get)):
    sqlite.register_adapter(_kind, _adapter)

Params = Sequence[object] | Mapping[str, object]

SCRIPTS = sorted(Path(__file__).with_name("schema").glob("*.sql"))
"""The migrations, in order. A released one never changes."""
FORMAT = len(SCRIPTS)
UPGRADING = "upgrading"
"""The fact by which a script asks for core/upkeep/upgrade.py."""
REPURGING = "purged since the backup"
"""The fact by which a restore asks for items to be purged again."""
PATIENCE_S = 120
IN = "in (select value from json_each(?))"
"""Tests against a list of any length, passed as `listed(values)`."""


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


class Store:
    """One database file, with a connection for each thread that uses it."""

    def __init__(self, path: Path, actor: str = "", *, migrate: bool = True) -> None:
        self.path = path
        self.actor = actor
        """The Unix user in whose name it is written."""
        self.keep_waiting: Callable[[float], bool] = lambda waited: waited < PATIENCE_S
        """Asked about once a millisecond by a thread that waits for the write lock."""
        self._local = threading.local()
        self._connections: list[Any] = []
        try:
            self.format()
            if migrate:
                self.migrate()
        except BaseException:
            self.close()
            raise

    def format(self) -> int:
        """The file's `user_version`, which is how many of the scripts it has had."""
        found: int = self.value("pragma user_version")
        if found > FORMAT:
            raise StorageError(
                f"{self.path} was written by a newer triagedesk (format {found}, and this one "
                f"reads up to {FORMAT}); upgrade triagedesk to open it"
            )
        return found

    @property
    def is_outdated(self) -> bool:
        return self.format() < FORMAT or bool(self.fact(UPGRADING))

    def migrate(self, progress: Callable[[int, int], None] | None = None) -> None:
        """Applies the scripts that it has not had, all or none."""
        if self.format() == FORMAT:
            return
        self.execute("pragma journal_mode = wal")
        with self.write():  # of two processes, the second finds nothing left to do
            scripts = SCRIPTS[self.format() :]
            for done, script in enumerate(scripts):
                if progress:
                    progress(done, len(scripts))
                try:
                    self.db.executescript(script.read_text(encoding="utf-8"))
                except sqlite.DatabaseError as error:
                    raise self._explained(error) from error
            self.execute(f"pragma user_version = {FORMAT}")

    @property
    def db(self) -> Database:
        if not hasattr(self._local, "db"):
            self._local.db = self._connect()
        db: Database = self._local.db
        return db

    def _connect(self) -> Database:
        connection = sqlite.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",
            uri=True,
            timeout=PATIENCE_S,
            isolation_level=None,
            check_same_thread=False,  # only so that `close` can close them all
        )
        self._connections.append(connection)
        connection.create_function("compares", 4, numbers.compares, deterministic=True)
        connection.create_function("packed", -1, packing.packer(), deterministic=True)
        connection.create_function("packed_line", 2, packing.line, deterministic=True)
        connection.enable_load_extension(True)
        connection.load_extension(_vec_extension())
        connection.enable_load_extension(False)
        connection.executescript(
            "pragma synchronous = full; pragma cache_size = -32000;"
            "pragma journal_size_limit = 67108864; pragma secure_delete = fast"
        )
        return Database(connection, execute_plugins=False)

    @contextmanager
    def table(self, name: str) -> Iterator[Table]:
        """sqlite-utils' view of a table. A call costs 0.1 ms more than SQL written by hand."""
        try:
            yield Table(self.db, name)
        except sqlite.DatabaseError as error:
            raise self._explained(error) from error

    def execute(self, sql: str, params: Params = ()) -> Any:
        try:
            return self.db.conn.execute(sql, params)
        except sqlite.DatabaseError as error:
            raise self._explained(error) from error

    def executemany(self, sql: str, rows: Iterable[Params]) -> None:
        try:
            self.db.conn.executemany(sql, rows)
        except sqlite.DatabaseError as error:
            raise self._explained(error) from error

    def rows(self, sql: str, params: Params = ()) -> list[Any]:
        try:
            return self.db.conn.execute(sql, params).fetchall()
        except sqlite.DatabaseError as error:
            raise self._explained(error) from error

    def column(self, sql: str, params: Params = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, params)]

    def value(self, sql: str, params: Params = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, params)
        return rows[0][0] if rows else None

    @property
    def in_transaction(self) -> bool:
        """Whether this thread has one open."""
        return bool(self.db.conn.in_transaction)

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction that holds the write lock from its start. An inner one is a savepoint."""
        if self.in_transaction:
            with self.db.atomic():
                yield
            return
        self._begin()
        try:
            yield
            self.execute("commit")
        except BaseException:
            self.db.conn.rollback()
            raise

    @contextmanager
    def impatient(self, seconds: float) -> Iterator[None]:
        """Meanwhile this thread waits no longer than this for the write lock."""
        self._local.patience = seconds
        try:
            yield
        finally:
            del self._local.patience

    def _begin(self) -> None:
        # SQLite's own wait backs off to 100 ms a try, and so keeps missing the short gaps between
        # the commits of a bulk import.
        started = time.monotonic()
        self.execute("pragma busy_timeout = 1")
        try:
            while True:
                try:
                    self.db.conn.execute("begin immediate")
                    return
                except sqlite.OperationalError as error:
                    waited = time.monotonic() - started
                    if waited > getattr(self._local, "patience", math.inf):
                        raise StorageError(f"{self.path} is locked by another program") from error
                    if "locked" not in str(error) or not self.keep_waiting(waited):
                        raise self._explained(error) from error
        finally:
            self.execute(f"pragma busy_timeout = {PATIENCE_S * 1000}")

    def checkpoint(self) -> None:
        """Moves what it can from the log into the file, as the last connection to close would."""
        self.value("pragma wal_checkpoint(passive)")

    def data_version(self) -> int:
        """Changes when any other connection commits."""
        return int(self.value("pragma data_version"))

    def fact(self, name: str) -> str | None:
        value: str | None = self.value("select value from facts where name = ?", [name])
        return value

    def set_fact(self, name: str, value: str) -> None:
        with self.write():
            self.execute("insert or replace into facts values (?, ?)", [name, value])

    def close(self) -> None:
        while self._connections:
            self._connections.pop().close()
        self._local = threading.local()

    def _explained(self, error: Exception) -> StorageError:
        advice = next((text for sign, text in _ADVICE.items() if sign in str(error)), "")
        return StorageError(f"{self.path}: {error}{advice}")


_ADVICE = {
    "is full": "; free some space and run this again, nothing already saved is lost",
    "disk I/O": "; check the disk and its free space, then run `triagedesk doctor`",
    "locked": f" by another program for over {PATIENCE_S} s; find it and stop it",
    "malformed": "; run `triagedesk doctor`, or restore a backup",
    "not a database": "; restore a backup",
}


def _vec_extension() -> str:
    # Importing sqlite_vec would import numpy and the standard sqlite3, just to get this path.
    package = find_spec("sqlite_vec")
    assert package and package.origin
    return str(Path(package.origin).with_name("vec0"))
