"""What follows a decision: other items are suggested afresh, and hooks and telemetry are told."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.progress import Progress
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.storage import cursors, events, figures, learning, marks
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.automation.hooks import Hooks
    from triagedesk.core.automation.telemetry import Telemetry
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.intake.tally import Failure
    from triagedesk.core.memory.index import Index
    from triagedesk.core.workspace.worker import BackgroundWorker

TEACHING = tuple(name for name, kind in KINDS.items() if kind.teaches)
MOVING, CORRECTING = (*TEACHING, "undo"), ("correct", "undo")
"""The events after which suggestions move at all, and those after which they are meant to."""
LOCK_PATIENCE_S = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class FollowedUp:
    resuggested: int
    failures: list[Failure]
    """Of hooks and telemetry. What they were to tell of stands all the same."""


@dataclass
class FollowUp:
    """It is apart from deciding, so that a run of decisions can share one."""

    _store: Store
    _classifier: Classifier
    _index: Index
    _hooks: Hooks
    _telemetry: Telemetry
    _worker: BackgroundWorker

    def run(self, kind: str | None = None) -> FollowedUp:
        """After a decision of this kind or its undo, or else after any number of any kind."""
        return FollowedUp(self.resuggest(kind), self.notify())

    def resuggest(self, kind: str | None = None) -> int:
        """In this process."""
        teaches = kind is None or kind in TEACHING
        changed = self._classifier.refresh() if teaches else 0
        if kind in (None, "duplicate") and marks.can_teach(self._store):
            self._index.marker.learn()
        return changed

    def delegate(self, kind: str) -> int:
        """As `resuggest`, but by the worker if there can be one, while this thread waits."""
        start = events.latest_id(self._store)
        if kind not in (*TEACHING, "duplicate") or not self._worker.summon():
            return self.resuggest(kind)
        self._worker.wait_while(partial(learning.is_behind, self._store), in_a_hurry=True)
        if not self._worker.is_running():  # a running one is only slow, or keeps being overtaken
            self.settle()
        self._classifier.follow_basis()
        return len(figures.touched(self._store, start, "resuggest"))

    def learn(self, progress: Progress | None = None) -> None:
        """Returns when the suggestions follow the examples, by the worker's doing or its own."""
        self._worker.wait_while(lambda: learning.is_behind(self._store))
        self._classifier.refresh(progress)

    def settle(self, *, corrections_only: bool = False) -> None:
        """Before suggestions are shown or acted on. It loads nothing unless it has to learn."""
        store = self._store
        is_behind = partial(learning.is_behind, store, CORRECTING if corrections_only else MOVING)
        if not is_behind():
            return
        self._worker.wait_while(is_behind, in_a_hurry=True)
        if is_behind():
            try:
                with store.impatient(LOCK_PATIENCE_S):
                    self._classifier.refresh()
            except DeskError as error:
                log.warning("Suggestions do not follow the latest decisions yet: %s", error)

    def notify(self) -> list[Failure]:
        failures = self._hooks.run()
        try:
            if cursors.of(self._store, "telemetry"):
                self._telemetry.send()
        except DeskError as error:
            from triagedesk.core.intake.tally import Failure

            failures.append(Failure("telemetry", str(error)))
        return failures
