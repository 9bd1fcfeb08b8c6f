"""Commands that run on a schedule, and whose output is taken in."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from triagedesk.core.base import cron
from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.config.inbox import SourceSettings
from triagedesk.core.external import process
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.readers import limits
from triagedesk.core.readers.records import Columns
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import clock, sources
from triagedesk.storage.driver import Store
from triagedesk.storage.sources import SourceRun

if TYPE_CHECKING:
    from triagedesk.core.config.schema import Config
    from triagedesk.core.external.trust import Permit, Trust
    from triagedesk.core.intake.intake import Intake

_HOLD_BEYOND_TIMEOUT_S = 60


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    cron: str
    ran_at: str | None
    next_at: str
    running: bool
    outcome: str | None
    error: str | None
    at: str | None
    """When it failed."""


@dataclass
class Sources:
    _store: Store
    _workspace: Workspace
    _config: Config
    _trust: Trust
    _intake: Intake

    def __post_init__(self) -> None:
        self._refusals_told: set[str] = set()

    def status(self) -> list[Source]:
        return [self._status(name) for name in self._config.sources]

    def failed(self) -> list[Source]:
        return [source for source in self.status() if source.error]

    def run_due(self, stop: threading.Event | None = None) -> Tally:
        """Runs each source that has a slot behind it: once, however many slots were missed."""
        tally = Tally()
        for name in self._config.sources:
            if self._is_due(name) and not (stop and stop.is_set()):
                tally += self._attempt(name, stop, forced=False)
        return tally

    def run(self, name: str) -> Tally:
        """Runs one now, whatever its schedule."""
        if name not in self._config.sources:
            known = ", ".join(self._config.sources) or "none"
            raise UsageError(f'there is no source "{name}"; triagedesk.toml has {known}')
        return self._attempt(name, None, forced=True)

    def _status(self, name: str) -> Source:
        settings, run = self._config.sources[name], sources.get(self._store, name)
        schedule, hold = settings.cron, timedelta(seconds=settings.timeout + _HOLD_BEYOND_TIMEOUT_S)
        ran_at = None if clock.is_ahead(run.ran_at or "") else run.ran_at
        held_until = run.held_until or ""
        return Source(
            name,
            schedule,
            run.ran_at,
            cron.slot_after(schedule, clock.moment(ran_at)) if ran_at else clock.now(),
            held_until > clock.now() and not clock.is_ahead(held_until, hold),
            run.outcome,
            run.error,
            run.failed_at,
        )

    def _is_due(self, name: str) -> bool:
        source = self._status(name)
        return not source.running and source.next_at <= clock.now()

    def _attempt(self, name: str, stop: threading.Event | None, forced: bool) -> Tally:
        settings = self._config.sources[name]
        try:
            permit = self._trust.require(settings.command, f"sources.{name}")
        except Refused as refusal:
            return self._refuse(name, str(refusal), forced)
        with self._changing(name) as run:
            if not forced and not self._is_due(name):
                return Tally()  # another process has taken the slot
            if self._status(name).running:
                return _failure(name, "it is already running; try again later")
            hold = timedelta(seconds=settings.timeout + _HOLD_BEYOND_TIMEOUT_S)
            run.held_until = clock.after(hold)
        started = clock.now()
        try:
            tally, error = self._poll(name, settings, permit, stop)
            if error and stop and stop.is_set():
                return Tally()  # cut short by a shutdown, so the slot is still due
            with self._changing(name) as run:
                run.ran_at, run.outcome = started, None if error else str(tally)
                run.error, run.failed_at = error, started if error else None
            return _failure(name, error) if error else tally
        finally:
            with self._changing(name) as run:
                run.held_until = None

    def _poll(
        self, name: str, settings: SourceSettings, permit: Permit, stop: threading.Event | None
    ) -> tuple[Tally, str | None]:
        """A command that fails may have written half of its output, so none of it is taken."""
        workspace = {"TRIAGEDESK_WORKSPACE": str(self._workspace.root)}
        with tempfile.TemporaryFile() as output:
            finished = process.run(
                permit.command,
                cwd=permit.folder,
                timeout=settings.timeout,
                env=process.environment(settings.env) | workspace,
                limit=limits.FILE.most,
                into=output,
                stop=stop.is_set if stop else None,
            )
            size = output.tell()
            output.seek(0)
            if finished.problem or (size < 100 and not output.read().strip()):
                return Tally(), finished.problem
            output.seek(0)
            label = f"sources/{name}.{settings.format}" if settings.format else f"sources/{name}"
            source = settings.source or name
            return self._intake.add_stream(
                output, label, Columns.of(settings), source, again=False
            ), None

    def _refuse(self, name: str, refusal: str, forced: bool) -> Tally:
        """The slot stays open, for a colleague who does trust the command."""
        if refusal in self._refusals_told and not forced:
            return Tally()
        self._refusals_told.add(refusal)
        with self._changing(name) as run:
            run.error, run.failed_at = refusal, clock.now()
        return _failure(name, refusal)

    @contextmanager
    def _changing(self, name: str) -> Iterator[SourceRun]:
        with self._store.write():
            run = sources.get(self._store, name)
            yield run
            sources.save(self._store, [run])


def _failure(name: str, error: str) -> Tally:
    return Tally(failures=[Failure(f"source {name}", error)])
