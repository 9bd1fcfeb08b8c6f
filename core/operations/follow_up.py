"""What follows a decision: other items are suggested afresh, and hooks and telemetry are told."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import DeskError
from triagedesk.core.decisions.kinds import KINDS
from triagedesk.core.intake.tally import Failure
from triagedesk.storage import cursors, marks
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.automation.hooks import Hooks
    from triagedesk.core.automation.telemetry import Telemetry
    from triagedesk.core.classify.classifier import Classifier
    from triagedesk.core.memory.index import Index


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

    def run(self, kind: str | None = None) -> FollowedUp:
        """After a decision of this kind or its undo, or else after any number of any kind."""
        return FollowedUp(self.resuggest(kind), self.notify())

    def resuggest(self, kind: str | None = None) -> int:
        if kind in (None, "duplicate") and marks.can_teach(self._store):
            self._index.marker.learn()
        teaches = kind is None or (kind in KINDS and KINDS[kind].teaches)
        return self._classifier.refresh() if teaches else 0

    def notify(self) -> list[Failure]:
        failures = self._hooks.run()
        try:
            if cursors.of(self._store, "telemetry"):
                self._telemetry.send()
        except DeskError as error:
            failures.append(Failure("telemetry", str(error)))
        return failures
