"""The one path by which any screen makes a decision, tells the outcome and follows it up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import Refused
from triagedesk.core.base.text import counted, one_line
from triagedesk.storage.item import Item
from triagedesk.tui.frame.screen import DeskScreen
from triagedesk.tui.kit.jobs import Job
from triagedesk.tui.kit.writes import Write

if TYPE_CHECKING:
    from triagedesk.core.decisions.decisions import Decisions
    from triagedesk.core.decisions.ledger import Outcome

FEW = 20
"""A decision on more items than this is a bulk action, which later keys do not wait for."""
ASK_ABOVE = 100
LEARN_AFTER_S = 0.05
"""The pause in typing after which a correction is learned from. A held key repeats faster."""
LULL_S = 0.8
"""The pause for other decisions, which change few suggestions."""


@dataclass(eq=False)
class DecisionWrite(Write):
    ids: Sequence[int] = ()

    def problem(self) -> str:
        return super().problem() or _first_of(self.future.result().refused)


def pending(screen: DeskScreen) -> list[DecisionWrite]:
    return [each for each in screen.app.writes.pending if isinstance(each, DecisionWrite)]


class Targets:
    """Fixed when the key is pressed, so that nothing that happens during a dialog changes them."""

    def __init__(self, screen: DeskScreen, items: Sequence[Item | int], group: str = "") -> None:
        """`group` is the title of the one row that they were, which is decided with no question."""
        if any(owner is screen for (owner, _), _ in screen.app.jobs.holding()):
            raise Refused("this screen is still loading, so nothing was decided")
        self._screen, self._action = screen, screen.last_action
        self._items = [screen.as_seen(each) if isinstance(each, Item) else each for each in items]
        self.ids = [each if isinstance(each, int) else each.id for each in items]
        self.name = self.title = _name(self.ids)
        if len(items) == 1 and isinstance(items[0], Item):
            self.title += f" {one_line(items[0].title[:200])}"
        elif group:
            self.title += f": {one_line(group[:200])}"
        self._asks = len(items) > ASK_ABOVE and not group

    def record(self, said: str, decide: Callable[[Decisions, list[Item | int]], Outcome]) -> None:
        """`said` is what to tell afterwards, with {} where the items are named."""
        screen, label = self._screen, f"{self._action} {self.name}"

        def then(outcome: Outcome) -> None:
            if screen in screen.app.screen_stack:
                screen.decided(self.ids, outcome.items)
            _tell(screen, outcome, said)

        def start() -> None:
            bulk = len(self.ids) > FEW
            work = partial(_decide, screen, lambda do: decide(do, self._items), bulk)
            write = DecisionWrite(label, work, then, hold=False, long=bulk, ids=self.ids)
            screen.start_write(write, partial(screen.decided, self.ids, None))

        if self._asks:
            screen.confirm(f"{self._action}: {self.name} at once? One undo takes it back.", start)
        else:
            start()

    def approve(self) -> None:
        self.record("Approved {}", lambda do, items: do.approve(items))

    def merge(self, original: int) -> None:
        said = f"Merged {{}} into #{original}"
        self.record(said, lambda do, items: do.duplicate(items, original))

    def complete(self) -> None:
        def done(notes: str) -> None:
            self.record("Completed {}", lambda do, items: do.done(items, notes))

        hint = "what was done; it is kept as the evidence"
        self._screen.ask(f"Complete {self.title}", done, hint, required=True)


def undo(screen: DeskScreen, return_to: Callable[[int], None]) -> None:
    """`return_to` is given the item, unless the operator has been able to move on since."""
    earlier = pending(screen)[-1:]
    bulk = not earlier and screen.desk.decisions.undoable() > FEW

    def take_back(decisions: Decisions) -> Outcome:
        # If the decision that it was meant for failed, it would take back an older one.
        if any(each.future.exception() or not each.future.result().items for each in earlier):
            raise Refused("the decision before it was not made, so nothing was undone")
        return decisions.undo()

    def then(outcome: Outcome) -> None:
        if outcome.items and write.hold:
            return_to(outcome.items[0].id)
        _tell(screen, outcome, f"Undid {outcome.kind} of {{}}")

    write = DecisionWrite("Undo", partial(_decide, screen, take_back, bulk), then, long=bulk)
    screen.start_write(write)


def _decide(screen: DeskScreen, decide: Callable[[Decisions], Outcome], bulk: bool) -> Outcome:
    if not bulk:
        return decide(screen.desk.decisions)
    with screen.app.activity.of("Deciding") as progress:
        return decide(screen.desk.decisions.reporting(progress))


def _tell(screen: DeskScreen, outcome: Outcome, said: str) -> None:
    app = screen.app
    made = [item.id for item in outcome.items]
    done = said.replace("{}", _name(made), 1) + "." if made or not outcome.refused else ""
    if problem := _first_of([*outcome.refused, *outcome.notices]):
        app.top.complain(f"{done} {problem}".lstrip())
    else:
        app.top.say(done)

    def resuggest() -> int:
        screen.wait_for_pause(LEARN_AFTER_S if outcome.kind == "correct" else LULL_S)
        return app.desk.follow_up.delegate()

    def tell_changed(count: int) -> None:
        if count:
            app.top.add_news(f"{counted(count, 'other suggestion')} changed.")

    if made:
        app.jobs.start(("resuggest", outcome.kind), Job(resuggest, tell_changed))


def _name(ids: Sequence[int]) -> str:
    return f"#{ids[0]}" if len(ids) == 1 else counted(len(ids), "item")


def _first_of(problems: Sequence[str]) -> str:
    more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
    return f"{problems[0]}{more}" if problems else ""
