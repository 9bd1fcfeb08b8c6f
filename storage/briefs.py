"""The versions of each item's brief, kept as JSON."""

from dataclasses import dataclass

from triagedesk.storage.driver import Store
from triagedesk.storage.records import Records


@dataclass(frozen=True, slots=True)
class Version:
    item_id: int
    version: int
    basis: str
    change: str
    """Why there is a new version, in a few words."""
    actor: str
    at: str
    brief: str
    edits: str


_VERSIONS = Records("briefs", Version, key="version")
add = _VERSIONS.add


def rebase(store: Store, version: Version, basis: str) -> None:
    sql = "update briefs set basis = ? where item_id = ? and version = ?"
    store.execute(sql, [basis, version.item_id, version.version])


def latest(store: Store, item_id: int) -> Version | None:
    return _VERSIONS.last(store, "item_id = ?", item_id)


def of_item(store: Store, item_id: int) -> list[Version]:
    return _VERSIONS.where(store, "item_id = ?", item_id)
