"""The versions of each item's brief, kept as JSON."""

from dataclasses import astuple, dataclass

from triagedesk.storage.driver import Store

_COLUMNS = "item_id, version, basis, change, actor, at, brief, edits"


@dataclass(frozen=True, slots=True)
class Version:
    item_id: int
    number: int
    basis: str
    change: str
    """Why there is a new version, in a few words."""
    actor: str
    at: str
    brief: str
    edits: str


def add(store: Store, version: Version) -> None:
    store.execute(
        f"insert into briefs ({_COLUMNS}) values (?, ?, ?, ?, ?, ?, ?, ?)", astuple(version)
    )


def rebase(store: Store, version: Version, basis: str) -> None:
    sql = "update briefs set basis = ? where item_id = ? and version = ?"
    store.execute(sql, [basis, version.item_id, version.number])


def latest(store: Store, item_id: int) -> Version | None:
    sql = f"select {_COLUMNS} from briefs where item_id = ? order by version desc limit 1"
    return next((Version(*row) for row in store.rows(sql, [item_id])), None)


def of_item(store: Store, item_id: int) -> list[Version]:
    sql = f"select {_COLUMNS} from briefs where item_id = ? order by version"
    return [Version(*row) for row in store.rows(sql, [item_id])]


def forget(store: Store, item_id: int) -> None:
    store.execute("delete from briefs where item_id = ?", [item_id])
