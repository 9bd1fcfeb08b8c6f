"""Carries out a decision and tells the outcome: at once for a few items, in a thread for many."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.base.text import counted, one_line
from triagedesk.storage.items import Item
from triagedesk.tui.kit.jobs import Job

if TYPE_CHECKING:
    from triagedesk.core.decisions.decisions import Decisions
    from triagedesk.core.decisions.ledger import Outcome
    from triagedesk.tui.triage.screen import ListScreen

    Decide = Callable[[Decisions, Sequence[Item | int]], Outcome]

FEW = 20
ASK_ABOVE = 100
LEARN_AFTER_S = 0.05
"""A held key repeats faster than this, and so is never slowed by learning."""
LULL_S = 0.8
"""Only a correction is learned from at once. The rest wait for a lull, as they change little."""
_BULK = "Deciding"


@dataclass(frozen=True)
class Targets:
    """Fixed when the key is pressed, so that nothing that happens during a dialog changes them."""

    items: Sequence[Item | int]

    @property
    def ids(self) -> list[int]:
        return [each if isinstance(each, int) else each.id for each in self.items]

    @property
    def name(self) -> str:
        return f"#{self.ids[0]}" if len(self.items) == 1 else counted(len(self.items), "item")

    @property
    def title(self) -> str:
        first = self.items[0]
        if len(self.items) == 1 and isinstance(first, Item):
            return f"{self.name} {one_line(first.title[:200])}"
        return self.name


class Recorder:
    def __init__(self, screen: ListScreen) -> None:
        self._screen, self._desk, self._app = screen, screen.desk, screen.app
        self._corrected = threading.Event()

    @property
    def busy(self) -> bool:
        return self._app.jobs.running(_BULK)

    def targets(self) -> Targets:
        screen = self._screen
        if screen.selection:
            return Targets([shown or item_id for item_id, shown in screen.selection.items()])
        return Targets([screen.as_seen(screen.current)] if screen.current else [])

    def record(self, targets: Targets, said: str, decide: Decide) -> None:
        """`said` is what to tell afterwards, with {} where the items are named."""
        screen = self._screen

        def start() -> None:
            screen.selection.clear()
            screen.hide(frozenset(targets.ids))
            self._in_thread(lambda decisions: decide(decisions, targets.items), said)

        if len(targets.items) <= FEW:
            outcome = decide(self._desk.decisions, targets.items)
            screen.selection.clear()
            screen.decided(outcome.items, targets.ids)
            self._tell(outcome, said)
        elif len(targets.items) <= ASK_ABOVE:
            start()
        else:
            what = screen.invoked.label if screen.invoked else "Decide"
            screen.confirm(f"{what}: {targets.name} at once? One undo takes it back.", start)

    def undo(self) -> None:
        if self._desk.decisions.undoable() > FEW:
            self._in_thread(lambda decisions: decisions.undo(), "Undid the decision on {}")
            return
        outcome = self._desk.decisions.undo()
        if outcome.items:
            self._screen.look_at(self._screen.scope, outcome.items[0].id)
            self._screen.changed()
        self._tell(outcome, f"Undid {outcome.kind} of {{}}")

    def _in_thread(self, decide: Callable[[Decisions], Outcome], said: str) -> None:
        def work() -> Outcome:
            with self._app.activity.of(_BULK) as progress:
                return decide(self._desk.decisions.reporting(progress))

        def finish() -> None:
            if self._screen in self._app.screen_stack:
                self._screen.hide(frozenset())

        self._app.jobs.start(
            _BULK, Job(work, lambda outcome: self._tell(outcome, said), after=finish)
        )

    def _tell(self, outcome: Outcome, said: str) -> None:
        screen = self._app.top
        done = said.replace("{}", Targets(outcome.items).name, 1) + "." if outcome.items else ""
        if problems := [*outcome.refused, *outcome.notices]:
            more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
            screen.complain(f"{done} {problems[0]}{more}".lstrip())
        else:
            screen.say(done)
        if outcome.kind == "correct":
            self._corrected.set()
        if outcome.items:
            self._app.jobs.start("learning", Job(self._learn, self._learned))

    def _learn(self) -> int:
        screen = self._screen
        screen.wait_for_pause(LEARN_AFTER_S)
        while not self._corrected.wait(LEARN_AFTER_S):
            if time.monotonic() > screen.touched + LULL_S:
                break
        self._corrected.clear()
        return self._desk.follow_up.resuggest()

    def _learned(self, changed: int) -> None:
        if changed:
            self._app.top.add_news(f"{counted(changed, 'other suggestion')} changed.")
