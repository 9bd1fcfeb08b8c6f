"""Evidence: what an attempt left behind. It is stored as the very text that was hashed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from triagedesk.storage.driver import IN, Store, listed

Verdict = Literal["pass", "fail", "yes", "no", "held", "broke", "error"]
GOOD: tuple[Verdict, ...] = ("pass", "yes", "held")


class FileChange(NamedTuple):
    path: str
    how: str
    """added, changed or deleted."""
    digest: str | None
    """Of its new content: a SHA-256, or in a repository git's own id."""


@dataclass(slots=True)
class Evidence:
    item_id: int
    role: str
    summary: str
    kind: str = "note"
    verdict: Verdict = "pass"
    result: str = ""
    reproduction: str = ""
    actor: str = ""
    via: str = "person"
    """person, agent, command, model, or triagedesk for its own checks."""
    at: str = ""
    task_id: int | None = None
    run: str | None = None
    step: str | None = None
    seat: int = 0
    round: int = 1
    exit_status: int | None = None
    duration_s: float | None = None
    side_effects: bool = True
    tests_run: int | None = None
    tests_passed: int | None = None
    compared: dict[str, Any] | None = None
    """Its tests against those of the base."""
    gaps: list[str] | None = None
    """What this check could not show."""
    doubts: list[str] | None = None
    """What a person has to decide, though the check passed."""
    files: list[FileChange] = field(default_factory=list)
    output_hash: str | None = None
    diff_hash: str | None = None
    base: str | None = None
    """The commit that the task was given."""
    head: str | None = None
    """The run's commit once this task's changes were added."""
    model: str | None = None
    cost_usd: float | None = None
    lessons: list[dict[str, Any]] = field(default_factory=list)
    signer: str | None = None
    key: str | None = None

    id: int = 0
    hash: str = ""
    signature: str | None = None
    withdrawn: bool = False
    record: str | None = None

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("id", *_RECORDED, "hash", "withdrawn")}
        return plain | {"files": [change._asdict() for change in self.files]}

    def seal(self) -> bytes:
        """Fixes the record and its hash, and gives the bytes to sign."""
        said = {name: value for name in _RECORDED if (value := getattr(self, name)) is not None}
        self.record = json.dumps(said, ensure_ascii=False, separators=(",", ":"))
        self.hash = digest(self.record.encode())
        return self.record.encode()


_UNRECORDED = ("id", "hash", "signature", "withdrawn", "record")
_RECORDED = tuple(each.name for each in fields(Evidence) if each.name not in _UNRECORDED)


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def add(store: Store, sealed: Evidence) -> None:
    assert sealed.record
    row = [sealed.item_id, sealed.task_id, sealed.record, sealed.hash, sealed.signature]
    sealed.id = store.execute("insert into evidence values (null, ?, ?, ?, ?, ?, 0)", row).lastrowid


def _select(store: Store, where: str, params: list[object]) -> list[Evidence]:
    columns = "id, item_id, task_id, cast(record as text), digest, signature, withdrawn"
    found = []
    for number, item_id, task_id, record, stored, signature, withdrawn in store.rows(
        f"select {columns} from evidence where {where}", params
    ):
        try:
            each = Evidence(**json.loads(record))
            each.files = [FileChange(*change) for change in each.files]
        except (TypeError, ValueError):
            each = Evidence(item_id, "", "unreadable" if record else "purged", task_id=task_id)
        each.id, each.hash, each.record = number, stored, record
        each.signature, each.withdrawn = signature, bool(withdrawn)
        found.append(each)
    return found


def of_item(store: Store, item_id: int) -> list[Evidence]:
    return _select(store, "item_id = ? and not withdrawn order by id", [item_id])


def of_run(store: Store, run_id: int) -> list[Evidence]:
    return _select(
        store, "task_id in (select id from tasks where run_id = ?) order by id", [run_id]
    )


def get_many(store: Store, ids: Iterable[int]) -> list[Evidence]:
    return _select(store, f"id {IN} order by id", [listed(ids)])


def last(store: Store) -> Evidence | None:
    return next(iter(_select(store, "1 order by id desc limit 1", [])), None)


def withdraw(store: Store, ids: Iterable[int]) -> None:
    store.execute(f"update evidence set withdrawn = 1 where id {IN}", [listed(ids)])


def keep(store: Store, task_id: int, data: bytes) -> str:
    """Stores a diff or a file while its task is under way, and gives its hash."""
    sql = """
        insert or ignore into contents select item_id, ?, ? from tasks
        where id = ? and status in ('running', 'claimed')"""
    store.execute(sql, [digest(data), data, task_id])
    return digest(data)


def content(store: Store, item_id: int, hashed: str | None) -> bytes | None:
    sql = "select cast(data as blob) from contents where item_id = ? and digest = ?"
    data: bytes | None = store.value(sql, [item_id, hashed])
    return data
