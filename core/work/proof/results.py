"""Copies of each run's brief, result and receipt, under runs/ in the workspace."""

import json
import logging
import os
import shutil
import stat
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from triagedesk.core.work.plan.plan import Plan, decoded
from triagedesk.core.workspace.paths import RUNS
from triagedesk.storage import receipts
from triagedesk.storage.driver import Store
from triagedesk.storage.evidence import Evidence
from triagedesk.storage.runs import Run

_NO_LINK = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW

log = logging.getLogger(__name__)


def delivered(plan: Plan, left: Sequence[Evidence]) -> list[Evidence]:
    """The latest work of each step that delivers, in the plan's order."""
    latest = {(each.step, each.seat): each for each in left if each.verdict == "pass"}
    steps = [step for name in plan.order if (step := plan.steps[name]).kind == "work"]
    seats = [
        (step.name, seat) for step in steps if step.delivers for seat in range(len(step.roles))
    ]
    return [latest[seat] for seat in seats if seat in latest]


def text(work: Sequence[Evidence]) -> str:
    if len(work) == 1:
        return work[0].result or work[0].summary
    return "\n\n".join(f"## {each.step}\n\n{each.result or each.summary}" for each in work)


def of_run(run: Run | None, left: Sequence[Evidence]) -> str | None:
    """What the roles delivered, if the run was completed."""
    return text(delivered(decoded(run.plan), left)) if run and run.status == "completed" else None


def save(store: Store, root: Path, run: Run, work: Sequence[Evidence]) -> None:
    """The brief and, once the run is completed, what it delivered and its receipt.

    Call it last in the run's transaction: after a kill, only an open run is come back to.
    """
    files = {"brief.json": run.brief or "null"}
    if run.status == "completed" and (signed := receipts.latest(store, run.item_id)):
        receipt = json.dumps({"body": signed.body, "signature": signed.signature})
        files |= {"result.md": text(work), "receipt.json": receipt}
    _write(root, run, files)


def forget(root: Path, item_id: int) -> None:
    with suppress(FileNotFoundError, NotADirectoryError), ExitStack() as stack:
        stack.callback(os.close, folder := os.open(root / RUNS, _NO_LINK))
        shutil.rmtree(str(item_id), dir_fd=folder)


def _write(root: Path, run: Run, files: Mapping[str, str]) -> None:
    """Follows no link, since a colleague could plant one that leads to this user's own files."""
    try:
        with ExitStack() as stack:
            stack.callback(os.close, folder := os.open(root, _NO_LINK))
            mode = stat.S_IMODE(os.fstat(folder).st_mode)
            for name in (RUNS, str(run.item_id), str(run.id)):
                made = False
                with suppress(FileExistsError):
                    os.mkdir(name, 0o700, dir_fd=folder)
                    made = True
                stack.callback(os.close, folder := os.open(name, _NO_LINK, dir_fd=folder))
                if made:
                    os.fchmod(folder, mode)
            for name, content in files.items():
                with suppress(FileNotFoundError):
                    os.unlink(name, dir_fd=folder)
                new = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
                with os.fdopen(new, "w", encoding="utf-8") as file:
                    os.fchmod(new, mode & 0o666)
                    file.write(content + "\n")
    except OSError as error:
        place = root / RUNS
        log.warning(
            "%s: %s; the database has all of it, but no copy was left", place, error.strerror
        )
