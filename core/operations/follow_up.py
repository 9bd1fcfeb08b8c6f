"""What follows a decision: other items are suggested afresh, and hooks and telemetry are told."""

from __future__ import annotations

import logging
from dataclasses import dataclass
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

MOVING = (*(name for name, kind in KINDS.items() if kind.teaches), "undo")
CORRECTING = ("correct", "undo")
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

    def run(self) -> FollowedUp:
        """After any number of decisions."""
        return FollowedUp(self.resuggest(), self.notify())

    def is_owed(self) -> bool:
        """Whether an example, a merge or a dismissal has yet to be learned from."""
        return learning.is_behind(self._store) or bool(marks.unlearned(self._store))

    def resuggest(self, progress: Progress | None = None) -> int:
        """In this process. Gives how many items have got another type or owner."""
        changed = self._classifier.refresh(progress)
        if verdict := marks.unlearned(self._store):
            self._index.marker.learn()
            marks.note_learned(self._store, verdict)
        return changed

    def delegate(self) -> int:
        """As `resuggest`, but by the worker if there can be one, while this thread waits."""
        start = events.latest_id(self._store)
        if self.is_owed():
            if not self._worker.summon():
                return self.resuggest()
            self._worker.wait_while(self.is_owed, in_a_hurry=True)
            if not self._worker.is_running():  # a running one is only slow, or is overtaken
                self.settle()
        self._classifier.follow_basis()
        return len(figures.touched(self._store, start, "resuggest"))

    def learn(self, progress: Progress | None = None) -> None:
        """Returns when all is learned, by the worker's doing or its own."""
        self._worker.wait_while(self.is_owed)
        self.resuggest(progress)

    def settle(self, *, corrections_only: bool = False) -> None:
        """Before suggestions are shown or acted on. It loads nothing unless it has to learn."""
        store = self._store

        def is_behind() -> bool:
            if corrections_only:
                return learning.is_behind(store, CORRECTING)
            return learning.is_behind(store, MOVING) or bool(marks.unlearned(store))

        if not is_behind():
            return
        self._worker.wait_while(is_behind, in_a_hurry=True)
        if is_behind():
            try:
                with store.impatient(LOCK_PATIENCE_S):
                    self.resuggest()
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
