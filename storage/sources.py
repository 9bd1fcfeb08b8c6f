"""The latest run of each scheduled source."""

from dataclasses import dataclass

from triagedesk.storage.driver import Store
from triagedesk.storage.records import Records


@dataclass(slots=True)
class SourceRun:
    name: str
    ran_at: str | None = None
    """When the last run that came to an end began."""
    outcome: str | None = None
    error: str | None = None
    failed_at: str | None = None
    held_until: str | None = None


_RUNS = Records("source_runs", SourceRun, key="name")
save = _RUNS.save


def get(store: Store, name: str) -> SourceRun:
    return _RUNS.last(store, "name = ?", name) or SourceRun(name)
