"""The front door to work. The machinery is imported only once there is work to do."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import DeskError, Refused
from triagedesk.core.work.context import WorkContext
from triagedesk.core.work.proof import receipts as receipting
from triagedesk.core.work.proof import results
from triagedesk.storage import evidence, receipts, runs, tasks

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor
    from pathlib import Path

    from triagedesk.core.items.lookup import Name
    from triagedesk.core.work.report import Report
    from triagedesk.core.work.run.claims import Claims
    from triagedesk.core.work.run.trial import Trial
    from triagedesk.core.work.status import RoleStatus, Status
    from triagedesk.storage.evidence import Evidence
    from triagedesk.storage.item import Item
    from triagedesk.storage.tasks import Task


class Work:
    def __init__(self, context: WorkContext, fire_cron: Callable[[], None]) -> None:
        self._context, self._store, self._fire_cron = context, context.store, fire_cron
        self._told: set[str] = set()

    @cached_property
    def claims(self) -> Claims:
        from triagedesk.core.work.run.claims import Claims

        return Claims(self._context, self.finish)

    def run(self, stop: threading.Event | None = None, item_id: int | None = None) -> None:
        """Runs all that can run now, or all of one item's work, and returns when nothing can."""
        context = self._context
        declared = context.config.roles or context.config.graphs or context.profile.work.graphs
        if declared or tasks.live(self._store) or runs.committing(self._store):
            self._schedule(stop, item_id, with_roles=True)

    def finish(self, item_id: int) -> None:
        """Does only what needs no role: checking coverage, committing and signing."""
        self._schedule(None, item_id, with_roles=False)

    def start(self, item: Name, graph: str | None = None) -> None:
        """Makes an accepted item's tasks, whether or not any of their roles is bound."""
        from triagedesk.core.work.run.starting import start

        start(self._context, self._context.items.get(item), graph, attended=True)

    def retry(self, name: Name, back_to: str | None = None, *, afresh: bool = False) -> None:
        """Resumes at the step that failed or was cut short, or at `back_to`, or from the start."""
        from triagedesk.core.work.run.retrying import retry

        retry(self._context, name, back_to, afresh)

    def trial(self, role: str, item: Name) -> Trial:
        """One role alone on an item, off the record."""
        from triagedesk.core.work.run.trial import Trial

        return Trial(self._context, self._context.items.get(item), role)

    def cancel(self, name: Name) -> Item:
        """Stops an item's work and hands it back to its owner. It does not restart by itself."""
        with self._context.lifecycle.changing() as changes:
            item = self._context.items.get(name)
            if not (run := runs.latest(self._store, item.id)) or run.status != "open":
                raise Refused(f"item {item.id} has no work under way")
            run.decision, run.held = item.last_decision, True
            runs.save(self._store, run)
            changes.move(item, "validated", reason="cancelled")
        return item

    def tasks(self, item_id: int) -> list[Task]:
        return tasks.of_item(self._store, item_id)

    def evidence(self, item_id: int) -> list[Evidence]:
        """Its own, after any that its receipt cites from an earlier item."""
        signed = receipts.latest(self._store, item_id)
        receipt = signed and receipting.read(signed)
        cited = receipt.evidence if receipt and receipt.recalled_from else []
        earlier = evidence.get_many(self._store, (each["id"] for each in cited))
        return earlier + evidence.of_item(self._store, item_id)

    def result(self, item_id: int) -> str | None:
        """What the roles delivered, if its latest run was completed."""
        return results.of_run(runs.latest(self._store, item_id), self.evidence(item_id))

    def output(self, task_id: int, after: int = 0) -> tuple[bytes, int]:
        """What a task has printed after a position, and the position to ask from next."""
        return tasks.output(self._store, task_id, after)

    def diff(self, each: Evidence) -> bytes:
        return evidence.content(self._store, each.item_id, each.diff_hash) or b""

    def whole_diff(self, report: Report) -> bytes:
        """From start to finish where git can still say, and otherwise step by step."""
        from triagedesk.core.work.run.workbench import repository_of

        run = report.run
        with suppress(DeskError):
            if run and run.base and run.head and (repository := repository_of(self._context, run)):
                return repository.diff(run.base, run.head)
        return b"".join(map(self.diff, report.work))

    def save_files(self, report: Report, folder: Path) -> list[Path]:
        """Writes out the files that work with no repository has made."""
        from triagedesk.core.work.report import origin
        from triagedesk.core.work.run import folders, workbench

        run = report.run and origin(self._context, report.run)
        if not (made := workbench.made_files(self._context, run) if run else {}):
            raise Refused(f"item {report.item.id}: its work made no files outside a repository")
        if folder.exists() and any(folder.iterdir()):
            raise Refused(f"{folder} is not empty; name a new folder")
        for name, (_, data) in made.items():
            folders.write(folder, name, data)
        return [folder / name for name in made]

    def report(self, item: Name) -> Report:
        from triagedesk.core.work.report import gather

        return gather(self._context, self._context.items.get(item))

    def held_up(self) -> list[str]:
        """Why accepted work with a bound role is not moving, for the most urgent items."""
        from triagedesk.core.work.status import held_up

        return held_up(self._context)

    def roles(self) -> list[RoleStatus]:
        from triagedesk.core.work.status import roles

        return roles(self._context)

    def status(self) -> Status:
        from triagedesk.core.work.status import of

        return of(self._context)

    def forget(self, item_id: int) -> None:
        for each in (item_id, *runs.reusing(self._store, item_id)):
            results.forget(self._context.workspace.root, each)

    def _schedule(
        self, stop: threading.Event | None, item_id: int | None, with_roles: bool
    ) -> None:
        from triagedesk.core.work.run.scheduler import Scheduler

        scheduler = Scheduler(
            self._context, self._pool, self._told, self._fire_cron, item_id, with_roles
        )
        scheduler.run(stop or threading.Event())

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """Kept for good, since each of its threads holds a connection to the database."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(256, thread_name_prefix="task")
