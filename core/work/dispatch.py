"""The front door to work. The machinery is imported only once there is work to do."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from triagedesk.core.errors import DeskError, Refused
from triagedesk.core.routing import next_wait
from triagedesk.core.work import receipts as receipting
from triagedesk.core.work import results
from triagedesk.core.work.plan import decoded
from triagedesk.core.work.walk import Walk
from triagedesk.storage import evidence, purges, receipts, runs, tasks

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor
    from pathlib import Path

    from triagedesk.core.desk import Desk
    from triagedesk.core.items import Name
    from triagedesk.core.work.claims import Claims
    from triagedesk.core.work.graphs import Graphs
    from triagedesk.core.work.report import Report
    from triagedesk.core.work.roles import Roles
    from triagedesk.core.work.status import Status
    from triagedesk.storage.evidence import Evidence
    from triagedesk.storage.items import Item
    from triagedesk.storage.tasks import Task


class Work:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._store = desk.store
        self._told: set[str] = set()
        self._graphs: Graphs | None = None

    @property
    def graphs(self) -> Graphs:
        from triagedesk.core.work.graphs import Graphs

        if not self._graphs or self._graphs.config is not self._desk.config:
            self._graphs = Graphs(self._desk)
        return self._graphs

    @cached_property
    def roles(self) -> Roles:
        from triagedesk.core.work.roles import Roles

        return Roles(self._desk)

    @cached_property
    def claims(self) -> Claims:
        from triagedesk.core.work.claims import Claims

        return Claims(self._desk)

    def adopt(self) -> None:
        """Refuses a graph that is wrong."""
        for name, graph in self.graphs.declared.items():
            if graph.query is not None:
                self._desk.items.check(graph.query, f"graphs.{name}.query")

    def run(self, stop: threading.Event | None = None, item_id: int | None = None) -> None:
        """Runs all that can run now, or all of one item's work, and returns when nothing can."""
        desk = self._desk
        declared = desk.config.roles or desk.config.graphs or desk.profile.work.graphs
        if declared or tasks.live(self._store) or runs.committing(self._store):
            self._schedule(stop, item_id, with_roles=True)

    def finish(self, item_id: int) -> None:
        """Does only what needs no role: checking coverage, committing and signing."""
        self._schedule(None, item_id, with_roles=False)

    def start(self, item: Name, graph: str | None = None) -> None:
        """Makes an accepted item's tasks, whether or not any of their roles is bound."""
        from triagedesk.core.work.starting import start

        start(self._desk, self._desk.items.get(item), graph, attended=True)

    def retry(self, name: Name) -> None:
        """Frees tasks that were cut short, or starts afresh if the work was rejected or stopped."""
        from triagedesk.core.work.leases import abandoned

        desk = self._desk
        with self._store.write():
            item = desk.items.get(name)
            if item.gate == purges.GATE:
                raise Refused(f"item {item.id} was purged; nothing is left to work on")
            if not (run := runs.latest(self._store, item.id)):
                raise Refused(f"item {item.id} has had no work to retry")
            if run.status == "open":
                walk = Walk(desk, run)
                gone = [t for t in walk.current if t.status == "running" and abandoned(t)]
                if not (stuck := gone + [t for t in walk.current if t.status == "interrupted"]):
                    raise Refused(
                        f"item {item.id}: its work is under way, and nothing is stuck; "
                        f"`triagedesk evidence {item.id}` says what it waits for"
                    )
                walk.retry(stuck)
                return
            if item.state == run.status == "rejected" and item.gate != "triage":
                desk.pipeline.move([item], "validated", waiting_on=next_wait(item), reason="retry")
        graph = decoded(run.plan).graph
        self.start(item.id, graph if graph in self.graphs.declared else None)

    def cancel(self, name: Name) -> Item:
        """Stops an item's work and hands it back to its owner. It does not restart by itself."""
        with self._store.write():
            item = self._desk.items.get(name)
            if not (found := runs.open_of(self._store, [item.id])):
                raise Refused(f"item {item.id} has no work under way")
            found[0].decision = item.last_decision
            Walk(self._desk, found[0]).cancel(hold=True)
            waiting_on = next_wait(item)
            self._desk.pipeline.move([item], "validated", waiting_on=waiting_on, reason="cancelled")
        return item

    def cancel_for(self, item_ids: Iterable[int]) -> None:
        """Inside a decision that takes items out of work. The caller moves the items."""
        for run in runs.open_of(self._store, item_ids):
            Walk(self._desk, run).cancel(hold=False)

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
        from triagedesk.core.work.workbench import repository_of

        run = report.run
        with suppress(DeskError):
            if run and run.base and run.head and (repository := repository_of(self._desk, run)):
                return repository.diff(run.base, run.head)
        return b"".join(map(self.diff, report.work))

    def save_files(self, report: Report, folder: Path) -> list[Path]:
        """Writes out the files that work with no repository has made."""
        from triagedesk.core.work import folders, workbench
        from triagedesk.core.work.report import origin

        run = report.run and origin(self._desk, report.run)
        if not (made := workbench.made_files(self._desk, run) if run else {}):
            raise Refused(f"item {report.item.id}: its work made no files outside a repository")
        if folder.exists() and any(folder.iterdir()):
            raise Refused(f"{folder} is not empty; name a new folder")
        for name, (_, data) in made.items():
            folders.write(folder, name, data)
        return [folder / name for name in made]

    def sweep(self) -> None:
        """Removes this user's folders of tasks that have ended, whoever ended them."""
        from triagedesk.core.work import folders

        root = self._desk.workspace.root
        found = set(folders.existing(root))
        for name in found - {str(task.id) for task in tasks.live(self._store)}:
            folders.Folder(root, name).remove()

    def report(self, item: Name) -> Report:
        from triagedesk.core.work.report import gather

        return gather(self._desk, self._desk.items.get(item))

    def held_up(self) -> list[str]:
        """Why accepted work with a bound role is not moving, for the most urgent items."""
        from triagedesk.core.work.status import held_up

        return held_up(self._desk)

    def status(self) -> Status:
        from triagedesk.core.work.status import of

        return of(self._desk)

    def forget(self, item_id: int) -> None:
        """Inside purge's transaction. Hashes stay, so the receipt's signature still verifies."""
        self.cancel_for([item_id])
        for family in (runs, tasks, evidence, receipts):
            family.forget(self._store, item_id)
        for each in (item_id, *runs.reusing(self._store, item_id)):
            results.forget(self._desk, each)

    def _schedule(
        self, stop: threading.Event | None, item_id: int | None, with_roles: bool
    ) -> None:
        from triagedesk.core.work.scheduler import Scheduler

        scheduler = Scheduler(self._desk, self._pool, self._told, item_id, with_roles)
        scheduler.run(stop or threading.Event())

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """Kept for good, since each of its threads holds a connection to the database."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(256, thread_name_prefix="task")
