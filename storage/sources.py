"""The latest run of each scheduled source."""

from dataclasses import astuple, dataclass

from triagedesk.storage.driver import Store


@dataclass(slots=True)
class SourceRun:
    name: str
    ran_at: str | None = None
    """When the last run that came to an end began."""
    outcome: str | None = None
    error: str | None = None
    failed_at: str | None = None
    held_until: str | None = None


def get(store: Store, name: str) -> SourceRun:
    rows = store.rows("select * from source_runs where name = ?", [name])
    return SourceRun(*rows[0]) if rows else SourceRun(name)


def save(store: Store, run: SourceRun) -> None:
    store.execute("insert or replace into source_runs values (?, ?, ?, ?, ?, ?)", astuple(run))
